//! The fields and variants of a descriptor, and the witnesses that the compiler checks them by.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Index};

use super::probe::FieldProbe;
use super::{Subject, attrs, parts, threads};
use crate::ast::{Body, Field, Half, Item, Record, Style, Variant, View};
use crate::attr::{Attrs, Key, Sides};
use crate::case::Case;
use crate::{bounds, spelling};

fn binding(field: &Field<'_>) -> Ident {
    format_ident!("__rtype_{}", field.position)
}

/// `path { member: binding, .. }` with every field, as a pattern or an expression.
fn spelled_out(path: &TokenStream, record: &Record<'_>, mode: &TokenStream) -> TokenStream {
    let members = record.fields.iter().map(|field| &field.member);
    let bindings = record.fields.iter().map(binding);
    quote!(#path { #(#members: #mode #bindings),* })
}

/// The path and the fields of the struct, or of each variant.
fn alternatives<'a>(item: &'a Item<'_>, path: &TokenStream) -> Vec<(TokenStream, &'a Record<'a>)> {
    match &item.body {
        Body::Struct(record) => vec![(path.clone(), record)],
        _ => item
            .variants()
            .iter()
            .map(|Variant { ident, record, .. }| (quote!(#path::#ident), record))
            .collect(),
    }
}

/// Compiles only if the type has exactly these fields, each aligned and of exactly this type,
/// whatever other macros did to the declaration.
fn witness(subject: &Subject<'_>) -> TokenStream {
    let arms = alternatives(subject.item, &subject.path).into_iter().map(|(path, record)| {
        let pattern = spelled_out(&path, record, &quote!(ref mut));
        let (types, bindings) =
            (record.fields.iter().map(|field| field.ty), record.fields.iter().map(binding));
        quote!(#pattern => { #(let _: *mut #types = &raw mut *#bindings;)* })
    });
    let ty = &subject.ty;
    quote!(let _ = |__rtype_value: &mut #ty| match *__rtype_value { #(#arms)* };)
}

/// The method that leads a linker to the types of the fields. Where the item leads to others too,
/// the trait's own method links everything.
pub fn link_parts(item: &Item<'_>) -> Option<TokenStream> {
    let is_described = |field: &Field<'_>| field.view == View::Described || parts::has_rule(field);
    if item.attrs.has_any(&[Key::List, Key::Map, Key::Set]) || item.fields().any(is_described) {
        return None;
    }
    let is_seen = |field: &&Field<'_>| matches!(field.view, View::Reflected | View::Lenient);
    let mut spellings = BTreeSet::new();
    let types = (item.fields().filter(|field| item.is_structural() && is_seen(field)))
        .map(|field| field.ty)
        .filter(|ty| spellings.insert(quote!(#ty).to_string()));
    Some(quote! {
        #[inline]
        fn __link_parts<__Linker: __rtype::Linker>(__rtype_linker: &mut __Linker) {
            #(<__rtype::Probe<#types>>::link(__rtype_linker);)*
        }
    })
}

/// Keeps the compiler from calling the stand-in for a remote type unused.
pub fn uses(item: &Item<'_>) -> TokenStream {
    let whole = alternatives(item, &quote!(Self))
        .into_iter()
        .map(|(path, record)| spelled_out(&path, record, &quote!()));
    let arms = whole.map(|whole| quote!(#whole => #whole,));
    quote!(let _ = |__rtype_value: Self| -> Self { match __rtype_value { #(#arms)* } };)
}

pub fn of_struct(subject: &Subject<'_>, fields: &Record<'_>) -> TokenStream {
    let (ty, attrs) = (&subject.ty, &subject.item.attrs);
    let offset = |Field { member, .. }: &Field<'_>| quote!(__rtype::offset_of!(#ty, #member));
    let (witness, record) =
        (witness(subject), record(subject, fields, attrs, attrs.cases(Key::RenameAll), offset));
    quote!({ #witness #record })
}

/// The variants and the function that locates a value's fields, as two arguments.
pub fn of_enum(subject: &Subject<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let Subject { item, ty, path } = subject;
    let definitions = variants.iter().map(|variant| {
        let Variant { ident, attrs, record: fields, .. } = variant;
        let (types, bindings) = (fields.fields.iter().map(|field| field.ty), fields.fields.iter().map(binding));
        let payload = quote!((#(#types,)*));
        let offset = |field: &Field<'_>| {
            let position = Index::from(field.position);
            quote!(__rtype::offset_of!(#payload, #position))
        };
        let cases = attrs.cases(Key::RenameAll).or(item.attrs.cases(Key::RenameAllFields));
        let (name, record) = (variant.name(), record(subject, fields, attrs, cases, offset));
        let (whole, attrs) = (spelled_out(&quote!(#path::#ident), fields, &quote!()), attrs::of_variant(subject, variant));
        quote!(__rtype::VariantDef::new::<#ty, #payload>(#name, #record, |(#(#bindings,)*)| #whole, &[#(#attrs),*]))
    });
    let arms = variants.iter().enumerate().map(|(index, Variant { ident, record, .. })| {
        let pattern = spelled_out(&quote!(#path::#ident), record, &quote!(ref));
        let (positions, bindings) =
            ((0..).map(Literal::usize_unsuffixed), record.described().map(binding));
        quote! {
            #pattern => (#index, match __rtype_position {
                #(#positions => __rtype::ptr::from_ref(#bindings).cast(),)*
                _ => __rtype::ptr::null(),
            }),
        }
    });
    let witness = witness(subject);
    quote! {
        { #witness &[#(#definitions),*] },
        |__rtype_value, __rtype_position| match *__rtype_value { #(#arms)* }
    }
}

/// `owner` holds the attributes of the struct or variant.
fn record(
    subject: &Subject<'_>,
    record: &Record<'_>,
    owner: &Attrs,
    cases: Sides<Case>,
    offset: impl Fn(&Field<'_>) -> TokenStream,
) -> TokenStream {
    let style = match record.style {
        Style::Named => quote!(Named),
        Style::Tuple => quote!(Tuple),
        Style::Unit => quote!(Unit),
    };
    let cases = if record.style == Style::Named { cases } else { Sides::NONE };
    let runs = attrs::skip_runs(subject, record);
    let fields = record.described().map(|each| {
        let run = runs.iter().find(|(first, _)| *first == each.position);
        field(subject, each, cases, &offset(each), run.map(|(_, attr)| attr))
    });
    let names: Vec<String> = record.reflected().map(Field::name).collect();
    let (skipped, slots) =
        (record.fields.len() - names.len(), (names.len() * 2).next_power_of_two());
    let is_open = owner.has(Key::Open) || subject.item.attrs.has(Key::Open);
    let sealed =
        (owner.is_non_exhaustive && !is_open || owner.has(Key::Skip)).then(|| quote!(.sealed()));
    let is_decodable = subject.item.halves.read == Half::Derived && !owner.has(Key::Skip);
    let (ty, decodable) = (&subject.ty, is_decodable.then(|| quote!(.decodable())));
    quote! {
        __rtype::Record::new(__rtype::Style::#style, &[#(#fields),*], #skipped, &__rtype::table::<#slots>(&[#(#names),*]))
            .with_drop(<__rtype::Probe<#ty>>::HAS_DROP)
            #sealed
            #decodable
    }
}

fn field(
    subject: &Subject<'_>,
    field: &Field<'_>,
    cases: Sides<Case>,
    offset: &TokenStream,
    skip_run: Option<&TokenStream>,
) -> TokenStream {
    let (item, name, ty) = (subject.item, field.name(), field.ty);
    let (probe, is_probed) = (FieldProbe::new(item, field), field.is_probed(item));
    let is_seen = matches!(field.view, View::Reflected | View::Lenient);
    let whole = || match field.attrs.ty(Key::DescribedBy).filter(|_| field.view == View::Described)
    {
        Some(describer) => {
            quote!(__rtype::FieldDef::new(#name, 0, <#describer as __rtype::Describes<#ty>>::DESCRIPTOR))
        }
        None if is_probed => {
            let fallback = opaque(item, field, &probe);
            quote!(__rtype::FieldDef::lenient(#name, 0, <__rtype::Probe<#ty>>::DESCRIPTOR, &#fallback))
        }
        None if is_seen => quote!(__rtype::FieldDef::of::<#ty>(#name, 0)),
        None => {
            let descriptor = opaque(item, field, &probe);
            quote!(__rtype::FieldDef::new(#name, 0, &#descriptor))
        }
    };
    let mut def = parts::field(item, field).unwrap_or_else(|| {
        let (whole, lends) = (whole(), bounds::lends(item, field).then(|| quote!(.borrowing())));
        quote!(#whole #lends)
    });
    def.extend(field.attrs.has(Key::Embed).then(|| quote!(.embedded())));
    def.extend((!field.is_exported).then(|| quote!(.private())));
    def.extend(field.attrs.has(Key::Secret).then(|| quote!(.secret())));
    let mut attrs = attrs::of_field(subject, field, cases);
    attrs.extend(skip_run.cloned());
    let late = (is_probed && !field.attrs.has(Key::Serde)).then(|| probe.late_code());
    let longer = late
        .filter(|late| !late.is_empty())
        .map(|late| quote!(.or_attrs(&[#(#attrs,)* #(#late),*])));
    def.extend(attrs::attach(attrs).into_iter().chain(longer));
    let prelude = is_probed.then(|| probe.prelude());
    // The prelude's constants could hide the user's. In the field's own type that is a cycle, which
    // does not compile. The offset names other types too, so it stands outside.
    quote!(__rtype::FieldDef::at({ #prelude #def }, #offset))
}

/// A descriptor of the field's type that shows nothing inside it.
fn opaque(item: &Item<'_>, field: &Field<'_>, probe: &FieldProbe<'_>) -> TokenStream {
    let (ty, name) = (field.ty, spelling::text(field.ty));
    let natives = match field.view {
        View::Skipped => {
            let ignored = bounds::ignored(&field.attrs);
            let default = (!ignored.contains(&Key::NativeDefault))
                .then(|| quote!(default: <__rtype::Probe<#ty>>::DEFAULT,));
            // Only the owner may copy a private field.
            let clone = (field.is_exported && !ignored.contains(&Key::NativeClone))
                .then(|| quote!(clone: <__rtype::Probe<#ty>>::CLONE,));
            quote!(__rtype::Natives { #default #clone ..__rtype::Natives::NONE })
        }
        _ => super::natives(&field.attrs, &probe.arguments()),
    };
    let Sides { write, read } = probe.code();
    let code = write.into_iter().chain(read).collect();
    let stand_ins = attrs::attach(
        [attrs::stand_ins(&field.attrs, &quote!(#ty)), code, attrs::hides(item, ty)].concat(),
    );
    let threads = threads::of_field(item, field, &probe.arguments());
    // Each wire form makes another type of it.
    let describer = match field.attrs.ty(Key::Proxy) {
        Some(proxy) => quote!((#proxy,)),
        None if field.attrs.has(Key::Text) => quote!(__rtype::bool),
        None => quote!(()),
    };
    quote! {
        __rtype::Descriptor::opaque::<#ty>(__rtype::Name::new("", #name, &[]), #natives)
            .described_by::<#describer>()
            #threads
            #stand_ins
    }
}
