//! The macros of [rtype](https://docs.rs/rtype). Use them through that crate.
//!
//! Each macro runs in three stages: parse into a model that remembers spans, validate it, and
//! expand it, which cannot fail. The output is data; the logic lives in `rtype`.

mod ast;
mod attr;
mod bounds;
mod case;
mod expand;
mod root;
mod valid;

use proc_macro::TokenStream;
use syn::parse::{ParseStream, Parser};

/// Implements `Reflect` for a struct or enum. The `attributes` page of the manual lists what it
/// understands in `#[reflect(..)]`, `#[tag(..)]` and `#[serde(..)]`.
#[proc_macro_derive(Reflect, attributes(reflect, tag, serde))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    let expanded = syn::parse(input).and_then(|input| reflect(&input, None));
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Implements `Reflect`, inside `rtype`, for types of other crates: each is given as its module
/// and a copy of its declaration, which the compiler checks against the real one.
#[doc(hidden)]
#[proc_macro]
pub fn reflect_foreign(input: TokenStream) -> TokenStream {
    let expand_all = |input: ParseStream<'_>| {
        let mut output = proc_macro2::TokenStream::new();
        while !input.is_empty() {
            let module = input.parse()?;
            output.extend(reflect(&input.parse()?, Some(module))?);
        }
        Ok(output)
    };
    expand_all.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn reflect(
    input: &syn::DeriveInput,
    foreign_module: Option<syn::LitStr>,
) -> syn::Result<proc_macro2::TokenStream> {
    let item = ast::Item::parse(input, foreign_module)?;
    valid::check(&item)?;
    Ok(expand::item(&item))
}
