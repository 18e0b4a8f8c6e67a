//! Keeps cells borrowed and weak targets alive for the length of one operation.
//!
//! So a lock that is reached twice is taken once, and an address names one value throughout.

use alloc::collections::BTreeMap;
use core::cell::RefCell;

use super::Identity;
use super::equal::Likeness;
use crate::depth::StackScope;
use crate::descriptor::shape::Shape;
use crate::value::locks::{Wait, retrying};
use crate::value::place::{GuardScope, GuardStore, Shared};
use crate::{Error, Value};

/// Opens values that live for `'h`, which is the whole of one call to [`GuardCache::scope`].
#[derive(Clone, Copy)]
pub(crate) struct GuardCache<'h, 'outer: 'h>(GuardScope<'h, 'outer, RefCell<Notes>>);

/// What an operation has found out about the values that it keeps open.
#[derive(Default)]
struct Notes {
    wait: Wait,
    /// Whether a user's code has run that may take a lock of the value by itself.
    user_code_may_lock: bool,
    fingerprints: BTreeMap<(Identity, usize), u64>,
    /// Which pairs of shared targets are alike.
    verdicts: BTreeMap<(Likeness, Identity, Identity), bool>,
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
        let _stack = StackScope::enter();
        let notes = RefCell::new(Notes { wait, ..Notes::default() });
        GuardScope::run(notes, |scope| run(GuardCache(scope)))
    }

    /// A scope for an operation that only reads, and so can start over when a lock is in use.
    pub(crate) fn retrying<R>(
        mut run: impl for<'h> FnMut(GuardCache<'h, 'outer>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        retrying(|| Self::waiting(Wait::Briefly, &mut run))
    }
}

/// The cells that an enclosing operation has open, if there is one, and how to get the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Open<'h>(Option<&'h GuardStore>, Wait);

impl Open<'_> {
    /// For an operation that keeps no guards, and starts over when a lock is in use.
    pub(crate) const BRIEFLY: Self = Self(None, Wait::Briefly);

    /// Calls `read` on the content of `cell`, and takes a guard only if there is none yet.
    pub(super) fn read<R>(
        self,
        cell: Value<'_>,
        read: impl FnOnce(Value<'_>) -> R,
    ) -> Result<R, Error> {
        let guard;
        Ok(read(match self.0.and_then(|store| store.find(cell.0)) {
            Some(content) => Value(content?),
            None => {
                guard = cell.0.lock::<Shared>(self.1)?;
                Value(guard.shared())
            }
        }))
    }
}

impl<'h> GuardCache<'h, '_> {
    pub(crate) fn open(self) -> Open<'h> {
        Open(Some(self.0.store()), self.0.notes().borrow().wait)
    }

    /// Notes that a user's code is given `value`, and may lock what is in it.
    #[cfg(feature = "json")]
    pub(crate) fn show_to_user(self, value: Value<'_>) {
        self.0.notes().borrow_mut().user_code_may_lock |=
            !super::reach::Reach::of(value.ty()).locks.is_empty();
    }

    /// Whether what was done in this scope would hang if this thread held the value's locks.
    pub(super) fn user_code_may_lock(self) -> bool {
        self.0.notes().borrow().user_code_may_lock
    }

    /// Whether two targets that live for `'h` were found to be alike.
    pub(super) fn verdict(self, likeness: Likeness, (a, b): (Identity, Identity)) -> Option<bool> {
        self.0.notes().borrow().verdicts.get(&(likeness, a, b)).copied()
    }

    pub(super) fn note_verdict(
        self,
        likeness: Likeness,
        (a, b): (Identity, Identity),
        is_alike: bool,
    ) {
        self.0.notes().borrow_mut().verdicts.insert((likeness, a, b), is_alike);
    }

    /// The fingerprint of a shared `target` up to `reach`, which `find` gives the first time.
    pub(super) fn fingerprint_once(
        self,
        target: Value<'h>,
        reach: usize,
        find: impl FnOnce() -> Result<u64, Error>,
    ) -> Result<u64, Error> {
        let key = (Identity::of(target), reach);
        if let Some(&known) = self.0.notes().borrow().fingerprints.get(&key) {
            return Ok(known);
        }
        find().inspect(|&found| _ = self.0.notes().borrow_mut().fingerprints.insert(key, found))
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
        let wait = self.0.notes().borrow().wait;
        Ok(self.0.open(value.0, wait)?.map(Value))
    }
}
