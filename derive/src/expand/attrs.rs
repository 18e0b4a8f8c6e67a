//! The attributes that a descriptor keeps: tags, docs, hooks and the wire form.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprGroup, ExprLit, ExprUnary, Lit, UnOp};

use super::{Subject, discriminants, probe, rules, serde_hooks};
use crate::ast::{Body, Field, Half, Item, Record, Variant, View};
use crate::attr::{Attrs, Key, Payload, Setting, Sides};
use crate::case::Case;
use crate::{bounds, spelling};

/// The call that adds `attrs` to a type or field, if there are any.
pub fn attach(attrs: Vec<TokenStream>) -> Option<TokenStream> {
    (!attrs.is_empty()).then(|| quote!(.with_attrs(&[#(#attrs),*])))
}

pub fn of_type(subject: &Subject<'_>) -> Vec<TokenStream> {
    let (attrs, ty) = (&subject.item.attrs, &subject.ty);
    let unseen = subject.item.fields().filter(|_| !subject.item.is_structural());
    let hidden = unseen.flat_map(|field| hides(subject.item, field.ty)).collect();
    let own = probe::of_type(subject.item);
    [
        common(attrs, attrs.renames()),
        hooks(attrs, ty),
        conversions(subject),
        stand_ins(attrs, ty),
        hidden,
        discriminants::attr(subject.item).into_iter().collect(),
        discriminants::as_numbers(subject),
        own,
    ]
    .concat()
}

/// serde's `into`, `from` and `try_from`. What serde derives may have a proxy that is not `Reflect`.
fn conversions(Subject { item, ty, .. }: &Subject<'_>) -> Vec<TokenStream> {
    let (attrs, own) = (&item.attrs, probe::own_code(item));
    let convert =
        |proxy, half, own: Option<TokenStream>, probe: TokenStream, strict: TokenStream| match half
        {
            Half::Derived => quote!(<__rtype::Probe<(#ty, #proxy)>>::#probe.or(#own)),
            _ if item.derives_serde() => quote!(<__rtype::Probe<(#ty, #proxy)>>::#probe),
            _ => strict,
        };
    let of_clone = quote!(__rtype::Into::into(<#ty as __rtype::Clone>::clone(__rtype_value)));
    let write = attrs.ty(Key::Into).map(|proxy| {
        convert(
            proxy,
            item.halves.write,
            own.write,
            quote!(WRITE_AS),
            write_as(ty, proxy, &of_clone),
        )
    });
    let read = attrs.ty(Key::From).or(attrs.ty(Key::TryFrom)).map(|proxy| {
        convert(proxy, item.halves.read, own.read, quote!(READ_AS), read_as(ty, proxy))
    });
    write.into_iter().chain(read).collect()
}

/// Names `ty` and the types that it is written with, so that their secrets stay known.
pub fn hides(item: &Item<'_>, ty: &syn::Type) -> Vec<TokenStream> {
    let parameters = bounds::parameters_in(ty, item.generics).into_iter().map(|parameter| {
        let probe = quote!(<__rtype::Probe<#parameter>>);
        quote!(__rtype::Attr::hides(#probe::ARGUMENT, #probe::DEBUG.is_some()))
    });
    // A bare `dyn Trait` would take another lifetime here.
    let is_named =
        |part: &&syn::Type| !spelling::is_basic(part) && !matches!(part, syn::Type::TraitObject(_));
    let parts = spelling::parts(ty).into_iter().filter(is_named).map(|part| {
        let part = spelling::without_generics(part, item).unwrap_or_else(|| quote!(#part));
        quote!(__rtype::Attr::hides(<__rtype::Probe<#part>>::ARGUMENT, false))
    });
    parameters.chain(parts).collect()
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
    let mut attrs = [
        common(&field.attrs, names),
        rules::attrs(subject.item, field),
        hooks(&field.attrs, &quote!(#ty)),
    ]
    .concat();
    attrs.extend(field.attrs.has(Key::Rename).then(|| quote!(__rtype::Attr::Renamed)));
    if field.view == View::Lenient && field.is_probed(subject.item) {
        let spelling = spelling::text(ty);
        attrs.push(quote!(__rtype::Attr::Spelling(#spelling)));
    }
    attrs.extend(serde_hooks::of_field(subject, field));
    attrs
}

/// For each row of a struct's fields that may be left out, the position of its first and the
/// attribute that tests them all in one call.
pub fn skip_runs(subject: &Subject<'_>, record: &Record<'_>) -> Vec<(usize, TokenStream)> {
    // The function takes `Self`, the one name of the struct that nothing can hide.
    let item = subject.item;
    if item.packed.is_some() || item.attrs.has(Key::Remote) || !matches!(item.body, Body::Struct(_))
    {
        return Vec::new();
    }
    let test = |field: &Field<'_>| {
        let is_own = [Key::Flatten, Key::Embed, Key::SkipWire, Key::SkipWriting]
            .iter()
            .all(|&key| !field.attrs.has(key));
        field.attrs.settings.iter().find_map(|Setting { key, payload, .. }| match (key, payload) {
            (Key::SkipIf, Payload::Function(test)) if is_own => {
                let member = &field.member;
                Some((field.position, quote!(#test(&__rtype_value.#member))))
            }
            _ => None,
        })
    };
    let tests = Vec::from_iter(record.reflected().map(test));
    let runs =
        tests.split(Option::is_none).flat_map(|row| row.chunks(64)).filter(|run| run.len() > 1);
    runs.filter_map(|run| {
        let (len, bits) = (run.len() as u8, 0..run.len() as u32);
        let tests = run.iter().flatten().map(|(_, test)| test);
        let answers = quote!(|__rtype_value| #((if #tests { 1 << #bits } else { 0 }))|*);
        Some((
            run[0].as_ref()?.0,
            quote!(__rtype::Attr::SkipRun(&(#len, __rtype::Predicate::new::<Self>(#answers)))),
        ))
    })
    .collect()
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
            (Key::Typed, Payload::Expr(value)) => vec![typed(value)],
            (Key::DefaultValue, Payload::Expr(value)) if is_constant(value) => {
                vec![quote!(ConstantDefault)]
            }
            (Key::Name, Payload::Text(name)) => vec![quote!(Key(#name))],
            (Key::NameAlias, Payload::Text(name)) => vec![quote!(KeyAlias(#name))],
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

/// The variant of `Attr` for `#[reflect(attr = value)]`.
pub fn typed(value: &Expr) -> TokenStream {
    let keep = quote_spanned!(value.span()=> keep);
    quote!(Typed(|| __rtype::#keep(#value)))
}

/// Whether `expr` has the same value each time, as far as its spelling tells.
fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) | Expr::Const(_) => true,
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. })
        | Expr::Group(ExprGroup { expr, .. }) => is_constant(expr),
        _ => false,
    }
}

/// The user's functions that make or look at a `ty`.
fn hooks(attrs: &Attrs, ty: &TokenStream) -> Vec<TokenStream> {
    let hooks = attrs.settings.iter().filter_map(|Setting { key, payload, .. }| {
        Some(match (key, payload) {
            (Key::Default, Payload::Function(make)) => quote!(Default(__rtype::Hook::total::<(), #ty>(|()| #make()))),
            (Key::Default, _) => quote!(Default(__rtype::Hook::total::<(), #ty>(|()| <#ty as __rtype::Default>::default()))),
            (Key::DefaultValue, Payload::Expr(value)) => {
                let value = match value {
                    Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => quote_spanned!(text.span()=> #text.into()),
                    _ => quote!(#value),
                };
                quote!(Default(__rtype::Hook::total::<(), #ty>(|()| #value)))
            }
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

/// What `proxy` and `text` have written and read in place of a `ty`.
pub fn stand_ins(attrs: &Attrs, ty: &TokenStream) -> Vec<TokenStream> {
    let of_reference = quote!(__rtype::Into::into(__rtype_value));
    let proxy =
        attrs.ty(Key::Proxy).map(|proxy| [read_as(ty, proxy), write_as(ty, proxy, &of_reference)]);
    let text = attrs.has(Key::Text).then(|| quote!(__rtype::Attr::text::<#ty>()));
    proxy.into_iter().flatten().chain(text).collect()
}

fn write_as(ty: &TokenStream, proxy: &syn::Type, convert: &TokenStream) -> TokenStream {
    quote!(__rtype::Attr::write_as::<#ty, #proxy>(|__rtype_value| __rtype::Ok(#convert)))
}

fn read_as(ty: &TokenStream, proxy: &syn::Type) -> TokenStream {
    let convert = quote!(<#proxy as __rtype::TryInto<#ty>>::try_into(__rtype_value));
    quote!(__rtype::Attr::read_as::<#ty, #proxy>(|__rtype_value| __rtype::verdict(#convert)))
}
