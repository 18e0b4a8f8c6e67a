#[derive(rtype::Reflect)]
struct Twice;

#[rtype::methods]
impl Twice {}

#[rtype::methods]
impl Twice {}

fn main() {}
