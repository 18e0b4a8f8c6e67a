//! From a valid model to the impls.

pub mod attrs;
mod behaviour;
mod discriminants;
mod parts;
mod pieces;
pub mod probe;
mod rules;
mod serde_hooks;
mod structure;
mod threads;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, PathArguments, Type};

use crate::ast::{Body, Half, Item, View};
use crate::attr::{Attrs, Key, Sides};
use crate::{bounds, root};

/// The type that a descriptor is about: the item itself, or the remote type that it stands for.
pub struct Subject<'a> {
    pub item: &'a Item<'a>,
    pub ty: TokenStream,
    /// The type as patterns and struct expressions name it.
    pub path: TokenStream,
}

impl<'a> Subject<'a> {
    fn own(item: &'a Item<'a>) -> Self {
        Self { item, ty: quote!(Self), path: quote!(Self) }
    }

    fn remote(item: &'a Item<'a>, remote: &Type) -> Self {
        let mut ty = remote.to_token_stream();
        let Type::Path(remote) = remote else { return Self { item, path: ty.clone(), ty } };
        let mut path = remote.path.clone();
        let arguments = path.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
        if matches!(arguments, Some(PathArguments::None)) {
            item.generics.split_for_impl().1.to_tokens(&mut ty);
        }
        Self { item, ty, path: path.into_token_stream() }
    }
}

pub fn item(item: &Item<'_>) -> TokenStream {
    let import = root::import(item.attrs.function(Key::Crate).map(|root| &root.path));
    let remote = item.attrs.ty(Key::Remote).map(|remote| Subject::remote(item, remote));
    let parts = parts::items(remote.as_ref().unwrap_or(&Subject::own(item)));
    let impls = match remote {
        None => reflect(item),
        Some(remote) if item.fields().any(|field| field.attrs.has(Key::Getter)) => {
            let (own, described) = (reflect(item), describes(&remote, &through_getters(&remote)));
            quote!(#own #described)
        }
        // It need not list all the variants.
        Some(remote)
            if item.derives_serde()
                && item.attrs.is_non_exhaustive
                && matches!(item.body, Body::Enum(_)) =>
        {
            describes(&remote, &opaque_remote(&remote, serde_hooks::of_remote(&remote)))
        }
        Some(remote) => {
            let described = describes(&remote, &descriptor(&remote));
            let pieces = pieces::impls(&remote, &remote_predicates(&remote));
            quote!(#described #pieces)
        }
    };
    let (registration, serde_impls) = (behaviour::items(item), serde_hooks::items(item));
    let rules = rules::items(item);
    let (reached, instance) = (probe::require_reached(item), threads::instance(item));
    quote! {
        #[allow(deprecated, non_upper_case_globals, unreachable_code, unused_qualifications, clippy::all, clippy::pedantic)]
        const _: () = {
            #import
            #impls
            #parts
            #rules
            #registration
            #serde_impls
            #reached
            #instance
        };
    }
}

fn reflect(item: &Item<'_>) -> TokenStream {
    let (ident, subject) = (item.ident, Subject::own(item));
    let (impl_generics, ty_generics, _) = item.generics.split_for_impl();
    let mut predicates = bounds::predicates(item, &subject.ty);
    predicates.extend(behaviour::predicates(item));
    let (descriptor, borrows, unsettled) =
        (descriptor(&subject), borrows(item), probe::unsettled(item));
    let pieces = pieces::impls(&subject, &predicates);

    let link_parts = structure::link_parts(item);

    let mut borrowing = item.generics.clone();
    let lifetimes = item.generics.lifetimes().map(|param| &param.lifetime);
    borrowing.params.insert(0, syn::parse_quote!('__de: #(#lifetimes)+*));
    let borrowing = borrowing.split_for_impl().0;
    let borrowers = bounds::borrowers(item);
    let lenders: Vec<_> =
        item.fields().filter(|field| bounds::lends(item, field)).map(|field| field.ty).collect();
    let witness = (!lenders.is_empty())
        .then(|| quote!(fn __witness() { #(<__rtype::Probe<#lenders>>::lends::<'__de>();)* }));

    quote! {
        #[automatically_derived]
        unsafe impl #impl_generics __rtype::Reflect for #ident #ty_generics where #predicates {
            const DESCRIPTOR: &'static __rtype::Descriptor = &#descriptor.borrowing(<Self as __rtype::Reflect>::BORROWS);
            const BORROWS: __rtype::bool = #borrows;
            #unsettled
            type Sizing = __rtype::Thin;
            #link_parts
        }

        #[automatically_derived]
        unsafe impl #borrowing __rtype::BorrowFrom<'__de> for #ident #ty_generics
        where
            #predicates
            #(#borrowers: __rtype::BorrowFrom<'__de>,)*
        {
            #witness
        }

        #pieces
    }
}

fn remote_predicates(Subject { item, ty, .. }: &Subject<'_>) -> TokenStream {
    let predicates = bounds::predicates(item, ty);
    // A bound allows no elided lifetime, which here would stand for all and in the body for any one.
    quote!(#ty:, #predicates)
}

fn describes(remote: &Subject<'_>, descriptor: &TokenStream) -> TokenStream {
    let Subject { item, ty, .. } = remote;
    let (impl_generics, ty_generics, _) = item.generics.split_for_impl();
    let (ident, predicates, uses) = (item.ident, remote_predicates(remote), structure::uses(item));
    quote! {
        #[automatically_derived]
        unsafe impl #impl_generics __rtype::Describes<#ty> for #ident #ty_generics where #predicates {
            // The remote type may have lifetimes that this one does not, so it is taken to borrow.
            const DESCRIPTOR: &'static __rtype::Descriptor = {
                #uses
                &#descriptor.described_by::<Self>()
            };
        }
    }
}

/// A remote type with private fields: opaque, and written and read as the item itself.
fn through_getters(remote: &Subject<'_>) -> TokenStream {
    let Subject { item, ty, .. } = remote;
    let fields = remote.item.fields().map(|field| {
        let (member, field_ty) = (&field.member, field.ty);
        let value = (field.attrs.function(Key::Getter))
            .map_or_else(|| quote!(__rtype_value.#member), |getter| quote!(#getter(__rtype_value)));
        quote!(#member: <#field_ty as __rtype::Clone>::clone(&#value))
    });
    let write = quote!(__rtype::Attr::write_as::<#ty, Self>(|__rtype_value| __rtype::Ok(Self { #(#fields),* })));
    let read = match item.halves.write {
        Half::Derived => quote!(<__rtype::Probe<(#ty, Self)>>::READ_AS),
        _ => {
            quote!(__rtype::Attr::read_as::<#ty, Self>(|__rtype_value| __rtype::Ok(__rtype::Into::into(__rtype_value))))
        }
    };
    // Writing the item itself would need clones of the fields.
    let write = serde_hooks::of_remote(remote).write.or(Some(write));
    opaque_remote(remote, Sides { write, read: Some(read) })
}

fn opaque_remote(remote: &Subject<'_>, Sides { write, read }: Sides<TokenStream>) -> TokenStream {
    let (name, ty) = (name(remote), &remote.ty);
    let (natives, attrs) = (natives(&remote.item.attrs, ty), write.into_iter().chain(read));
    let threads = threads::of_type(remote);
    quote!(__rtype::Descriptor::opaque::<#ty>(#name, #natives) #threads.with_attrs(&[#(#attrs),*]))
}

fn descriptor(subject: &Subject<'_>) -> TokenStream {
    let Subject { item, ty, .. } = subject;
    let name = name(subject);
    let natives = natives(&item.attrs, ty);
    // Only the type's own `PartialEq` can see into what is skipped.
    let skips = item.is_structural() && item.fields().any(|field| field.view == View::Skipped);
    let is_kept = |key| item.attrs.has(key) || key == Key::NativePartialEq && skips;
    let named = bounds::NATIVES.into_iter().filter(|(key, _)| is_kept(*key));
    let named = named.map(|(key, _)| format_ident!("{}", key.name()));
    let needed = quote!(.with_needed_natives(#natives, __rtype::NativeSet::of(&[#(__rtype::Native::#named),*])));

    let collection = [Key::List, Key::Map, Key::Set].into_iter().find(|&key| item.attrs.has(key));
    let mut descriptor = match (&item.body, collection.map(|key| format_ident!("{}", key.name()))) {
        (_, Some(collection)) => quote!(__rtype::Descriptor::#collection::<#ty>(#name) #needed),
        (Body::Struct(record), _) if item.is_structural() => {
            let record = structure::of_struct(subject, record);
            quote!(__rtype::Descriptor::structure::<#ty>(#name, #record) #needed)
        }
        (Body::Enum(variants), _) if item.is_structural() => {
            let variants = structure::of_enum(subject, variants);
            quote!(__rtype::Descriptor::enumeration::<#ty>(#name, #variants) #needed)
        }
        _ => quote!(__rtype::Descriptor::opaque::<#ty>(#name, #natives)),
    };
    descriptor.extend(threads::of_type(subject));
    descriptor.extend(attrs::attach(attrs::of_type(subject)));
    descriptor.extend(item.attrs.has(Key::Secret).then(|| quote!(.secret())));
    descriptor.extend(item.foreign.as_ref().map(|_| quote!(.inheriting(crate::impls::DERIVABLE))));
    let role = item.foreign.as_ref().and_then(|foreign| foreign.role.as_ref());
    descriptor.extend(role.map(|role| quote!(.with_role(crate::descriptor::Role::#role))));
    descriptor.extend(behaviour::attach(subject));
    descriptor
}

/// The code of the traits that `ty` has, but for those in `without(..)`.
fn natives(attrs: &Attrs, ty: &TokenStream) -> TokenStream {
    let ignored = bounds::ignored(attrs);
    let probed = bounds::NATIVES.into_iter().filter(|(key, _)| !ignored.contains(key));
    let fields = probed.map(|(key, _)| match key {
        Key::NativePartialEq => "eq".to_owned(),
        Key::NativeFromStr => "parse".to_owned(),
        _ => key.name().to_lowercase(),
    });
    let fields = fields.map(|field| {
        let (probe, field) = (format_ident!("{}", field.to_uppercase()), format_ident!("{field}"));
        quote!(#field: <__rtype::Probe<#ty>>::#probe)
    });
    quote!(__rtype::Natives { #(#fields,)* ..__rtype::Natives::NONE })
}

fn name(subject: &Subject<'_>) -> TokenStream {
    let item = subject.item;
    let module = item
        .foreign
        .as_ref()
        .map(|foreign| &foreign.module)
        .map_or_else(|| quote!(__rtype::module_path!()), |module| quote!(#module));
    let ident = match item.attrs.ty(Key::Remote) {
        Some(Type::Path(remote)) => {
            remote.path.segments.last().map_or(item.ident, |last| &last.ident)
        }
        _ => item.ident,
    };
    let ident = ident.unraw().to_string();
    let arguments = item.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            Some(quote!(<__rtype::Probe<#ident>>::ARGUMENT))
        }
        GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(quote!(__rtype::Argument::Const(&#ident)))
        }
        GenericParam::Lifetime(_) => None,
    });
    quote!(__rtype::Name::new(#module, #ident, &[#(#arguments),*]))
}

/// From the generic parameters alone, so that it works for recursive types.
fn borrows(item: &Item<'_>) -> TokenStream {
    let has_lifetime = item.generics.lifetimes().next().is_some();
    let params = item
        .generics
        .type_params()
        .filter(|param| !bounds::is_static(param, item.generics))
        .map(|param| &param.ident);
    quote!(#has_lifetime #(|| <__rtype::Probe<#params>>::BORROWS)*)
}
