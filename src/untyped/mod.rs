//! The containers of data that has no particular type. Their public paths are in `json` and
//! `format`.

mod binary;
mod holder;
mod keys;
mod object;
mod raw;
mod unknown;

pub(crate) use binary::Binary;
pub use binary::{Bytes, Extension, Pairs, SendPairs, SendTagged, Simple, Tagged};
pub(crate) use holder::{Untyped, is_sent};
pub(crate) use keys::{KeyCache, SeenKeys};
pub use object::Object;
pub use raw::Raw;
pub use unknown::Unknown;
