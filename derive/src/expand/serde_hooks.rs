//! The code that connects a reflected type with serde's traits.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, Ident, PathArguments, Type};

use super::Subject;
use crate::ast::{Field, Item, Variant};
use crate::attr::{Attrs, Key, Sides};
use crate::bounds;

/// The functions that `with` and its halves name.
fn functions(attrs: &Attrs) -> Sides<TokenStream> {
    let side = |half, name| {
        let module = attrs.function(Key::With).map(|module| {
            let name = Ident::new(name, module.span());
            quote!(#module::#name)
        });
        module.or_else(|| attrs.function(half).map(ToTokens::to_token_stream))
    };
    Sides { write: side(Key::WriteWith, "serialize"), read: side(Key::ReadWith, "deserialize") }
}

/// The attributes for `with`, its halves and `#[reflect(serde)]` on a field.
pub fn of_field(subject: &Subject<'_>, field: &Field<'_>) -> Vec<TokenStream> {
    let ty = field.ty.to_token_stream();
    let Sides { write, read } = functions(&field.attrs);
    let own = field.own_serde_impls();
    let own_hook = |side| quote_spanned!(ty.span()=> __rtype::serde::SerdeHook::#side::<#ty, __rtype::serde::OwnImpls, ()>());
    attributes([
        write.map(|write| {
            writing(subject.item, &ty, &quote!(#write(__rtype_value, __rtype_serializer)))
        }),
        read.map(|read| reading(subject.item, &ty, &quote!(#read(__rtype_deserializer)))),
        own.write.map(|()| own_hook(quote!(writing))),
        own.read.map(|()| own_hook(quote!(reading))),
    ])
}

/// The attributes for `with` and its halves on a variant, whose functions take and give its fields.
pub fn of_variant(subject: &Subject<'_>, variant: &Variant<'_>) -> Vec<TokenStream> {
    let (Subject { item, ty, path }, Variant { ident, attrs, record }) = (subject, variant);
    let Sides { write, read } = functions(attrs);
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
    attributes([
        write.map(|code| writing(item, ty, &code)),
        read.map(|code| reading(item, ty, &code)),
    ])
}

fn attributes<const N: usize>(hooks: [Option<TokenStream>; N]) -> Vec<TokenStream> {
    hooks.into_iter().flatten().map(|hook| quote!(__rtype::Attr::Serde(#hook))).collect()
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
    hook(item, ty, &quote!(Writes), &quote!(writing), &function)
}

fn reading(item: &Item<'_>, ty: &TokenStream, code: &TokenStream) -> TokenStream {
    let function = quote! {
        fn read<'__de, __D: __rtype::serde::Deserializer<'__de>>(
            __rtype_deserializer: __D,
        ) -> __rtype::serde::Result<#ty, __D::Error> {
            #code
        }
    };
    hook(item, ty, &quote!(Reads), &quote!(reading), &function)
}

/// The user's function is generic, which no closure can be, so it goes into an impl for the item.
fn hook(
    item: &Item<'_>,
    ty: &TokenStream,
    code: &TokenStream,
    make: &TokenStream,
    function: &TokenStream,
) -> TokenStream {
    let (impl_generics, ty_generics, _) = item.generics.split_for_impl();
    let (ident, predicates) = (item.ident, bounds::predicates(item, &quote!(Self)));
    quote!({
        #[allow(unused_imports)]
        use __rtype::serde::StandIn as _;
        enum __Site {}
        #[allow(irrefutable_let_patterns, unused_parens)]
        impl #impl_generics __rtype::serde::#code<#ty, __Site> for #ident #ty_generics where #predicates {
            #function
        }
        __rtype::serde::SerdeHook::#make::<#ty, Self, __Site>()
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
    let (wrapper, lender) = match borrows(item) {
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

/// Whether serde's derive would have the type borrow from its input.
fn borrows(item: &Item<'_>) -> bool {
    item.variants().iter().any(|variant| variant.attrs.has(Key::Borrow))
        || item.fields().any(|field| field.attrs.has(Key::Borrow) || is_reference(field.ty))
}

/// Whether it is a reference that is not `'static`, or an option of one.
fn is_reference(ty: &Type) -> bool {
    match ty {
        Type::Reference(ty) => ty.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident != "static"),
        Type::Group(group) => is_reference(&group.elem),
        Type::Path(ty) => ty.path.segments.last().is_some_and(|last| match &last.arguments {
            PathArguments::AngleBracketed(list) if last.ident == "Option" => {
                matches!(list.args.first(), Some(GenericArgument::Type(inner)) if is_reference(inner))
            }
            _ => false,
        }),
        _ => false,
    }
}
