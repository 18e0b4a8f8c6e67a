//! Any reflected type in any serde format.

/// What the generated code for serde's attributes needs.
#[doc(hidden)]
pub mod __support {}
