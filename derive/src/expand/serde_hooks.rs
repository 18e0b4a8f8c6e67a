//! The code that connects a reflected type with serde's traits.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{ExprPath, Ident, Lifetime};

use super::Subject;
use super::probe::{self, FieldProbe};
use crate::ast::{Field, Half, Item, Variant};
use crate::attr::{Attrs, Key, Sides};
use crate::{bounds, spelling};

/// The functions that `with` and its halves name, for the directions that are not skipped.
/// `can_read` is false where the other half of a one-way `with` is unlikely to suit the type.
fn functions(item: &Item<'_>, attrs: &Attrs, can_read: bool) -> Sides<TokenStream> {
    let side = |half, [own, skip]: [Key; 2], name, may_suit| {
        let is_checked = matches!(half, Half::Derived | Half::Structure) || !item.derives_serde();
        let module = attrs.function(Key::With).map(|module| {
            let name = Ident::new(name, module.span());
            if is_checked { quote!(#module::#name) } else { if_present(module, &name, may_suit) }
        });
        let function = module.or_else(|| attrs.function(own).map(ToTokens::to_token_stream));
        function.filter(|_| !attrs.has_any(&[skip, Key::SkipWire]))
    };
    Sides {
        write: side(item.halves.write, [Key::WriteWith, Key::SkipWriting], "serialize", true),
        read: side(item.halves.read, [Key::ReadWith, Key::SkipReading], "deserialize", can_read),
    }
}

/// The function of a `with` for the direction that serde does not derive, which need not exist.
fn if_present(module: &ExprPath, name: &Ident, may_suit: bool) -> TokenStream {
    let missing = quote!(__rtype::serde::one_way::#name);
    let Some(last) =
        module.path.segments.last().filter(|last| may_suit && last.arguments.is_none())
    else {
        return missing;
    };
    // A type here stands for a remote one, and has both functions.
    if last.ident.to_string().starts_with(char::is_uppercase) {
        return quote!(#module::#name);
    }
    quote!(({
        #[allow(unused_imports)]
        use #missing;
        {
            #[allow(unused_imports)]
            use #module::*;
            #name
        }
    }))
}

/// The attributes for `with`, its halves and `#[reflect(serde)]` on a field.
pub fn of_field(subject: &Subject<'_>, field: &Field<'_>) -> Vec<TokenStream> {
    let (item, ty) = (subject.item, field.ty.to_token_stream());
    let has_reference = spelling::has_reference(field.ty);
    let Sides { write, read } = functions(item, &field.attrs, !has_reference);
    let input =
        probe::input_of(item, field.ty).filter(|_| has_reference || field.attrs.has(Key::Borrow));
    let named = Sides {
        write: write
            .map(|write| writing(item, &ty, &quote!(#write(__rtype_value, __rtype_serializer)))),
        read: read.map(|read| reading(item, &ty, &quote!(#read(__rtype_deserializer)), input)),
    };
    // Of references, the engine lends only `&str`.
    let is_bytes = spelling::is_borrowed(field.ty)
        && item.halves.read == Half::Derived
        && spelling::parts(field.ty).iter().any(|part| matches!(part, syn::Type::Slice(_)));
    let is_asked = field.attrs.has(Key::Serde);
    let own =
        FieldProbe::new(item, field).all_code().only(Sides::when(is_asked, is_asked || is_bytes));
    let Sides { write, read } = named.or(own);
    write.into_iter().chain(read).collect()
}

/// The attributes with the functions that serde derives for the stand-in of a remote type.
pub fn of_remote(Subject { item, ty, .. }: &Subject<'_>) -> Sides<TokenStream> {
    let write = writing(item, ty, &quote!(Self::serialize(__rtype_value, __rtype_serializer)));
    let read = reading(item, ty, &quote!(Self::deserialize(__rtype_deserializer)), None);
    let derived =
        Sides::when(item.halves.write == Half::Derived, item.halves.read == Half::Derived);
    Sides { write: Some(write), read: Some(read) }.only(derived)
}

/// The attributes for `with` and its halves on a variant, whose functions take and give its fields.
pub fn of_variant(subject: &Subject<'_>, variant: &Variant<'_>) -> Vec<TokenStream> {
    let (Subject { item, ty, path }, Variant { ident, attrs, record, .. }) = (subject, variant);
    let Sides { write, read } = functions(item, attrs, true);
    let members = record.fields.iter().map(|field| &field.member);
    let bindings: Vec<_> =
        (0..record.fields.len()).map(|at| format_ident!("__rtype_{at}")).collect();
    let whole = quote!(#path::#ident { #(#members: #bindings),* });
    let write = write.map(|write| {
        quote! {
            let #whole = __rtype_value else { return __rtype::serde::other_variant::<__S>() };
            #write(#(#bindings,)* __rtype_serializer)
        }
    });
    let read = read.map(|read| quote!(#read(__rtype_deserializer).map(|(#(#bindings),*)| #whole)));
    let borrows =
        attrs.has(Key::Borrow) || record.fields.iter().any(|it| spelling::has_reference(it.ty));
    let input = probe::own_input(item).filter(|_| borrows);
    let write = write.map(|code| writing(item, ty, &code));
    write.into_iter().chain(read.map(|code| reading(item, ty, &code, input))).collect()
}

fn writing(item: &Item<'_>, ty: &TokenStream, code: &TokenStream) -> TokenStream {
    let function = quote! {
        fn write<__S: __rtype::serde::Serializer>(
            __rtype_value: &#ty,
            __rtype_serializer: __S,
        ) -> __rtype::serde::Result<__S::Ok, __S::Error> {
            #code
        }
    };
    let make = quote!(writing::<#ty, Self, __Site>());
    hook(item, None, &quote!(Writes<#ty, __Site>), &function, &make)
}

/// `input` is the lifetime that the code may borrow for, and whether that is the item's.
fn reading(
    item: &Item<'_>,
    ty: &TokenStream,
    code: &TokenStream,
    input: Option<(Lifetime, bool)>,
) -> TokenStream {
    let (lifetime, make) = match &input {
        Some((input, lends)) => {
            (input.clone(), quote!(borrowing::<#input, #ty, Self, __Site>(#lends)))
        }
        None => (syn::parse_quote!('__de), quote!(reading::<#ty, Self, __Site>())),
    };
    let function = quote! {
        fn read<__D: __rtype::serde::Deserializer<#lifetime>>(
            __rtype_deserializer: __D,
        ) -> __rtype::serde::Result<#ty, __D::Error> {
            #code
        }
    };
    let header = quote!(Reads<#lifetime, #ty, __Site>);
    hook(item, input.is_none().then_some(&lifetime), &header, &function, &make)
}

/// The user's function is generic, which no closure can be, so it goes into an impl for the item.
fn hook(
    item: &Item<'_>,
    declared: Option<&Lifetime>,
    header: &TokenStream,
    function: &TokenStream,
    make: &TokenStream,
) -> TokenStream {
    let mut generics = item.generics.clone();
    declared
        .into_iter()
        .for_each(|lifetime| generics.params.insert(0, syn::parse_quote!(#lifetime)));
    let (impl_generics, ty_generics) =
        (generics.split_for_impl().0, item.generics.split_for_impl().1);
    let (ident, predicates) = (item.ident, bounds::predicates(item, &quote!(Self)));
    quote!({
        #[allow(unused_imports)]
        use __rtype::serde::StandIn as _;
        enum __Site {}
        #[allow(irrefutable_let_patterns, unused_parens)]
        impl #impl_generics __rtype::serde::#header for #ident #ty_generics where #predicates {
            #function
        }
        __rtype::Attr::Serde(__rtype::serde::SerdeHook::#make)
    })
}

/// The impls for `#[reflect(serde)]` on a type.
pub fn items(item: &Item<'_>) -> TokenStream {
    if !item.attrs.has(Key::Serde) {
        return TokenStream::new();
    }
    let (impl_generics, ty_generics, _) = item.generics.split_for_impl();
    let (ident, predicates) = (item.ident, bounds::predicates(item, &quote!(Self)));
    let mut with_input = item.generics.clone();
    with_input.params.insert(0, syn::parse_quote!('__de));
    let with_input = with_input.split_for_impl().0;
    let (wrapper, lender) = match item.borrows {
        true => (quote!(Borrowed), Some(quote!(Self: __rtype::BorrowFrom<'__de>))),
        false => (quote!(Serde), None),
    };
    quote! {
        #[automatically_derived]
        impl #impl_generics __rtype::serde::Serialize for #ident #ty_generics where #predicates {
            fn serialize<__S: __rtype::serde::Serializer>(&self, serializer: __S) -> __rtype::serde::Result<__S::Ok, __S::Error> {
                __rtype::serde::Serialize::serialize(&__rtype::serde::Serde(__rtype::serde::Value::of(self)), serializer)
            }
        }

        #[automatically_derived]
        impl #with_input __rtype::serde::Deserialize<'__de> for #ident #ty_generics where #predicates #lender {
            fn deserialize<__D: __rtype::serde::Deserializer<'__de>>(deserializer: __D) -> __rtype::serde::Result<Self, __D::Error> {
                <__rtype::serde::#wrapper<Self> as __rtype::serde::Deserialize<'__de>>::deserialize(deserializer).map(|read| read.0)
            }
        }
    }
}
