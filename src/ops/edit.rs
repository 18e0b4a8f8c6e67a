//! Edits as data: what a patch or a merge wants done to a value.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::guard_cache::GuardCache;
use crate::error::error;
use crate::value::locks::Wait;
use crate::value::place::{Exclusive, Place, Rights};
use crate::{Any, Error, Field, Kind, Segment, Type, Value, Variant};

/// One step from a value to a part of it.
#[derive(Clone)]
pub(crate) enum Step {
    Field(Field, Option<Variant>),
    Index(Position),
    /// With a position if the entry is to have one in its map.
    Key(Rc<Key>, Option<Position>),
    Inner(Type),
}

/// Where an element is before all edits, and after them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Position {
    pub(crate) before: usize,
    pub(crate) now: usize,
}

pub(crate) struct Key {
    /// Nothing if the key could not be cloned.
    pub(crate) value: Option<Rc<Any>>,
    pub(crate) segment: Rc<Segment>,
}

/// Whether the edits have been made, which decides where the elements of lists are.
#[derive(Clone, Copy)]
pub(super) enum Time {
    Before,
    After,
}

impl Step {
    /// The step to an element that stays where it is.
    pub(crate) fn index(index: usize) -> Self {
        Self::Index(Position { before: index, now: index })
    }

    pub(crate) fn segment(&self) -> Option<Segment> {
        match self {
            Self::Field(field, _) => Some(Segment::field(field.name())),
            Self::Index(position) => Some(Segment::Index(position.now)),
            Self::Key(key, _) => Some(Segment::clone(&key.segment)),
            Self::Inner(_) => None,
        }
    }

    /// Puts this step before the path of `error`.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.within_all(self.segment().into_iter())
    }

    pub(super) fn key(&self) -> Option<&Rc<Any>> {
        if let Self::Key(key, _) = self { key.value.as_ref() } else { None }
    }

    /// The same step in the edit that undoes this one's.
    pub(super) fn inverted(&self) -> Self {
        let invert = |Position { before, now }| Position { before: now, now: before };
        match self {
            Self::Index(position) => Self::Index(invert(*position)),
            Self::Key(key, position) => Self::Key(key.clone(), position.map(invert)),
            _ => self.clone(),
        }
    }

    /// Whether two steps from one place lead to one place.
    pub(super) fn is(&self, other: &Self) -> bool {
        match (self, other, self.key().zip(other.key())) {
            (Self::Field(a, _), Self::Field(b, _), _) => a.index() == b.index(),
            (Self::Index(a), Self::Index(b), _) => a == b,
            (Self::Inner(_), Self::Inner(_), _) => true,
            (.., Some((a, b))) => Rc::ptr_eq(a, b) || a.value().is_same(b.value()).unwrap_or(false),
            _ => false,
        }
    }

    /// The part of `value` that this leads to, if it has one.
    pub(super) fn read<'h>(
        &self,
        guards: GuardCache<'h, '_>,
        value: Value<'h>,
        time: Time,
    ) -> Result<Option<Value<'h>>, Error> {
        match value.kind() {
            Kind::Cell | Kind::Weak => guards.inner(value),
            _ => self.follow(value.0, time).map(|part| part.map(Value)),
        }
    }

    /// The part of `place` that this leads to before the edits.
    pub(super) fn enter<'a>(
        &self,
        place: Place<'a, Exclusive>,
    ) -> Result<Place<'a, Exclusive>, Error> {
        match place.ty().kind() {
            Kind::Cell => place.cell_content(),
            _ => self.follow(place, Time::Before)?.ok_or_else(conflict),
        }
    }

    fn follow<'a, R: Rights>(
        &self,
        place: Place<'a, R>,
        time: Time,
    ) -> Result<Option<Place<'a, R>>, Error> {
        Ok(match (self, time) {
            (Self::Field(_, variant), _)
                if variant.map(|it| it.index()) != place.variant_index() =>
            {
                None
            }
            (Self::Field(field, _), _) => place.field_at(field.index()),
            (Self::Index(Position { before: index, .. }), Time::Before)
            | (Self::Index(Position { now: index, .. }), Time::After) => place.element(*index).ok(),
            (Self::Key(..), _) => match self.key() {
                Some(key) => place.lookup(key.value().0)?,
                None => None,
            },
            (Self::Inner(_), _) if place.ty().kind() == Kind::Option => place.payload(),
            (Self::Inner(ty), _) => Some(place.target()?).filter(|target| target.ty() == *ty),
        })
    }
}

pub(super) fn within(error: Error, steps: &[Step]) -> Error {
    error.within_all(steps.iter().filter_map(Step::segment))
}

pub(super) fn conflict() -> Error {
    error!(Conflict, "the target differs here from the value that the patch was made from")
}

/// What happens to one value.
///
/// In a collection, elements are edited first, then removed, and then inserted. A removal and an
/// insertion with one parcel move an element.
#[derive(Clone)]
pub(crate) enum Edit {
    /// Those of a list are in the order of its elements. Two ways to one target can share them.
    Parts(Rc<[(Step, Edit)]>),
    Replace(New),
    /// Into a list, map or set.
    Insert(New),
    /// From a list, map or set, into this parcel.
    Remove(Rc<Parcel>),
}

impl Edit {
    /// The edits of `parts` as one, unless there are none.
    pub(crate) fn of(parts: Vec<(Step, Edit)>) -> Option<Self> {
        (!parts.is_empty()).then(|| Self::Parts(parts.into()))
    }

    /// This edit, of the part that `steps` lead to.
    pub(super) fn at(self, steps: &[Step]) -> Self {
        steps.iter().rfold(self, |edit, step| Self::Parts([(step.clone(), edit)].into()))
    }

    /// Stands for any change to a value, where that is only routed or checked.
    pub(super) fn unknown() -> Self {
        Self::Replace(Rc::<Parcel>::default().into())
    }

    /// An unknown change to the smallest part that has all of `edits` within it.
    pub(super) fn covering(mut edits: Vec<&Self>) -> Self {
        let mut steps = Vec::new();
        while let Some(inner) =
            edits.iter().map(|edit| edit.only_part()).collect::<Option<Vec<_>>>()
            && let Some((first, _)) = inner.first()
            && inner.iter().all(|(step, _)| step.is(first))
        {
            steps.push(first.clone());
            edits = inner.into_iter().map(|(_, edit)| edit).collect();
        }
        Self::unknown().at(&steps)
    }

    fn only_part(&self) -> Option<&(Step, Self)> {
        let Self::Parts(parts) = self else { return None };
        let [part @ (_, Self::Parts(_) | Self::Replace(_))] = &**parts else { return None };
        Some(part)
    }
}

/// A value outside the target: one that is to go in, or that has come out.
#[derive(Default)]
pub(crate) struct Parcel {
    pub(super) value: RefCell<Option<Any>>,
    /// What is done to the value before it goes in.
    pub(super) edit: RefCell<Option<Edit>>,
}

/// What an edit puts in.
#[derive(Clone)]
pub(crate) struct New {
    pub(super) parcel: Rc<Parcel>,
    /// Leads to the part of the parcel's value that is meant. Only a replacement takes a part.
    pub(super) steps: Vec<Step>,
    /// Whether the value is a pointer, of which each place gets a clone.
    pub(super) is_cloned: bool,
}

impl New {
    /// `value`, once `edit` is made to it.
    pub(crate) fn edited(value: Any, edit: Option<Edit>) -> Self {
        Rc::new(Parcel { value: Some(value).into(), edit: edit.into() }).into()
    }

    /// The part of this that `steps` lead to.
    #[cfg(feature = "json")]
    pub(crate) fn part(&self, steps: &[Step]) -> Self {
        Self { steps: [&self.steps, steps].concat(), ..self.clone() }
    }

    /// The value that this is, or is a part of.
    #[cfg(feature = "json")]
    pub(crate) fn whole(&self) -> core::cell::Ref<'_, Option<Any>> {
        self.parcel.value.borrow()
    }

    /// Calls `read` on the value, if it is there yet, without the edit that is still to be made.
    pub(crate) fn read<R>(
        &self,
        read: impl for<'n, 'outer> FnOnce(GuardCache<'n, 'outer>, Option<Value<'n>>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let whole = self.parcel.value.borrow();
        GuardCache::waiting(Wait::IfIdle, |guards| {
            let mut value = whole.as_ref().map(Any::value);
            for step in &self.steps {
                value = step.read(guards, value.ok_or_else(conflict)?, Time::Before)?;
            }
            read(guards, value)
        })
    }
}

impl From<Any> for New {
    fn from(value: Any) -> Self {
        Self::edited(value, None)
    }
}

impl From<Rc<Parcel>> for New {
    fn from(parcel: Rc<Parcel>) -> Self {
        Self { parcel, steps: Vec::new(), is_cloned: false }
    }
}
