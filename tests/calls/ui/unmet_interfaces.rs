#[rtype::interface]
trait Named {}

struct Unreflected;

impl Named for Unreflected {}

#[derive(rtype::Reflect)]
struct Nameless;

fn main() {
    rtype::implement::<Nameless, dyn Named>();
}
