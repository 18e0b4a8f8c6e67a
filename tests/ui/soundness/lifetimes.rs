use std::cell::RefCell;

use rtype::{Any, Builder, Owned, Reflect, Type, Value, ValueMut};

#[derive(Reflect)]
struct Label<'a> {
    pub text: &'a str,
}

fn build_from_a_borrow(builder: &mut Builder) {
    let local = String::new();
    builder.field("text").unwrap().set(local.as_str()).unwrap();
}

fn erase_a_borrow(text: &str) -> Any {
    Any::new(Label { text })
}

fn claim_a_borrow_is_static(label: &Label<'_>) {
    Value::of_static(label);
}

fn downcast_to_a_short_lifetime<'a>(value: ValueMut<'_>, text: &'a str) {
    value.downcast::<Label<'a>>().unwrap().text = text;
}

fn outlive_the_source() -> Value<'static> {
    let local = 1;
    Value::of(&local)
}

fn outlive_what_is_borrowed() -> Owned<'static> {
    let local = String::new();
    Owned::new(local.as_str())
}

fn outlive_the_guard(cell: &RefCell<u8>) -> Value<'_> {
    Value::of(cell).borrow().unwrap().value()
}

fn drop_the_guard_after_its_cell() {
    let _guard;
    let cell = RefCell::new(1);
    _guard = Value::of(&cell).borrow();
}

fn hold_an_element_while_the_list_grows(mut list: ValueMut<'_>) {
    let first = list.value().index(0).unwrap();
    list.push(1).unwrap();
    first.ty();
}

fn change_from_two_places(value: ValueMut<'_>) {
    let _both = (value.field(0), value.field(0));
}

fn main() {
    Type::of::<Label>();
}
