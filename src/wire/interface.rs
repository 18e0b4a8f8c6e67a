//! The one entry that stands for a trait object: which key is written, and which type a key means.

use super::Model;
use crate::error::{error, excerpt, suggest};
use crate::untyped::Unknown;
use crate::{Error, Registry, Type, Value};

impl Model {
    /// The key of the type's values as trait objects: its `#[reflect(name)]` or else its full name,
    /// with the keys of any type arguments.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// #[derive(rtype::Reflect)]
    /// #[reflect(name = "Timer")]
    /// struct Countdown<T>(T);
    ///
    /// assert_eq!(Model::of(rtype::Type::of::<Countdown<u8>>(), Side::Write).key(), "Timer<u8>");
    /// ```
    pub fn key(&self) -> &'static str {
        self.ty.object_key()
    }

    /// The key and the value to write for a [`dyn Trait`](super::Form::Interface). The key is that
    /// of the concrete type, or the one that an [`Unknown`] was read under.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// #[rtype::interface]
    /// trait Component {}
    /// impl Component for u8 {}
    ///
    /// let object = rtype::Value::of::<dyn Component>(&7u8);
    /// let (key, value) = Model::of(object.ty(), Side::Write).entry(object)?;
    /// assert_eq!((key, value.to_u64()?), ("u8", 7));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` unless `object` is of this model's type and that is a `dyn Trait`, and
    /// `Unsupported` if the trait does not tell the concrete type.
    pub fn entry<'v>(&self, object: Value<'v>) -> Result<(&'v str, Value<'v>), Error> {
        match self.form {
            _ if object.ty() != self.ty => Err(self.ty.mismatch(object.ty())),
            super::Form::Interface => entry(object),
            _ => Err(self.ty.is_not("a `dyn Trait`")),
        }
    }
}

pub(crate) fn entry(object: Value<'_>) -> Result<(&str, Value<'_>), Error> {
    let concrete = object.deref()?;
    let kept = concrete.0.stored().map(Unknown::key);
    Ok((kept.unwrap_or_else(|| concrete.ty().object_key()), concrete))
}

impl Registry {
    /// The type that `key` names behind `pointer`. Types may share a key if only one has the trait.
    pub(crate) fn concrete(&self, pointer: Type, key: &str) -> Result<Option<Type>, Error> {
        let interface = pointer.element()?;
        self.find(key, |ty| ty.implements(interface))
    }

    /// The same where a key must name a type, unless the value is to be kept as an [`Unknown`].
    pub(crate) fn concrete_or_unknown(
        &self,
        pointer: Type,
        key: &str,
    ) -> Result<Option<Type>, Error> {
        let (found, interface) = (self.concrete(pointer, key)?, pointer.element()?);
        if !self.keeps_unknown.contains(&interface) {
            return found.map(Some).ok_or_else(|| self.lacks_implementor(interface, key));
        }
        // The short name of some field's type is no reason to lose a component.
        Ok(found.filter(|ty| ty.implements(interface) || ty.object_key() == key))
    }

    #[cold]
    fn lacks_implementor(&self, interface: Type, key: &str) -> Error {
        let keys = self.iter().filter(|ty| ty.implements(interface)).map(Type::object_key);
        let hint = suggest::hint(key, keys);
        error!(
            NotFound,
            "the registry has no type `{}` (add it, or call `keep_unknown::<{interface}>()`){hint}",
            excerpt(key)
        )
    }
}
