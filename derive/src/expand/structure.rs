//! The fields and variants of a descriptor, and the witnesses that the compiler checks them by.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Ident, Index};

use super::probe::FieldProbe;
use super::{Subject, attrs, parts, pieces, threads};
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
    let all = alternatives(subject.item, &subject.path).into_iter();
    let arms = all.map(|(path, record)| witness_arm(&path, record));
    witness_of(subject, &arms.collect())
}

pub fn witness_of(Subject { ty, .. }: &Subject<'_>, arms: &TokenStream) -> TokenStream {
    quote!(let _ = |__rtype_value: &mut #ty| match *__rtype_value { #arms };)
}

/// The arm that checks the fields of one struct or variant.
pub fn witness_arm(path: &TokenStream, record: &Record<'_>) -> TokenStream {
    let pattern = spelled_out(path, record, &quote!(ref mut));
    let checks = record.fields.iter().map(|field| has_exact_type(field, &binding(field)));
    quote!(#pattern => { #(#checks)* })
}

/// Compiles only if `reference` is a `&mut` of the field's very type.
pub fn has_exact_type(Field { ty, .. }: &Field<'_>, reference: &dyn ToTokens) -> TokenStream {
    quote!(let _: *mut #ty = &raw mut *#reference;)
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

pub fn of_struct(subject: &Subject<'_>, declared: &Record<'_>) -> TokenStream {
    let attrs = &subject.item.attrs;
    if pieces::are_needed(subject.item) {
        return record(subject, declared, attrs, &pieces::fields(subject, declared));
    }
    let (witness, fields) = (witness(subject), struct_fields(subject, declared));
    let record = record(subject, declared, attrs, &quote!(&[#(#fields),*]));
    quote!({ #witness #record })
}

pub fn struct_fields(subject: &Subject<'_>, record: &Record<'_>) -> Vec<TokenStream> {
    let Subject { item, ty, .. } = subject;
    let offset = |Field { member, .. }: &Field<'_>| quote!(__rtype::offset_of!(#ty, #member));
    fields(subject, record, item.attrs.cases(Key::RenameAll), offset)
}

/// The variants and the function that locates a value's fields, as two arguments.
pub fn of_enum(subject: &Subject<'_>, variants: &[Variant<'_>]) -> TokenStream {
    if pieces::are_needed(subject.item) {
        return pieces::variants(subject, variants);
    }
    let definitions = variants.iter().map(|each| variant(subject, each));
    let arms = variants.iter().enumerate().map(|(index, variant)| {
        let (pattern, address) = location(subject, variant);
        quote!(#pattern => (#index, #address),)
    });
    let witness = witness(subject);
    quote! {
        { #witness &[#(#definitions),*] },
        |__rtype_value, __rtype_position| match *__rtype_value { #(#arms)* }
    }
}

pub fn variant(subject: &Subject<'_>, variant: &Variant<'_>) -> TokenStream {
    let (Subject { item, ty, path }, Variant { ident, attrs, record: declared, .. }) =
        (subject, variant);
    let (types, bindings) =
        (declared.fields.iter().map(|field| field.ty), declared.fields.iter().map(binding));
    let payload = quote!((#(#types,)*));
    let offset = |field: &Field<'_>| {
        let position = Index::from(field.position);
        quote!(__rtype::offset_of!(#payload, #position))
    };
    let cases = attrs.cases(Key::RenameAll).or(item.attrs.cases(Key::RenameAllFields));
    let fields = fields(subject, declared, cases, offset);
    let record = record(subject, declared, attrs, &quote!(&[#(#fields),*]));
    let whole = spelled_out(&quote!(#path::#ident), declared, &quote!());
    let (name, attrs) = (variant.name(), attrs::of_variant(subject, variant));
    quote!(__rtype::VariantDef::new::<#ty, #payload>(#name, #record, |(#(#bindings,)*)| #whole, &[#(#attrs),*]))
}

/// The pattern of a variant, and under it the address of the field at `__rtype_position`.
pub fn location(
    Subject { path, .. }: &Subject<'_>,
    Variant { ident, record, .. }: &Variant<'_>,
) -> (TokenStream, TokenStream) {
    let (positions, bindings) =
        ((0..).map(Literal::usize_unsuffixed), record.described().map(binding));
    let address = quote! {
        match __rtype_position {
            #(#positions => __rtype::ptr::from_ref(#bindings).cast(),)*
            _ => __rtype::ptr::null(),
        }
    };
    (spelled_out(&quote!(#path::#ident), record, &quote!(ref)), address)
}

/// A `FieldDef` for each field, in the order of the descriptor.
fn fields(
    subject: &Subject<'_>,
    record: &Record<'_>,
    cases: Sides<Case>,
    offset: impl Fn(&Field<'_>) -> TokenStream,
) -> Vec<TokenStream> {
    let cases = if record.style == Style::Named { cases } else { Sides::NONE };
    let mut runs = attrs::skip_runs(subject, record).into_iter().peekable();
    let each = |each: &Field<'_>| {
        let run = runs.next_if(|(first, _)| *first == each.position);
        field(subject, each, cases, &offset(each), run.map(|(_, attr)| attr))
    };
    record.described().map(each).collect()
}

/// `owner` holds the attributes of the struct or variant, and `fields` is the slice of its fields.
fn record(
    subject: &Subject<'_>,
    record: &Record<'_>,
    owner: &Attrs,
    fields: &TokenStream,
) -> TokenStream {
    let style = match record.style {
        Style::Named => quote!(Named),
        Style::Tuple => quote!(Tuple),
        Style::Unit => quote!(Unit),
    };
    let names: Vec<String> = record.reflected().map(Field::name).collect();
    let (skipped, slots) =
        (record.fields.len() - names.len(), (names.len() * 2).next_power_of_two());
    let is_open = owner.has(Key::Open) || subject.item.attrs.has(Key::Open);
    let sealed =
        (owner.is_non_exhaustive && !is_open || owner.has(Key::Skip)).then(|| quote!(.sealed()));
    let is_decodable = subject.item.halves.read == Half::Derived && !owner.has(Key::Skip);
    let (ty, decodable) = (&subject.ty, is_decodable.then(|| quote!(.decodable())));
    let table = match names.is_empty() {
        true => quote!([]),
        false => quote!(__rtype::table::<#slots>(&[#(#names),*])),
    };
    quote! {
        __rtype::Record::new(__rtype::Style::#style, #fields, #skipped, &#table)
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
    skip_run: Option<TokenStream>,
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
    attrs.extend(skip_run);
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
