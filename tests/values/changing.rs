//! Changing values in place.

use std::collections::{BTreeMap, BTreeSet, LinkedList, VecDeque};

use rtype::{Any, Error, ErrorKind, Reflect, ValueMut};

use crate::support::scaled;
use crate::{error, kind};

#[test]
fn every_integer_type_takes_its_whole_range_and_no_more() -> Result<(), Error> {
    macro_rules! check {
        ($($ty:ty)*) => {$(
            let mut number = [1 as $ty; 2];
            let mut first = ValueMut::of(&mut number).index(0)?;
            first.set_int(<$ty>::MIN)?;
            assert_eq!(first.value().downcast::<$ty>()?, &<$ty>::MIN);
            first.set_parsed(&<$ty>::MAX.to_string())?;
            if let Some(above) = (<$ty>::MAX as u128).checked_add(1) {
                assert_eq!(kind(first.set_int(above)), ErrorKind::Overflow);
            }
            if let Some(below) = (<$ty>::MIN as i128).checked_sub(1) {
                assert_eq!(kind(first.set_int(below)), ErrorKind::Overflow);
            }
            assert_eq!(kind(first.set_parsed(&"9".repeat(40))), ErrorKind::Overflow);
            assert_eq!(number, [<$ty>::MAX, 1]);
        )*};
    }
    check!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    let refusal = error(ValueMut::of(&mut 0u16).set_int(70000));
    assert_eq!(refusal.message(), "70000 does not fit in `u16`; use a value in 0..=65535");
    Ok(())
}

#[test]
fn a_float_is_rounded_but_never_made_infinite() -> Result<(), Error> {
    let mut number = 0f32;
    let mut value = ValueMut::of(&mut number);
    value.set_parsed("-inf")?;
    value.set_float(0.1)?;
    assert_eq!(
        [value.set_float(1e39), value.set_parsed("1e39")].map(kind),
        [ErrorKind::Overflow; 2]
    );
    assert_eq!([value.set_int(1), value.set_bool(true)].map(kind), [ErrorKind::TypeMismatch; 2]);
    assert_eq!(number, 0.1);
    Ok(())
}

#[test]
fn a_value_of_the_wrong_type_is_refused_and_changes_nothing() {
    let mut port = 5432u16;
    assert_eq!(error(ValueMut::of(&mut port).set(true)).message(), "expected `u16`, found `bool`");
    assert_eq!(kind(ValueMut::of(&mut port).replace(Any::new(1u32))), ErrorKind::TypeMismatch);
    assert_eq!(
        kind(ValueMut::of(&mut port).swap(ValueMut::of(&mut 1i16))),
        ErrorKind::TypeMismatch
    );
    assert_eq!(kind(ValueMut::of(&mut port).set_str("1")), ErrorKind::TypeMismatch);
    assert_eq!(port, 5432);
}

#[test]
fn replacing_and_swapping_keep_both_values() -> Result<(), Error> {
    let (mut a, mut b) = (String::from("a"), String::from("b"));
    ValueMut::of(&mut a).swap(ValueMut::of(&mut b))?;
    let old = ValueMut::of(&mut b).replace(Any::new(String::from("c")))?;
    assert_eq!([a, b, old.take()?], ["b", "c", "a"]);
    let (mut short, mut long) = ([1u8], [2u8, 3]);
    let swapped = ValueMut::of(&mut short[..]).swap(ValueMut::of(&mut long[..]));
    assert_eq!(kind(swapped), ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn text_is_parsed_by_the_type_of_its_target() -> Result<(), Error> {
    #[derive(Reflect, Debug, PartialEq)]
    enum Level {
        Low,
        High,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Meters(pub f64);

    let mut all = (String::new(), None::<Box<u8>>, Level::Low, Meters(0.0), false, 'a');
    let texts = ["007", "007", "High", "1.5", "true", "ß"];
    for ((_, mut value), text) in ValueMut::of(&mut all).fields()?.zip(texts) {
        value.set_parsed(text)?;
    }
    assert_eq!(all, ("007".into(), Some(Box::new(7)), Level::High, Meters(1.5), true, 'ß'));
    let refusal = error(ValueMut::of(&mut all.1).set_parsed("x"));
    assert_eq!(refusal.message(), r#"cannot parse "x" as `u8`: invalid digit found in string"#);
    assert_eq!(kind(ValueMut::of(&mut all.2).set_parsed("Mid")), ErrorKind::NotFound);
    assert_eq!(kind(ValueMut::of(&mut all).set_parsed("")), ErrorKind::Unsupported);
    assert_eq!((all.1, all.2), (Some(Box::new(7)), Level::High));
    Ok(())
}

#[test]
fn text_passes_the_checks_of_a_conversion() -> Result<(), Error> {
    #[derive(Reflect)]
    #[serde(try_from = "u8")]
    struct Even(u8);
    impl TryFrom<u8> for Even {
        type Error = &'static str;
        fn try_from(number: u8) -> Result<Self, &'static str> {
            if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("it is odd") }
        }
    }

    let mut even = Even(0);
    ValueMut::of(&mut even).set_parsed("4")?;
    assert_eq!(error(ValueMut::of(&mut even).set_parsed("5")).message(), "it is odd");
    assert_eq!(even.0, 4);
    Ok(())
}

#[test]
fn an_option_is_filled_and_emptied() -> Result<(), Error> {
    let mut option = None::<(u8, String)>;
    ValueMut::of(&mut option).some_or_default()?.field(0)?.set_int(1)?;
    ValueMut::of(&mut option).some_or_default()?.field(1)?.set_str("a")?;
    assert_eq!(option, Some((1, "a".into())));
    ValueMut::of(&mut option).set_some((2u8, String::new()))?;
    ValueMut::of(&mut option).option()?.unwrap().field(1)?.set_str("b")?;
    assert_eq!(option, Some((2, "b".into())));
    ValueMut::of(&mut option).clear()?;
    assert_eq!(option, None);
    Ok(())
}

/// Does the same random edits to `list` by reflection and to a `Vec` directly.
fn edit_like_a_vec<L, T>(mut list: L, make: impl Fn(u8) -> T) -> Result<(), Error>
where
    L: Reflect + IntoIterator<Item = T>,
    for<'l> &'l L: IntoIterator<Item = &'l T>,
    T: Reflect + PartialEq + std::fmt::Debug + 'static,
{
    let (mut random, mut model) = (fastrand::Rng::with_seed(7), Vec::new());
    for _ in 0..scaled(600, 40) {
        let mut value = ValueMut::of(&mut list);
        let (at, other, seed) = (random.usize(..12), random.usize(..12), random.u8(..));
        let len = model.len();
        match random.u8(..20) {
            0..5 => value.push(make(seed)).map(|()| model.push(make(seed)))?,
            5..10 if at <= len => {
                value.insert(at, make(seed)).map(|()| model.insert(at, make(seed)))?
            }
            5..10 => assert_eq!(kind(value.insert(at, make(seed))), ErrorKind::NotFound),
            10..14 if at < len => assert_eq!(value.remove(at)?.take::<T>()?, model.remove(at)),
            10..14 => assert_eq!(kind(value.remove(at)), ErrorKind::NotFound),
            14..17 if at.max(other) < len => {
                value.swap_elements(at, other).map(|()| model.swap(at, other))?
            }
            14..17 => assert_eq!(kind(value.swap_elements(at, other)), ErrorKind::NotFound),
            17 => value.truncate(at).map(|()| model.truncate(at))?,
            18 => value.clear().map(|()| model.clear())?,
            _ => {
                value.reserve(at)?;
                let is_linked = value.ty().is::<LinkedList<T>>();
                assert!(value.value().capacity()? >= if is_linked { len } else { len + at });
            }
        }
        assert_eq!(Vec::from_iter(&list), Vec::from_iter(&model));
    }
    Ok(())
}

#[test]
fn lists_of_any_element_change_as_a_vec_does() -> Result<(), Error> {
    #[derive(Reflect, PartialEq, Debug)]
    #[repr(align(128))]
    struct Aligned(Box<u8>);

    edit_like_a_vec(Vec::new(), |seed| seed.to_string())?;
    edit_like_a_vec(VecDeque::new(), |seed| seed.to_string())?;
    edit_like_a_vec(LinkedList::new(), |seed| seed.to_string())?;
    edit_like_a_vec(Vec::new(), |_| ())?;
    edit_like_a_vec(Vec::new(), |seed| Aligned(Box::new(seed)))?;
    edit_like_a_vec(Vec::new(), |seed| [seed; 1000])
}

#[test]
fn memory_that_cannot_be_had_is_an_error() {
    let mut all = (vec![1u64], vec![()], VecDeque::from([1]), String::from("a"));
    for (_, mut value) in ValueMut::of(&mut all).fields().unwrap() {
        assert_eq!(kind(value.reserve(usize::MAX)), ErrorKind::TooLarge);
    }
    assert_eq!(kind(ValueMut::of(&mut all.0).reserve(usize::MAX / 8)), ErrorKind::TooLarge);
    assert_eq!(all, (vec![1], vec![()], [1].into(), "a".into()));
}

#[test]
fn an_array_keeps_its_length() -> Result<(), Error> {
    let mut array = [1, 2, 3];
    let mut value = ValueMut::of(&mut array);
    let refusals = [value.push(4), value.truncate(1), value.clear(), value.remove(0).map(drop)];
    assert_eq!(refusals.map(kind), [ErrorKind::TypeMismatch; 4]);
    value.slice(1..)?.swap_elements(0, 1)?;
    assert_eq!(array, [1, 3, 2]);
    Ok(())
}

#[test]
fn a_string_is_cut_only_between_characters() -> Result<(), Error> {
    let mut text = String::from("añb");
    assert_eq!(kind(ValueMut::of(&mut text).truncate(2)), ErrorKind::Invalid);
    assert_eq!(kind(ValueMut::of(&mut text).slice(..1)), ErrorKind::TypeMismatch);
    ValueMut::of(&mut text).truncate(9)?;
    ValueMut::of(&mut text).truncate(3)?;
    assert_eq!(text, "añ");
    Ok(())
}

#[test]
fn entries_are_added_changed_and_removed() -> Result<(), Error> {
    let mut map = BTreeMap::from([(String::from("a"), 1)]);
    let mut value = ValueMut::of(&mut map);
    assert!(
        !value.insert_entry(String::from("b"), 2)? && value.insert_entry(String::from("b"), 3)?
    );
    assert_eq!(kind(value.insert_entry(String::from("c"), 'x')), ErrorKind::TypeMismatch);
    assert_eq!(value.remove_entry("a")?.map(Any::take).transpose()?, Some(1));
    assert!(value.remove_entry("a")?.is_none());
    for (key, mut number) in value.entries()? {
        assert!(!key.flags().can_set());
        number.set_int(number.value().to_i64()? * 2)?;
    }
    assert_eq!(map, BTreeMap::from([("b".into(), 6)]));
    Ok(())
}

#[test]
fn the_members_of_a_set_come_and_go_but_never_change() -> Result<(), Error> {
    let mut set = BTreeSet::from([1, 2]);
    let mut value = ValueMut::of(&mut set);
    value.push(3)?;
    assert!(value.remove_entry(&1)?.is_some());
    assert_eq!(kind(value.swap_elements(0, 1)), ErrorKind::TypeMismatch);
    assert_eq!(kind(value.elements()), ErrorKind::TypeMismatch);
    assert_eq!(set, BTreeSet::from([2, 3]));
    Ok(())
}

#[test]
fn all_fields_of_a_variant_can_be_held_at_once() -> Result<(), Error> {
    #[derive(Reflect, Debug, PartialEq)]
    enum Two {
        Texts(String, String),
    }

    let mut two = Two::Texts("a".into(), "b".into());
    let mut fields = ValueMut::of(&mut two).fields()?.map(|(_, value)| value);
    let (mut first, second) = (fields.next().unwrap(), fields.next().unwrap());
    first.swap(second)?;
    assert_eq!(two, Two::Texts("b".into(), "a".into()));
    Ok(())
}
