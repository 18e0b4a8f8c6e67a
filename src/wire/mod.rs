//! What a type looks like outside the program.
//!
//! JSON, the serde bridge, merging and schemas all read this one model, so they cannot disagree.
//! serde's attributes and Go's `json` tag both end up here.

#[cfg(feature = "serde")]
mod absent;
pub(crate) mod body;
pub(crate) mod check;
pub(crate) mod draft;
mod go;
pub(crate) mod marks;
pub(crate) mod variants;

use crate::error::error;
use crate::raw::attr::{Attr, find_attr};
#[cfg(feature = "serde")]
pub(crate) use crate::raw::serde_hooks::SerdeHook;
use crate::raw::shape::Shape;
use crate::raw::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::{Error, Kind, Type};
use body::Body;
use variants::Variants;

/// Without the `serde` feature there is no serde code to call.
#[cfg(not(feature = "serde"))]
#[derive(Clone, Copy)]
pub(crate) enum SerdeHook {}

#[cfg(not(feature = "serde"))]
impl SerdeHook {
    fn absent(
        self,
        _: crate::value::slot::Slot<'_>,
    ) -> Result<crate::value::slot::Filled<'_>, Error> {
        match self {}
    }
}

/// Names, skips and proxies can differ between the two directions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Write,
    Read,
}

/// The wire form of one type, in one direction.
pub(crate) struct Model {
    pub(crate) ty: Type,
    /// The name that formats know the type by, without generic arguments.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    pub(crate) name: &'static str,
    pub(crate) form: Form,
    /// Whether the type itself has a validator.
    pub(crate) validates: bool,
}

pub(crate) enum Form {
    /// A number, `bool` or `char`, as the type's kind says.
    Scalar,
    /// `str`, `String`, or a pointer to `str`.
    Text,
    /// A string, through the type's `Display` and `FromStr`.
    Displayed,
    Option(Node),
    /// A pointer to something other than `str` or a slice.
    Pointer(Node),
    /// Written as an option of its target, and read as a pointer to nothing.
    Weak(Node),
    Cell(Node),
    /// A slice, list or set, or a pointer to a slice.
    Sequence(Node),
    Array(Node, usize),
    Map {
        key: Node,
        value: Node,
    },
    /// A struct or tuple.
    Struct(Body),
    Enum(Variants),
    /// Stands for the type of the node, by conversion.
    Proxy(Node),
    /// Only serde code knows.
    Serde(SerdeHook),
    /// An `Any`: whatever it holds, and read as untyped data.
    Untyped,
    /// A `dyn Trait`: a map from the full name of the concrete type to the value.
    Interface,
    /// JSON text that is kept as it is.
    Raw,
    /// The type has no wire form.
    Refused(Error),
}

/// A link to another type's model, followed on first use so that types can be recursive.
pub(crate) struct Node {
    pub(crate) ty: Type,
    side: Side,
    model: OnceRef<Model>,
}

impl Node {
    fn new(ty: Type, side: Side) -> Self {
        Self { ty, side, model: OnceRef::new() }
    }

    #[inline]
    pub(crate) fn model(&self) -> &'static Model {
        self.model.get_or_init(|| Model::of(self.ty, self.side))
    }
}

impl Model {
    #[inline]
    pub(crate) fn of(ty: Type, side: Side) -> &'static Self {
        static MODELS: [TypeCache<Model>; 2] = [const { TypeCache::new() }; 2];
        MODELS[side as usize].get_or_insert(ty, || Self {
            ty,
            name: renamed(ty.attrs(), side).unwrap_or(ty.0.name.text),
            form: stand_in(ty, side).unwrap_or_else(|| structural(ty, side)),
            validates: find_attr!(ty.attrs(), Validate(_)).is_some(),
        })
    }

    /// The model that this one looks exactly like, if it only wraps or stands for another.
    pub(crate) fn wrapped(&self) -> Option<&'static Model> {
        match &self.form {
            Form::Pointer(inner) | Form::Cell(inner) | Form::Proxy(inner) => Some(inner.model()),
            Form::Struct(body) => {
                body.content().filter(|only| only.serde.is_none()).map(|only| only.node.model())
            }
            _ => None,
        }
    }

    /// This model, and then each that it wraps. A type that wraps only itself is cut short.
    pub(crate) fn layers(&'static self) -> impl Iterator<Item = &'static Model> {
        core::iter::successors(Some(self), |model| model.wrapped()).take(MOST_LAYERS)
    }
}

const MOST_LAYERS: usize = 64;

/// The form that attributes put in place of the type's structure.
fn stand_in(ty: Type, side: Side) -> Option<Form> {
    let attrs = ty.attrs();
    let conversion = match side {
        Side::Write => find_attr!(attrs, Into(_)),
        Side::Read => find_attr!(attrs, From(_)),
    };
    let proxy =
        conversion.map(|conversion| Form::Proxy(Node::new(Type(conversion.proxy.get()), side)));
    (find_attr!(attrs, RawJson).then_some(Form::Raw))
        .or(find_attr!(attrs, Text).then_some(Form::Displayed))
        .or(proxy)
        .or(serde_hook(attrs, side).map(Form::Serde))
}

fn structural(ty: Type, side: Side) -> Form {
    let node = |ty| Node::new(ty, side);
    match (ty.shape(), ty.held()) {
        (Shape::Scalar | Shape::NonZero, _) => Form::Scalar,
        (Shape::Str | Shape::String, _) => Form::Text,
        (Shape::Struct(_), _) => Form::Struct(Body::of_struct(ty, side)),
        (Shape::Enum(_), _) => Form::Enum(Variants::of(ty, side)),
        (Shape::Option(_), Some(inner)) => Form::Option(node(inner)),
        (Shape::Weak(_), Some(target)) => Form::Weak(node(target)),
        (Shape::Cell(_), Some(inner)) => Form::Cell(node(inner)),
        (Shape::Pointer(_), Some(target)) => match (target.kind(), target.held()) {
            (Kind::Str, _) => Form::Text,
            (Kind::Slice, Some(element)) => Form::Sequence(node(element)),
            _ => Form::Pointer(node(target)),
        },
        (Shape::Array { len, .. }, Some(element)) => Form::Array(node(element), *len),
        (Shape::Map(map), Some(value)) if ty.kind() == Kind::Map => {
            Form::Map { key: node(Type(map.key.get())), value: node(value) }
        }
        (Shape::Slice(_) | Shape::Vec(_) | Shape::List(_) | Shape::Map(_), Some(element)) => {
            Form::Sequence(node(element))
        }
        (Shape::Any, _) => Form::Untyped,
        (Shape::SendAny, _) if side == Side::Write => Form::Untyped,
        (Shape::Interface(_), _) => Form::Interface,
        _ => Form::Refused(error!(
            Unsupported,
            "`{ty}` has no form outside the program; skip the field, or give it `#[reflect(text)]` or `#[reflect(proxy = ..)]`"
        )),
    }
}

fn renamed(attrs: &[Attr], side: Side) -> Option<&'static str> {
    match side {
        Side::Write => find_attr!(attrs, WriteAs(_)),
        Side::Read => find_attr!(attrs, ReadAs(_)),
    }
}

fn is_skipped(attrs: &[Attr], side: Side) -> bool {
    match side {
        Side::Write => find_attr!(attrs, SkipWriting),
        Side::Read => find_attr!(attrs, SkipReading),
    }
}

fn aliases(attrs: &[Attr], side: Side) -> alloc::boxed::Box<[&'static str]> {
    let alias = |attr: &Attr| match attr {
        Attr::Alias(name) if side == Side::Read => Some(*name),
        _ => None,
    };
    attrs.iter().filter_map(alias).collect()
}

/// The serde code among `attrs` that covers `side`.
#[cfg(feature = "serde")]
fn serde_hook(attrs: &[Attr], side: Side) -> Option<SerdeHook> {
    attrs.iter().find_map(|attr| match (attr, side) {
        (Attr::Serde(hook), Side::Write) => hook.serialize.map(|_| *hook),
        (Attr::Serde(hook), Side::Read) => hook.deserialize.map(|_| *hook),
        _ => None,
    })
}

#[cfg(not(feature = "serde"))]
fn serde_hook(_: &[Attr], _: Side) -> Option<SerdeHook> {
    None
}
