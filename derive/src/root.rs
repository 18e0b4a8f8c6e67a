//! How generated code names the `rtype` crate.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// Brings the hidden support module into scope as `__rtype`, under whatever name the user's
/// manifest gives the crate, or from the path of a `crate = ..` attribute.
pub fn import(given: Option<&syn::Path>) -> TokenStream {
    let root = given.map_or_else(from_manifest, |path| quote!(#path));
    quote! {
        use #root::__private as __rtype;
        #[allow(unused_imports)]
        use __rtype::Absent as _;
    }
}

fn from_manifest() -> TokenStream {
    let name = match crate_name("rtype") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        // Inside rtype itself, or in a build without Cargo.
        Ok(FoundCrate::Itself) | Err(_) => format_ident!("rtype"),
    };
    quote!(::#name)
}
