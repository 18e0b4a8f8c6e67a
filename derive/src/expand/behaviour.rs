//! The part of a descriptor that finds a type's methods and interfaces.

use proc_macro2::TokenStream;

use super::Subject;
use crate::ast::Item;

/// The calls that add methods and interfaces to the descriptor.
pub fn attach(_subject: &Subject<'_>) -> TokenStream {
    TokenStream::new()
}

/// The items that stand beside the impls.
pub fn items(_item: &Item<'_>) -> TokenStream {
    TokenStream::new()
}
