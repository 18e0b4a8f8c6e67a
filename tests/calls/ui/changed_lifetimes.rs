use std::cell::RefCell;

use rtype::{Args, Func, Owned, Reflect, Type};

#[derive(Reflect)]
struct Keeper;

// With an exact list, this would store a local borrow as `&'static str`.
#[rtype::methods]
impl Keeper {
    pub fn keep<'x>(list: &mut Vec<&'x str>, text: &'x str) {
        list.push(text);
    }
}

fn main() {
    let kept: RefCell<Option<Args<'static>>> = RefCell::new(None);
    let _ = Func::dynamic(Type::of::<fn(&str)>(), move |args| {
        kept.replace(Some(args));
        Ok(Owned::new(()))
    });
}
