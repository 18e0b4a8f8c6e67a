//! The attributes that a descriptor keeps: tags, docs, hooks and the wire form.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Subject, serde_hooks};
use crate::ast::{Field, Item, Variant};
use crate::attr::{Attrs, Key, Payload, Setting, Sides};
use crate::bounds;
use crate::case::Case;

/// The call that adds `attrs` to a type or field, if there are any.
pub fn attach(attrs: Vec<TokenStream>) -> Option<TokenStream> {
    (!attrs.is_empty()).then(|| quote!(.with_attrs(&[#(#attrs),*])))
}

pub fn of_type(subject: &Subject<'_>) -> Vec<TokenStream> {
    let (attrs, ty) = (&subject.item.attrs, &subject.ty);
    let unseen = subject.item.fields().filter(|_| !subject.item.is_structural());
    let hidden = unseen.flat_map(|field| hides(subject.item, field.ty)).collect();
    [common(attrs, attrs.renames()), hooks(attrs, ty), stand_ins(attrs, ty), hidden].concat()
}

/// Names `ty` and the type parameters in it, so that their secrets stay known.
pub fn hides(item: &Item<'_>, ty: &syn::Type) -> Vec<TokenStream> {
    let whole = bounds::made_static(ty, item.generics);
    let parameters = bounds::parameters_in(ty, item.generics).into_iter().map(|parameter| {
        let probe = quote!(<__rtype::Probe<#parameter>>);
        quote!(__rtype::Attr::hides(#probe::ARGUMENT, #probe::DEBUG.is_some()))
    });
    parameters
        .chain([quote!(__rtype::Attr::hides(<__rtype::Probe<#whole>>::ARGUMENT, false))])
        .collect()
}

pub fn of_variant(subject: &Subject<'_>, variant: &Variant<'_>) -> Vec<TokenStream> {
    let restyled =
        restyled(subject.item.attrs.cases(Key::RenameAll), &variant.name(), Case::variant);
    let mut attrs = common(&variant.attrs, variant.attrs.renames().or(restyled));
    if variant.attrs.has(Key::Skip) {
        attrs.extend([quote!(__rtype::Attr::SkipWriting), quote!(__rtype::Attr::SkipReading)]);
    }
    attrs.extend(serde_hooks::of_variant(subject, variant));
    attrs
}

pub fn of_field(subject: &Subject<'_>, field: &Field<'_>, cases: Sides<Case>) -> Vec<TokenStream> {
    // A style for all fields yields to a name in Go's tag.
    let has_own_name = field.go_tag().is_some_and(|(name, _)| !name.is_empty());
    let cases = if has_own_name { Sides::NONE } else { cases };
    let names = field.attrs.renames().or(restyled(cases, &field.name(), Case::field));
    let ty = field.ty;
    let mut attrs = [common(&field.attrs, names), hooks(&field.attrs, &quote!(#ty))].concat();
    attrs.extend(field.attrs.has(Key::Rename).then(|| quote!(__rtype::Attr::Renamed)));
    attrs.extend(serde_hooks::of_field(subject, field));
    attrs
}

fn restyled(cases: Sides<Case>, name: &str, restyle: fn(Case, &str) -> String) -> Sides<String> {
    let side = |case: Option<Case>| case.map(|case| restyle(case, name)).filter(|new| new != name);
    Sides { write: side(cases.write), read: side(cases.read) }
}

/// The attributes that are plain data.
fn common(attrs: &Attrs, names: Sides<String>) -> Vec<TokenStream> {
    let tags = attrs.tags.iter().map(|(key, value)| quote!(Tag(#key, #value)));
    let docs = attrs.docs.iter().map(|docs| quote!(Doc(#docs)));
    let write = names.write.map(|name| quote!(WriteAs(#name)));
    let read = names.read.map(|name| quote!(ReadAs(#name)));
    let settings =
        attrs.settings.iter().flat_map(|Setting { key, payload, .. }| match (key, payload) {
            (Key::Alias, Payload::Text(name)) => vec![quote!(Alias(#name))],
            (Key::Tag, Payload::Text(key)) => vec![quote!(TagKey(#key))],
            (Key::Content, Payload::Text(key)) => vec![quote!(ContentKey(#key))],
            (Key::Expecting, Payload::Text(text)) => vec![quote!(Expecting(#text))],
            (Key::SkipWire, _) => vec![quote!(SkipWriting), quote!(SkipReading)],
            (Key::SkipWriting, _) => vec![quote!(SkipWriting)],
            (Key::SkipReading, _) => vec![quote!(SkipReading)],
            (Key::Flatten, _) => vec![quote!(Flatten)],
            (Key::DenyUnknown, _) => vec![quote!(DenyUnknown)],
            (Key::Untagged, _) => vec![quote!(Untagged)],
            (Key::Other, _) => vec![quote!(Other)],
            (Key::Transparent, _) => vec![quote!(Transparent)],
            (Key::VariantIdentifier | Key::FieldIdentifier, _) => vec![quote!(Identifier)],
            _ => Vec::new(),
        });
    tags.chain(docs)
        .chain(write)
        .chain(read)
        .chain(settings)
        .map(|attr| quote!(__rtype::Attr::#attr))
        .collect()
}

/// The user's functions that make or look at a `ty`.
fn hooks(attrs: &Attrs, ty: &TokenStream) -> Vec<TokenStream> {
    let hooks = attrs.settings.iter().filter_map(|Setting { key, payload, .. }| {
        Some(match (key, payload) {
            (Key::Default, Payload::Function(make)) => quote!(Default(__rtype::Hook::total::<(), #ty>(|()| #make()))),
            (Key::Default, _) => quote!(Default(__rtype::Hook::total::<(), #ty>(|()| <#ty as __rtype::Default>::default()))),
            (Key::SkipIf, Payload::Function(test)) => {
                quote!(SkipIf(__rtype::Predicate::new::<#ty>(|__rtype_value| #test(__rtype_value))))
            }
            (Key::Validate, Payload::Function(rule)) => quote! {
                Validate(__rtype::Predicate::new::<#ty>(|__rtype_value| __rtype::verdict(#rule(__rtype_value))))
            },
            _ => return None,
        })
    });
    hooks.map(|hook| quote!(__rtype::Attr::#hook)).collect()
}

/// What is written and read in place of a `ty`.
pub fn stand_ins(attrs: &Attrs, ty: &TokenStream) -> Vec<TokenStream> {
    let write_as = |proxy, convert| quote!(__rtype::Attr::write_as::<#ty, #proxy>(|__rtype_value| __rtype::Ok(#convert)));
    let read_as = |proxy| {
        let convert = quote!(<#proxy as __rtype::TryInto<#ty>>::try_into(__rtype_value));
        quote!(__rtype::Attr::read_as::<#ty, #proxy>(|__rtype_value| __rtype::verdict(#convert)))
    };
    let mut output: Vec<_> = [Key::From, Key::TryFrom, Key::Proxy]
        .iter()
        .filter_map(|&key| attrs.ty(key))
        .map(read_as)
        .collect();
    let of_clone = quote!(__rtype::Into::into(<#ty as __rtype::Clone>::clone(__rtype_value)));
    output.extend(attrs.ty(Key::Into).map(|proxy| write_as(proxy, of_clone)));
    output.extend(
        attrs
            .ty(Key::Proxy)
            .map(|proxy| write_as(proxy, quote!(__rtype::Into::into(__rtype_value)))),
    );
    output.extend(attrs.has(Key::Text).then(|| quote!(__rtype::Attr::text::<#ty>())));
    output
}
