//! Safe, fast run-time reflection.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;
// Lets the derive's output name this crate from inside it.
extern crate self as rtype;

// Each module uses only those above it.
mod error;
mod path;
mod raw;
mod types;
#[macro_use]
mod impls;
mod value;

mod call;
mod compose;
mod ops;

mod inspect;
#[cfg(feature = "json")]
mod wire;

#[cfg(feature = "json")]
pub mod json;
#[cfg(feature = "json")]
pub mod schema;
#[cfg(feature = "serde")]
pub mod serde;

pub use call::api::*;
pub use compose::api::*;
pub use error::{Error, ErrorKind, Position};
pub use inspect::api::*;
pub use ops::api::*;
pub use path::{Path, Segment};
pub use raw::collection::{List, Map};
pub use raw::natives::Native;
pub use raw::record::Style;
pub use raw::shape::Kind;
pub use raw::{BorrowFrom, Reflect};
pub use rtype_derive::Reflect;
pub use types::Type;
pub use types::field::{Field, FieldKey, Fields};
pub use types::tags::TagString;
pub use types::variant::Variant;
pub use value::any::Any;
pub use value::builder::Builder;
pub use value::exclusive::ValueMut;
pub use value::flags::Flags;
pub use value::guard::{Guard, GuardMut};
pub use value::iter::{Elements, ElementsMut, Entries, EntriesMut, FieldValues, FieldValuesMut};
pub use value::navigate::AsPath;
pub use value::owned::{Owned, SendAny};
pub use value::scalar::Integer;
pub use value::shared::Value;

/// What generated code needs. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use core::clone::Clone;
    pub use core::convert::{Into, TryInto};
    pub use core::default::Default;
    pub use core::mem::offset_of;
    pub use core::option::Option::{None, Some};
    pub use core::primitive::{bool, usize};
    pub use core::result::Result::Ok;
    pub use core::{module_path, ptr};

    pub use crate::call::support::*;
    pub use crate::raw::attr::{Attr, Hook, Predicate};
    pub use crate::raw::descriptor::{Argument, Descriptor, Name};
    pub use crate::raw::names::table;
    pub use crate::raw::natives::{Absent, NativeSet, Natives, Probe, verdict};
    pub use crate::raw::pointer::{Thin, Wide};
    pub use crate::raw::record::{FieldDef, Record, VariantDef};
    pub use crate::raw::{BorrowFrom, Describes, Reflect};
    #[cfg(feature = "serde")]
    pub mod serde {
        pub use crate::serde::support::*;
    }
    pub use crate::{__natives as natives, List, Map, Native, Style};
}

/// The pages of the manual, whose code runs as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/calls.md")]
    struct Calls;
    #[doc = include_str!("../docs/whole-values.md")]
    struct WholeValues;
    #[doc = include_str!("../docs/run-time-types.md")]
    struct RunTimeTypes;
    #[doc = include_str!("../docs/from-go.md")]
    struct FromGo;
}
