//! The types that a type's values can contain.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::cache::TypeCache;
use super::{Type, TypeKey};
use crate::Field;

impl Type {
    /// The fields of a struct or tuple, or those of all variants of an enum.
    pub(crate) fn all_fields(self) -> impl Iterator<Item = Field> {
        self.fields().chain(self.variants().flat_map(|variant| variant.fields()))
    }

    /// This type and every type that its fields, elements, keys and arguments lead to, each once.
    pub(crate) fn reachable(self) -> Vec<Type> {
        let mut seen = BTreeSet::from([TypeKey::from(self)]);
        let mut found = alloc::vec![self];
        let mut turn = 0;
        while let Some(&ty) = found.get(turn) {
            let key = matches!(ty.kind(), crate::Kind::Map).then(|| ty.key().ok()).flatten();
            let parts =
                ty.all_fields().map(Field::ty).chain(key).chain(ty.held()).chain(ty.arguments());
            found.extend(parts.filter(|&part| seen.insert(part.into())));
            turn += 1;
        }
        found
    }

    /// Whether a value of this type can contain something marked `#[reflect(secret)]`, as far as
    /// the type tells. What an `Any` or a `dyn Trait` holds is not known from it.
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
        let has_secret = |ty: &Type| ty.is_secret() || ty.all_fields().any(Field::is_secret);
        *ANSWERS.get_or_insert(self, || self.reachable().iter().any(has_secret))
    }
}
