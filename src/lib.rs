//! Safe, fast run-time reflection: inspect and change any value, call its methods by name, and
//! read and write it as JSON, all from one derive.
//!
//! ```
//! use rtype::{ErrorKind, Reflect, Type, Value, ValueMut};
//!
//! #[derive(Reflect, Default)]
//! struct Server {
//!     #[tag(env = "PORT")]
//!     pub port: u16,
//!     restarts: u32,
//! }
//!
//! assert_eq!(Type::of::<Server>().field("port")?.tag("env"), Some("PORT"));
//!
//! let mut server = Server::default();
//! ValueMut::of(&mut server).field("port")?.set_parsed("8080")?;
//! assert_eq!(server.port, 8080);
//!
//! // A private field can be read, but not changed.
//! assert_eq!(Value::of(&server).field("restarts")?.to_u64()?, 0);
//! let error = ValueMut::of(&mut server).field("restarts")?.set_int(1).unwrap_err();
//! assert_eq!(error.kind(), ErrorKind::ReadOnly);
//! # Ok::<(), rtype::Error>(())
//! ```
//!
//! Misuse and bad input give an [`Error`], which has a [kind](ErrorKind) and a [`Path`]. The
//! manual is in the `docs` folder of the source, and starts with `guide.md`.
//!
//! If you use serde, put `Reflect` in each derive list that has `Serialize` or `Deserialize`. Your
//! attributes and hand-written impls still hold. `from-serde.md` has the rules.
//!
//! # Where things are
//!
//! | To | Use |
//! | --- | --- |
//! | Make a type known | [`#[derive(Reflect)]`](derive@Reflect) |
//! | Ask about a type | [`Type`], [`Kind`], [`Field`], [`Variant`] |
//! | Read or change a value in place | [`Value`], [`ValueMut`], [`PreparedPath`] |
//! | Own a value of any type | [`Any`], [`SendAny`], [`Owned`] |
//! | Make a value or a type at run time | [`Builder`], [`Type::struct_of`], [`Value::convert`] |
//! | Call methods and functions | [`#[methods]`](macro@methods), [`Value::call`], [`Method`], [`Func`] |
//! | Cast to a trait | [`#[interface]`](macro@interface), [`Value::cast`] |
//! | Find a type by name | [`Registry`] |
//! | Work on whole values | [`deep_eq`], [`deep_hash`], [`deep_clone`], [`diff`], [`Value::walk`] |
//! | Read and write | The modules `json`, `msgpack`, `cbor` and `serde` |
//! | Describe what is read and written | The module `schema`, or `wire` for a tool of your own |
//! | Add a format | The module `format` |
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `std` (default) | Hash maps, locks, channels, paths, readers and writers. Without it the crate needs only `alloc` |
//! | `json` (default) | The modules `json`, `format`, `schema` and `wire`. They run a type's serde code with no other feature |
//! | `msgpack`, `cbor` | The modules of those names, for MessagePack and CBOR |
//! | `serde` | The module `serde`, for every serde format, and `#[reflect(serde)]` on a type |
//! | `base64`, `pattern` | The field attributes of those names |
//! | `docs` | Doc comments at run time, for [`Type::docs`] and schemas |
//! | `inventory` | `#[reflect(register)]` and `Registry::linked` |
//! | `crossbeam-channel` | That crate's channels, and `Select` |
//! | `bytes`, `chrono`, `indexmap`, `jiff`, `num-complex`, `rust_decimal`, `serde_json`, `smallvec`, `url`, `uuid` | `Reflect` for the types of that crate |

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;
// Lets the derive's output name this crate from inside it.
extern crate self as rtype;

// Each module uses only those above it, which `.ci/floors` checks.
mod error;
mod tokens;

#[macro_use]
mod descriptor;

mod depth;
mod types;
#[macro_use]
mod impls;
mod value;

mod runtime_types;

mod call;

#[cfg(feature = "std")]
mod channel;
mod convert;
mod layout;
mod ops;
#[cfg(feature = "json")]
mod untyped;
#[cfg(feature = "json")]
pub mod wire;

#[cfg(feature = "json")]
mod codec;

#[cfg(feature = "json")]
pub mod json;

#[cfg(feature = "json")]
pub mod format;

#[cfg(feature = "cbor")]
pub mod cbor;
#[cfg(feature = "msgpack")]
pub mod msgpack;
#[cfg(feature = "json")]
pub mod schema;
#[cfg(feature = "serde")]
pub mod serde;

pub use call::api::*;
#[cfg(feature = "std")]
pub use channel::api::*;
pub use convert::PreparedPath;
pub use descriptor::collection::{List, Map};
pub use descriptor::natives::Native;
pub use descriptor::record::Style;
pub use descriptor::rule::{Number, Rule};
pub use descriptor::shape::Kind;
pub use descriptor::{BorrowFrom, Reflect};
pub use error::path::{Path, Segment};
pub use error::{Error, ErrorKind, Position};
pub use layout::LayoutPicture;
pub use ops::api::*;
/// # Example
///
/// ```
/// use rtype::{Reflect, Value};
///
/// #[derive(Reflect)]
/// struct Login {
///     #[tag(db = "user_name")]
///     pub user: String,
///     #[reflect(secret)]
///     pub pin: u16,
/// }
///
/// let login = Login { user: "ada".into(), pin: 1815 };
/// assert_eq!(format!("{:?}", Value::of(&login)), r#"Login { user: "ada", pin: <secret> }"#);
/// ```
pub use rtype_derive::Reflect;
pub use runtime_types::api::*;
pub use types::Type;
pub use types::field::{Field, FieldKey, Fields};
pub use types::tags::TagString;
pub use types::variant::Variant;
pub use value::any::Any;
pub use value::builder::{Blank, Builder, Built};
pub use value::exclusive::ValueMut;
pub use value::flags::Flags;
pub use value::guard::{Guard, GuardMut};
pub use value::handles::api::*;
pub use value::iter::{Elements, ElementsMut, Entries, EntriesMut, FieldValues, FieldValuesMut};
pub use value::navigate::AsPath;
pub use value::place::owned::{Owned, SendAny};
pub use value::scalar::Integer;
pub use value::shared::Value;

/// What generated code needs. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use alloc::string::String;
    pub use core::clone::Clone;
    pub use core::convert::{Into, TryInto, identity};
    pub use core::default::Default;
    pub use core::mem::offset_of;
    pub use core::ops::Bound;
    pub use core::option::Option::{None, Some};
    pub use core::primitive::{bool, u8, usize};
    pub use core::result::Result::Ok;
    pub use core::{module_path, primitive, ptr};

    pub use crate::call::support::*;
    pub use crate::descriptor::attr::{Attr, Hook, Predicate};
    pub use crate::descriptor::names::table;
    pub use crate::descriptor::natives::{Absent, NativeSet, Natives, Probe, verdict};
    pub use crate::descriptor::needs::Linker;
    pub use crate::descriptor::numbers::{no_number, unknown_number};
    pub use crate::descriptor::parts::{Part, PartOf, Sees};
    #[cfg(feature = "pattern")]
    pub use crate::descriptor::pattern::Pattern;
    pub use crate::descriptor::pieces::{Piece, joined};
    pub use crate::descriptor::pointer::{Thin, WhenSized, Wide};
    pub use crate::descriptor::record::{FieldDef, Record, VariantDef};
    pub use crate::descriptor::rule::{DeclaredRule, Number, number};
    pub use crate::descriptor::threads::{Instance, Sent, Shared};
    pub use crate::descriptor::{Argument, Descriptor, Name};
    pub use crate::descriptor::{BorrowFrom, Describes, Reflect};
    #[cfg(feature = "base64")]
    pub use crate::impls::base64::Base64;
    pub use crate::value::attrs::keep;
    pub mod serde {
        pub use core::result::Result;

        pub use serde_core::de::DeserializeOwned;
        pub use serde_core::{Deserialize, Deserializer, Serialize, Serializer};

        pub use crate::descriptor::serde_hooks::*;
        #[cfg(feature = "serde")]
        pub use crate::serde::support::*;
        /// Without the bridge, only serde's derive gives a stand-in its functions.
        #[cfg(not(feature = "serde"))]
        pub trait StandIn {}
    }
    pub use crate::{__natives as natives, __threads as threads, List, Map, Native, Style};
}

/// The pages of the manual, whose code runs as tests.
#[cfg(doctest)]
mod manual {
    #[cfg(feature = "json")]
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[cfg(feature = "json")]
    #[doc = include_str!("../docs/guide.md")]
    struct Guide;
    #[cfg(feature = "json")]
    #[doc = include_str!("../docs/attributes.md")]
    struct Attributes;
    #[cfg(all(feature = "json", feature = "std"))]
    #[doc = include_str!("../docs/json.md")]
    struct Json;
    #[cfg(feature = "json")]
    #[doc = include_str!("../docs/formats.md")]
    struct Formats;
    #[cfg(feature = "json")]
    #[doc = include_str!("../docs/schemas.md")]
    struct Schemas;
    #[cfg(all(feature = "msgpack", feature = "cbor"))]
    #[doc = include_str!("../docs/binary-formats.md")]
    struct BinaryFormats;
    #[cfg(all(feature = "serde", feature = "std"))]
    #[doc = include_str!("../docs/from-serde.md")]
    struct FromSerde;
    #[cfg(feature = "json")]
    #[doc = include_str!("../docs/wire-model.md")]
    struct WireModel;
    #[doc = include_str!("../docs/architecture.md")]
    struct Architecture;
    #[doc = include_str!("../docs/calls.md")]
    struct Calls;
    #[cfg(feature = "json")]
    #[doc = include_str!("../docs/scenes.md")]
    struct Scenes;
    #[doc = include_str!("../docs/whole-values.md")]
    struct WholeValues;
    #[doc = include_str!("../docs/run-time-types.md")]
    struct RunTimeTypes;
    #[doc = include_str!("../docs/from-go.md")]
    struct FromGo;
}
