//! A trait object whose type this program does not have.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{Bytes, Extension, Object, Pairs, Raw, Simple, Tagged};
use crate::descriptor::Descriptor;
use crate::descriptor::attr::Attr;
use crate::{__natives, Any, Error, ImplementedBy, Registry, Type};

/// A trait object whose key names no type of the registry, kept so that it is written back.
///
/// Implement your trait for it, and call [`Registry::keep_unknown`]. Outside a trait object it is
/// written as the value alone, so `json::from_value` can look inside.
///
/// ```
/// use rtype::{Registry, Value, format::Unknown, json};
///
/// #[rtype::interface]
/// trait Component {}
/// impl Component for Unknown {}
///
/// let mut registry = Registry::new();
/// registry.keep_unknown::<dyn Component>();
///
/// let text = r#"{"Fog":{"depth":1.50}}"#;
/// let fog: Box<dyn Component> = json::Decoder::new().registry(&registry).decode(text)?;
/// assert_eq!(Value::of_static(&*fog).deref()?.downcast::<Unknown>()?.key(), "Fog");
/// assert_eq!(json::to_string(&fog)?, text);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Unknown {
    key: String,
    data: Data,
}

impl Unknown {
    /// Keeps what a reader has made: a `Raw`, or an `Any` of untyped data.
    pub(crate) fn new(key: String, data: Any) -> Result<Self, Error> {
        Ok(Self { key, data: Data::of(data.try_take().unwrap_or_else(|raw| raw))? })
    }

    /// The key that it was read under. [`Unknown`] has an example.
    pub fn key(&self) -> &str {
        &self.key
    }
}

/// It leaves out the data, in which no secret is marked.
impl fmt::Debug for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unknown").field("key", &self.key).finish_non_exhaustive()
    }
}

reflect! {
    impl<> Unknown = Descriptor::opaque::<Self>(name!("rtype::format", "Unknown"), __natives!(Self))
        .with_attrs(const { &[Attr::write_as(|unknown: &Self| Ok(unknown.data.to_any()))] });
}

impl Registry {
    /// Has decoders read an `I` as an [`Unknown`] where its key names no type, and not fail.
    ///
    /// A form with `Send` or `Sync` is an interface of its own.
    ///
    /// ```
    /// #[rtype::interface]
    /// trait Component {}
    /// impl Component for rtype::format::Unknown {}
    ///
    /// let mut registry = rtype::Registry::new();
    /// let decoder = rtype::json::Decoder::new().registry(registry.keep_unknown::<dyn Component>());
    /// assert_eq!(decoder.decode::<Vec<Box<dyn Component>>>(r#"[{"Fog": 1}]"#)?.len(), 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// `Unknown` must implement the trait:
    ///
    /// ```compile_fail,E0277
    /// #[rtype::interface]
    /// trait Component {}
    ///
    /// rtype::Registry::new().keep_unknown::<dyn Component>();
    /// ```
    pub fn keep_unknown<I: ?Sized + ImplementedBy<Unknown> + 'static>(&mut self) -> &mut Self {
        crate::implement::<Unknown, I>();
        self.keeps_unknown.push(Type::of::<I>());
        self
    }
}

macro_rules! data {
    ($($leaf:ident($ty:ty)),*) => {
        /// Untyped data that, unlike an `Any`, is `Send` and `Sync`, as many traits demand.
        #[derive(Clone, PartialEq, Eq, Hash)]
        enum Data {
            $($leaf($ty),)*
            /// The bits, so that a NaN equals itself.
            F32(u32),
            F64(u64),
            Tagged(u64, Box<Self>),
            List(Vec<Self>),
            Object(Vec<(String, Self)>),
            Pairs(Vec<(Self, Self)>),
        }

        impl Data {
            fn leaf(any: Any) -> Result<Self, Error> {
                let leaf = (any.try_take().map(|float: f32| Self::F32(float.to_bits())))
                    .or_else(|any| any.try_take().map(|float: f64| Self::F64(float.to_bits())))
                    $(.or_else(|any| any.try_take().map(Self::$leaf)))*;
                leaf.map_err(|any| any.ty().is_not("untyped data"))
            }

            fn to_any(&self) -> Any {
                match self {
                    $(Self::$leaf(leaf) => Any::new(<$ty>::clone(leaf)),)*
                    &Self::F32(bits) => Any::new(f32::from_bits(bits)),
                    &Self::F64(bits) => Any::new(f64::from_bits(bits)),
                    Self::Tagged(tag, value) => Any::new(Tagged { tag: *tag, value: value.to_any() }),
                    Self::List(elements) => Any::new(Vec::from_iter(elements.iter().map(Self::to_any))),
                    Self::Object(entries) => Any::new(Object::from_iter(
                        entries.iter().map(|(key, value)| (key, value.to_any())),
                    )),
                    Self::Pairs(pairs) => Any::new(Pairs(
                        pairs.iter().map(|(key, value)| (key.to_any(), value.to_any())).collect(),
                    )),
                }
            }
        }
    };
}

data! {
    Null(()), Bool(bool), I64(i64), U64(u64), I128(i128), U128(u128), Text(String),
    Raw(Raw), Bytes(Bytes), Extension(Extension), Simple(Simple)
}

impl Data {
    fn of(any: Any) -> Result<Self, Error> {
        crate::depth::require_stack()?;
        let ty = any.ty();
        if ty.is::<Vec<Any>>() {
            let elements = any.take::<Vec<Any>>()?.into_iter().map(Self::of);
            elements.collect::<Result<_, _>>().map(Self::List)
        } else if ty.is::<Object>() {
            let entries = any.take::<Object>()?.into_iter();
            let entries = entries.map(|(key, value)| Ok((key, Self::of(value)?)));
            entries.collect::<Result<_, _>>().map(Self::Object)
        } else if ty.is::<Pairs>() {
            let pairs = any.take::<Pairs>()?.0.into_iter();
            let pairs = pairs.map(|(key, value)| Ok((Self::of(key)?, Self::of(value)?)));
            pairs.collect::<Result<_, _>>().map(Self::Pairs)
        } else if ty.is::<Tagged>() {
            let Tagged { tag, value } = any.take()?;
            Ok(Self::Tagged(tag, Box::new(Self::of(value)?)))
        } else {
            Self::leaf(any)
        }
    }
}
