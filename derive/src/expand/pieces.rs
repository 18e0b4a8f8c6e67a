//! The description of a large type, in pieces that the compiler checks one by one.
//!
//! An enum of 100 variants gets seven `Piece` impls. The third has the definitions of variants 32
//! to 47, their witness, and the function that locates their fields. The descriptor joins the
//! definitions, and keeps the one `match` that names every variant.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{Subject, structure};
use crate::ast::{Body, Field, Item, Record, Variant};

/// A type with more fields or variants than this is described in pieces.
const MOST_IN_ONE: usize = 64;
const PIECE_LEN: usize = 16;

pub fn are_needed(item: &Item<'_>) -> bool {
    let len = match &item.body {
        Body::Struct(record) => record.fields.len(),
        _ => item.variants().len(),
    };
    item.is_structural() && len > MOST_IN_ONE
}

/// The `Piece` impls, under the same `predicates` as the descriptor.
pub fn impls(subject: &Subject<'_>, predicates: &TokenStream) -> TokenStream {
    let Subject { item, ty, .. } = subject;
    let pieces = match &item.body {
        _ if !are_needed(item) => Vec::new(),
        Body::Struct(record) => of_fields(subject, record),
        _ => item.variants().chunks(PIECE_LEN).map(|some| of_variants(subject, some)).collect(),
    };
    let (ident, (generics, arguments, _)) = (item.ident, item.generics.split_for_impl());
    let numbers = 0..pieces.len();
    quote! {#(
        #[automatically_derived]
        impl #generics __rtype::Piece<#ty, #numbers> for #ident #arguments where #predicates {
            #pieces
        }
    )*}
}

fn of_fields(subject: &Subject<'_>, record: &Record<'_>) -> Vec<TokenStream> {
    let (fields, definitions) =
        (Vec::from_iter(record.described()), structure::struct_fields(subject, record));
    let pieces = fields.chunks(PIECE_LEN).zip(definitions.chunks(PIECE_LEN));
    let piece = |(fields, definitions): (&[&Field<'_>], &[_])| {
        // A pattern takes quadratic time even with `..`. The one in `fields` shows that these are
        // the struct's own, and not those of a type that it dereferences to.
        let checks = fields.iter().map(|field @ Field { member, .. }| {
            structure::has_exact_type(field, &quote!(&mut __rtype_value.#member))
        });
        let witness = structure::witness_of(subject, &quote!(_ => { #(#checks)* }));
        quote!(const FIELDS: &'static [__rtype::FieldDef] = { #witness &[#(#definitions),*] };)
    };
    pieces.map(piece).collect()
}

fn of_variants(subject: &Subject<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let Subject { ty, path, .. } = subject;
    let definitions = variants.iter().map(|variant| structure::variant(subject, variant));
    let with_fields = || variants.iter().filter(|variant| has_fields(variant));
    let arms = with_fields().map(|Variant { ident, record, .. }| {
        structure::witness_arm(&quote!(#path::#ident), record)
    });
    let (patterns, addresses): (Vec<_>, Vec<_>) =
        with_fields().map(|variant| structure::location(subject, variant)).unzip();
    if patterns.is_empty() {
        return quote!(const VARIANTS: &'static [__rtype::VariantDef] = &[#(#definitions),*];);
    }
    let witness = structure::witness_of(subject, &quote!(#(#arms)* _ => {}));
    quote! {
        const VARIANTS: &'static [__rtype::VariantDef] = { #witness &[#(#definitions),*] };

        #[inline]
        fn locate(__rtype_value: &#ty, __rtype_position: __rtype::usize) -> *const __rtype::u8 {
            match *__rtype_value { #(#patterns => #addresses,)* _ => __rtype::ptr::null() }
        }
    }
}

fn has_fields(variant: &Variant<'_>) -> bool {
    !variant.record.fields.is_empty()
}

/// One slice of the `len` items that the pieces have under this `name`.
fn joined(Subject { ty, .. }: &Subject<'_>, name: &TokenStream, len: usize) -> TokenStream {
    let numbers = 0..len.div_ceil(PIECE_LEN);
    quote!(&__rtype::joined::<_, #len>(&[#(<Self as __rtype::Piece<#ty, #numbers>>::#name),*]))
}

/// All fields of a struct, with the witness that it has no others.
pub fn fields(subject: &Subject<'_>, record: &Record<'_>) -> TokenStream {
    let (path, members) = (&subject.path, record.fields.iter().map(|field| &field.member));
    let witness = structure::witness_of(subject, &quote!(#path { #(#members: _),* } => {}));
    let all = joined(subject, &quote!(FIELDS), record.fields.len());
    quote!({ #witness #all })
}

/// All variants and the function that locates a value's fields, as two arguments. That function is
/// also the witness that there are no other variants, and no fields where none are declared.
pub fn variants(subject: &Subject<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let Subject { ty, path, .. } = subject;
    let indices = variants.iter().enumerate().map(|(index, variant)| {
        let (ident, rest) = (variant.ident, has_fields(variant).then(|| quote!(..)));
        quote!(#path::#ident { #rest } => #index,)
    });
    let pieces = variants.chunks(PIECE_LEN).enumerate();
    let calls = pieces.filter(|(_, some)| some.iter().any(has_fields)).map(|(number, _)| {
        let number = Literal::usize_unsuffixed(number);
        quote!(#number => <Self as __rtype::Piece<#ty, #number>>::locate(__rtype_value, __rtype_position),)
    });
    let all = joined(subject, &quote!(VARIANTS), variants.len());
    quote! {
        #all,
        |__rtype_value, __rtype_position| {
            let __rtype_index = match *__rtype_value { #(#indices)* };
            (__rtype_index, match __rtype_index / #PIECE_LEN { #(#calls)* _ => __rtype::ptr::null() })
        }
    }
}
