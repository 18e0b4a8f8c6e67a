//! Copying many elements at once.

use std::collections::BTreeSet;

use rtype::{Any, Error, ErrorKind, Reflect, Type, ValueMut};

use crate::failure;

#[test]
fn elements_are_converted_into_any_collection() -> Result<(), Error> {
    let mut list = Type::list_of(Type::of::<String>())?.default_value()?;
    list.value_mut().extend_from(&["b", "a", "b"])?;
    let mut set = Box::new(BTreeSet::<Box<str>>::new());
    ValueMut::of(&mut set).extend_from(list.value())?;
    assert_eq!(*set, ["a".into(), "b".into()].into());

    let mut untyped = vec![Any::empty()];
    assert_eq!(ValueMut::of(&mut untyped).copy_from(&[1u8, 2])?, 1);
    ValueMut::of(&mut untyped).extend_from(&[3u8])?;
    assert!(untyped.iter().map(Any::ty).eq([Type::of::<u8>(); 2]));
    Ok(())
}

#[test]
fn a_failure_changes_nothing() {
    let mut list = vec![7u8, 7];
    let expected = (ErrorKind::Overflow, "[1]".into());
    assert_eq!(failure(ValueMut::of(&mut list).extend_from(&[1, 300])), expected);
    assert_eq!(failure(ValueMut::of(&mut list).copy_from(&[1, 300])), expected);
    assert_eq!(list, [7, 7]);
    assert_eq!(failure(ValueMut::of(&mut [0]).extend_from(&[1])).0, ErrorKind::TypeMismatch);
}

#[test]
fn a_private_list_is_left_alone() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Sorted(Vec<u8>);

    let mut sorted = Sorted(vec![1]);
    let mut list = ValueMut::of(&mut sorted).field(0)?;
    assert_eq!(failure(list.extend_from(&[0])).0, ErrorKind::ReadOnly);
    assert_eq!(failure(list.copy_from(&[0])).0, ErrorKind::ReadOnly);
    assert_eq!(sorted.0, [1]);
    Ok(())
}
