//! The discriminants of an enum.
//!
//! For `enum E { A, B = 1, C = 1 << 4, D }` the table has only `C`. The others follow from the
//! variant before them, so most enums need no table.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, ExprLit, Lit};

use super::Subject;
use crate::ast::{Item, Variant};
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

/// What `#[reflect(discriminant)]` adds: the numbers, and the conversions to and from them.
pub fn as_numbers(Subject { item, ty, path }: &Subject<'_>) -> Vec<TokenStream> {
    if !item.attrs.has(Key::Discriminant) {
        return Vec::new();
    }
    // The form must not depend on the machine.
    let number = match item.discriminant_type {
        "isize" => format_ident!("i64"),
        "usize" => format_ident!("u64"),
        fixed => format_ident!("{fixed}"),
    };
    let number = quote!(__rtype::primitive::#number);
    let skips =
        |variant: &Variant<'_>, side| variant.attrs.has_any(&[Key::Skip, Key::SkipWire, side]);
    let variants = || item.variants().iter().map(|variant| (variant, variant.ident));

    let write = variants().map(|(variant, ident)| match skips(variant, Key::SkipWriting) {
        true => {
            let name = variant.name();
            quote!(#path::#ident => __rtype::no_number::<#number>(#name),)
        }
        false => quote!(#path::#ident => __rtype::Ok(#path::#ident as #number),),
    });
    let readable = || variants().filter(|(variant, _)| !skips(variant, Key::SkipReading));
    let known = Vec::from_iter(readable().map(|(_, ident)| quote!(#path::#ident)));
    let otherwise = match readable().find(|(variant, _)| variant.attrs.has(Key::Other)) {
        Some((_, ident)) => quote!(__rtype::Ok(#path::#ident)),
        None => {
            let name = item.ident.to_string();
            quote!(__rtype::unknown_number(#name, __rtype_value as _, const { &[#(#known as _),*] }))
        }
    };
    let all = variants().map(|(_, ident)| quote!(#path::#ident as _));
    vec![
        quote!(__rtype::Attr::Numbers(const { &[#(#all),*] })),
        quote!(__rtype::Attr::write_as::<#ty, #number>(|__rtype_value| match *__rtype_value { #(#write)* })),
        quote! {
            __rtype::Attr::read_as::<#ty, #number>(|__rtype_value| match __rtype_value {
                #(_ if __rtype_value == #known as #number => __rtype::Ok(#known),)*
                _ => #otherwise,
            })
        },
    ]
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
