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
use super::equal::Likeness;
use crate::depth::StackScope;
use crate::descriptor::address::Address;
use crate::descriptor::shape::Shape;
use crate::value::locks::{Loan, Wait, retrying};
use crate::value::place::{Exclusive, Held, Place, Shared};
use crate::{Error, Value};

/// Opens values that live for `'h`, which is the whole of one call to [`GuardCache::scope`].
#[derive(Clone, Copy)]
pub(crate) struct GuardCache<'h, 'outer: 'h> {
    store: &'h RefCell<Store>,
    invariant: PhantomData<&'h mut &'h &'outer ()>,
}

/// Invariant: each guard borrows from outside the scope, or from an earlier guard.
#[derive(Default)]
struct Store {
    wait: Wait,
    /// Whether a user's code has run that may take a lock of the value by itself.
    user_code_may_lock: bool,
    /// Unlike a `Box`, an `Rc` can move while its content is borrowed.
    guards: Vec<Rc<Held<'static, Shared>>>,
    loans: Vec<Loan>,
    contents: BTreeMap<Identity, Address>,
    fingerprints: BTreeMap<(Identity, usize), u64>,
    /// Which pairs of shared targets are alike.
    verdicts: BTreeMap<(Likeness, Identity, Identity), bool>,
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

impl<'outer> GuardCache<'_, 'outer> {
    /// A scope in which a lock that is in use gives `Busy` at once.
    pub(crate) fn scope<R>(run: impl for<'h> FnOnce(GuardCache<'h, 'outer>) -> R) -> R {
        Self::waiting(Wait::Never, run)
    }

    pub(crate) fn waiting<R>(
        wait: Wait,
        run: impl for<'h> FnOnce(GuardCache<'h, 'outer>) -> R,
    ) -> R {
        let (_stack, mut store) = (StackScope::enter(), RefCell::<Store>::default());
        store.get_mut().wait = wait;
        run(GuardCache { store: &store, invariant: PhantomData })
    }

    /// A scope for an operation that only reads, and so can start over when a lock is in use.
    pub(crate) fn retrying<R>(
        mut run: impl for<'h> FnMut(GuardCache<'h, 'outer>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        retrying(|| Self::waiting(Wait::Briefly, &mut run))
    }
}

/// Lets this thread read the locks through `guards` while `run` runs.
pub(super) fn borrowing<'g, 'l: 'g, R>(
    guards: impl Iterator<Item = &'g Rc<Held<'l, Exclusive>>>,
    run: impl FnOnce() -> R,
) -> R {
    let lend = |guard: &Rc<Held<'l, Exclusive>>| {
        // SAFETY: the loan ends before this call does, and whoever shares the guard meanwhile
        // borrows the lock for as long as they keep it.
        unsafe { transmute::<Rc<Held<'l, Exclusive>>, Rc<Held<'static, Exclusive>>>(guard.clone()) }
            .lend()
    };
    let _loans = Vec::from_iter(guards.map(lend));
    run()
}

/// The cells that an enclosing operation has open, if there is one, and how to get the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Open<'h>(Option<&'h RefCell<Store>>, Wait);

impl Open<'_> {
    /// For an operation that keeps no guards, and starts over when a lock is in use.
    pub(crate) const BRIEFLY: Self = Self(None, Wait::Briefly);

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
                guard = cell.0.lock::<Shared>(self.1)?;
                Value(guard.shared())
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

impl<'h> GuardCache<'h, '_> {
    pub(crate) fn open(self) -> Open<'h> {
        Open(Some(self.store), self.store.borrow().wait)
    }

    /// Notes that a user's code is given `value`, and may lock what is in it.
    #[cfg(feature = "json")]
    pub(crate) fn show_to_user(self, value: Value<'_>) {
        self.store.borrow_mut().user_code_may_lock |=
            !super::reach::Reach::of(value.ty()).locks.is_empty();
    }

    /// Whether what was done in this scope would hang if this thread held the value's locks.
    pub(super) fn user_code_may_lock(self) -> bool {
        self.store.borrow().user_code_may_lock
    }

    /// Whether two targets that live for `'h` were found to be alike.
    pub(super) fn verdict(self, likeness: Likeness, (a, b): (Identity, Identity)) -> Option<bool> {
        self.store.borrow().verdicts.get(&(likeness, a, b)).copied()
    }

    pub(super) fn note_verdict(
        self,
        likeness: Likeness,
        (a, b): (Identity, Identity),
        is_alike: bool,
    ) {
        self.store.borrow_mut().verdicts.insert((likeness, a, b), is_alike);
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
                let wait = self.store.borrow().wait;
                let guard = if is_cell { Some(value.0.lock(wait)?) } else { value.0.upgrade()? };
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
