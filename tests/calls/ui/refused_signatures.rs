#[derive(rtype::Reflect)]
struct Service;

#[rtype::methods]
impl Service {
    pub fn generic<T>(&self, _: T) {}
    pub fn hidden(&self) -> impl Sized {}
    pub unsafe fn risky(&self) {}
    pub fn counted(self: std::rc::Rc<Self>) {}
}

#[rtype::methods(16)]
impl Service {}

#[rtype::interface]
trait Generic<T> {}

fn main() {}
