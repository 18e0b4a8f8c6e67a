//! Conversion, prepared paths and layout pictures.

mod bulk;
mod convert;
mod number;
mod picture;
mod prepared;
mod rule;
mod svg;
mod zero;

/// The public names of this module.
pub(crate) mod api {
    pub use super::picture::LayoutPicture;
    pub use super::prepared::PreparedPath;
}
