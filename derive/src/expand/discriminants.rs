//! The discriminants of an enum.
//!
//! For `enum E { A, B = 1, C = 1 << 4, D }` the table has only `C`. The others follow from the
//! variant before them, so most enums need no table.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, ExprLit, Lit};

use crate::ast::Item;
use crate::attr::Key;

pub fn attr(item: &Item<'_>) -> Option<TokenStream> {
    let variants = Some(item.variants()).filter(|all| item.is_structural() && !all.is_empty())?;
    // A stand-in may list the variants in any order.
    if item.attrs.has(Key::Remote) && variants.iter().all(|it| it.discriminant.is_none()) {
        return Some(quote!(__rtype::Attr::UnknownDiscriminants));
    }
    let ty = format_ident!("{}", item.discriminant_type);
    let (mut table, mut next) = (Vec::new(), Some(0));
    for (index, variant) in (0u32..).zip(variants) {
        if let Some(expr) = variant.discriminant {
            let number = literal(expr, item.discriminant_type);
            if number.is_none() || number != next {
                table.push(
                    quote!((#index, __rtype::identity::<__rtype::primitive::#ty>(#expr) as _)),
                );
            }
            next = number;
        }
        next = next.map(|number| number + 1);
    }
    let is_u128 = item.discriminant_type == "u128";
    // The enum itself has been told of its literals, and may allow them.
    (!table.is_empty()).then(|| {
        quote!(__rtype::Attr::Discriminants(#[allow(overflowing_literals)] const { &[#(#table),*] }, #is_u128))
    })
}

/// The value of a plain number that is sure to fit `ty`.
fn literal(expr: &Expr, ty: &str) -> Option<u32> {
    let most = match ty {
        "i8" => 0x7F,
        "u8" => 0xFF,
        _ => 0x7FFF,
    };
    let Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) = expr else { return None };
    number.base10_parse().ok().filter(|&number| number <= most)
}
