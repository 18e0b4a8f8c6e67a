//! What code outside the crate sees of a model's private fields, and of the values that it is for.

mod body;
mod like;
mod model;
mod values;
mod variants;

pub use like::Like;
pub use values::Holder;
