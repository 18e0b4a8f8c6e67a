//! The attribute macros: `#[methods]` and `#[interface]`.

pub mod interface;
mod method;
pub mod methods;

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{LitInt, Path, Token};

/// What stands in the attribute's parentheses.
#[derive(Default)]
struct Options {
    number: Option<LitInt>,
    root: Option<Path>,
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
                } else {
                    return Err(input.error("expected a block's number, or `crate = path`"));
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(options)
        };
        parser.parse2(tokens)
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
