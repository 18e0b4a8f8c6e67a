//! The attribute macros: `#[methods]` and `#[interface]`.

mod describe;
mod gather;
pub mod interface;
mod method;
pub mod methods;

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{LitInt, Path, Token};

mod keyword {
    syn::custom_keyword!(send);
}

/// What stands in the attribute's parentheses.
#[derive(Default)]
struct Options {
    number: Option<LitInt>,
    root: Option<Path>,
    /// Whether the future of each `async` method is `Send`.
    is_send: bool,
}

impl Options {
    fn parse(tokens: TokenStream) -> syn::Result<Self> {
        let parser = |input: ParseStream<'_>| {
            let mut options = Self::default();
            while !input.is_empty() {
                if input.peek(LitInt) {
                    options.number = Some(input.parse()?);
                } else if input.parse::<Option<Token![crate]>>()?.is_some() {
                    input.parse::<Token![=]>()?;
                    options.root = Some(input.parse()?);
                } else if input.parse::<Option<keyword::send>>()?.is_some() {
                    options.is_send = true;
                } else {
                    return Err(input.error("expected a block's number, `send`, or `crate = path`"));
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(options)
        };
        parser.parse2(tokens)
    }
}

/// Brings the support module into scope, with the traits that answer questions about signatures.
fn import(options: &Options) -> TokenStream {
    let import = crate::root::import(options.root.as_ref());
    quote::quote! {
        #import
        use __rtype::{HasParts as _, Unfound as _, Unowned as _, Unreflected as _};
    }
}

/// The lints that generated code is not written for.
fn allowances() -> TokenStream {
    quote::quote! {
        #[allow(deprecated, unreachable_code, unused_imports, unused_parens, unused_qualifications, clippy::all, clippy::pedantic)]
    }
}

/// Every value, or else every error.
fn all<T>(results: Vec<syn::Result<T>>) -> syn::Result<Vec<T>> {
    let errors = results.iter().filter_map(|result| result.as_ref().err().cloned());
    let combined = errors.reduce(|mut all, error| {
        all.combine(error);
        all
    });
    combined.map_or_else(|| results.into_iter().collect(), Err)
}
