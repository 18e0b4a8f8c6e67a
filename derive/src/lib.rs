//! The macros of [rtype](https://docs.rs/rtype). Use them through that crate.
//!
//! Each macro runs in three stages: parse into a model that remembers spans, validate it, and
//! expand it, which cannot fail. The output is data; the logic lives in `rtype`.

mod ast;
mod attr;
mod bounds;
mod call;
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

/// Reflects the `pub` methods and associated functions of an `impl` block, or all those of a
/// trait impl. `#[reflect(skip)]` leaves one out.
///
/// Further blocks of a type carry a number, from `#[rtype::methods(1)]` to `(15)`. A type with
/// type or const parameters also needs `#[reflect(methods)]` on its derive, and all its blocks need
/// the same bounds.
#[proc_macro_attribute]
pub fn methods(options: TokenStream, block: TokenStream) -> TokenStream {
    call::methods::expand(options.into(), syn::parse_macro_input!(block)).into()
}

/// Reflects `dyn Trait`, also with `Send` or `Send + Sync`, and its methods. `#[reflect(skip)]`
/// leaves one out.
///
/// The trait has no generics or associated types, and every type that implements it must be
/// `Reflect`.
#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    call::interface::expand(options.into(), syn::parse_macro_input!(item)).into()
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
