//! Reading values, and stepping into them.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::Bound;
use std::rc::Rc;

use rtype::{Any, Error, ErrorKind, Reflect, Type, Value};

use crate::support::scaled;
use crate::{error, kind};

fn numbers<'a>(values: impl Iterator<Item = Value<'a>>) -> Result<Vec<i64>, Error> {
    values.map(Value::to_i64).collect()
}

#[test]
fn an_integer_is_read_at_any_width_that_it_fits() -> Result<(), Error> {
    assert_eq!(Value::of(&-1i8).to_i128()?, -1);
    assert_eq!(Value::of(&u128::MAX).to_u128()?, u128::MAX);
    assert_eq!(Value::of(&7usize).to_i64()?, 7);
    let misfits = [kind(Value::of(&-1).to_u64()), kind(Value::of(&u64::MAX).to_i64())];
    assert_eq!(misfits, [ErrorKind::Overflow; 2]);
    Ok(())
}

#[test]
fn a_scalar_is_read_only_as_its_own_class() -> Result<(), Error> {
    assert!(Value::of(&true).to_bool()?);
    assert_eq!((Value::of(&'é').to_char()?, Value::of(&0.5f32).to_f64()?), ('é', 0.5));
    assert_eq!(error(Value::of(&1.0).to_i64()).message(), "expected an integer, found `f64`");
    let one = Value::of(&1u8);
    let refusals = [kind(one.to_bool()), kind(one.to_char()), kind(one.to_f64()), kind(one.len())];
    assert_eq!(refusals, [ErrorKind::TypeMismatch; 4]);
    Ok(())
}

#[test]
fn reading_sees_through_pointers_but_asking_what_it_is_does_not() -> Result<(), Error> {
    let nested = Box::new(Any::new(Rc::new((5u8,))));
    let value = Value::of(&nested);
    assert_eq!((value.field(0)?.to_u64()?, value.ty()), (5, Type::of::<Box<Any>>()));
    assert_eq!(value.deref()?.deref()?.ty(), Type::of::<Rc<(u8,)>>());
    assert_eq!(kind(value.downcast::<(u8,)>()), ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn a_value_borrows_the_very_memory_of_its_source() -> Result<(), Error> {
    let mut list = Vec::with_capacity(10);
    list.push(String::with_capacity(20) + "abc");
    let (value, text) = (Value::of(&list), Value::of(&list).index(0)?);
    assert_eq!((value.len()?, value.capacity()?), (1, list.capacity()));
    assert_eq!(
        (value.data_address()?, text.address()),
        (list.as_ptr().addr(), list.as_ptr().addr())
    );
    assert_eq!((text.len()?, text.capacity()?), (3, list[0].capacity()));
    assert_eq!(text.data_address()?, list[0].as_ptr().addr());
    assert!(std::ptr::eq(text.downcast::<String>()?, &list[0]));
    Ok(())
}

#[test]
fn every_sequence_gives_its_elements_in_order() -> Result<(), Error> {
    let mut wrapped = VecDeque::from([0, 1, 2]);
    wrapped.pop_front();
    wrapped.push_back(3);
    let (list, set) = (vec![1, 2, 3], BTreeSet::from([3, 1, 2]));
    let ordered =
        [Value::of(&[1, 2, 3]), Value::of(&list), Value::of(&list[..]), Value::of(&wrapped)];
    for sequence in ordered {
        assert_eq!(numbers(sequence.elements()?)?, [1, 2, 3]);
        assert_eq!(numbers(sequence.elements()?.skip(2))?, [3]);
        assert!(sequence.elements()?.nth(usize::MAX).is_none());
        assert_eq!(sequence.index(2)?.to_i64()?, 3);
        assert!(error(sequence.index(3)).message().starts_with("index 3 is out of range"));
    }
    assert_eq!(numbers(Value::of(&set).elements()?)?, [1, 2, 3]);
    assert_eq!(Value::of(&vec![(); 5]).elements()?.count(), 5);
    Ok(())
}

#[test]
fn a_sub_slice_is_a_slice_of_the_same_memory() -> Result<(), Error> {
    let list = vec![1u16, 2, 3, 4];
    let middle = Value::of(&list).slice(1..)?.slice(..=1)?;
    assert_eq!((middle.ty(), middle.address()), (Type::of::<[u16]>(), list[1..].as_ptr().addr()));
    assert_eq!(numbers(middle.elements()?)?, [2, 3]);
    assert!(Value::of(&list).slice(4..)?.is_empty()?);
    let backwards = (Bound::Included(3), Bound::Excluded(2));
    let list = Value::of(&list);
    let refusals = [list.slice(5..), list.slice(..=usize::MAX), list.slice(backwards)].map(kind);
    assert_eq!(refusals, [ErrorKind::NotFound; 3]);
    Ok(())
}

#[test]
fn text_is_cut_only_between_characters() -> Result<(), Error> {
    assert_eq!(Value::of("añb").slice(1..3)?.as_str()?, "ñ");
    assert_eq!(kind(Value::of("añb").slice(2..)), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn a_map_key_is_given_as_itself_as_text_or_as_any_integer() -> Result<(), Error> {
    let map = BTreeMap::from([(7u8, 'x')]);
    let value = Value::of(&map);
    for key in [Value::of(&7u8), Value::of(&7i64), Value::of("7"), Value::of(&Box::new(7u8))] {
        assert_eq!(value.get(key)?.map(Value::to_char).transpose()?, Some('x'));
    }
    assert!(value.get(&8)?.is_none());
    assert_eq!(kind(value.get(&(1, 2))), ErrorKind::TypeMismatch);
    let (key, letter) = value.entries()?.next().unwrap();
    assert_eq!((key.to_u64()?, letter.to_char()?), (7, 'x'));
    Ok(())
}

#[test]
fn a_map_with_borrowed_keys_is_searched_by_text() -> Result<(), Error> {
    let key = String::from("local");
    let map = HashMap::from([(key.as_str(), 1)]);
    assert!(Value::of(&map).get("local")?.is_some() && Value::of(&map).get("other")?.is_none());
    Ok(())
}

#[test]
fn an_option_and_an_enum_show_what_they_hold_now() -> Result<(), Error> {
    #[derive(Reflect)]
    enum Niched {
        Flag(bool),
        Nothing,
    }

    assert!(Value::of(&None::<u8>).option()?.is_none());
    assert!(Value::of(&Some(None::<bool>)).option()?.unwrap().option()?.is_none());
    assert_eq!(Value::of(&Niched::Nothing).variant()?.name(), "Nothing");
    assert_eq!(kind(Value::of(&Niched::Nothing).field(0)), ErrorKind::NotFound);
    let (field, flag) = Value::of(&Niched::Flag(true)).fields()?.next().unwrap();
    assert_eq!((field.name(), flag.to_bool()?), ("0", true));
    let of_other_variant = Type::of::<Result<u8, String>>().variant("Err")?.field(0)?;
    assert_eq!(kind(Value::of(&Ok::<u8, String>(1)).field(of_other_variant)), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn a_very_long_index_path_needs_no_stack() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Link(Option<&'static Link>);
    static RING: Link = Link(Some(&RING));

    assert_eq!(
        Value::of(&RING).field(vec![0; scaled(200_000, 200)])?.address(),
        Value::of(&RING).address()
    );
    Ok(())
}
