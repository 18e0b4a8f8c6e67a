//! What a thread knows about the impl that it is in.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::discard::Discard;
use super::probe::Probe;
use super::{Caller, SerdeHook, Side};
use crate::depth::StackScope;
use crate::tokens::Input;
use crate::types::cache::TypeCache;
use crate::value::build::slot::Slot;
use crate::value::flags::Tag;
use crate::{Type, Value};

#[derive(Clone, Copy)]
struct State {
    /// The impl that the bridge has called, unless that has come back to the bridge.
    running: Option<(Type, Side)>,
    /// The impl that a dry run is about.
    tried: Option<(Type, Side)>,
}

std::thread_local! {
    static STATE: Cell<State> = const { Cell::new(State { running: None, tried: None }) };
    /// The places from which the tried impl has come back.
    static CALLERS: RefCell<Vec<Caller>> = const { RefCell::new(Vec::new()) };
}

/// Puts the thread's state back when it drops.
#[must_use]
pub(in crate::serde) struct Scope(State);

impl Scope {
    /// For a call of the own impl of `ty`.
    pub(in crate::serde) fn inside(ty: Type, side: Side) -> Self {
        Self(STATE.replace(State { running: Some((ty, side)), ..STATE.get() }))
    }

    pub(super) fn outside() -> Self {
        Self(STATE.replace(State { running: None, ..STATE.get() }))
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        STATE.set(self.0);
    }
}

/// The answer, if it needs no dry run. Inside one, no other starts.
fn known(ty: Type, side: Side, caller: Caller) -> Option<bool> {
    let (State { running, tried }, this) = (STATE.get(), Some((ty, side)));
    if running == this && tried == this {
        _ = CALLERS.try_with(|callers| callers.borrow_mut().push(caller));
    }
    (running == this || tried.is_some()).then_some(running == this)
}

/// The places from which the impl that `run` calls comes back.
fn callers(ty: Type, side: Side, run: impl FnOnce()) -> Vec<Caller> {
    let (this, _stack) = (Some((ty, side)), StackScope::enter());
    let _scope = Scope(STATE.replace(State { running: this, tried: this }));
    let take = || CALLERS.try_with(RefCell::take).unwrap_or_default();
    take();
    run();
    take()
}

/// Whether the tried impl has come back yet.
pub(super) fn has_come_back() -> bool {
    CALLERS.try_with(|callers| !callers.borrow().is_empty()).unwrap_or(false)
}

/// The impl may take another way for each value, so each is tried.
#[inline(never)]
pub(super) fn is_inside_writing(
    value: Value<'_>,
    hook: SerdeHook,
    caller: Caller,
    is_human_readable: &dyn Fn() -> bool,
) -> bool {
    known(value.ty(), Side::Write, caller).unwrap_or_else(|| {
        let calls_back = &Cell::new(false);
        let discard = Discard { is_human_readable, calls_back };
        let run = || _ = hook.view(value, |view| ::serde::Serialize::serialize(view, discard));
        // Where the serializer makes the call, the place is another for each format.
        callers(value.ty(), Side::Write, run).contains(&caller) || calls_back.get()
    })
}

#[inline(never)]
pub(super) fn is_inside_reading(ty: Type, hook: SerdeHook, caller: Caller) -> bool {
    static BY_TYPE: TypeCache<Vec<Caller>> = TypeCache::new();
    let read = |probe: &mut Probe| {
        let (tag, input) = (Tag::new(ty.0, 0), &mut Input::new(probe, None));
        _ = Slot::temporary(tag, |slot| hook.fill(slot, input), |_| Ok(()));
    };
    let all = || callers(ty, Side::Read, || Probe::each(read));
    known(ty, Side::Read, caller)
        .unwrap_or_else(|| BY_TYPE.get_or_insert(ty, all).contains(&caller))
}
