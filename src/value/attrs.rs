//! Typed attributes: `#[reflect(attr = ..)]`.

use alloc::boxed::Box;
use core::any::Any;

use crate::descriptor::attr::Attr;
use crate::descriptor::table::Table;
use crate::{Field, Reflect, Type, Value, Variant};

/// The value of an attribute.
trait Kept: Send + Sync {
    fn value(&self) -> Value<'_>;
}

impl<T: Reflect + Send + Sync + 'static> Kept for T {
    fn value(&self) -> Value<'_> {
        Value::of_static(self)
    }
}

/// What an [`Attr::Typed`] gives. Descriptors come before values, so they cannot name its type.
pub fn keep<T: Reflect + Send + Sync + 'static>(value: T) -> Box<dyn Any + Send + Sync> {
    Box::new(Box::new(value) as Box<dyn Kept>)
}

/// The values of the typed attributes among `attrs`, each made on first use.
pub(crate) fn list(attrs: &'static [Attr]) -> impl Iterator<Item = Value<'static>> + Clone {
    static VALUES: Table<usize, Box<dyn Any + Send + Sync>> = Table::new();
    attrs.iter().filter_map(|attr| {
        let Attr::Typed(make) = *attr else { return None };
        let kept = VALUES.by_address(make as usize, make);
        kept.downcast_ref::<Box<dyn Kept>>().map(|kept| (**kept).value())
    })
}

/// The first of those that is a `T`.
pub(crate) fn find<T: 'static>(attrs: &'static [Attr]) -> Option<&'static T> {
    list(attrs).find(|value| value.ty().is::<T>())?.downcast().ok()
}

macro_rules! typed_attributes {
    ($($owner:ty)*) => {$(
        impl $owner {
            /// Its first `#[reflect(attr = ..)]` that is a `T`.
            ///
            /// ```
            /// use rtype::{Reflect, Type};
            ///
            /// #[derive(Reflect, PartialEq, Debug)]
            /// struct Unit(&'static str);
            ///
            /// #[derive(Reflect)]
            /// struct Probe { #[reflect(attr = Unit("s"))] timeout: u32 }
            ///
            /// assert_eq!(Type::of::<Probe>().field("timeout")?.attr(), Some(&Unit("s")));
            /// assert_eq!(Type::of::<Probe>().attr::<Unit>(), None);
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn attr<T: 'static>(self) -> Option<&'static T> {
                find(self.declared())
            }

            /// The values of all its `#[reflect(attr = ..)]`, in order.
            ///
            /// ```
            /// use rtype::{Reflect, Type};
            ///
            /// #[derive(Reflect)]
            /// #[reflect(attr = "lamp", attr = 60u8)]
            /// struct Light;
            ///
            /// let shown = Type::of::<Light>().attrs().map(|value| format!("{value:?}"));
            /// assert!(shown.eq([r#""lamp""#, "60"]));
            /// ```
            pub fn attrs(self) -> impl Iterator<Item = Value<'static>> + Clone {
                list(self.declared())
            }
        }
    )*};
}

typed_attributes!(Type Field Variant);
