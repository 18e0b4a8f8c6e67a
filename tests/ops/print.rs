use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic::AtomicU8;
use std::sync::{Mutex, RwLock};

use rtype::{Reflect, Value};

use crate::sample::{Handle, Ring};
use crate::support::scaled;

fn print<T: Reflect>(value: &T) -> String {
    format!("{:?}", Value::of(value))
}

#[test]
fn standard_types_print_as_they_do_themselves() {
    macro_rules! same {
        ($($value:expr),*) => {$(assert_eq!(print(&$value), format!("{:?}", $value));)*};
    }
    same!((), (1,), 1..2, ..=3, .., 1..=2, Ok::<u8, u8>(1), "a\n\"", '\'', f64::NAN);
    same!(Mutex::new(1), RwLock::new(2), AtomicU8::new(3), Rc::downgrade(&Rc::new(1)));
    assert!(print(&PhantomData::<u8>).starts_with("PhantomData"));
    assert_eq!(format!("{:#04x?}", Value::of(&[10])), format!("{:#04x?}", [10]));
}

#[test]
fn only_true_cycles_are_marked() {
    let shared = Rc::new((1,));
    assert_eq!(print(&[shared.clone(), shared]), "[(1,), (1,)]");
    assert_eq!(
        print(&Ring::of(&[7]).0),
        "Node { id: 7, parent: RefCell { value: (Weak) }, links: RefCell { value: [<cycle>] } }"
    );
}

#[test]
fn limits_cut_the_print_short() {
    let value = (String::from("héllo"), vec![vec![1; 5]; 5]);
    let printer = Value::of(&value).printer();
    assert_eq!(format!("{:?}", printer.max_len(2)), r#"("hé".., [[1, 1, ..], [1, 1, ..], ..])"#);
    assert_eq!(format!("{:?}", printer.max_depth(1)), r#"("héllo", ..)"#);
    assert_eq!(format!("{:?}", printer.max_parts(5)), r#"("héllo", [[1, ..], ..])"#);
    assert!(print(&vec![0_u8; scaled(1_000_000, 10_000)]).len() < 4000);
}

#[test]
fn what_cannot_be_read_is_named() {
    let cell = RefCell::new(1);
    let _in_use = cell.borrow_mut();
    assert_eq!(print(&(Handle, &cell)), "(Handle { .. }, RefCell { value: <borrowed> })");
}
