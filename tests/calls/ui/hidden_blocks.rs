#[derive(rtype::Reflect)]
struct Numbered;

#[rtype::methods(1)]
impl Numbered {}

#[derive(rtype::Reflect)]
struct Generic<T>(T);

#[rtype::methods]
impl<T: Clone> Generic<T> {}

fn main() {}
