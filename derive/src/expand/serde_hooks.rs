//! The code that connects a reflected type with serde's traits.

use proc_macro2::TokenStream;

use super::Subject;
use crate::ast::{Field, Item, Variant};

/// The attributes for `with`, its halves and `#[reflect(serde)]` on a field.
pub fn of_field(_field: &Field<'_>) -> Vec<TokenStream> {
    Vec::new()
}

/// The attributes for `with` and its halves on a variant.
pub fn of_variant(_subject: &Subject<'_>, _variant: &Variant<'_>) -> Vec<TokenStream> {
    Vec::new()
}

/// The impls for `#[reflect(serde)]` on a type.
pub fn items(_item: &Item<'_>) -> TokenStream {
    TokenStream::new()
}
