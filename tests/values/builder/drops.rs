//! Whatever becomes of a builder, each value that it was given is dropped once.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::rc::Rc;

use rtype::{Builder, Error, ErrorKind, Reflect, Type};

use super::in_order::{Leaf, fill};
use crate::kind;
use crate::support::ballast::{Aligned, AlignedAndEmpty, Ballast, Large};
use crate::support::faults::{Call, Fault, fallible_call, infallible_call, sweep};

thread_local!(static ALIVE: Cell<isize> = const { Cell::new(0) });

#[derive(Reflect)]
#[reflect(opaque, validate = Self::check)]
struct Counted<B: Ballast>(B)
where
    B: 'static;

impl<B: Ballast> Counted<B> {
    fn new() -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(B::default())
    }

    fn check(&self) -> Result<(), &'static str> {
        assert!((&raw const *self).is_aligned());
        fallible_call(Call::Validator)
    }
}

impl<B: Ballast> Drop for Counted<B> {
    fn drop(&mut self) {
        assert!((&raw const *self).is_aligned());
        ALIVE.set(ALIVE.get() - 1);
        infallible_call(Call::Drop);
    }
}

type All<T> =
    (T, [T; 2], Vec<T>, VecDeque<T>, Rc<[T]>, Option<Box<T>>, Result<u8, T>, BTreeMap<u8, T>);

fn in_order<B: Ballast>() {
    let refuse = |message| Error::new(ErrorKind::Invalid, message);
    let leaf: &mut Leaf<'_> = &mut |blank| {
        fallible_call(Call::Other).map_err(refuse)?;
        let built =
            if blank.ty().is::<u8>() { blank.set(1u8) } else { blank.set(Counted::<B>::new()) }?;
        fallible_call(Call::Other).map_err(refuse).map(|()| built)
    };
    let leaf = std::cell::RefCell::new(leaf);
    for fault in [Fault::Error, Fault::Panic] {
        let struck = sweep(fault, |trial| {
            let outcome = trial.run(|| {
                let ty = Type::of::<All<Counted<B>>>();
                let all = Builder::in_order(ty, |blank| fill(blank, *leaf.borrow_mut()))?;
                assert_eq!(ALIVE.get(), 12);
                crate::support::faults::unarmed(|| drop(all));
                Ok::<(), Error>(())
            });
            assert_eq!(ALIVE.get(), 0, "{trial:?}");
            assert_eq!(matches!(outcome, Some(Ok(()))), !trial.has_struck, "{trial:?}");
        });
        assert!(struck > 30);
    }
}

#[test]
fn an_error_or_panic_at_any_part_drops_the_earlier_ones() {
    in_order::<()>();
    in_order::<Aligned>();
    in_order::<AlignedAndEmpty>();
    in_order::<Large>();
}

fn moved<B: Ballast>() -> Result<(), Error> {
    let ty = Type::of::<(Counted<B>, Vec<Counted<B>>)>();
    let started = || {
        let mut builder = Builder::new(ty);
        builder.field(0)?.set(Counted::<B>::new())?;
        builder.field(1)?.push()?.set(Counted::<B>::new())?;
        Ok::<_, Error>(builder)
    };
    let mut list = Builder::new(Type::of::<Vec<Counted<B>>>());
    let mut pair = started()?;
    mem::swap(pair.field(1)?, &mut list);
    drop(pair);
    assert_eq!(ALIVE.get(), 1);
    assert_eq!(list.build_strict()?.take::<Vec<Counted<B>>>()?.len(), 1);

    let mut pair = started()?;
    *pair.field(0)? = started()?;
    assert_eq!(kind(pair.build_strict()), ErrorKind::TypeMismatch);
    assert_eq!(ALIVE.get(), 0);

    // It is forgotten as `mem::forget` would, and taken back so that no memory leaks.
    let mut pair = started()?;
    let lost = mem::ManuallyDrop::new(mem::replace(pair.field(0)?, Builder::new(Type::of::<u8>())));
    assert_eq!(kind(pair.build_strict()), ErrorKind::MissingField);
    assert_eq!(ALIVE.get(), 1);
    drop(mem::ManuallyDrop::into_inner(lost));
    assert_eq!(ALIVE.get(), 0);
    Ok(())
}

#[test]
fn a_builder_that_is_swapped_out_takes_its_values_along() -> Result<(), Error> {
    moved::<()>().and_then(|()| moved::<Aligned>()).and_then(|()| moved::<AlignedAndEmpty>())
}
