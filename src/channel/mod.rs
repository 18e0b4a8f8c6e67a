//! Channels: their ends, channels that are made at run time, and selection.

#[macro_use]
mod ends;
mod made;
mod port;
#[cfg(feature = "crossbeam-channel")]
mod select;

/// The public names of this floor.
pub(crate) mod api {
    pub use super::port::SendError;
    #[cfg(feature = "crossbeam-channel")]
    pub use super::select::{Select, Selected};
    pub use crate::descriptor::behaviour::Direction;
}
