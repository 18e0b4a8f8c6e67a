use std::rc::Rc;

use rtype::{Func, Reflect};

#[rtype::interface]
trait Job {}

#[derive(Reflect)]
struct Local(Rc<u8>);

impl Job for Local {}

fn cast_a_counted_pointer_to_a_sendable_object() {
    rtype::implement::<Local, dyn Job + Send>();
}

fn capture_a_borrow(text: &str) -> Func {
    Func::new(move || text.len())
}

fn main() {}
