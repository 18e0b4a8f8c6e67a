//! Whether the values of a type may go to another thread.

use core::any::TypeId;

use super::Type;
use super::cache::TypeCache;
use crate::descriptor::Argument;
use crate::descriptor::attr::find_attr;
use crate::descriptor::shape::Shape;
use crate::descriptor::threads::{SEND, SYNC};

impl Type {
    /// Whether the type is known to be `Send`. It is never true for one that is not.
    ///
    /// The derive asks the compiler. For a generic type it can tell what holds when all its
    /// arguments are `Send`, unless it has a lifetime, or bounds other than `Reflect` and the
    /// traits that Rust derives. Where such a type is a field, its owner knows.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    /// use std::{rc::Rc, sync::Arc};
    ///
    /// #[derive(Reflect)]
    /// struct Reply<T>(Vec<T>);
    ///
    /// assert!(Type::of::<Reply<Arc<str>>>().is_send());
    /// assert!(!Type::of::<Reply<Rc<str>>>().is_send());
    /// ```
    pub fn is_send(self) -> bool {
        self.threads() & SEND != 0
    }

    fn threads(self) -> u8 {
        static OF_RUN_TIME_TYPES: TypeCache<u8> = TypeCache::new();
        match self.0.is_run_time() {
            true => *OF_RUN_TIME_TYPES.get_or_insert(self, || self.threads_of_parts()),
            false => self.0.threads.given(|| self.threads_of_arguments()),
        }
    }

    fn threads_of_arguments(self) -> u8 {
        if !find_attr!(self.declared(), Hasher(_)).is_none_or(|hasher| is_default_hasher(hasher()))
        {
            return 0;
        }
        self.0.name.arguments.iter().fold(SEND | SYNC, |common, argument| match argument {
            Argument::Type(edge) => common & Self(edge.get()).threads(),
            Argument::Const(_) => common,
            Argument::Unknown => 0,
        })
    }

    /// A type that is made at run time owns its parts, and nothing else.
    fn threads_of_parts(self) -> u8 {
        let parts = self.fields().map(|field| field.ty()).chain(self.key()).chain(self.held());
        match self.shape() {
            Shape::Func(_) => 0,
            _ => parts.fold(SEND, |common, part| common & part.threads()),
        }
    }
}

#[cfg_attr(not(feature = "std"), allow(unused_variables))]
fn is_default_hasher(id: TypeId) -> bool {
    #[cfg(feature = "std")]
    return id == TypeId::of::<std::hash::RandomState>();
    #[cfg(not(feature = "std"))]
    false
}
