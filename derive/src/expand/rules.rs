//! `range`, `len` and `pattern`. The constants that they become refuse what does not suit a field.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprLit, ExprUnary, Lit, RangeLimits, Type};

use crate::ast::{Field, Item};
use crate::attr::{Key, Payload, Setting};
use crate::spelling;

/// The attributes of the field's rules. Those of a generic type fail when it is instantiated.
pub fn attrs(item: &Item<'_>, field: &Field<'_>) -> Vec<TokenStream> {
    let attr = |(span, rule): (Span, TokenStream)| {
        let check = is_generic(item).then(|| refusal(span, &rule));
        quote!(__rtype::Attr::Rule(&const { #check #rule }))
    };
    declared(field, &|ty| Some(ty.to_token_stream())).into_iter().map(attr).collect()
}

/// The checks for any other type, as items, which `cargo check` evaluates too.
pub fn items(item: &Item<'_>) -> TokenStream {
    let (ident, plain) = (item.ident, |ty: &Type| spelling::without_generics(ty, item));
    let fields = item.fields().filter(|_| !is_generic(item));
    let check = |(span, rule)| {
        let rule = spelling::replace(rule, &|word, _| (word == "Self").then(|| quote!(#ident)));
        let check = refusal(span, &rule);
        quote!(const _: () = { #check };)
    };
    fields.flat_map(|field| declared(field, &plain)).map(check).collect()
}

fn is_generic(item: &Item<'_>) -> bool {
    item.generics.lifetimes().count() < item.generics.params.len()
}

/// A statement that panics at `span` if the rule has a fault.
fn refusal(span: Span, rule: &TokenStream) -> TokenStream {
    let why = quote!(__rtype_why);
    let panic = quote_spanned!(span=> ::core::panic!("{}", #why));
    quote!(if let __rtype::Some(#why) = (#rule).fault { #panic })
}

/// A `DeclaredRule` for each rule, the pattern last, since a length is quicker to check.
fn declared(
    field: &Field<'_>,
    spell: &dyn Fn(&Type) -> Option<TokenStream>,
) -> Vec<(Span, TokenStream)> {
    let settings = [Key::Range, Key::Len, Key::Pattern].map(|key| field.attrs.get(key));
    let rule = |Setting { key, span, payload }: &Setting| {
        let (name, arguments) = match (key, payload) {
            (Key::Range, Payload::Expr(range)) => {
                (quote_spanned!(*span=> range), bounds(range, number))
            }
            (Key::Len, Payload::Expr(range)) => {
                (quote_spanned!(*span=> len), bounds(range, |len| quote!(#len)))
            }
            #[cfg(feature = "pattern")]
            (Key::Pattern, Payload::Text(source)) => {
                let translated = crate::pattern::translate(&source.value()).ok()?;
                let matcher = quote!(|__rtype_text| {
                    static __RTYPE_PATTERN: __rtype::Pattern = __rtype::Pattern::new(#translated);
                    __RTYPE_PATTERN.is_match(__rtype_text)
                });
                (quote_spanned!(*span=> pattern), quote!(#source, #matcher))
            }
            _ => return None,
        };
        let (ty, inner) = (spell(field.ty)?, spell(spelling::innermost(field.ty))?);
        Some((*span, quote!(__rtype::DeclaredRule::#name::<#ty, #inner>(#arguments))))
    };
    settings.into_iter().flatten().filter_map(rule).collect()
}

/// The start and the end of a range. Anything else is the range of that one value.
fn bounds(range: &Expr, convert: fn(&Expr) -> TokenStream) -> TokenStream {
    let (start, end, is_closed) = match spelling::ungrouped(range) {
        Expr::Range(range) => (
            range.start.as_deref(),
            range.end.as_deref(),
            matches!(range.limits, RangeLimits::Closed(_)),
        ),
        only => (Some(only), Some(only), true),
    };
    let start =
        start.map(convert).map_or(quote!(__rtype::None), |start| quote!(__rtype::Some(#start)));
    match end.map(convert) {
        Some(end) if is_closed => quote!(#start, __rtype::Bound::Included(#end)),
        Some(end) => quote!(#start, __rtype::Bound::Excluded(#end)),
        None => quote!(#start, __rtype::Bound::Unbounded),
    }
}

/// The `Number` that a bound is. Bare integers get the widest type, and not `i32`.
fn number(bound: &Expr) -> TokenStream {
    match spelling::ungrouped(bound) {
        bare @ Expr::Lit(_) if is_bare_integer(bare) => quote!(__rtype::Number::Unsigned(#bare)),
        bare if is_bare_integer(bare) => quote!(__rtype::Number::Signed(#bare)),
        _ => quote_spanned!(Span::call_site().located_at(bound.span())=> {
            let __rtype_bound = #bound;
            #[allow(trivial_numeric_casts)]
            __rtype::number(__rtype_bound, __rtype_bound as __rtype::primitive::i128, __rtype_bound as __rtype::primitive::f64)
        }),
    }
}

/// Whether `expr` is made of integer literals that name no type.
fn is_bare_integer(expr: &Expr) -> bool {
    match spelling::ungrouped(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(integer), .. }) => integer.suffix().is_empty(),
        Expr::Unary(ExprUnary { expr, .. }) => is_bare_integer(expr),
        Expr::Binary(ExprBinary { left, right, .. }) => {
            is_bare_integer(left) && is_bare_integer(right)
        }
        _ => false,
    }
}
