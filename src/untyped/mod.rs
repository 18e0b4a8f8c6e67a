//! The containers of data that has no particular type. Their public paths are in `json`.

mod object;
mod raw;

pub(crate) use object::Gathering;
pub use object::Object;
pub use raw::Raw;
