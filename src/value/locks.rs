//! Which locks a thread holds through rtype, and when it may wait for another.
//!
//! Without `std` there are no locks, and nothing here does anything.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

use crate::descriptor::cell::Refusal;
use crate::descriptor::memory::Hold;
use crate::types::TypeKey;
use crate::{Error, ErrorKind, Type};

/// How often a lock is tried in a row by one who must not wait for it.
const TRIES: usize = 200;

/// How often an operation starts over because of other threads' locks. It takes about a second.
const ROUNDS: u32 = 40;

/// Tells a `Mutex` or `RwLock` from all others that are alive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LockId {
    address: usize,
    ty: TypeKey,
}

impl LockId {
    pub(crate) fn new(address: usize, ty: Type) -> Self {
        Self { address, ty: ty.into() }
    }
}

/// What to do about a lock that another thread has.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Wait {
    /// Give `Busy` at once.
    #[default]
    Never,
    /// Try a few more times, and then give `Busy` for [`retrying`] to act on.
    Briefly,
    /// Wait if this thread holds no other lock, and else as `Briefly`.
    IfIdle,
    /// Wait, unless that would never end. Within an operation that holds locks, as `Briefly`.
    Always,
}

/// A guard that an operation shares with the code that it calls.
pub(crate) trait Lender {
    fn hold(&self) -> &Hold<'_>;
}

struct Thread {
    held: Vec<LockId>,
    lent: BTreeMap<LockId, Rc<dyn Lender>>,
    /// Whether the last lock that was refused belongs to another thread.
    met_another: bool,
}

/// A thread that waits for one lock while it holds others.
struct Waiter {
    wanted: LockId,
    held: Vec<LockId>,
}

struct Process {
    waiters: Vec<Waiter>,
    /// The locks of edits that have let go of them, and may yet be undone.
    claimed: Vec<LockId>,
}

/// Counts a lock among this thread's until it drops.
pub(crate) struct Taken(pub(crate) LockId);

impl Drop for Taken {
    fn drop(&mut self) {
        system::thread(|thread| {
            let at = thread.held.iter().rposition(|&id| id == self.0);
            at.map(|at| thread.held.remove(at))
        });
    }
}

/// Takes the lock `id` by `attempt`, whose argument says whether to block.
pub(crate) fn take<G>(
    id: LockId,
    wait: Wait,
    attempt: impl Fn(bool) -> Result<G, Refusal>,
) -> Result<(G, Taken), Refusal> {
    let guard = match attempt(false) {
        Err(Refusal::InUse) if wait != Wait::Never => contend(id, wait, attempt),
        other => other,
    }?;
    system::thread(|thread| thread.held.push(id));
    Ok((guard, Taken(id)))
}

#[cold]
fn contend<G>(
    id: LockId,
    wait: Wait,
    attempt: impl Fn(bool) -> Result<G, Refusal>,
) -> Result<G, Refusal> {
    let state = system::thread(|thread| (thread.held.clone(), !thread.lent.is_empty()));
    let Some((held, is_in_operation)) = state.filter(|(held, _)| !held.contains(&id)) else {
        return Err(Refusal::InUse);
    };
    match wait {
        Wait::IfIdle | Wait::Always if held.is_empty() => attempt(true),
        Wait::Always if !is_in_operation => while_holding(id, &held, || attempt(true)),
        _ => {
            for _ in 0..TRIES {
                system::pause(0);
                match attempt(false) {
                    Err(Refusal::InUse) => {}
                    other => return other,
                }
            }
            system::thread(|thread| thread.met_another = true);
            Err(Refusal::InUse)
        }
    }
}

/// Runs `block`, unless whoever has `wanted` waits, perhaps through others, for one of `held`.
fn while_holding<G>(
    wanted: LockId,
    held: &[LockId],
    block: impl FnOnce() -> Result<G, Refusal>,
) -> Result<G, Refusal> {
    let joins = system::process(|process| {
        let mut needed = Vec::from([wanted]);
        while let Some(next) = process.waiters.iter().find(|waiter| {
            !needed.contains(&waiter.wanted) && waiter.held.iter().any(|id| needed.contains(id))
        }) {
            needed.push(next.wanted);
        }
        let can_end = !needed.iter().any(|id| held.contains(id));
        process.waiters.extend(can_end.then(|| Waiter { wanted, held: held.into() }));
        can_end
    });
    if joins != Some(true) {
        return Err(Refusal::InUse);
    }
    let outcome = block();
    system::process(|process| {
        let at = process.waiters.iter().position(|it| it.wanted == wanted && it.held == held);
        at.map(|at| process.waiters.swap_remove(at))
    });
    outcome
}

/// Whether this thread holds no lock.
pub(crate) fn is_idle() -> bool {
    system::thread(|thread| thread.held.is_empty()).unwrap_or(true)
}

/// Whether this thread holds a lock whose type is among `types`.
pub(crate) fn holds_any(types: &[TypeKey]) -> bool {
    let search = |thread: &mut Thread| thread.held.iter().any(|id| types.contains(&id.ty));
    !types.is_empty() && system::thread(search) == Some(true)
}

/// Whether `error` arose because another thread had a lock. It tells only once.
pub(crate) fn is_contention(error: &Error) -> bool {
    error.kind() == ErrorKind::Busy
        && system::thread(|thread| core::mem::take(&mut thread.met_another)) == Some(true)
}

/// Runs `operation`, and again after a pause while it fails on a lock that another thread has.
/// Letting go of all locks in between is what keeps two operations from deadlocking.
#[inline]
pub(crate) fn retrying<T>(mut operation: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    let mut round = 0;
    loop {
        match operation() {
            Err(error) if round < ROUNDS && is_idle() && is_contention(&error) => round += 1,
            outcome => return outcome,
        }
        system::pause(20 << round.min(10));
    }
}

/// Lets this thread read a lock through another's guard, until it drops.
pub(crate) struct Loan(LockId);

impl Loan {
    /// Gives nothing if the lock is lent already.
    pub(super) fn new(id: LockId, lender: Rc<dyn Lender>) -> Option<Self> {
        let is_new = system::thread(|thread| {
            !thread.lent.contains_key(&id) && thread.lent.insert(id, lender).is_none()
        });
        is_new?.then(|| Self(id))
    }

    /// The guard that is lent for the lock `id`.
    pub(super) fn of(id: LockId) -> Option<Rc<dyn Lender>> {
        system::thread(|thread| thread.lent.get(&id).cloned())?
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        drop(system::thread(|thread| thread.lent.remove(&self.0)));
    }
}

/// Keeps other edits away from some locks, though they are free, until it drops.
pub(crate) struct Claim(Vec<LockId>);

impl Claim {
    /// The caller holds the locks, and has checked that they are [free](Self::are_free).
    pub(crate) fn new(ids: Vec<LockId>) -> Self {
        if !ids.is_empty() {
            system::process(|process| process.claimed.extend(&ids));
        }
        Self(ids)
    }

    /// Whether no edit claims any of `ids`. If one does, that counts as [contention](is_contention).
    pub(crate) fn are_free(ids: &[LockId]) -> bool {
        let search = |process: &mut Process| process.claimed.iter().any(|id| ids.contains(id));
        let is_claimed = !ids.is_empty() && system::process(search) == Some(true);
        if is_claimed {
            system::thread(|thread| thread.met_another = true);
        }
        !is_claimed
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            system::process(|process| process.claimed.retain(|id| !self.0.contains(id)));
        }
    }
}

#[cfg(feature = "std")]
mod system {
    use core::cell::RefCell;
    use core::hash::BuildHasher;
    use core::time::Duration;
    use std::sync::{Mutex, PoisonError};

    use super::{BTreeMap, Process, Thread, Vec};

    /// Gives nothing while the thread is ending.
    pub(super) fn thread<R>(run: impl FnOnce(&mut Thread) -> R) -> Option<R> {
        std::thread_local!(static THREAD: RefCell<Thread> = const {
            RefCell::new(Thread { held: Vec::new(), lent: BTreeMap::new(), met_another: false })
        });
        THREAD.try_with(|thread| run(&mut thread.borrow_mut())).ok()
    }

    pub(super) fn process<R>(run: impl FnOnce(&mut Process) -> R) -> Option<R> {
        static PROCESS: Mutex<Process> =
            Mutex::new(Process { waiters: Vec::new(), claimed: Vec::new() });
        Some(run(&mut PROCESS.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Sleeps for `micros` and up to as much again, so that two threads fall out of step.
    pub(super) fn pause(micros: u64) {
        // WebAssembly may be unable to sleep.
        if micros == 0 || cfg!(target_family = "wasm") {
            return std::thread::yield_now();
        }
        let extra = std::hash::RandomState::new().hash_one(()) % micros;
        std::thread::sleep(Duration::from_micros(micros + extra));
    }
}

#[cfg(not(feature = "std"))]
mod system {
    pub(super) fn thread<R>(_: impl FnOnce(&mut super::Thread) -> R) -> Option<R> {
        None
    }

    pub(super) fn process<R>(_: impl FnOnce(&mut super::Process) -> R) -> Option<R> {
        None
    }

    pub(super) fn pause(_: u64) {}
}
