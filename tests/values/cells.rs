//! Cells, locks, atomics and weak pointers.

use std::cell::{Cell, RefCell};
use std::mem::forget;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, RwLock};

use rtype::{Error, ErrorKind, Value, ValueMut};

use crate::{error, kind};

#[test]
fn every_cell_is_read_and_written_through_a_guard_or_exclusively() -> Result<(), Error> {
    let mut all =
        (Cell::new(1u128), RefCell::new(1), Mutex::new(1), RwLock::new(1), AtomicU64::new(1));
    for (_, cell) in ValueMut::of(&mut all).fields()? {
        cell.value().borrow_mut()?.value_mut().set_int(2)?;
        assert_eq!(cell.value().borrow()?.value().to_i64()?, 2);
        cell.cell()?.set_int(3)?;
    }
    assert_eq!((all.0.get(), all.1.take(), all.4.into_inner()), (3, 3, 3));
    assert_eq!((*all.2.lock().unwrap(), *all.3.read().unwrap()), (3, 3));
    Ok(())
}

#[test]
fn a_cell_that_is_in_use_is_busy_and_never_blocks() -> Result<(), Error> {
    let all = (RefCell::new(1), RwLock::new(1), Mutex::new(1));
    for (_, cell) in Value::of(&all).fields()? {
        let guard = cell.borrow_mut()?;
        assert_eq!([kind(cell.borrow()), kind(cell.borrow_mut())], [ErrorKind::Busy; 2]);
        drop(guard);
        let _guard = cell.borrow()?;
        assert_eq!(kind(cell.borrow_mut()), ErrorKind::Busy);
    }
    Ok(())
}

#[test]
fn a_poisoned_lock_says_so() {
    let mut lock = Mutex::new(1);
    let poisoning = std::panic::catch_unwind(|| {
        let _guard = lock.lock();
        std::panic::resume_unwind(Box::new(()));
    });
    assert!(poisoning.is_err());
    assert_eq!(error(Value::of(&lock).borrow()).message(), "the `Mutex<i32>` is poisoned");
    assert_eq!(kind(ValueMut::of(&mut lock).cell()), ErrorKind::Busy);
}

#[test]
fn a_forgotten_guard_keeps_its_cell_busy_and_does_no_other_harm() -> Result<(), Error> {
    let (mut borrowed, copied) = (RefCell::new(1), Cell::new(1));
    for cell in [Value::of(&borrowed), Value::of(&copied)] {
        let mut guard = cell.borrow_mut()?;
        guard.value_mut().set_int(2)?;
        forget(guard);
    }
    assert_eq!(kind(Value::of(&borrowed).borrow()), ErrorKind::Busy);
    assert_eq!((ValueMut::of(&mut borrowed).cell()?.value().to_i64()?, copied.get()), (2, 1));
    Ok(())
}

#[test]
fn a_guard_of_a_copying_cell_is_not_changed_behind_its_back() -> Result<(), Error> {
    let cell = Cell::new(Some(1u8));
    let guard = Value::of(&cell).borrow()?;
    let payload = guard.value().option()?.unwrap();
    cell.set(None);
    assert_eq!(payload.to_u64()?, 1);
    Ok(())
}

#[test]
fn an_upgraded_weak_pointer_keeps_its_target_alive() -> Result<(), Error> {
    let strong = Rc::<str>::from("alive");
    let weak = Rc::downgrade(&strong);
    let guard = Value::of(&weak).upgrade()?.unwrap();
    drop(strong);
    assert_eq!(guard.value().as_str()?, "alive");
    drop(guard);
    assert!(Value::of(&weak).upgrade()?.is_none());
    Ok(())
}

#[test]
fn a_guard_or_walk_that_changes_nothing_stores_nothing() -> Result<(), Error> {
    use std::sync::atomic::Ordering::SeqCst;

    let mut shared = Rc::new((AtomicU64::new(0), Cell::new(Some(0u64))));
    let other = shared.clone();
    let count = || {
        other.0.fetch_add(1, SeqCst);
        other.1.set(other.1.get().map(|count| count + 1));
    };
    for (_, cell) in Value::of(&shared).fields()? {
        let mut guard = cell.borrow_mut()?;
        assert!(guard.value_mut().flags().can_set());
        count();
    }
    ValueMut::of(&mut shared).walk(|_, part| {
        if part.kind().is_integer() {
            count();
        }
        rtype::Walk::Continue
    })?;
    assert_eq!((other.0.load(SeqCst), other.1.get()), (4, Some(4)));
    Ok(())
}

#[test]
fn a_guard_stores_a_change_that_reflection_cannot_see() -> Result<(), Error> {
    #[derive(rtype::Reflect, Clone, Copy)]
    struct Hidden(#[reflect(skip)] u8);

    let cell = Cell::new(Hidden(1));
    Value::of(&cell).borrow_mut()?.value_mut().downcast::<Hidden>()?.0 = 2;
    assert_eq!(cell.get().0, 2);
    Ok(())
}
