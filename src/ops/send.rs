//! Whole values on their way to another thread.
//!
//! A patch shares its `Rc`s with its clones and its inverse, so none of them may leave the thread.
//! A [`SendPatch`] is the same data without any: a list of `SendAny`, and indexes into it. So the
//! compiler sees for itself that it is `Send`.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::clone::Target;
use super::edit::{Key, Position, Step};
use super::patch::{Change, Delta, Patch, Script, SharedDelta, Side, Stage};
use crate::{Any, Error, Field, Segment, SendAny, Type, Variant};

/// A [`Patch`] that can go to another thread, where it becomes one again.
///
/// ```
/// let patch = rtype::diff(&vec![1], &vec![1, 2])?.into_send().unwrap();
/// let worker = std::thread::spawn(move || {
///     let mut list = vec![1];
///     patch.into_patch().apply(&mut list).map(|()| list)
/// });
/// assert_eq!(worker.join().unwrap()?, [1, 2]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// A `Patch` itself is not `Send`, and this is not `Sync`, since its values may have cells:
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<rtype::Patch>();
/// ```
///
/// ```compile_fail,E0277
/// fn share<T: Sync>() {}
/// share::<rtype::SendPatch>();
/// ```
#[must_use = "a patch changes nothing until it is applied"]
pub struct SendPatch {
    ty: Type,
    values: Vec<SendAny>,
    changes: Vec<SentChange>,
    stages: Vec<SentStage>,
}

struct SentStage {
    root: Option<SentDelta>,
    shared: Vec<(usize, Option<SentDelta>, Vec<Target>)>,
    is_shallow: bool,
    is_inverted: bool,
    len: usize,
}

struct SentChange {
    steps: Vec<SentStep>,
    /// The index of a value, or else its print.
    sides: [Option<Result<usize, String>>; 2],
    details: Vec<SentChange>,
}

enum SentDelta {
    Parts(Vec<(SentStep, SentDelta)>),
    Change([Option<usize>; 2]),
    Owner([Option<usize>; 2]),
    Stuck,
    Shared(usize),
}

enum SentStep {
    Field(Field, Option<Variant>),
    Index(Position),
    Key(Option<usize>, Segment, Option<Position>),
    Inner(Type),
}

impl Patch {
    /// This patch in a form that is `Send`. Its values are cloned, and keep what they share.
    ///
    /// ```
    /// use std::rc::Rc;
    ///
    /// assert!(rtype::diff(&1, &2)?.into_send().is_ok());
    /// assert!(rtype::diff(&Rc::new(1), &Rc::new(2))?.into_send().is_err());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// This patch again, unless its type and that of each value in it are
    /// [known to be `Send`](Type::is_send).
    pub fn into_send(self) -> Result<SendPatch, Self> {
        let mut packing = Packing { is_send: self.ty.is_send(), ..Packing::default() };
        let changes = packing.changes(&self.changes);
        let stages = self.stages.iter().map(|stage| packing.stage(stage)).collect();
        match packing.is_send {
            true => Ok(SendPatch { ty: self.ty, values: packing.values, changes, stages }),
            false => Err(self),
        }
    }
}

#[derive(Default)]
struct Packing {
    values: Vec<SendAny>,
    indexes: BTreeMap<*const Any, usize>,
    /// Once this is false, the indexes mean nothing.
    is_send: bool,
}

impl Packing {
    fn value(&mut self, value: &Rc<Any>) -> usize {
        *self.indexes.entry(Rc::as_ptr(value)).or_insert_with(|| {
            let clone = self.is_send.then(|| value.value().shallow_clone().ok()?.into_send().ok());
            let (index, clone) = (self.values.len(), clone.flatten());
            self.is_send = clone.is_some();
            self.values.extend(clone);
            index
        })
    }

    fn stage(&mut self, Stage { script, is_inverted, len }: &Stage) -> SentStage {
        let shared = script.shared.iter().map(|(&number, shared)| {
            (number, shared.delta.as_ref().map(|it| self.delta(it)), shared.anchors.clone())
        });
        SentStage {
            shared: shared.collect(),
            root: script.root.as_ref().map(|root| self.delta(root)),
            is_shallow: script.is_shallow,
            is_inverted: *is_inverted,
            len: *len,
        }
    }

    fn changes(&mut self, changes: &[Change]) -> Vec<SentChange> {
        Vec::from_iter(changes.iter().map(|change| SentChange {
            steps: change.steps.iter().map(|step| self.step(step)).collect(),
            sides: [&change.old, &change.new].map(|side| {
                side.as_ref().map(|side| match side {
                    Side::Owned(value) => Ok(self.value(value)),
                    Side::Printed(text) => Err(text.clone()),
                })
            }),
            details: self.changes(&change.details),
        }))
    }

    fn delta(&mut self, delta: &Delta) -> SentDelta {
        let mut side = |side: &Option<Rc<Any>>| side.as_ref().map(|value| self.value(value));
        match delta {
            Delta::Change(sides) => SentDelta::Change(sides.each_ref().map(&mut side)),
            Delta::Owner(sides) => SentDelta::Owner(sides.each_ref().map(&mut side)),
            Delta::Stuck => SentDelta::Stuck,
            Delta::Shared(number) => SentDelta::Shared(*number),
            Delta::Parts(parts) => {
                let mut sent = Vec::with_capacity(parts.len());
                for (step, delta) in parts {
                    sent.push((self.step(step), self.delta(delta)));
                }
                SentDelta::Parts(sent)
            }
        }
    }

    fn step(&mut self, step: &Step) -> SentStep {
        match step {
            Step::Field(field, variant) => SentStep::Field(*field, *variant),
            Step::Index(position) => SentStep::Index(*position),
            Step::Key(key, position) => {
                let value = key.value.as_ref().map(|value| self.value(value));
                SentStep::Key(value, Segment::clone(&key.segment), *position)
            }
            Step::Inner(ty) => SentStep::Inner(*ty),
        }
    }
}

impl SendPatch {
    /// The patch, to apply, invert or display.
    ///
    /// ```
    /// let sent = rtype::diff(&1, &2)?.into_send().unwrap();
    /// assert_eq!(sent.into_patch().to_string(), "~ 1 -> 2");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn into_patch(self) -> Patch {
        let values = Unpacking(self.values.into_iter().map(|it| Rc::new(it.into())).collect());
        let stages = self.stages.into_iter().map(|stage| values.stage(stage)).collect();
        Patch { ty: self.ty, changes: values.changes(self.changes), stages }
    }
}

impl From<SendPatch> for Patch {
    fn from(patch: SendPatch) -> Self {
        patch.into_patch()
    }
}

impl fmt::Debug for SendPatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SendPatch").field("ty", &self.ty).finish_non_exhaustive()
    }
}

struct Unpacking(Vec<Rc<Any>>);

impl Unpacking {
    fn value(&self, index: Option<usize>) -> Option<Rc<Any>> {
        index.map(|index| self.0[index].clone())
    }

    fn stage(&self, SentStage { root, shared, is_shallow, is_inverted, len }: SentStage) -> Stage {
        let shared = shared.into_iter().map(|(number, delta, anchors)| {
            (number, SharedDelta { delta: delta.map(|it| self.delta(it)), anchors })
        });
        let (root, shared) = (root.map(|root| self.delta(root)), shared.collect());
        Stage { script: Rc::new(Script { root, shared, is_shallow }), is_inverted, len }
    }

    fn changes(&self, changes: Vec<SentChange>) -> Vec<Change> {
        let side = |side: Result<usize, _>| {
            side.map_or_else(Side::Printed, |index| Side::Owned(self.0[index].clone()))
        };
        Vec::from_iter(changes.into_iter().map(|SentChange { steps, sides, details }| {
            let [old, new] = sides.map(|it| it.map(side));
            let steps = steps.into_iter().map(|step| self.step(step)).collect();
            Change { steps, old, new, details: self.changes(details) }
        }))
    }

    fn delta(&self, delta: SentDelta) -> Delta {
        match delta {
            SentDelta::Change(sides) => Delta::Change(sides.map(|side| self.value(side))),
            SentDelta::Owner(sides) => Delta::Owner(sides.map(|side| self.value(side))),
            SentDelta::Stuck => Delta::Stuck,
            SentDelta::Shared(number) => Delta::Shared(number),
            SentDelta::Parts(sent) => {
                let mut parts = Vec::with_capacity(sent.len());
                for (step, delta) in sent {
                    parts.push((self.step(step), self.delta(delta)));
                }
                Delta::Parts(parts)
            }
        }
    }

    fn step(&self, step: SentStep) -> Step {
        match step {
            SentStep::Field(field, variant) => Step::Field(field, variant),
            SentStep::Index(position) => Step::Index(position),
            SentStep::Key(value, segment, position) => {
                let key = Key { value: self.value(value), segment: segment.into() };
                Step::Key(Rc::new(key), position)
            }
            SentStep::Inner(ty) => Step::Inner(ty),
        }
    }
}

impl SendAny {
    /// A [deep clone](crate::deep_clone), which can go to another thread too.
    ///
    /// ```
    /// let copy = rtype::SendAny::new(vec![1]).deep_clone()?;
    /// assert_eq!(std::thread::spawn(move || copy.value().len()).join().unwrap()?, 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`deep_clone`](crate::deep_clone).
    pub fn deep_clone(&self) -> Result<Self, Error> {
        crate::deep_clone(self)
    }

    /// Whether the two values have one type and are [equal](crate::deep_eq).
    ///
    /// ```
    /// use rtype::SendAny;
    ///
    /// assert!(SendAny::new(1u8).deep_eq(&SendAny::new(1u8))?);
    /// assert!(!SendAny::new(1u8).deep_eq(&SendAny::new(1u16))?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`deep_eq`](crate::deep_eq).
    pub fn deep_eq(&self, other: &Any) -> Result<bool, Error> {
        self.value().deep_eq(other.value())
    }
}
