//! Each part of a run-time value is dropped exactly once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use rtype::{Any, Builder, Error, Reflect, Type};

#[derive(Reflect)]
#[reflect(opaque)]
struct Tracked {
    _count: Rc<()>,
    panics: bool,
}

impl Drop for Tracked {
    fn drop(&mut self) {
        if self.panics {
            std::panic::resume_unwind(Box::new("it panics as it drops"));
        }
    }
}

const PARTS: usize = 8;

/// A value with a `Tracked` in each kind of container, of which the one at `panicking` panics.
fn everything(count: &Rc<()>, panicking: usize) -> Result<Any, Error> {
    let ty = Type::of::<Tracked>();
    let mut builder = Builder::new(Type::tuple_of([
        Type::struct_of("Holder", [("part", ty)])?,
        Type::array_of(ty, 2)?,
        Type::list_of(ty)?,
        Type::map_of(Type::of::<u8>(), ty)?,
        Type::option_of(ty)?,
        Type::pointer_to(ty)?,
    ])?);
    let part = |at| Tracked { _count: count.clone(), panics: at == panicking };
    builder.field([0, 0])?.set(part(0))?;
    for (at, sequence) in [(1, 1), (2, 1), (3, 2), (4, 2)] {
        builder.field(sequence)?.push()?.set(part(at))?;
    }
    builder.field(3)?.entry(1u8)?.set(part(5))?;
    builder.field(4)?.inner()?.set(part(6))?;
    builder.field(5)?.inner()?.set(part(7))?;
    builder.build()
}

#[test]
fn every_part_is_dropped_whichever_one_panics() -> Result<(), Error> {
    for panicking in 0..=PARTS {
        let count = Rc::new(());
        let value = everything(&count, panicking)?;
        assert_eq!(Rc::strong_count(&count), 1 + PARTS);

        let outcome = catch_unwind(AssertUnwindSafe(|| drop(value)));

        assert_eq!((outcome.is_err(), Rc::strong_count(&count)), (panicking < PARTS, 1));
    }
    Ok(())
}

#[test]
fn a_part_that_is_replaced_or_removed_is_dropped_then() -> Result<(), Error> {
    let count = Rc::new(());
    let mut value = everything(&count, PARTS)?;
    let alive = || Rc::strong_count(&count) - 1;

    let other = Tracked { _count: count.clone(), panics: false };
    assert!(value.value_mut().field(3)?.insert_entry(1u8, other)?);
    assert_eq!(alive(), PARTS);
    assert!(value.value_mut().field(3)?.remove_entry(&1u8)?.is_some());
    value.value_mut().field(2)?.clear()?;
    value.value_mut().field(4)?.clear()?;
    assert_eq!(alive(), PARTS - 4);
    Ok(())
}
