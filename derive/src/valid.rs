//! Rejects what cannot work, on the token that the user has to change.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprRange, Result};

use crate::ast::{Body, Field, Item, Record, Style, Variant, View};
use crate::attr::{Attrs, Key, Payload, Setting};
use crate::{bounds, spelling};

/// No two settings of one group may stand together.
const EXCLUSIVE: &[&[Key]] = &[
    &[Key::Opaque, Key::List, Key::Map, Key::Set],
    &[Key::Skip, Key::Opaque, Key::DescribedBy],
    &[Key::Skip, Key::Embed],
    &[Key::Skip, Key::Validate],
    &[Key::Skip, Key::Range, Key::Len],
    &[Key::Skip, Key::Range, Key::Pattern],
    &[Key::Skip, Key::DescribedBy, Key::Proxy, Key::Text, Key::With, Key::WriteWith],
    &[Key::Skip, Key::DescribedBy, Key::Proxy, Key::Text, Key::With, Key::ReadWith],
    &[Key::Transparent, Key::From, Key::TryFrom, Key::Proxy, Key::Text],
    &[Key::Transparent, Key::Into, Key::Proxy, Key::Text],
    &[Key::BySerde, Key::Proxy, Key::Text],
    &[Key::BySerde, Key::Serde],
    &[Key::BySerde, Key::Remote],
    &[Key::Transparent, Key::Tag],
    &[Key::Untagged, Key::Tag, Key::VariantIdentifier, Key::FieldIdentifier],
    &[Key::Untagged, Key::Other],
];

pub fn check(item: &Item<'_>) -> Result<()> {
    exclusive(&item.attrs)?;
    layout(item)?;
    container(item)?;
    let last_tagged = item.variants().iter().rposition(|it| !it.attrs.has(Key::Untagged));
    for (index, each) in item.variants().iter().enumerate() {
        variant(item, index, each, Some(index) < last_tagged)?;
    }
    item.records()
        .try_for_each(|record| record.fields.iter().try_for_each(|each| field(item, record, each)))
}

fn fail<T>(span: Span, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new(span, message))
}

/// Fails on `key`, if it is there and `is_wrong`.
fn refuse(attrs: &Attrs, key: Key, is_wrong: bool, why: &str) -> Result<()> {
    match attrs.get(key) {
        Some(setting) if is_wrong => fail(setting.span, format!("`{}` {why}", key.name())),
        _ => Ok(()),
    }
}

fn exclusive(attrs: &Attrs) -> Result<()> {
    for group in EXCLUSIVE {
        let mut present = attrs.settings.iter().filter(|setting| group.contains(&setting.key));
        let Some(first) = present.next() else { continue };
        if let Some(second) = present.find(|setting| setting.key != first.key) {
            let (first_name, second_name) = (first.key.name(), second.key.name());
            return fail(
                second.span,
                format!("`{second_name}` conflicts with `{first_name}`; remove one"),
            );
        }
    }
    if let Some(unknown) = attrs
        .types(Key::Without)
        .find(|name| bounds::native(name).is_none() && !bounds::is_send(name))
    {
        let known = bounds::NATIVES.map(|(key, _)| key.name()).join(", ");
        return fail(
            unknown.span(),
            format!("the derive looks for no such trait; use one of {known}, Send"),
        );
    }
    Ok(())
}

fn layout(item: &Item<'_>) -> Result<()> {
    match (&item.body, item.packed) {
        _ if !item.is_structural() => Ok(()),
        (Body::Union(span), _) => {
            fail(*span, "a union does not know which field it holds; mark it `#[reflect(opaque)]`")
        }
        (_, Some(span)) => fail(
            span,
            "the fields of a packed struct cannot be borrowed; mark it `#[reflect(opaque)]`",
        ),
        _ => Ok(()),
    }
}

fn container(item: &Item<'_>) -> Result<()> {
    let attrs = &item.attrs;
    refuse(attrs, Key::Serde, !cfg!(feature = "serde"), "needs rtype's `serde` feature")?;
    let both = attrs.directions(Key::BySerde).only(attrs.directions(Key::ByStructure));
    let why = "conflicts with `by_serde`; give each one direction, or remove one";
    refuse(attrs, Key::ByStructure, both.write.or(both.read).is_some(), why)?;
    refuse(attrs, Key::Content, !attrs.has(Key::Tag), "needs a `tag` beside it")?;
    let same_keys = attrs.text(Key::Tag).map(|tag| tag.value())
        == attrs.text(Key::Content).map(|key| key.value());
    refuse(attrs, Key::Content, same_keys, "must differ from `tag`")?;
    discriminant(item)?;
    let Body::Struct(record) = &item.body else { return Ok(()) };
    refuse(attrs, Key::Tag, record.style != Style::Named, "needs a struct with named fields")?;
    refuse(attrs, Key::Default, record.style == Style::Unit, "needs a struct with fields")?;
    let is_content = |field: &&Field<'_>| {
        !field.attrs.has_any(&[Key::SkipWire, Key::SkipWriting, Key::SkipReading])
            && !bounds::is_phantom(field.ty)
    };
    let has_one = record.reflected().filter(is_content).count() == 1;
    refuse(
        attrs,
        Key::Transparent,
        !has_one && item.is_structural(),
        "needs exactly one field that is not skipped",
    )?;
    tag_is_free(item, record)
}

/// An enum that is written as a number has no other form, and nothing else to write.
fn discriminant(item: &Item<'_>) -> Result<()> {
    let attrs = &item.attrs;
    if !attrs.has(Key::Discriminant) {
        return Ok(());
    }
    let forms = [
        Key::Proxy,
        Key::Text,
        Key::Into,
        Key::From,
        Key::TryFrom,
        Key::BySerde,
        Key::Tag,
        Key::Untagged,
        Key::Opaque,
    ];
    forms.into_iter().try_for_each(|key| {
        refuse(attrs, key, true, "conflicts with `discriminant`; remove one")
    })?;
    refuse(
        attrs,
        Key::Discriminant,
        item.discriminant_type == "u128",
        "needs numbers that an `i128` holds; choose another `repr`",
    )?;
    match item.variants().iter().find(|variant| variant.record.style != Style::Unit) {
        Some(variant) => fail(
            variant.ident.span(),
            "a number has no room for fields; remove them, or `discriminant`",
        ),
        None => Ok(()),
    }
}

fn variant(
    item: &Item<'_>,
    index: usize,
    variant: &Variant<'_>,
    precedes_tagged: bool,
) -> Result<()> {
    let (attrs, record, later) = (&variant.attrs, &variant.record, &item.variants()[index + 1..]);
    exclusive(attrs)?;
    refuse(attrs, Key::Other, record.style != Style::Unit, "needs a variant without fields")?;
    refuse(attrs, Key::Other, item.attrs.has(Key::Untagged), "cannot be in an untagged enum")?;
    refuse(attrs, Key::Other, precedes_tagged, "must be on the last tagged variant")?;
    refuse(attrs, Key::Untagged, precedes_tagged, "variants must come last")?;

    let is_newtype = record.style == Style::Tuple && record.fields.len() == 1;
    let catches_all = is_newtype && later.is_empty() && item.attrs.has(Key::FieldIdentifier);
    if item.attrs.has_any(&[Key::VariantIdentifier, Key::FieldIdentifier])
        && record.style != Style::Unit
        && !catches_all
    {
        return fail(variant.ident.span(), "the variants of an identifier have no fields");
    }
    let has_inner_tag =
        item.attrs.has(Key::Tag) && !item.attrs.has(Key::Content) && !attrs.has(Key::Untagged);
    if !has_inner_tag || attrs.has_any(&[Key::Skip, Key::SkipWire, Key::With, Key::WriteWith]) {
        return Ok(());
    }
    if record.style == Style::Tuple && !is_newtype {
        return fail(
            variant.ident.span(),
            "a tuple variant has no place for a `tag`; name its fields, or add `content`",
        );
    }
    tag_is_free(item, record)
}

fn tag_is_free(item: &Item<'_>, record: &Record<'_>) -> Result<()> {
    let Some(tag) = item.attrs.text(Key::Tag).map(|tag| tag.value()) else { return Ok(()) };
    let clashes = |field: &&Field<'_>| {
        !field.attrs.has_any(&[Key::SkipWire, Key::SkipWriting, Key::Flatten])
            && field.attrs.renames().write.unwrap_or_else(|| field.name()) == tag
    };
    match record.reflected().find(clashes) {
        Some(field) => {
            fail(field.span(), format!("this field has the name of the tag, `{tag}`; rename one"))
        }
        None => Ok(()),
    }
}

fn field(item: &Item<'_>, record: &Record<'_>, field: &Field<'_>) -> Result<()> {
    let attrs = &field.attrs;
    let why = "conflicts with serde's `default`; remove one";
    refuse(attrs, Key::DefaultValue, attrs.has(Key::Default), why)?;
    refuse(attrs, Key::Base64, !cfg!(feature = "base64"), "needs rtype's `base64` feature")?;
    let forms = [Key::Skip, Key::DescribedBy, Key::Text, Key::With, Key::WriteWith, Key::ReadWith];
    refuse(
        attrs,
        Key::Base64,
        attrs.has_any(&forms),
        "conflicts with another form of this field; remove one",
    )?;
    exclusive(attrs)?;
    rules(attrs)?;
    refuse(attrs, Key::Flatten, record.style != Style::Named, "needs a field with a name")?;
    refuse(attrs, Key::Getter, !item.attrs.has(Key::Remote), "needs `remote` on the struct")?;
    refuse(attrs, Key::Getter, !matches!(item.body, Body::Struct(_)), "needs a struct")?;
    let is_hidden = field.view == View::Skipped && !attrs.has(Key::Skip) && !item.is_structural();
    match attrs.settings.first() {
        Some(first) if is_hidden && !item.derives_serde() => {
            fail(first.span, "reflection does not see this type's fields; remove the attribute")
        }
        _ => go_tag(field),
    }
}

/// The spelling of `range`, `len` and `pattern`. Whether they suit the field is left to constants.
fn rules(attrs: &Attrs) -> Result<()> {
    for Setting { key, payload, .. } in &attrs.settings {
        match (key, payload) {
            (Key::Range | Key::Len, Payload::Expr(expr)) => match spelling::ungrouped(expr) {
                Expr::Range(ExprRange { start: None, end: None, .. }) => {
                    return fail(expr.span(), "this range has no bound; give it one, or remove it");
                }
                Expr::Range(_) => {}
                _ if *key == Key::Len => {}
                _ => return fail(expr.span(), "expected a range, such as `1..=600` or `MIN..`"),
            },
            #[cfg(feature = "pattern")]
            (Key::Pattern, Payload::Text(text)) => {
                crate::pattern::translate(&text.value()).or_else(|why| fail(text.span(), why))?;
            }
            _ => {}
        }
    }
    refuse(attrs, Key::Pattern, !cfg!(feature = "pattern"), "needs rtype's `pattern` feature")
}

/// Go's tag and serde's attributes may both be there, as long as they agree.
fn go_tag(field: &Field<'_>) -> Result<()> {
    let Some((name, options)) = field.go_tag() else { return Ok(()) };
    let (attrs, why) = (&field.attrs, "conflicts with the `json` tag; remove one");
    let has_option = |option: &str| options.iter().any(|found| found == option);
    let is_skipped = name == "-" && options.is_empty();
    let renames = attrs.renames();
    let differs = [renames.write, renames.read].into_iter().flatten().any(|other| other != name);
    refuse(attrs, Key::Rename, is_skipped || !name.is_empty() && differs, why)?;
    refuse(attrs, Key::Flatten, !name.is_empty() || !options.is_empty(), why)?;
    refuse(attrs, Key::SkipWire, !is_skipped, why)?;
    refuse(
        attrs,
        Key::SkipIf,
        is_skipped || has_option("omitempty") || has_option("omitzero"),
        why,
    )?;
    [Key::With, Key::WriteWith, Key::ReadWith]
        .into_iter()
        .try_for_each(|key| refuse(attrs, key, has_option("string"), why))
}
