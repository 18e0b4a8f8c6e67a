//! The differences between two values, as data.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::{fmt, mem, slice};

use super::clone::Target;
use super::edit::Step;
use crate::error::error;
use crate::{Any, Error, Field, Path, Type, Value, Variant};

/// The changes that turn one value into another. It owns the values in them.
///
/// The changes are in order: each index counts as if those before it had been applied.
///
/// ```
/// let (old, new) = (vec![1, 2, 3], vec![0, 1, 2, 4]);
/// let patch = rtype::diff(&old, &new)?;
/// assert_eq!(patch.to_string(), "+ [0]: 0\n~ [3]: 3 -> 4");
///
/// let mut value = new.clone();
/// patch.inverted().apply(&mut value)?;
/// assert_eq!(value, old);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a patch changes nothing until it is applied"]
pub struct Patch {
    pub(super) ty: Type,
    /// What people see. A change behind shared pointers is listed once.
    pub(super) changes: Vec<Change>,
    /// What is applied, in turn.
    pub(super) stages: Vec<Stage>,
}

/// One diff, or one recorded change.
#[derive(Clone)]
pub(super) struct Stage {
    pub(super) script: Rc<Script>,
    pub(super) is_inverted: bool,
    /// How many of the patch's changes are this one's.
    pub(super) len: usize,
}

/// The differences of a patch, in the shape of the values and with their sharing.
pub(super) struct Script {
    pub(super) root: Option<Delta>,
    pub(super) shared: BTreeMap<usize, SharedDelta>,
    /// Whether its values share their pointers with the target, as those of a recording do.
    pub(super) is_shallow: bool,
}

/// How two values differ.
pub(super) enum Delta {
    Parts(Vec<(Step, Delta)>),
    /// The old value and the new one.
    Change([Option<Rc<Any>>; 2]),
    /// The same, of a part that is replaced for the sake of a difference within it.
    Owner([Option<Rc<Any>>; 2]),
    /// A change that cannot be applied.
    Stuck,
    /// They are pointers, to a pair of targets that has this number in [`Script::shared`].
    Shared(usize),
}

pub(super) struct SharedDelta {
    /// Of the pointers.
    pub(super) delta: Option<Delta>,
    /// What stands for the targets in the patch's own values. When those are put in, they are made
    /// to lead to the target that is found here.
    pub(super) anchors: Vec<Target>,
}

/// One difference in a [`Patch`].
///
/// ```
/// let patch = rtype::diff(&(1, 'a'), &(1, 'b'))?;
/// let change = patch.changes().next().unwrap();
/// assert_eq!((change.kind(), change.path().to_string()), (rtype::ChangeKind::Replace, "1".into()));
/// assert_eq!(change.new_value().unwrap().to_char()?, 'b');
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone)]
pub struct Change {
    pub(super) steps: Vec<Step>,
    pub(super) old: Option<Side>,
    pub(super) new: Option<Side>,
    /// The differences within, where a part is replaced because they cannot be applied alone.
    pub(super) details: Vec<Change>,
}

/// What a [`Change`] does.
///
/// ```
/// use rtype::ChangeKind;
///
/// let patch = rtype::diff(&vec![1], &vec![])?;
/// assert!(patch.changes().all(|change| change.kind() == ChangeKind::Remove));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Puts one value in the place of another.
    Replace,
    /// Adds an element to a list, an entry to a map or a member to a set.
    Insert,
    /// Takes one out.
    Remove,
}

/// One step on the way to a [`Change`].
///
/// ```
/// use std::collections::BTreeMap;
///
/// let patch = rtype::diff(&BTreeMap::new(), &BTreeMap::from([('k', 1)]))?;
/// let step = patch.changes().flat_map(|change| change.steps()).next();
/// assert!(matches!(step, Some(rtype::ChangeStep::Key(key)) if key.to_char()? == 'k'));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ChangeStep<'a> {
    /// To a field of a struct or tuple, or of this variant of an enum.
    Field(Field, Option<Variant>),
    /// To an element of a sequence.
    Index(usize),
    /// To the entry of a map, or the member of a set, with this key.
    Key(Value<'a>),
    /// To what an option, pointer, cell or interface holds, which has this type.
    Inner(Type),
    /// To an entry whose key could not be cloned. The change cannot be applied.
    Unknown,
}

/// The old or the new value of a change, or only its print if it cannot be stored or applied.
#[derive(Clone)]
pub(super) enum Side {
    Owned(Rc<Any>),
    Printed(String),
}

impl Side {
    fn value(&self) -> Option<Value<'_>> {
        match self {
            Self::Owned(any) => Some(any.value()),
            Self::Printed(_) => None,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owned(any) => write!(f, "{any:?}"),
            Self::Printed(text) => f.write_str(text),
        }
    }
}

impl Patch {
    /// The type of the values that it applies to.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(rtype::diff(&1u8, &2)?.ty(), Type::of::<u8>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of changes.
    ///
    /// ```
    /// assert_eq!(rtype::diff(&(1, 2, 3), &(0, 2, 0))?.len(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.changes.len()
    }

    /// Whether the values did not differ.
    ///
    /// ```
    /// assert!(rtype::diff(&f64::NAN, &f64::NAN)?.is_empty());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The changes, in the order in which they apply.
    ///
    /// ```
    /// let patch = rtype::diff(&(9..17), &(8..15))?;
    /// assert!(patch.changes().map(|change| change.path().to_string()).eq(["start", "end"]));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn changes(&self) -> slice::Iter<'_, Change> {
        self.changes.iter()
    }

    /// The patch that undoes this one.
    ///
    /// ```
    /// let mut port = 443;
    /// rtype::diff(&80, &443)?.inverted().apply(&mut port)?;
    /// assert_eq!(port, 80);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn inverted(&self) -> Self {
        let mut inverse = self.clone();
        invert(&mut inverse.changes);
        inverse.stages.reverse();
        inverse.changes.reverse();
        // The changes of one stage keep their order.
        let mut start = 0;
        for stage in &mut inverse.stages {
            stage.is_inverted = !stage.is_inverted;
            inverse.changes[start..][..stage.len].reverse();
            start += stage.len;
        }
        inverse
    }

    /// The patch that does what this one does and then what `next` does, all or nothing.
    ///
    /// Only the final result has to pass the `validate` rules.
    ///
    /// ```
    /// let (a, b, c) = (vec![1], vec![0, 1], vec![0, 2]);
    /// let both = rtype::diff(&a, &b)?.then(rtype::diff(&b, &c)?)?;
    /// let mut list = a.clone();
    /// both.apply(&mut list)?;
    /// assert_eq!(list, c);
    /// both.inverted().apply(&mut list)?;
    /// assert_eq!(list, a);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` if the patches are for different types.
    pub fn then(mut self, next: Self) -> Result<Self, Error> {
        if self.ty != next.ty {
            let (first, next) = (self.ty, next.ty);
            return Err(error!(
                TypeMismatch,
                "a patch of `{next}` cannot follow one of `{first}`; make both from the same root"
            ));
        }
        self.changes.extend(next.changes);
        self.stages.extend(next.stages);
        Ok(self)
    }

    pub(super) fn empty(ty: Type) -> Self {
        Self { ty, changes: Vec::new(), stages: Vec::new() }
    }

    /// Adds a stage, which shows as `changes`.
    pub(super) fn push(&mut self, script: Script, changes: Vec<Change>) {
        self.stages.push(Stage { script: Rc::new(script), is_inverted: false, len: changes.len() });
        self.changes.extend(changes);
    }
}

fn invert(changes: &mut [Change]) {
    for change in changes {
        mem::swap(&mut change.old, &mut change.new);
        invert(&mut change.details);
        change.steps.iter_mut().for_each(|step| *step = step.inverted());
    }
}

impl Change {
    /// What the change does.
    ///
    /// ```
    /// use rtype::ChangeKind;
    ///
    /// let patch = rtype::diff(&vec![], &vec![1])?;
    /// assert_eq!(patch.changes().next().unwrap().kind(), ChangeKind::Insert);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn kind(&self) -> ChangeKind {
        match (&self.old, &self.new) {
            (None, _) => ChangeKind::Insert,
            (_, None) => ChangeKind::Remove,
            _ => ChangeKind::Replace,
        }
    }

    /// Where it happens. [`Value::with_at`] follows it, unless it has a secret key.
    ///
    /// ```
    /// let patch = rtype::diff(&[9..17], &[9..15])?;
    /// assert_eq!(patch.changes().next().unwrap().path().to_string(), "[0].end");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn path(&self) -> Path {
        self.steps.iter().filter_map(Step::segment).collect()
    }

    /// Where it happens, with the real fields and keys.
    ///
    /// ```
    /// let patch = rtype::diff(&[9..17], &[9..15])?;
    /// assert_eq!(patch.changes().next().unwrap().steps().len(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = ChangeStep<'_>> + ExactSizeIterator {
        self.steps.iter().map(|step| match step {
            Step::Field(field, variant) => ChangeStep::Field(*field, *variant),
            Step::Index(position) => ChangeStep::Index(position.now),
            Step::Key(..) => {
                step.key().map_or(ChangeStep::Unknown, |key| ChangeStep::Key(key.value()))
            }
            Step::Inner(ty) => ChangeStep::Inner(*ty),
        })
    }

    /// The value that is replaced or removed, if the change [can be applied](Self::can_apply).
    ///
    /// ```
    /// let patch = rtype::diff(&80, &443)?;
    /// assert_eq!(patch.changes().next().unwrap().old_value().unwrap().to_i64()?, 80);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn old_value(&self) -> Option<Value<'_>> {
        self.old.as_ref()?.value()
    }

    /// The value that is put in, if the change [can be applied](Self::can_apply).
    ///
    /// ```
    /// let patch = rtype::diff(&80, &443)?;
    /// assert_eq!(patch.changes().next().unwrap().new_value().unwrap().to_i64()?, 443);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new_value(&self) -> Option<Value<'_>> {
        self.new.as_ref()?.value()
    }

    /// False if no part around the difference is both exported and cloneable, so that the change
    /// can only be displayed.
    ///
    /// ```
    /// use rtype::Reflect;
    ///
    /// #[derive(Reflect)]
    /// struct Id(u32);
    ///
    /// assert!(!rtype::diff(&Id(1), &Id(2))?.changes().any(|change| change.can_apply()));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn can_apply(&self) -> bool {
        self.old.iter().chain(&self.new).all(|side| side.value().is_some())
    }
}

fn lines(changes: &[Change], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let separator = |index| if index == 0 { "" } else { "\n" };
    changes.iter().enumerate().try_for_each(|(at, change)| write!(f, "{}{change}", separator(at)))
}

impl<'p> IntoIterator for &'p Patch {
    type Item = &'p Change;
    type IntoIter = slice::Iter<'p, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes()
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Patch").field("ty", &self.ty).field("changes", &self.changes).finish()
    }
}

/// One line for each difference, which starts with `+`, `-` or `~`. Secrets are not shown.
impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        lines(&self.changes, f)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.details.is_empty() {
            return lines(&self.details, f);
        }
        let path = self.path();
        let colon = if path.is_empty() { "" } else { ": " };
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, "~ {path}{colon}{old} -> {new}"),
            (Some(old), None) => write!(f, "- {path}{colon}{old}"),
            (None, Some(new)) => write!(f, "+ {path}{colon}{new}"),
            (None, None) => Ok(()),
        }
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
