//! Building in place, from parts that come in order.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::num::NonZeroU8;
use std::rc::Rc;

use rtype::{Any, Blank, Builder, Built, Error, ErrorKind, Kind, Reflect, Type};

use super::Pool;
use crate::{error, kind};

pub(super) type Leaf<'l> = dyn for<'b> FnMut(Blank<'b>) -> Result<Built<'b>, Error> + 'l;

/// Gives each collection two parts, and each enum its last variant.
pub(super) fn fill<'b>(blank: Blank<'b>, leaf: &mut Leaf<'_>) -> Result<Built<'b>, Error> {
    let ty = blank.ty();
    match ty.kind() {
        Kind::Struct | Kind::Tuple => blank.fields(|_, field| fill(field, leaf)),
        Kind::Enum => blank.variant(ty.variants().len() - 1, |_, field| fill(field, leaf)),
        Kind::Map => blank.entries(2, |part| fill(part, leaf)),
        Kind::Option | Kind::Pointer | Kind::Cell if ty.element()?.is_sized() => {
            blank.inner(|inner| fill(inner, leaf))
        }
        Kind::Array | Kind::List | Kind::Set | Kind::Pointer => {
            blank.elements(2, |item| fill(item, leaf))
        }
        _ => leaf(blank),
    }
}

fn read<T: Reflect + 'static>(words: &str) -> Result<T, Error> {
    let mut words = words.split(' ').cycle();
    let leaf: &mut Leaf<'_> = &mut |blank| blank.set_parsed(words.next().unwrap());
    Builder::in_order(Type::of::<T>(), |blank| fill(blank, leaf))?.take()
}

#[test]
fn every_container_is_built_from_its_parts() -> Result<(), Error> {
    type Lists = (Vec<u8>, VecDeque<u8>, BTreeSet<u8>, [u8; 2], Rc<[u8]>);
    let lists = (vec![1, 2], [1, 2].into(), [1, 2].into(), [1, 2], [1, 2].into());
    assert_eq!(read::<Lists>("1 2")?, lists);
    type Wrapped = Option<Rc<RefCell<Result<(), BTreeMap<String, u8>>>>>;
    let map = BTreeMap::from([("a".into(), 2)]);
    assert_eq!(read::<Wrapped>("a 1 a 2")?, Some(Rc::new(RefCell::new(Err(map)))));
    Ok(())
}

#[test]
fn an_error_has_the_path_of_its_part() {
    type Deep = (Vec<BTreeMap<char, Option<[u8; 2]>>>,);
    let path = |words| error(read::<Deep>(words)).path().to_string();
    assert_eq!(path("a 1 2 b 3 4 c 5 x"), r#"0[1]["c"][1]"#);
    assert_eq!(path("a 1 2 bb"), "0[0]");
}

#[test]
fn a_blank_refuses_what_its_type_is_not() {
    let refusal = |ty, leaf: &mut Leaf<'_>| kind(Builder::in_order(ty, leaf));
    let (byte, set) = (Type::of::<u8>(), Type::of::<BTreeSet<u8>>());
    let refusals = [
        refusal(byte, &mut |blank| blank.set(1i8)),
        refusal(byte, &mut |blank| blank.fields(|_, field| field.set_default())),
        refusal(byte, &mut |blank| blank.variant(0, |_, field| field.set_default())),
        refusal(byte, &mut |blank| blank.elements(0, |item| item.set_default())),
        refusal(byte, &mut |blank| blank.inner(|inner| inner.set_default())),
        refusal(set, &mut |blank| blank.entries(0, |part| part.set_default())),
        refusal(Type::of::<NonZeroU8>(), &mut |blank| blank.set(0u8)),
        refusal(Type::of::<str>(), &mut |blank| blank.set_default()),
        kind(read::<[u8; 1]>("1")),
        kind(read::<[u8; 3]>("1")),
    ];
    assert_eq!(refusals, [ErrorKind::TypeMismatch; 10]);
}

#[test]
fn an_any_stands_for_what_it_holds() -> Result<(), Error> {
    let pair = Builder::in_order(Type::of::<(u8, Any)>(), |pair| {
        pair.fields(|at, part| if at.index() == 0 { part.set(Any::new(1u8)) } else { part.set(2) })
    })?;
    let (first, second): (u8, Any) = pair.take()?;
    assert_eq!((first, second.take::<i32>()?), (1, 2));
    Ok(())
}

#[test]
fn private_fields_and_validators_hold() -> Result<(), Error> {
    #[derive(Reflect)]
    #[non_exhaustive]
    struct Sealed(pub u8);
    #[derive(Reflect)]
    #[reflect(validate = ordered)]
    struct Span(#[reflect(validate = positive)] pub u8, pub u8);
    fn positive(start: &u8) -> Result<(), &'static str> {
        if *start > 0 { Ok(()) } else { Err("it is zero") }
    }
    fn ordered(span: &Span) -> Result<(), &'static str> {
        if span.0 <= span.1 { Ok(()) } else { Err("it runs backwards") }
    }

    assert_eq!(kind(read::<Pool>("1")), ErrorKind::ReadOnly);
    assert_eq!(kind(read::<Sealed>("1")), ErrorKind::ReadOnly);
    assert_eq!(read::<Span>("1 2")?.1, 2);
    assert_eq!(error(read::<(Span,)>("0 2")).path().to_string(), "0.0");
    assert_eq!(error(read::<(Span,)>("2 1")).to_string(), "at `0`: it runs backwards");
    let whole = Builder::in_order(Type::of::<Span>(), |span| span.set(Span(2, 1)));
    assert_eq!(kind(whole), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn a_list_grows_with_what_comes_and_not_with_what_is_claimed() -> Result<(), Error> {
    let list = |claimed, real| {
        let mut numbers = 0u64..real;
        Builder::in_order(Type::of::<Vec<u64>>(), |list| {
            list.elements(claimed, |item| {
                item.set(numbers.next().ok_or_else(|| Error::new(ErrorKind::Syntax, "it ends"))?)
            })
        })
    };
    assert_eq!(error(list(usize::MAX, 3)).to_string(), "at `[3]`: it ends");
    assert!(list(300_000, 300_000)?.take::<Vec<u64>>()?.into_iter().eq(0..300_000));
    Ok(())
}

#[test]
fn nesting_ends_at_a_limit_that_a_small_stack_can_bear() {
    #[derive(Reflect)]
    struct Lists(pub Vec<Lists>);
    #[derive(Reflect)]
    struct Maps(pub BTreeMap<u8, Maps>);
    #[derive(Reflect)]
    enum Boxes {
        More(Box<Boxes>),
    }

    let work = || [kind(read::<Lists>("")), kind(read::<Maps>("1")), kind(read::<Boxes>(""))];
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), [ErrorKind::TooDeep; 3]);
}
