//! The types that a type's values can contain.

use alloc::vec::Vec;

use super::Type;
use super::cache::TypeCache;
use super::set::TypeSet;
use crate::descriptor::attr::Attr;
use crate::descriptor::record::FieldDef;
use crate::descriptor::{Argument, flag};
use crate::{Field, Kind};

impl Type {
    /// The fields of a struct or tuple, or those of all variants of an enum.
    pub(crate) fn all_fields(self) -> impl Iterator<Item = Field> {
        self.fields().chain(self.variants().flat_map(|variant| variant.fields()))
    }

    /// This type and every type that its fields, elements, keys and arguments lead to, each once.
    pub(crate) fn reachable(self) -> Vec<Type> {
        self.closure(|ty| ty.parts().collect())
    }

    /// The real type of a field that is opaque because it has `text` or `proxy`, if it is reflected.
    pub(crate) fn converted(self) -> Option<Type> {
        let attrs = if self.kind() == Kind::Opaque { self.declared() } else { &[] };
        attrs.iter().find(|attr| matches!(attr, Attr::Text | Attr::From(_)))?;
        self.hidden().find(|ty| ty.kind() != Kind::Opaque && ty.same_values(self))
    }

    /// Whether a rule or a validator is declared for any part of a value of this type.
    pub(crate) fn reaches_check(self) -> bool {
        static ANSWERS: TypeCache<bool> = TypeCache::new();
        let next = |ty: Type| ty.parts().chain(ty.converted()).collect();
        let has_check = |ty: Type| {
            let of_fields = ty.declared_fields().flat_map(|def| def.attrs);
            ty.declared().iter().chain(of_fields).any(Attr::is_check)
        };
        *ANSWERS.get_or_insert(self, || {
            let checked = self.closure(next).into_iter().find(|&ty| has_check(ty));
            // It may have no model, and those who ask go on to check it.
            #[cfg(feature = "json")]
            checked.inspect(|ty| ty.0.link_rules());
            checked.is_some()
        })
    }

    fn closure(self, next: fn(Type) -> Vec<Type>) -> Vec<Type> {
        let (mut seen, mut found, mut turn) = (TypeSet::default(), alloc::vec![self], 0);
        seen.insert(self);
        while let Some(&ty) = found.get(turn) {
            found.extend(next(ty).into_iter().filter(|&part| seen.insert(part)));
            turn += 1;
        }
        found
    }

    fn parts(self) -> impl Iterator<Item = Type> {
        let key = matches!(self.kind(), Kind::Map).then(|| self.key().ok()).flatten();
        self.all_fields().map(Field::ty).chain(key).chain(self.held()).chain(self.arguments())
    }

    /// The same with the skipped fields, and the real types of opaque parts.
    fn all_parts(self) -> impl Iterator<Item = Type> {
        self.parts()
            .chain(self.declared_fields().map(|def| Type(def.descriptor)))
            .chain(self.hidden())
    }

    fn hidden(self) -> impl Iterator<Item = Type> {
        self.declared().iter().filter_map(|attr| match attr {
            Attr::Hides(Argument::Type(edge)) => Some(Type(edge.get())),
            _ => None,
        })
    }

    /// The skipped fields too.
    fn declared_fields(self) -> impl Iterator<Item = &'static FieldDef> {
        let of_variants = self.variants().map(|variant| &variant.def.record);
        self.record().into_iter().chain(of_variants).flat_map(|record| record.all)
    }

    fn proxies(self) -> impl Iterator<Item = Type> {
        self.declared().iter().filter_map(|attr| match attr {
            Attr::Into(conversion) | Attr::From(conversion) => Some(Type(conversion.proxy.get())),
            _ => None,
        })
    }

    fn marks_secret(self) -> bool {
        self.is_secret() || self.declared_fields().any(|def| def.flags & flag::SECRET != 0)
    }

    /// Whether a value of this type can contain something marked `#[reflect(secret)]`, as far as
    /// the type tells. Skipped and opaque parts count, and so does a proxy that stands for it.
    /// What an `Any` or a `dyn Trait` holds is not known from it.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Login { #[reflect(secret)] password: String }
    ///
    /// assert!(Type::of::<Vec<Login>>().reaches_secret());
    /// ```
    pub fn reaches_secret(self) -> bool {
        static ANSWERS: TypeCache<bool> = TypeCache::new();
        let next = |ty: Type| ty.all_parts().chain(ty.proxies()).collect();
        *ANSWERS.get_or_insert(self, || self.closure(next).into_iter().any(Type::marks_secret))
    }

    /// The same, apart from the type's own proxies.
    #[cfg(feature = "json")]
    pub(crate) fn contains_secret(self) -> bool {
        self.marks_secret() || self.all_parts().any(Type::reaches_secret)
    }

    /// Whether a value can hold a secret, also in a part whose type is not known from this one.
    ///
    /// ```
    /// use rtype::{Any, Type};
    ///
    /// let list = Type::of::<Vec<Any>>();
    /// assert!(list.may_hold_secret() && !list.reaches_secret());
    /// ```
    pub fn may_hold_secret(self) -> bool {
        static ANSWERS: TypeCache<bool> = TypeCache::new();
        let is_unknown = |ty: Type| {
            ty.kind() == Kind::Interface
                || ty.declared().iter().any(|attr| matches!(attr, Attr::Hides(Argument::Unknown)))
        };
        *ANSWERS.get_or_insert(self, || {
            self.reaches_secret()
                || self.closure(|ty| ty.all_parts().collect()).into_iter().any(is_unknown)
        })
    }
}
