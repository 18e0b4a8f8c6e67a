//! Whether outside data can build a type at all, so that a mistake shows on every input.

use alloc::vec::Vec;

use super::body::{Absence, Body, Role};
use super::{Form, Model, Side};
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::types::cache::TypeCache;
use crate::types::set::TypeSet;
use crate::{Error, Kind, Type};

/// Whether a decoder may leave references to its input in a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Borrowing {
    No,
    /// Only where `BorrowFrom` proves that the input lives long enough.
    Yes,
}

impl Borrowing {
    /// What holds for a part of type `ty`, which `is_proven` if no unmarked field leads to it.
    #[inline]
    pub(crate) fn to(self, ty: Type, is_proven: bool) -> Self {
        if is_proven && ty.borrows() { self } else { Self::No }
    }
}

/// Fails if `ty`, or any type that reading it can come to, cannot be built from outside. Otherwise
/// it gives the size of the largest of those.
#[inline]
pub(crate) fn readable(ty: Type, borrowing: Borrowing) -> Result<usize, Error> {
    static VERDICTS: [TypeCache<Result<usize, Error>>; 2] = [const { TypeCache::new() }; 2];
    VERDICTS[borrowing as usize].get_or_insert(ty, || Walk::from(ty, borrowing)).clone()
}

struct Walk {
    /// For each [`Borrowing`].
    seen: [TypeSet; 2],
    pending: Vec<(Type, Borrowing)>,
}

impl Walk {
    fn from(root: Type, borrowing: Borrowing) -> Result<usize, Error> {
        crate::value::build::slot::require_sized(root)?;
        let mut walk = Self { seen: Default::default(), pending: Vec::new() };
        walk.add(root, borrowing);
        let mut largest = 0;
        while let Some((ty, borrowing)) = walk.pending.pop() {
            walk.model(Model::of(ty, Side::Read), borrowing)?;
            largest = largest.max(ty.size());
        }
        Ok(largest)
    }

    fn add(&mut self, ty: Type, borrowing: Borrowing) {
        let borrowing = borrowing.to(ty, true);
        if self.seen[borrowing as usize].insert(ty) {
            self.pending.push((ty, borrowing));
        }
    }

    fn model(&mut self, model: &Model, borrowing: Borrowing) -> Result<(), Error> {
        let ty = model.ty;
        if let Shape::Pointer(pointer) = ty.shape()
            && pointer.from_box.is_none()
            && !(matches!(model.form, Form::Text)
                && pointer.from_ref.is_some()
                && borrowing == Borrowing::Yes)
        {
            return Err(cannot_own(ty));
        }
        match &model.form {
            Form::Pointer(inner) | Form::Weak(inner)
                if !inner.ty.is_sized() && inner.ty.kind() != Kind::Interface =>
            {
                return Err(error!(
                    Unsupported,
                    "`{ty}` cannot be decoded; use the owned form of `{}`", inner.ty
                ));
            }
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Cell(inner)
            | Form::Sequence(inner)
            | Form::Array(inner, _) => {
                self.add(inner.ty, borrowing);
            }
            Form::Proxy(proxy) => self.add(proxy.ty, Borrowing::No),
            Form::Map { key, value } => {
                [key, value].into_iter().for_each(|part| self.add(part.ty, borrowing))
            }
            Form::Struct(body) => self.body(body, borrowing)?,
            Form::Enum(variants) => {
                let mut cases =
                    variants.cases.iter().filter(|case| !case.is_skipped && case.serde.is_none());
                cases.try_for_each(|case| self.body(&case.body, borrowing))?;
            }
            Form::Refused(error) => return Err(error.clone()),
            _ => {}
        }
        Ok(())
    }

    fn body(&mut self, body: &Body, borrowing: Borrowing) -> Result<(), Error> {
        if let Some(refusal) = &body.refusal {
            return Err(refusal.clone());
        }
        for member in &body.members {
            let (field, ty) = (member.field, member.field.ty());
            let borrowing = borrowing.to(ty, field.def.lends);
            match &member.role {
                Role::Own | Role::Flattened if member.serde.is_none() => self.add(ty, borrowing),
                Role::Inlined(inner) => self.body(inner, borrowing)?,
                Role::Skipped
                    if body.absence(member) == Absence::TypeDefault && !has_default(ty, 0) =>
                {
                    return Err(no_default(body, field.name(), ty));
                }
                _ => {}
            }
        }
        match body.record.all[body.members.len()..].iter().find(|def| {
            body.absence_of_skipped(def) == Absence::TypeDefault
                && !has_default(Type(def.descriptor), 0)
        }) {
            Some(def) => Err(no_default(body, def.name, Type(def.descriptor))),
            None => Ok(()),
        }
    }
}

/// False only where making the default is sure to fail.
fn has_default(ty: Type, depth: usize) -> bool {
    ty.0.natives.default.is_some()
        || depth > 8
        || match ty.shape() {
            Shape::Option(_)
            | Shape::Vec(_)
            | Shape::List(_)
            | Shape::Map(_)
            | Shape::Str
            | Shape::Slice(_) => true,
            Shape::Array { len: 0, .. } => true,
            Shape::Struct(record) => record.is_open() && !record.has_drop,
            Shape::Array { .. } | Shape::Pointer(_) | Shape::Cell(_) => {
                ty.held().is_some_and(|inner| has_default(inner, depth + 1))
            }
            _ => false,
        }
}

#[cold]
fn cannot_own(pointer: Type) -> Error {
    match pointer.held().map(Type::kind) {
        Some(Kind::Str) => error!(
            Lifetime,
            "a `{pointer}` must borrow from the input; use a `_borrowed` function and a lifetime parameter, or a `String` or `Cow`"
        ),
        _ => error!(Unsupported, "a `{pointer}` cannot own what is decoded; use an owned type"),
    }
}

#[cold]
fn no_default(body: &Body, name: &str, ty: Type) -> Error {
    let title = body.title();
    error!(
        Unsupported,
        "`{title}` cannot be decoded, because its skipped field `{name}` has no default; implement `Default` for `{ty}`, or add `#[serde(default = \"..\")]`"
    )
}
