//! The classes of layout that the fast path knows.

use crate::descriptor::Role;
use crate::descriptor::attr::find_attr;
use crate::descriptor::shape::Shape;
use crate::tokens::Width;
use crate::wire::body::{Arrangement, Member};
use crate::wire::{Form, Model};
use crate::{Kind, Type};

/// How a value is written or read. Each but the last two is a promise about its Rust type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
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
    pub(crate) fn of(model: &Model) -> Self {
        let ty = model.ty;
        match (&model.form, ty.shape()) {
            _ if ty.0.role == Role::JsonValue => Self::Other,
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

/// Whether nothing has to happen around the member's value, but for its declared rules.
pub(crate) fn is_plain(member: &Member) -> bool {
    let is_validated = find_attr!(member.field.declared(), Validate(_)).is_some();
    !is_validated && !member.is_quoted && member.serde.is_none()
}

/// What a format is told of an integer type.
#[inline]
pub(crate) fn width(ty: Type) -> Width {
    if is_word(ty) { Width::Bits64 } else { width_of_size(ty.size()) }
}

#[inline(always)]
pub(crate) const fn width_of_size(size: usize) -> Width {
    match size {
        1 => Width::Bits8,
        2 => Width::Bits16,
        4 => Width::Bits32,
        8 => Width::Bits64,
        _ => Width::Bits128,
    }
}

/// Whether the op of an integer type tells another [`width`] than the type's.
pub(crate) fn misleads(ty: Type) -> bool {
    is_word(ty) && size_of::<usize>() != 8
}

#[inline]
fn is_word(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Usize | Kind::Isize)
}
