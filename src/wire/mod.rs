//! What a type looks like outside the program: keys, skips, defaults, flattening and tagging.
//!
//! JSON, the serde bridge, merging and schemas all read this one model, so they cannot disagree,
//! and nor can a tool of yours. serde's attributes and Go's `json` tag both end up here. Start at
//! [`Model::of`] and match on its [`Form`]. A model is built on first use, never changes, and lives
//! as long as the program. `wire-model.md` in the manual has the rules for a whole encoder.
//!
//! ```
//! use rtype::wire::{Form, Model, Side};
//! use rtype::{Reflect, Value};
//!
//! #[derive(Reflect)]
//! #[serde(rename_all = "camelCase")]
//! struct User {
//!     user_name: &'static str,
//!     #[serde(skip)]
//!     password: &'static str,
//! }
//!
//! let user = Value::of(&User { user_name: "ada", password: "1815" });
//! let Form::Struct(body) = Model::of(user.ty(), Side::Write).form() else { panic!() };
//! let mut line = String::new();
//! for entry in body.written(user) {
//!     let (member, value) = entry?;
//!     line += &format!("{}={}", member.key(), value.as_str()?);
//! }
//! assert_eq!(line, "userName=ada");
//! # Ok::<(), rtype::Error>(())
//! ```

pub(crate) mod body;
pub(crate) mod check;
mod clash;
pub(crate) mod draft;
mod go;
pub(crate) mod interface;
pub(crate) mod keys;
pub(crate) mod linked;
pub(crate) mod names;
mod serde_code;
pub(crate) mod variants;
mod view;

use crate::descriptor::attr::{Attr, find_attr};
use crate::descriptor::serde_hooks::Code;
pub use crate::descriptor::serde_hooks::SerdeHook;
use crate::descriptor::shape::Shape;
use crate::descriptor::table::OnceRef;
use crate::error::error;
use crate::types::cache::TypeCache;
use crate::{Error, Guard, Kind, Owned, Type, Value};
pub use body::{Absence, Arrangement, Body, Member, Role};
use keys::KeySet;
use linked::Rules;
pub use variants::{Case, Placement, Tagging, Variants};
pub use view::{Holder, Like};

/// A direction. Names, skips and proxies can differ between the two.
///
/// ```
/// use rtype::wire::{Model, Side};
///
/// #[derive(rtype::Reflect)]
/// #[serde(rename(serialize = "Reply"))]
/// struct Message;
///
/// let name = |side| Model::of(rtype::Type::of::<Message>(), side).name();
/// assert_eq!((name(Side::Write), name(Side::Read)), ("Reply", "Message"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// From a value to outside data.
    Write,
    /// From outside data to a value.
    Read,
}

/// The wire form of one type, in one direction.
///
/// ```
/// use rtype::Type;
/// use rtype::wire::{Form, Model, Side};
///
/// let address = Model::of(Type::of::<std::net::Ipv4Addr>(), Side::Write);
/// assert!(matches!(address.form(), Form::Displayed));
/// assert_eq!(address.text_format(), Some("ipv4"));
/// ```
pub struct Model {
    pub(crate) ty: Type,
    side: Side,
    /// The name that formats know the type by, without generic arguments.
    pub(crate) name: &'static str,
    pub(crate) form: Form,
    /// What a format that is not text uses in place of a text form.
    pub(crate) compact: Option<SerdeHook>,
    /// Whether the sequence is a string of bytes, in a format that has those. It is also read from
    /// text. For a text form, whether its proxy is the bytes that other formats have.
    pub(crate) is_bytes: bool,
    /// Whether the whole value is checked once it is read. After serde code, all checks have run.
    pub(crate) validates: bool,
    /// Whether nothing that is read or written for it may be quoted. That is so too where a proxy,
    /// text or serde code stands for a secret, and does not tell which part of itself that is.
    pub(crate) is_secret: bool,
    /// Whether it is read for a field that has Go's tag, or for what such a field contains.
    pub(crate) is_under_go_tag: bool,
    keys: OnceRef<KeySet>,
}

/// Which kind of description a [`Model`] is, with the links to its parts.
///
/// ```
/// use rtype::Type;
/// use rtype::wire::{Form, Model, Side};
///
/// let form = Model::of(Type::of::<Box<[u8]>>(), Side::Read).form();
/// assert!(matches!(form, Form::Sequence(element) if element.ty() == Type::of::<u8>()));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Form {
    /// A number, `bool` or `char`, as the type's kind says.
    Scalar,
    /// `String`, `str` or `Path`, or a pointer to one of the last two.
    Text,
    /// A string, through the type's `Display` and `FromStr`.
    Displayed,
    /// Null, or else the payload.
    Option(Node),
    /// A pointer to something other than `str` or a slice.
    Pointer(Node),
    /// Written as an option of its target, and read as a pointer to nothing.
    Weak(Node),
    /// A cell, lock or atomic, which looks like what it holds.
    Cell(Node),
    /// A slice, list or set, or a pointer to a slice.
    Sequence(Node),
    /// That many elements.
    Array(Node, usize),
    /// Entries whose keys are data.
    Map {
        /// The keys.
        key: Node,
        /// The values.
        value: Node,
    },
    /// A struct or tuple.
    Struct(Body),
    /// One of several variants.
    Enum(Variants),
    /// Stands for the type of the node, by conversion.
    Proxy(Node),
    /// Only serde code knows.
    Serde(SerdeHook),
    /// An `Any` or `SendAny`: whatever it holds, and read as untyped data.
    Untyped,
    /// A `dyn Trait`: a map with one [entry](Model::entry), from the concrete type's key to the value.
    Interface,
    /// JSON text that is kept as it is.
    Raw,
    /// A number with all the digits that the format has. It is only read.
    Numeral,
    /// The type has no wire form.
    Refused(Error),
}

/// A link to another type's model, followed on first use so that types can be recursive.
///
/// ```
/// use rtype::wire::{Form, Model, Side};
///
/// let list = Model::of(rtype::Type::of::<Vec<String>>(), Side::Write);
/// let Form::Sequence(element) = list.form() else { panic!() };
/// assert!(matches!(element.model().form(), Form::Text));
/// ```
pub struct Node {
    pub(crate) ty: Type,
    side: Side,
    is_under_go_tag: bool,
    model: OnceRef<Model>,
}

impl Node {
    fn new(ty: Type, side: Side) -> Self {
        Self { ty, side, is_under_go_tag: false, model: OnceRef::new() }
    }

    /// The model of the linked type, in the same direction.
    #[inline]
    pub fn model(&self) -> &'static Model {
        self.model.get_or_init(|| Model::find(self.ty, self.side, self.is_under_go_tag))
    }
}

impl Model {
    /// The model of `ty`. Every type has one, which may be [`Form::Refused`].
    #[inline]
    pub fn of(ty: Type, side: Side) -> &'static Self {
        static MODELS: [TypeCache<Model>; 2] = [const { TypeCache::new() }; 2];
        MODELS[side as usize].get_or_insert(ty, || Self::new(ty, side))
    }

    /// As [`of`](Self::of), or else the model that is under Go's tag, if that differs.
    pub(crate) fn find(ty: Type, side: Side, is_under_go_tag: bool) -> &'static Self {
        static MODELS: TypeCache<Option<Model>> = TypeCache::new();
        let under_tag = || {
            let mut model = Self { is_under_go_tag, ..Self::new(ty, side) };
            model.contained()?.is_under_go_tag = true;
            Some(model)
        };
        let special = (is_under_go_tag && side == Side::Read)
            .then(|| MODELS.get_or_insert(ty, under_tag).as_ref());
        special.flatten().unwrap_or_else(|| Self::of(ty, side))
    }

    fn new(ty: Type, side: Side) -> Self {
        ty.0.link_rules();
        let form = stand_in(ty, side).unwrap_or_else(|| structural(ty, side));
        Self {
            ty,
            side,
            name: renamed(ty.declared(), side).unwrap_or(ty.0.name.text),
            compact: serde_hook(ty.declared(), side).filter(|_| matches!(form, Form::Displayed)),
            is_bytes: find_attr!(ty.declared(), Bytes),
            validates: match form {
                Form::Serde(_) => false,
                Form::Proxy(_) | Form::Displayed => ty.reaches_check(),
                _ => find_attr!(ty.declared(), Validate(_)).is_some(),
            },
            is_secret: match form {
                Form::Proxy(_) => ty.contains_secret(),
                Form::Displayed | Form::Serde(_) => ty.reaches_secret(),
                _ => ty.is_secret(),
            },
            form,
            is_under_go_tag: false,
            keys: OnceRef::new(),
        }
    }

    /// The link to what a container or newtype holds.
    fn contained(&mut self) -> Option<&mut Node> {
        match &mut self.form {
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Cell(inner)
            | Form::Sequence(inner)
            | Form::Array(inner, _)
            | Form::Map { value: inner, .. } => Some(inner),
            Form::Struct(body) => match body.arrangement {
                Arrangement::Newtype => Some(&mut body.members[0].node),
                Arrangement::Transparent(index) => Some(&mut body.members[index].node),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether `null` reads as an empty list or map, as Go writes those.
    pub fn reads_null_as_empty(&self) -> bool {
        self.is_under_go_tag && matches!(self.form, Form::Sequence(_) | Form::Map { .. })
    }

    /// Passes on the one value that `value` holds or stands for, if there is one. It waits for a
    /// lock.
    #[inline]
    pub(crate) fn with_inner<R>(
        &self,
        value: Value<'_>,
        then: impl FnOnce(Option<Value<'_>>) -> R,
    ) -> Result<R, Error> {
        if let Form::Proxy(_) = self.form {
            return value.with_proxy(self.is_secret, |proxy| then(Some(proxy)));
        }
        match self.find_inner(value) {
            Ok(ref inner) => Ok(then(inner.as_ref().map(Inner::value))),
            Err(error) => Err(error),
        }
    }

    fn find_inner<'a>(&self, value: Value<'a>) -> Result<Option<Inner<'a>>, Error> {
        Ok(match self.form {
            Form::Pointer(_) | Form::Untyped => Some(Inner::Part(value.deref()?)),
            Form::Option(_) => value.0.payload().map(Value).map(Inner::Part),
            Form::Cell(_) => Some(Inner::Guarded(Rules::borrow(value)?)),
            Form::Weak(_) => Rules::upgrade(value)?.map(Inner::Guarded),
            Form::Proxy(_) | Form::Raw => value.proxy(self.is_secret).transpose()?.map(Inner::Made),
            _ => None,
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
    pub fn layers(&'static self) -> impl Iterator<Item = &'static Model> {
        core::iter::successors(Some(self), |model| model.wrapped()).take(MOST_LAYERS)
    }
}

enum Inner<'a> {
    Part(Value<'a>),
    Guarded(Guard<'a>),
    Made(Owned<'a>),
}

impl Inner<'_> {
    fn value(&self) -> Value<'_> {
        match self {
            Self::Part(value) => *value,
            Self::Guarded(guard) => guard.value(),
            Self::Made(proxy) => proxy.value(),
        }
    }
}

const MOST_LAYERS: usize = 64;

/// The value behind any pointers and options, unless one of those is `None`.
pub(crate) fn behind_options(mut value: Value<'_>) -> Result<Option<Value<'_>>, Error> {
    loop {
        value = match value.kind() {
            Kind::Pointer => value.deref()?,
            Kind::Option => match value.option()? {
                Some(payload) => payload,
                None => return Ok(None),
            },
            _ => return Ok(Some(value)),
        };
    }
}

/// The form that attributes put in place of the type's structure.
fn stand_in(ty: Type, side: Side) -> Option<Form> {
    let attrs = ty.declared();
    let conversion = match side {
        Side::Write => find_attr!(attrs, Into(_)),
        Side::Read => find_attr!(attrs, From(_)),
    };
    let proxy =
        conversion.map(|conversion| Form::Proxy(Node::new(Type(conversion.proxy.get()), side)));
    (find_attr!(attrs, RawJson).then_some(Form::Raw))
        .or(find_attr!(attrs, Numeral).then_some(Form::Numeral))
        .or(find_attr!(attrs, Text).then_some(Form::Displayed))
        .or(serde_hook(attrs, side).map(Form::Serde))
        .or(proxy)
}

fn structural(ty: Type, side: Side) -> Form {
    let node = |ty| Node::new(ty, side);
    match (ty.shape(), ty.held()) {
        (Shape::Scalar | Shape::NonZero, _) => Form::Scalar,
        (Shape::String, _) => Form::Text,
        _ if ty.is_text() => Form::Text,
        (Shape::Struct(_), _) => Form::Struct(Body::of_struct(ty, side)),
        (Shape::Enum(_), _) => Form::Enum(Variants::of(ty, side)),
        (Shape::Option(_), Some(inner)) => Form::Option(node(inner)),
        (Shape::Weak(_), Some(target)) => Form::Weak(node(target)),
        (Shape::Cell(_), Some(inner)) => Form::Cell(node(inner)),
        (Shape::Pointer(_), Some(target)) => match (target.kind(), target.held()) {
            _ if target.is_text() => Form::Text,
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
        (Shape::Any | Shape::SendAny, _) => Form::Untyped,
        (Shape::Interface(_), _) => Form::Interface,
        _ => Form::Refused(error!(
            Unsupported,
            "`{ty}` has no form outside the program in this direction; skip the field, or give it `#[reflect(text)]`, `#[reflect(proxy = ..)]` or serde code. In a generic type, `#[reflect(serde)]` on the field asks serde's traits of the parameters"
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
fn serde_hook(attrs: &[Attr], side: Side) -> Option<SerdeHook> {
    attrs.iter().find_map(|attr| match *attr {
        Attr::Serde(hook) if matches!(hook.code(), Code::Write(_)) == (side == Side::Write) => {
            Some(hook)
        }
        _ => None,
    })
}
