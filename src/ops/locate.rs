//! Turning a path into the steps of an edit.
//!
//! In `struct App { log: Arc<Mutex<Vec<u8>>> }`, the path `log[2]` has four steps: to the field, to
//! the pointer's target, into the lock, and to the element.

use alloc::rc::Rc;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::deeper;
use super::edit::{Key, Position, Step, conflict, within};
use super::equal::entries;
use super::guard_cache::GuardCache;
use crate::error::error;
use crate::types::field::Selector;
use crate::value::builder::wraps;
use crate::{Any, Error, Field, Kind, Path, Segment, Type, Value};

/// A part of a value, and the way to it.
#[derive(Clone)]
pub(super) struct Located<'h, 'outer> {
    pub(super) guards: GuardCache<'h, 'outer>,
    pub(super) value: Value<'h>,
    pub(super) steps: Vec<Step>,
}

/// Whether this holds one value at most, which has no segment in a path.
pub(super) fn is_wrapper(value: Value<'_>) -> bool {
    matches!(value.kind(), Kind::Option | Kind::Pointer | Kind::Weak | Kind::Cell | Kind::Interface)
}

/// Whether `wanted` is what `outer` holds, within any options, pointers and cells.
fn holds(outer: Type, wanted: Type) -> bool {
    let held = |ty: &Type| ty.held().filter(|_| wraps(*ty));
    core::iter::successors(Some(outer), held).any(|ty| wanted.same_values(ty))
}

/// The step to a field of `owner`, and that field.
pub(super) fn field_step(owner: Value<'_>, index: usize) -> Option<(Step, Value<'_>)> {
    let field = Field::direct(index, owner.0.record()?.fields().get(index)?);
    let variant = owner.0.variant_index().and_then(|index| owner.ty().variant_at(index));
    Some((Step::Field(field, variant), Value(owner.0.field_at(index)?)))
}

/// The step to the entry under `key`, and the clone of the key that it has.
pub(super) fn key_step(key: Value<'_>, at: Option<usize>) -> Result<(Step, Rc<Any>), Error> {
    let clone = Rc::new(key.shallow_clone()?);
    let key = Key { value: Some(clone.clone()), segment: key.0.as_segment().into() };
    Ok((Step::Key(Rc::new(key), at.map(|at| Position { before: at, now: at })), clone))
}

impl<'h, 'outer> Located<'h, 'outer> {
    pub(super) fn root(guards: GuardCache<'h, 'outer>, value: Value<'h>) -> Self {
        Self { guards, value, steps: Vec::new() }
    }

    pub(super) fn at(mut self, path: &Path) -> Result<Self, Error> {
        for segment in path.segments() {
            self = self.unwrapped()?;
            let start = self.steps.len();
            self.follow(segment).map_err(|error| within(error, &self.steps[..start]))?;
        }
        Ok(self)
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        within(error, &self.steps)
    }

    /// Goes through all options, pointers, cells and interfaces.
    pub(super) fn unwrapped(mut self) -> Result<Self, Error> {
        while is_wrapper(self.value) {
            if !self.enter()? {
                return Err(self.locate(error!(NotFound, "the `{}` is empty", self.value.ty())));
            }
        }
        Ok(self)
    }

    /// Goes to the first value of type `wanted` that this is or wraps. Without one, it goes into the
    /// last cell that pointers lead to, if there is any.
    pub(super) fn content(mut self, wanted: Option<Type>) -> Result<Self, Error> {
        let mut content = (self.value, self.steps.len());
        while !wanted.is_some_and(|ty| ty.same_values(self.value.ty())) {
            let kind = self.value.kind();
            let stops = !is_wrapper(self.value)
                || kind == Kind::Option && !wanted.is_some_and(|ty| holds(self.value.ty(), ty));
            if stops || !self.enter()? {
                self.value = content.0;
                self.steps.truncate(content.1);
                break;
            } else if kind == Kind::Cell {
                content = (self.value, self.steps.len());
            }
        }
        Ok(self)
    }

    /// Goes into a wrapper, unless it is empty.
    fn enter(&mut self) -> Result<bool, Error> {
        let inner = deeper(self.steps.len()).and_then(|_| self.guards.inner(self.value));
        let Some(inner) = inner.map_err(|error| self.locate(error))? else { return Ok(false) };
        self.push((Step::Inner(inner.ty()), inner));
        Ok(true)
    }

    fn push(&mut self, (step, part): (Step, Value<'h>)) {
        self.steps.push(step);
        self.value = part;
    }

    fn follow(&mut self, segment: &Segment) -> Result<(), Error> {
        let owner = self.value;
        if let Some(record) = owner.0.record() {
            let selector = match segment {
                Segment::Field(name) | Segment::Key(name) => Selector::Name(name),
                Segment::Index(index) if owner.kind() == Kind::Tuple => Selector::Index(*index),
                Segment::Index(_) => return Err(owner.ty().is_not("an array, slice or list")),
            };
            let field = owner.ty().select(record, selector)?;
            for &embedded in field.via {
                self.push(field_step(self.value, embedded).ok_or_else(conflict)?);
                *self = self.clone().unwrapped()?;
            }
            self.push(field_step(self.value, field.index()).ok_or_else(conflict)?);
            return Ok(());
        }
        let part = Value(owner.0.step(&segment.as_step())?);
        let step = match (owner.kind(), segment) {
            (Kind::Map, _) => entry_step(owner, segment, part)?,
            (Kind::Array | Kind::Slice | Kind::List, Segment::Index(index)) => Step::index(*index),
            _ => {
                return Err(error!(
                    ReadOnly,
                    "the member of a set cannot be changed; remove it, and push another"
                ));
            }
        };
        self.push((step, part));
        Ok(())
    }
}

/// The step to `part`, which `segment` leads to in `map`.
fn entry_step(map: Value<'_>, segment: &Segment, part: Value<'_>) -> Result<Step, Error> {
    let parsed = match segment {
        Segment::Field(text) | Segment::Key(text) => map.ty().key()?.parse(text),
        Segment::Index(index) => map.ty().key()?.parse(&index.to_string()),
    };
    let parsed = parsed.ok().map(|key| key.secret_if(map.flags().is_secret()));
    let is_part = |found: Value<'_>| found.address() == part.address();
    let leads_there = |key: &Value<'_>| {
        map.0.lookup(key.0).is_ok_and(|found| found.map(Value).is_some_and(is_part))
    };
    let search = || {
        let mut all = entries(map).filter(|entry| is_part(entry.1)).map(|entry| entry.0);
        all.find(|key| part.ty().size() > 0 || key.0.as_segment() == *segment)
    };
    let key = parsed.as_ref().map(Any::value).filter(leads_there).or_else(search);
    Ok(key_step(key.ok_or_else(conflict)?, None)?.0)
}
