//! Which types convert to which. Types and values ask the same table, so they cannot disagree.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::types::TypeKey;
use crate::value::build::assemble::{closed, wrong_length};
use crate::value::build::slot::not_send;
use crate::{Error, Field, Kind, Type};

/// The outermost step of a conversion.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The type stays, or goes into an `Any` or behind a pointer to a `dyn Trait`.
    Clone,
    Scalar,
    /// From text or bytes to text.
    Text,
    /// From text to bytes.
    Bytes,
    /// From what an `Any` or `dyn Trait` holds, which only the value tells.
    Concrete,
    /// From what a pointer, cell or option holds.
    Unwrap(Type),
    /// To what a pointer, cell or option holds.
    Wrap(Type),
    Payload(Type, Type),
    Elements(Type, Type),
    Entries,
    Fields,
}

impl Rule {
    pub(super) fn between(from: Type, to: Type) -> Result<Self, Error> {
        let no_rule = || error!(TypeMismatch, "`{from}` cannot be converted to `{to}`");
        let contents = owned_contents(to);
        Ok(match (from.kind(), to.kind()) {
            _ if !to.is_sized() => return Err(to.is_not("a sized type")),
            (source, target) if are_scalars(source, target) => Self::Scalar,
            (Kind::String, Kind::String) => Self::Text,
            _ if from.is_assignable_to(to) => Self::Clone,
            (Kind::Interface, _) => Self::Concrete,
            (Kind::Pointer | Kind::Cell, _) => Self::Unwrap(from.element()?),
            (_, Kind::Pointer | Kind::Cell) if contents.is_some_and(Type::is_sized) => {
                Self::Wrap(to.element()?)
            }
            (Kind::Option, Kind::Option) => Self::Payload(from.element()?, to.element()?),
            (Kind::Option, _) => Self::Unwrap(from.element()?),
            (_, Kind::Option) => Self::Wrap(to.element()?),
            _ if to.owned_interface().is_some() => {
                return Err(from.does_not_implement(to.element()?));
            }
            _ if matches!(to.shape(), Shape::SendAny) => return Err(not_send(from)),
            (Kind::Map, Kind::Map) => Self::Entries,
            (Kind::Struct | Kind::Tuple, Kind::Struct | Kind::Tuple) => {
                require_matching(from, to)?;
                Self::Fields
            }
            (Kind::Array, Kind::Array) if from.array_len()? != to.array_len()? => {
                return Err(wrong_length(to, to.array_len()?, from.array_len()?));
            }
            // Behind an owning pointer, a `str` or slice is made as a `String` or list is.
            _ => Self::between_runs(from, contents.unwrap_or(to)).ok_or_else(no_rule)?,
        })
    }

    fn between_runs(from: Type, to: Type) -> Option<Self> {
        let is_text = |ty: Type| matches!(ty.kind(), Kind::Str | Kind::String);
        let is_bytes = |ty: Type| {
            matches!(ty.shape(), Shape::Array { .. } | Shape::Slice(_) | Shape::Vec(_))
                && ty.held().is_some_and(Type::is::<u8>)
        };
        let elements = |ty: Type| {
            ty.held()
                .filter(|_| matches!(ty.kind(), Kind::Array | Kind::Slice | Kind::List | Kind::Set))
        };
        if is_text(to) {
            (is_text(from) || is_bytes(from)).then_some(Self::Text)
        } else if is_text(from) {
            is_bytes(to).then_some(Self::Bytes)
        } else {
            Some(Self::Elements(elements(from)?, elements(to)?))
        }
    }

    /// The conversions that this one goes on to.
    fn onward(self, from: Type, to: Type) -> Result<Vec<(Type, Type)>, Error> {
        Ok(match self {
            Self::Clone | Self::Scalar | Self::Text | Self::Bytes | Self::Concrete => Vec::new(),
            Self::Unwrap(from) => [(from, to)].into(),
            Self::Wrap(to) => [(from, to)].into(),
            Self::Payload(from, to) | Self::Elements(from, to) => [(from, to)].into(),
            Self::Entries => [(from.key()?, to.key()?), (from.element()?, to.element()?)].into(),
            Self::Fields => (to.fields())
                .map(|field| Ok((from.field(field.name())?.ty(), field.ty())))
                .collect::<Result<_, Error>>()?,
        })
    }
}

fn are_scalars(from: Kind, to: Kind) -> bool {
    let is_number = |kind: Kind| kind.is_integer() || kind.is_float();
    let is_code = |kind: Kind| kind.is_integer() || kind == Kind::Char;
    is_number(from) && is_number(to)
        || is_code(from) && is_code(to)
        || (from, to) == (Kind::Bool, Kind::Bool)
}

/// What a cell, or a pointer that can own its target, holds.
fn owned_contents(ty: Type) -> Option<Type> {
    match ty.shape() {
        Shape::Pointer(pointer) if pointer.from_box.is_some() => ty.held(),
        Shape::Cell(_) => ty.held(),
        _ => None,
    }
}

/// That `to` can be built, and that both have fields of the same names, which are all exported.
fn require_matching(from: Type, to: Type) -> Result<(), Error> {
    if let Some(record) = to.record().filter(|record| !record.is_open()) {
        return Err(closed(to, record));
    }
    for (owner, other) in [(from, to), (to, from)] {
        let has = |name| other.record().is_some_and(|record| record.find(name).is_some());
        if let Some(name) = owner.fields().map(Field::name).find(|name| !has(name)) {
            return Err(error!(
                TypeMismatch,
                "`{from}` cannot be converted to `{to}`, because only `{owner}` has a field `{name}`"
            ));
        }
    }
    match from.fields().find(|field| !field.is_exported()) {
        None => Ok(()),
        Some(field) => Err(error!(
            ReadOnly,
            "`{from}` cannot be converted, because its field `{}` is private; make the field `pub`, or mark it `#[reflect(open)]`",
            field.name()
        )),
    }
}

impl Type {
    /// Whether [`set`](crate::ValueMut::set) stores every value of this type in a `target`: the
    /// two are one Rust type, or `target` is [`Any`](crate::Any), a [`SendAny`](crate::SendAny) for
    /// a type that [is `Send`](Self::is_send), or a `Box`, `Rc` or `Arc` of a trait that this type
    /// [implements](Self::implements).
    ///
    /// ```
    /// use rtype::{Any, Type};
    ///
    /// assert!(Type::of::<u8>().is_assignable_to(Type::of::<Any>()));
    /// assert!(!Type::of::<u8>().is_assignable_to(Type::of::<u16>()));
    /// ```
    pub fn is_assignable_to(self, target: Type) -> bool {
        let is_held = || match target.shape() {
            Shape::Any => true,
            Shape::SendAny => self.is_send(),
            _ => target.owned_interface().is_some_and(|interface| self.implements(interface)),
        };
        self.is_sized() && (self.same_values(target) || is_held())
    }

    /// Whether [`convert`](crate::Value::convert) has a rule for each part of this type.
    ///
    /// A value can still be out of range, or lack a `Clone`; [`fits`](Self::fits) tells.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::of::<Vec<i64>>().is_convertible_to(Type::of::<[u8; 4]>()));
    /// assert!(!Type::of::<Vec<i64>>().is_convertible_to(Type::of::<String>()));
    /// ```
    pub fn is_convertible_to(self, target: Type) -> bool {
        let mut seen = BTreeSet::new();
        let mut pending = alloc::vec![(self, target)];
        while let Some((from, to)) = pending.pop() {
            if seen.insert((TypeKey::from(from), TypeKey::from(to))) {
                match Rule::between(from, to).and_then(|rule| rule.onward(from, to)) {
                    Ok(onward) => pending.extend(onward),
                    Err(_) => return false,
                }
            }
        }
        true
    }
}
