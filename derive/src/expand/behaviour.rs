//! The part of a descriptor that finds a type's methods and interfaces.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::Subject;
use crate::ast::Item;
use crate::attr::Key;

/// The calls that add methods and interfaces to the descriptor.
pub fn attach(subject: &Subject<'_>) -> TokenStream {
    let Subject { item, ty, .. } = subject;
    if item.foreign.is_some() {
        return TokenStream::new();
    }
    let implementations = traits(item).map(|name| {
        let plain = quote_spanned!(name.span()=> of::<#ty, dyn #name + '_>());
        quote! {
            __rtype::Some(__rtype::Implementation::#plain),
            <__rtype::Casts<#ty, dyn #name + __rtype::Send + '_>>::IMPLEMENTATION,
            <__rtype::Casts<#ty, dyn #name + __rtype::Send + __rtype::Sync + '_>>::IMPLEMENTATION,
        }
    });
    let blocks = match item.attrs.has(Key::Methods) {
        true => quote!(<#ty as __rtype::HasMethods>::BLOCKS),
        false => quote!(<#ty>::__ONE_METHODS_BLOCK_HAS_NO_NUMBER__NUMBER_THE_OTHERS_FROM_1),
    };
    quote! {
        .with_behaviour(&{
            #[allow(unused_imports)]
            use __rtype::{Lacking as _, NoMethods as _};
            __rtype::Behaviour::new(#blocks, &[#(#implementations)*])
        })
    }
}

/// The items that stand beside the impls.
pub fn items(item: &Item<'_>) -> TokenStream {
    let ident = item.ident;
    let (impl_generics, ty_generics, where_clause) = item.generics.split_for_impl();
    let request = item.attrs.has(Key::Methods).then(
        || quote!(impl #impl_generics __rtype::WantsMethods for #ident #ty_generics #where_clause {}),
    );
    let registration = item.attrs.get(Key::Register).map(|setting| {
        let lifetimes: Vec<_> = item.generics.lifetimes().map(|_| quote!('static)).collect();
        if lifetimes.len() == item.generics.params.len() {
            return quote!(__rtype::register!(#ident<#(#lifetimes),*>););
        }
        let message = "a generic type cannot be registered; add each instance with `Registry::add`";
        syn::Error::new(setting.span, message).into_compile_error()
    });
    quote!(#request #registration)
}

/// What a generic type must meet to have its methods and interfaces, each followed by a comma.
pub fn predicates(item: &Item<'_>) -> TokenStream {
    if item.generics.params.len() == item.generics.lifetimes().count() {
        return TokenStream::new();
    }
    let methods = item.attrs.has(Key::Methods).then(|| quote!(Self: __rtype::HasMethods,));
    let traits = traits(item);
    quote!(#methods #(Self: #traits,)*)
}

/// The traits in `implements(..)`, which may be written with `dyn`.
fn traits(item: &Item<'_>) -> impl Iterator<Item = TokenStream> {
    item.attrs.types(Key::Implements).map(|ty| match ty {
        Type::TraitObject(object) => object.bounds.to_token_stream(),
        _ => ty.to_token_stream(),
    })
}
