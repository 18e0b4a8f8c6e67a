//! Asking the compiler whether a type is `Send` and `Sync`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

use super::Subject;
use crate::ast::{Field, Item, View};
use crate::attr::{Attrs, Key};
use crate::{bounds, spelling};

/// The call that records what holds for the type with these `arguments` of a `Probe`.
fn probed(attrs: &Attrs, arguments: &TokenStream) -> Option<TokenStream> {
    let probe = quote!(<__rtype::Probe<#arguments>>);
    is_wanted(attrs).then(|| quote!(.with_threads(#probe::SEND | #probe::SYNC)))
}

/// The same for the type of a field that is held as opaque.
pub fn of_field(
    item: &Item<'_>,
    field: &Field<'_>,
    arguments: &TokenStream,
) -> Option<TokenStream> {
    probed(&field.attrs, arguments)
        .filter(|_| field.view != View::Skipped && is_wanted(&item.attrs))
}

fn is_wanted(attrs: &Attrs) -> bool {
    !attrs.types(Key::Without).any(bounds::is_send)
}

/// The calls that record what holds for the type, and what does if its arguments are `Send`.
pub fn of_type(Subject { item, ty, .. }: &Subject<'_>) -> TokenStream {
    let always = probed(&item.attrs, ty);
    if !has_instances(item) {
        return quote!(#always);
    }
    let (marker, params) = (marker(item), parameters(item));
    let with = |stand_in: TokenStream| {
        let probe = quote!(<__rtype::Probe<(#marker, (#(*const __rtype::#stand_in<#params>,)*))>>);
        quote!(#probe::INSTANCE_SEND | #probe::INSTANCE_SYNC)
    };
    let (count, if_send, if_shared) = (params.len(), with(quote!(Sent)), with(quote!(Shared)));
    quote!(#always.with_threads_if(#count, #if_send, #if_shared))
}

/// The impl through which the item is named with other arguments. Where those miss its bounds the
/// impl does not apply, whereas naming the type itself would be an error.
pub fn instance(item: &Item<'_>) -> Option<TokenStream> {
    let (ident, marker, params) = (item.ident, marker(item), parameters(item));
    let (generics, arguments, clause) = item.generics.split_for_impl();
    let constants = item
        .generics
        .const_params()
        .map(|syn::ConstParam { ident, ty, .. }| quote!(const #ident: #ty));
    let whole = quote!(#ident #arguments);
    let header = quote!(#generics __rtype::Instance<(#(*const #params,)*)> for #marker #clause);
    let header = spelling::replace(header, &|word, _| (word == "Self").then(|| whole.clone()));
    has_instances(item).then(|| {
        quote! {
            #[allow(dead_code)]
            struct __RtypeItem<#(#constants),*>;
            impl #header {
                type Of = #whole;
            }
        }
    })
}

/// With a lifetime, the type could imply bounds that the impl does not know.
fn has_instances(item: &Item<'_>) -> bool {
    is_wanted(&item.attrs)
        && item.generics.type_params().next().is_some()
        && item.generics.lifetimes().next().is_none()
        && !item.attrs.has(Key::Remote)
}

fn marker(item: &Item<'_>) -> TokenStream {
    let constants = item.generics.const_params().map(|param| &param.ident);
    quote!(__RtypeItem<#({ #constants }),*>)
}

fn parameters<'a>(item: &Item<'a>) -> Vec<&'a Ident> {
    item.generics.type_params().map(|param| &param.ident).collect()
}
