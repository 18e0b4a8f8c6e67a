#[derive(rtype::Reflect)]
struct Service;

#[rtype::methods]
impl Service {
    pub fn generic<T>(&self, _: T) {}
    pub fn hidden(&self) -> impl Sized {}
    pub unsafe fn risky(&self) {}
    pub fn counted(self: std::rc::Rc<Self>) {}
    pub fn endless(&self) -> ! {
        loop {}
    }
    pub fn conditional(&self, #[cfg(any())] _: u8) {}
    #[reflect(open)]
    pub fn marked(&self) {}
    #[reflect(send)]
    pub fn at_once(&self) {}
}

#[rtype::methods(16)]
impl Service {}

#[rtype::interface]
trait Generic<T> {}

#[rtype::interface]
trait Associated {
    type Item;
}

#[rtype::interface(1)]
trait Numbered {}

#[rtype::interface(open)]
trait WithAnOption {}

fn main() {}
