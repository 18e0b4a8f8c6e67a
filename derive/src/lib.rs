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
mod manifest;
#[cfg(feature = "pattern")]
mod pattern;
mod root;
mod siblings;
mod source;
mod spelling;
mod valid;

use proc_macro::TokenStream;
use syn::parse::{ParseStream, Parser};

use siblings::Sibling;

/// Implements `Reflect` for a struct or enum.
///
/// Each field's type must be `Reflect` or have serde's traits, unless an attribute says how else to
/// see it. A field that is not plain `pub` can be read but not changed.
///
/// Beside serde's derives it needs no attribute, and private fields can be decoded. Any other
/// `Serialize` or `Deserialize` of the type is run in place of its structure. A generic type may
/// need `by_serde` for that; `docs/from-serde.md` has the rules.
///
/// `#[tag(key = "value")]` attaches text to a type, variant or field. `#[serde(..)]` sets the form
/// that a value has in JSON and other formats, as it does for serde. `#[reflect(..)]` takes these
/// options, which `docs/attributes.md` describes in full:
///
/// | Option | On | Effect |
/// | --- | --- | --- |
/// | `open` | type, variant, field | Lets reflection change private fields, and build what is `#[non_exhaustive]` |
/// | `skip` | variant, field | Hides a field, or the fields of a variant |
/// | `opaque` | type, field | Shows the value, but nothing inside it. Its serde code, if any, writes and reads it |
/// | `secret` | type, field | Keeps the value out of prints, displayed diffs and errors |
/// | `attr = value` | type, variant, field | Attaches a value, which `attr::<T>()` finds |
/// | `embed` | field | Promotes the field's own fields and methods |
/// | `validate = path` | type, field | Checks each value that is built, decoded or patched |
/// | `range = 1..=600` | field | Demands a number in this range, wherever `validate` would run |
/// | `len = 1..=253` | field | Demands so many characters, elements or entries |
/// | `pattern = ".."` | field | Demands text that has a match for a regular expression |
/// | `default = value` | field | Stands in for an absent key |
/// | `discriminant` | enum | Writes and reads it as its number |
/// | `base64` | field | Writes and reads bytes as base64 in text formats |
/// | `text` | type, field | Writes and reads it by `Display` and `FromStr` |
/// | `proxy = Type` | type, field | Writes and reads it as another type |
/// | `remote = Type` | type | Describes a type of another crate |
/// | `with = Type` | field | Sees the field through such a description. Like `text` and `proxy`, it reaches into containers |
/// | `list`, `map`, `set` | type | Reflects a collection by the trait `List` or `Map` |
/// | `serde` | type, field | Gives a type serde's traits, or uses those of a field |
/// | `by_serde`, `by_structure` | type | Settles whether its own serde code is run; `(serialize)` or `(deserialize)` names one direction |
/// | `implements(Trait, ..)` | type | Allows casts to these interfaces |
/// | `name = ".."`, `alias = ".."` | type | Fixes the key of its values as trait objects |
/// | `methods` | type | Finds the methods of a generic type |
/// | `register` | type | Adds the type to `Registry::linked` |
/// | `Clone`, `Debug`, `Default`, `Display`, `FromStr`, `Hash`, `PartialEq` | type | Keeps that trait's code for reflection to call |
/// | `without(Trait, ..)` | type, field | Does not look for these traits, or for `Send` |
/// | `bound = "T: Trait"` | type | Replaces the inferred bounds |
/// | `crate = path` | type | Names a re-export of `rtype` |
#[proc_macro_derive(Reflect, attributes(reflect, tag, serde))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    let expanded = syn::parse(input).and_then(|input| {
        let each = |(conditions, siblings): (Vec<_>, _)| {
            let impls = reflect(&input, None, siblings)?;
            Ok(quote::quote!(#(#[cfg(#conditions)])* #impls))
        };
        siblings::find().into_iter().map(each).collect::<syn::Result<proc_macro2::TokenStream>>()
    });
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Reflects the `pub` methods and associated functions of an `impl` block, or all those of a
/// trait impl.
///
/// | Option | On | Effect |
/// | --- | --- | --- |
/// | `#[reflect(skip)]` | method | Leaves it out |
/// | `#[reflect(attr = value)]` | method | Attaches a value, which `Method::attr` finds |
/// | `#[reflect(send)]` | `async` method | Requires a `Send` future, for `Owned::into_send_future` |
/// | `#[rtype::methods(send)]` | block | The same for each of its `async` methods |
///
/// Further blocks of a type carry a number, from `#[rtype::methods(1)]` to `(15)`. A type with
/// type or const parameters also needs `#[reflect(methods)]` on its derive, and all its blocks need
/// the same bounds. `crate = path` in the parentheses names a re-export of `rtype`.
///
/// A sized `'static` type that is not `Reflect` travels as an opaque value. A method that is
/// generic or `unsafe`, has `impl Trait` in its signature, or takes a receiver such as `Rc<Self>`
/// is a compile error unless it is skipped.
#[proc_macro_attribute]
pub fn methods(options: TokenStream, block: TokenStream) -> TokenStream {
    call::methods::expand(options.into(), syn::parse_macro_input!(block)).into()
}

/// Reflects `dyn Trait`, also with `Send` or `Send + Sync`, and its methods, which take the
/// options that they take under [`macro@methods`].
///
/// The trait has no generics or associated types, and every type that implements it must be
/// `Reflect`. A value casts to the trait once its type names it in `#[reflect(implements(..))]`.
/// `crate = path` in the parentheses names a re-export of `rtype`.
#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    call::interface::expand(options.into(), syn::parse_macro_input!(item)).into()
}

/// Implements `Reflect`, inside `rtype`, for types of other crates: each is given as its module
/// and a copy of its declaration, which the compiler checks against the real one. `as Role` after
/// the module gives it that variant of `descriptor::Role`.
#[doc(hidden)]
#[proc_macro]
pub fn reflect_foreign(input: TokenStream) -> TokenStream {
    let expand_all = |input: ParseStream<'_>| {
        let mut output = proc_macro2::TokenStream::new();
        while !input.is_empty() {
            let module = input.parse()?;
            let role =
                input.parse::<Option<syn::Token![as]>>()?.map(|_| input.parse()).transpose()?;
            output.extend(reflect(
                &input.parse()?,
                Some(ast::Foreign { module, role }),
                [Sibling::Absent; 2],
            )?);
        }
        Ok(output)
    };
    expand_all.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn reflect(
    input: &syn::DeriveInput,
    foreign: Option<ast::Foreign>,
    siblings: [Sibling; 2],
) -> syn::Result<proc_macro2::TokenStream> {
    let item = ast::Item::parse(input, foreign, siblings)?;
    valid::check(&item)?;
    Ok(expand::item(&item))
}
