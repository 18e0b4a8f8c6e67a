//! Go's zero value, for Rust's types.

use crate::descriptor::shape::Shape;
use crate::value::scalar::Scalar;
use crate::{Any, Type, Value};

impl Value<'_> {
    /// Whether this is what Go calls a zero value.
    ///
    /// That is `0`, `false`, `'\0'`, `None`, a null pointer or a `Weak` without a target; empty
    /// text, an empty collection or an empty `Any`; an opaque value that equals its default; or a
    /// struct, tuple, array, cell or default variant with nothing but zero values in it. A pointer
    /// to a sized value is never zero, and nor is a cell that is in use.
    ///
    /// ```
    /// use rtype::Value;
    /// use std::time::Duration;
    ///
    /// assert!(Value::of(&(0, "", [None::<u8>; 2], Duration::ZERO)).is_zero());
    /// assert!(!Value::of(&Some(0)).is_zero());
    /// ```
    pub fn is_zero(self) -> bool {
        let ty = self.ty();
        let has_zero_fields =
            || self.fields().is_ok_and(|mut fields| fields.all(|(_, field)| field.is_zero()));
        match ty.shape() {
            Shape::Scalar => self.0.scalar().is_some_and(is_zero),
            Shape::Struct(_) => ty.size() == 0 || has_zero_fields(),
            Shape::Enum(_) => {
                let variant = self.0.variant_index();
                own_default(ty).is_some_and(|default| default.value().0.variant_index() == variant)
                    && has_zero_fields()
            }
            Shape::Array { .. } => {
                ty.size() == 0 || self.elements().is_ok_and(|mut all| all.all(Self::is_zero))
            }
            Shape::Option(_) => self.0.payload().is_none(),
            Shape::Pointer(_) => self
                .deref()
                .is_ok_and(|target| !target.ty().is_sized() && target.0.len() == Some(0)),
            Shape::Weak(_) => matches!(self.upgrade(), Ok(None)),
            Shape::Cell(_) => self.borrow().is_ok_and(|guard| guard.value().is_zero()),
            Shape::RawPointer(_) => self.0.raw_pointer() == Some(0),
            Shape::Any | Shape::SendAny => self.deref().is_ok_and(|held| held.ty().is::<()>()),
            Shape::Opaque => own_default(ty)
                .is_some_and(|default| self.native_eq(default.value()).unwrap_or(false)),
            _ => self.0.len() == Some(0),
        }
    }
}

fn is_zero(scalar: Scalar) -> bool {
    use Scalar::{Bool, Char, F32, F64, Signed, Unsigned};
    matches!(scalar, Bool(false) | Char('\0') | Signed(0) | Unsigned(0) | F32(0.0) | F64(0.0))
}

fn own_default(ty: Type) -> Option<Any> {
    ty.0.natives.default.and_then(|_| ty.default_value().ok())
}
