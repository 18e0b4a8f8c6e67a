//! How the derive finds the `#[rtype::methods]` blocks of a type.
//!
//! Each block makes an inherent constant, which hides the empty one here. The derive looks only
//! for the block without a number, and that one looks for the others, so a type without methods
//! pays for one look-up.

use crate::descriptor::behaviour::MethodDef;

macro_rules! no_methods {
    ($($numbered:ident)*) => {
        /// The blocks that a type does not have.
        #[allow(missing_docs, reason = "each constant is the block of its number")]
        pub trait NoMethods {
            // A second block without a number defines this again. Its name is all of that error
            // that this crate can write.
            const __ONE_METHODS_BLOCK_HAS_NO_NUMBER__NUMBER_THE_OTHERS_FROM_1:
                &'static [&'static [MethodDef]] = &[];
            $(const $numbered: &'static [MethodDef] = &[];)*
        }
    };
}

no_methods!(
    __RTYPE_BLOCK_1 __RTYPE_BLOCK_2 __RTYPE_BLOCK_3 __RTYPE_BLOCK_4 __RTYPE_BLOCK_5
    __RTYPE_BLOCK_6 __RTYPE_BLOCK_7 __RTYPE_BLOCK_8 __RTYPE_BLOCK_9 __RTYPE_BLOCK_10
    __RTYPE_BLOCK_11 __RTYPE_BLOCK_12 __RTYPE_BLOCK_13 __RTYPE_BLOCK_14 __RTYPE_BLOCK_15
);

impl<T: ?Sized> NoMethods for T {}

/// A type with a block that has no number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `#[rtype::methods]` block without a number",
    note = "the first block has no number; further ones are `#[rtype::methods(1)]` to `(15)`"
)]
pub trait HasMethods {
    /// All its blocks, for a derive that does not know their bounds.
    const BLOCKS: &'static [&'static [MethodDef]];
}

/// A generic type whose derive asks for its methods.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is generic, so its methods are reflected only on request",
    note = "add `#[reflect(methods)]` to its `#[derive(Reflect)]`"
)]
pub trait WantsMethods {}

/// Compiles only if `T` has its first block.
pub const fn has_methods<T: ?Sized + HasMethods>() {}

/// Compiles only if the derive of `T` asks for its methods.
pub const fn wants_methods<T: ?Sized + WantsMethods>() {}
