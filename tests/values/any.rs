//! The empty interface.

use std::cell::Cell;
use std::rc::Rc;

use rtype::{Any, Builder, Error, ErrorKind, Kind, Reflect, SendAny, Type, Value, ValueMut};

use crate::kind;

#[test]
fn an_any_gives_back_the_type_and_the_list_that_it_holds() -> Result<(), Error> {
    let any = Any::new(vec![573, 295]);
    let facts = (any.ty().size(), any.ty().align(), any.ty().kind());
    assert_eq!(facts, (size_of::<Vec<i32>>(), align_of::<Vec<i32>>(), Kind::List));
    assert_eq!(any.take::<Vec<i32>>()?, [573, 295]);
    Ok(())
}

#[test]
fn an_any_keeps_a_box_in_its_own_word() -> Result<(), Error> {
    let boxed = Box::new([7u64; 4]);
    let target = (&raw const *boxed).addr();
    let any = Any::new(boxed);
    let own_bytes = (&raw const any).addr()..(&raw const any).addr() + size_of::<Any>();
    assert!(any.is_inline() && own_bytes.contains(&any.value().address()));
    assert_eq!(any.value().deref()?.address(), target);
    Ok(())
}

#[test]
fn a_value_is_inline_only_if_its_size_and_alignment_fit() {
    #[derive(Reflect)]
    #[repr(align(64))]
    struct Aligned;

    assert!(Any::new(1usize).is_inline() && Any::new([1u8; 3]).is_inline());
    assert!(!Any::new([1usize; 2]).is_inline() && !Any::new(Aligned).is_inline());
    assert_eq!(Any::new(Aligned).value().address() % 64, 0);
}

#[test]
fn an_empty_any_holds_the_unit() {
    assert!(Any::default().is_empty() && !Any::new(0).is_empty());
    assert_eq!(Any::empty().ty(), Type::of::<()>());
}

#[test]
fn a_cell_in_the_word_changes_through_a_shared_any() -> Result<(), Error> {
    let any = Any::new(Cell::new(1u8));
    any.value().downcast::<Cell<u8>>()?.set(2);
    assert_eq!(any.take::<Cell<u8>>()?.get(), 2);
    Ok(())
}

#[test]
fn the_value_is_dropped_once_whichever_way_it_leaves() -> Result<(), Error> {
    let shared = Rc::new(());
    drop((Any::new(shared.clone()), Any::new((shared.clone(), 1u64))));
    assert_eq!(kind(Any::new((shared.clone(), 1u64)).take::<u8>()), ErrorKind::TypeMismatch);
    let taken = Any::new((shared.clone(), 1u64)).take::<(Rc<()>, u64)>()?;
    assert_eq!((Rc::strong_count(&shared), taken.1), (2, 1));
    Ok(())
}

#[test]
fn a_place_of_type_any_takes_every_value_without_nesting_it() -> Result<(), Error> {
    let mut list = Vec::<Any>::new();
    let mut value = ValueMut::of(&mut list);
    value.push(1u8)?;
    value.push(Any::new('a'))?;
    value.push(SendAny::new(true))?;
    value.index(0)?.set_int(2)?;
    assert_eq!(list.iter().map(|any| any.ty().name()).collect::<Vec<_>>(), ["u8", "char", "bool"]);
    assert_eq!(Value::of(&list).index(0)?.to_u64()?, 2);
    Ok(())
}

#[test]
fn a_trip_through_the_type_any_adds_no_level() -> Result<(), Error> {
    let mut builder = Builder::new(Type::of::<(Any,)>());
    builder.field(0)?.set(7u8)?;
    let (mut any,): (Any,) = builder.build()?.take()?;
    let old = ValueMut::of(&mut any).replace(Type::of::<Any>().default_value()?)?;
    assert!(any.is_empty());
    ValueMut::of(&mut any).set(old)?;
    assert_eq!(any.take::<u8>()?, 7);
    Ok(())
}

#[test]
fn a_value_that_is_not_taken_is_given_back() {
    let text = || String::from("kept");
    let any = rtype::Any::new(text()).try_take::<u8>().unwrap_err();
    assert_eq!(any.try_take::<String>().ok(), Some(text()));
    let sent = rtype::SendAny::new(text()).try_take::<u8>().unwrap_err();
    assert_eq!(sent.try_take::<String>().ok(), Some(text()));
    let local = text();
    let borrowed = rtype::Owned::new(local.as_str()).try_take::<&'static str>().unwrap_err();
    assert_eq!(borrowed.value().as_str().ok(), Some("kept"));
}
