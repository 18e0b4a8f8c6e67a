//! Keeps cells borrowed and weak targets alive for the length of one operation.
//!
//! So a lock that is reached twice is taken once, and an address names one value throughout.

#![allow(unsafe_code)]

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem::transmute;

use super::Identity;
use crate::raw::address::Address;
use crate::raw::shape::Shape;
use crate::value::locks::{Loan, Wait};
use crate::value::place::{Held, Place, Shared};
use crate::{Error, Value};

/// Opens values that live for `'h`, which is the whole of one call to [`Holds::scope`].
#[derive(Clone, Copy)]
pub(crate) struct Holds<'h, 'outer: 'h> {
    store: &'h RefCell<Store>,
    invariant: PhantomData<&'h mut &'h &'outer ()>,
}

/// Invariant: each guard borrows from outside the scope, or from an earlier guard.
#[derive(Default)]
struct Store {
    /// Unlike a `Box`, an `Rc` can move while its content is borrowed.
    guards: Vec<Rc<Held<'static, Shared>>>,
    loans: Vec<Loan>,
    contents: BTreeMap<Identity, Address>,
    fingerprints: BTreeMap<(Identity, usize), u64>,
}

impl Drop for Store {
    fn drop(&mut self) {
        /// Goes on in the same order if the last owner of a weak pointer's target panics.
        struct Rest<'s>(&'s mut Vec<Rc<Held<'static, Shared>>>);

        impl Drop for Rest<'_> {
            fn drop(&mut self) {
                while self.0.pop().is_some() {}
            }
        }

        self.loans.clear();
        let rest = Rest(&mut self.guards);
        while rest.0.pop().is_some() {}
    }
}

impl<'outer> Holds<'_, 'outer> {
    pub(crate) fn scope<R>(run: impl for<'h> FnOnce(Holds<'h, 'outer>) -> R) -> R {
        run(Holds { store: &RefCell::default(), invariant: PhantomData })
    }
}

/// The cells that an enclosing operation has open, if there is one.
#[derive(Clone, Copy, Default)]
pub(super) struct Open<'h>(Option<&'h RefCell<Store>>);

impl Open<'_> {
    /// Calls `read` on the content of `cell`, and takes a guard only if there is none yet.
    pub(super) fn read<R>(
        self,
        cell: Value<'_>,
        read: impl FnOnce(Value<'_>) -> R,
    ) -> Result<R, Error> {
        let known =
            self.0.and_then(|store| store.borrow().contents.get(&Identity::of(cell)).copied());
        let guard;
        Ok(read(match known {
            // SAFETY: the store keeps this content's guard, unmoved, while it is borrowed.
            Some(address) => unsafe { content(cell, address) }?,
            None => {
                guard = cell.borrow()?;
                guard.value()
            }
        }))
    }
}

/// The content of `holder`, with the flags of this way to it.
///
/// # Safety
///
/// `address` must come from a guard on `holder` that stays in place while the result is used.
unsafe fn content(holder: Value<'_>, address: Address) -> Result<Value<'_>, Error> {
    let tag = holder.0.tag().element(holder.ty().element()?.0);
    // SAFETY: the caller's obligation.
    Ok(Value(unsafe { Place::new(address, tag) }))
}

impl<'h> Holds<'h, '_> {
    pub(super) fn open(self) -> Open<'h> {
        Open(Some(self.store))
    }

    /// The fingerprint of a shared `target` up to `reach`, which `find` gives the first time.
    pub(super) fn fingerprint_once(
        self,
        target: Value<'h>,
        reach: usize,
        find: impl FnOnce() -> Result<u64, Error>,
    ) -> Result<u64, Error> {
        let key = (Identity::of(target), reach);
        if let Some(&known) = self.store.borrow().fingerprints.get(&key) {
            return Ok(known);
        }
        find().inspect(|&found| _ = self.store.borrow_mut().fingerprints.insert(key, found))
    }

    /// What an option, pointer, interface or cell holds, if anything.
    #[inline]
    pub(crate) fn inner(self, value: Value<'h>) -> Result<Option<Value<'h>>, Error> {
        match value.ty().shape() {
            Shape::Option(_) => Ok(value.0.payload().map(Value)),
            Shape::Cell(_) | Shape::Weak(_) => self.guarded(value),
            _ => value.deref().map(Some),
        }
    }

    fn guarded(self, value: Value<'h>) -> Result<Option<Value<'h>>, Error> {
        let identity = Identity::of(value);
        let known = self.store.borrow().contents.get(&identity).copied();
        let address = match known {
            Some(address) => address,
            None => {
                let is_cell = matches!(value.ty().shape(), Shape::Cell(_));
                let guard =
                    if is_cell { Some(value.0.lock(Wait::Never)?) } else { value.0.upgrade()? };
                let Some(guard) = guard else { return Ok(None) };
                // SAFETY: what lives for `'h` outlives the store, or lies in an earlier guard.
                let guard =
                    Rc::new(unsafe { transmute::<Held<'h, Shared>, Held<'static, Shared>>(guard) });
                let address = guard.shared().address();
                let mut store = self.store.borrow_mut();
                store.loans.extend(guard.lend());
                store.guards.push(guard);
                store.contents.insert(identity, address);
                address
            }
        };
        // SAFETY: the store keeps this content's guard, unmoved, until the scope ends.
        unsafe { content(value, address) }.map(Some)
    }
}
