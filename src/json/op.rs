//! What both interpreters share: their instructions, and the limit on recursion.

use super::lex::too_deep;
use crate::raw::attr::find_attr;
use crate::raw::shape::Shape;
use crate::wire::body::{Arrangement, Member};
use crate::wire::{Form, Model};
use crate::{Error, Kind};

/// How a value is written or read. Each but the last two is a promise about its Rust type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Op {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    String,
    /// A struct whose members stand under keys.
    Object,
    /// A struct or tuple whose members stand one after another.
    Tuple,
    /// A struct that looks just like its one field.
    Newtype,
    Vec,
    Array,
    Map,
    Option,
    /// A pointer to a sized type.
    Pointer,
    Enum,
    /// Any other form, in safe code.
    Other,
    /// Something has to happen around the value, such as a validator.
    Special,
}

impl Op {
    pub(super) fn of(model: &Model) -> Self {
        let ty = model.ty;
        match (&model.form, ty.shape()) {
            (Form::Scalar, Shape::Scalar) => match (ty.kind(), ty.size()) {
                (Kind::Bool, _) => Self::Bool,
                (Kind::F32, _) => Self::F32,
                (Kind::F64, _) => Self::F64,
                (kind, 1) if kind.is_unsigned() => Self::U8,
                (kind, 2) if kind.is_unsigned() => Self::U16,
                (kind, 4) if kind.is_unsigned() => Self::U32,
                (kind, 8) if kind.is_unsigned() => Self::U64,
                (kind, 1) if kind.is_signed() => Self::I8,
                (kind, 2) if kind.is_signed() => Self::I16,
                (kind, 4) if kind.is_signed() => Self::I32,
                (kind, 8) if kind.is_signed() => Self::I64,
                _ => Self::Other,
            },
            (Form::Text, Shape::String) => Self::String,
            (Form::Struct(body), _) => match body.arrangement {
                Arrangement::Keyed => Self::Object,
                Arrangement::Positional => Self::Tuple,
                _ if body.record.all.len() == 1
                    && body
                        .content()
                        .is_some_and(|only| is_plain(only) && !only.field.is_secret()) =>
                {
                    Self::Newtype
                }
                _ => Self::Other,
            },
            (Form::Sequence(_), Shape::Vec(_)) => Self::Vec,
            (Form::Array(..), _) => Self::Array,
            (Form::Map { .. }, _) => Self::Map,
            (Form::Enum(_), Shape::Enum(_)) => Self::Enum,
            (Form::Option(_), _) => Self::Option,
            (Form::Pointer(target), _) if target.ty.is_sized() => Self::Pointer,
            _ => Self::Other,
        }
    }
}

/// Whether nothing has to happen around the member's value.
pub(super) fn is_plain(member: &Member) -> bool {
    let is_validated = find_attr!(member.field.attrs(), Validate(_)).is_some();
    !is_validated && !member.is_quoted && member.serde.is_none()
}

/// The nesting that is allowed unless the caller says otherwise.
pub(super) const DEFAULT_DEPTH: usize = 512;

/// How much deeper an interpreter may still go, in one register.
///
/// The low half counts arrays and objects. The high half counts options, pointers, newtypes and
/// the like, which take stack but add no bracket.
#[derive(Clone, Copy)]
pub(super) struct Room(u64);

impl Room {
    #[inline]
    pub(super) fn new(max_depth: usize) -> Self {
        let levels = u32::try_from(max_depth).unwrap_or(u32::MAX);
        Self(u64::from(levels.saturating_mul(4).saturating_add(64)) << 32 | u64::from(levels))
    }

    #[inline]
    pub(super) fn levels(self) -> u32 {
        self.0 as u32
    }

    /// The room inside an array or object.
    #[inline]
    pub(super) fn nested(self) -> Result<Self, Error> {
        self.inside(1)
    }

    /// The room inside so many of them.
    #[inline]
    pub(super) fn inside(self, levels: u32) -> Result<Self, Error> {
        if levels <= self.levels() { Ok(self.without(levels)) } else { Err(too_deep()) }
    }

    /// The same, where they are known to fit.
    #[inline]
    pub(super) fn without(self, levels: u32) -> Self {
        Self(self.0 - u64::from(levels))
    }

    /// The room inside a wrapper.
    #[inline]
    pub(super) fn wrapped(self) -> Result<Self, Error> {
        self.0.checked_sub(1 << 32).map(Self).ok_or_else(too_deep)
    }
}
