//! The defaults that a schema shows, which are the same text on every call.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

use crate::json::{self, Raw};
use crate::wire::{Arrangement, Body, Case, Form, Member, Model, Placement, Role, Side, Variants};
use crate::{Reflect, Value};

/// What an absent `member` becomes, if that may be shown.
///
/// The first answer is kept, since a clock that counts seconds looks like a constant.
#[cfg(feature = "std")]
pub(super) fn shown(member: &'static Member) -> Option<Raw> {
    use std::sync::{Mutex, PoisonError};

    static SHOWN: Mutex<BTreeMap<usize, Option<Raw>>> = Mutex::new(BTreeMap::new());
    let lock = || SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let address = core::ptr::from_ref(member).addr();
    if let Some(known) = lock().get(&address) {
        return known.clone();
    }
    // The lock is free meanwhile, since a default may itself make a schema.
    let found = steady(member);
    lock().entry(address).or_insert(found).clone()
}

/// What an absent `member` becomes, if that may be shown.
#[cfg(not(feature = "std"))]
pub(super) fn shown(member: &'static Member) -> Option<Raw> {
    steady(member)
}

/// The default, unless it is secret or may differ from call to call.
fn steady(member: &'static Member) -> Option<Raw> {
    let field = member.field();
    let is_secret = field.is_secret() || field.ty().may_hold_secret();
    if is_secret || member.has_serde_code() || member.is_quoted() {
        return None;
    }
    let model = Model::of(field.ty(), Side::Write);
    let evaluate = || ordered(model, written(member.default_value().ok()??.value())?);
    let first = evaluate()?;
    let is_empty = matches!(first.as_str(), "null" | "[]" | "{}");
    let is_steady = member.has_constant_default()
        || (is_empty || !holds(model, Model::is_id_or_time)) && evaluate()? == first;
    is_steady.then_some(first)
}

fn written(value: Value<'_>) -> Option<Raw> {
    Raw::new(&json::to_string(value).ok()?).ok()
}

fn joined(parts: &impl Reflect) -> Option<Raw> {
    written(Value::of(parts))
}

/// Whether `test` is true of `model` or of any model inside it.
fn holds(model: &'static Model, test: fn(&Model) -> bool) -> bool {
    let (mut pending, mut seen) = (alloc::vec![model], BTreeSet::new());
    let parts = |body: &'static Body| {
        body.members().iter().filter(|it| !matches!(it.role(), Role::Skipped)).map(Member::model)
    };
    while let Some(model) = pending.pop() {
        if test(model) {
            return true;
        }
        match model.form() {
            _ if !seen.insert(core::ptr::from_ref(model)) => {}
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Weak(inner)
            | Form::Cell(inner)
            | Form::Proxy(inner)
            | Form::Sequence(inner)
            | Form::Array(inner, _) => pending.push(inner.model()),
            Form::Map { key, value } => pending.extend([key.model(), value.model()]),
            Form::Struct(body) => pending.extend(parts(body)),
            Form::Enum(variants) => {
                pending.extend(variants.cases().iter().map(Case::body).flat_map(parts));
            }
            _ => pending.extend(model.described_as()),
        }
    }
    false
}

type Entries = BTreeMap<String, Raw>;

/// `text`, with the members of hashed sets and the keys of hashed maps sorted. `None` where the
/// text does not tell which part is which, as in an untagged enum.
fn ordered(model: &'static Model, text: Raw) -> Option<Raw> {
    if !text.as_str().contains(',') || !holds(model, Model::has_arbitrary_order) {
        return Some(text);
    }
    let model = model.innermost();
    match model.form() {
        Form::Sequence(element) | Form::Array(element, _) => {
            let items = json::from_str::<Vec<Raw>>(text.as_str()).ok()?.into_iter();
            let mut items: Vec<Raw> =
                items.map(|item| ordered(element.model(), item)).collect::<Option<_>>()?;
            if model.has_arbitrary_order() {
                // Shorter ones first, so that 2 comes before 10.
                items.sort_by_cached_key(|it| (it.as_str().len(), String::from(it.as_str())));
            }
            joined(&items)
        }
        Form::Map { value, .. } => {
            let entries = json::from_str::<Entries>(text.as_str()).ok()?.into_iter();
            let entries = entries.map(|(key, text)| Some((key, ordered(value.model(), text)?)));
            joined(&entries.collect::<Option<Entries>>()?)
        }
        Form::Struct(body) => ordered_body(body, text),
        Form::Enum(variants) => ordered_variant(variants, text),
        _ => None,
    }
}

fn ordered_body(body: &'static Body, text: Raw) -> Option<Raw> {
    let member = |member: &'static Member, text| match member.has_serde_code() {
        true => None,
        false => ordered(member.model(), text),
    };
    if let Some(only) = body.content() {
        return member(only, text);
    }
    if body.arrangement() == Arrangement::Positional {
        let items = json::from_str::<Vec<Raw>>(text.as_str()).ok()?;
        let is_whole = body.own().count() == items.len();
        let items = body.own().zip(items).map(|(it, text)| member(it, text));
        return joined(&items.collect::<Option<Vec<_>>>().filter(|_| is_whole)?);
    }
    // Sorting the keys is enough for a flattened map, unless its values need it too.
    let needs_more = |part: &Member| match part.model().innermost().form() {
        Form::Map { value, .. } => holds(value.model(), Model::has_arbitrary_order),
        _ => holds(part.model(), Model::has_arbitrary_order),
    };
    let mut entries = json::from_str::<Entries>(text.as_str()).ok()?;
    for own in body.own() {
        if let Some(text) = entries.remove(own.key()) {
            entries.insert(own.key().into(), member(own, text)?);
        }
    }
    joined(&entries).filter(|_| !body.parts().any(needs_more))
}

fn ordered_variant(variants: &'static Variants, text: Raw) -> Option<Raw> {
    let mut entries = json::from_str::<Entries>(text.as_str()).ok()?;
    let is_named = |case: &&Case| match case.tag() {
        Some(tag) => entries.get(tag) == joined(&case.name()).as_ref(),
        None => entries.contains_key(case.name()),
    };
    let case = variants.tagged().find(is_named)?;
    match case.placement() {
        _ if case.has_serde_code() || variants.untagged().next().is_some() => None,
        Placement::Under(key) => {
            let content = ordered_body(case.body(), entries.remove(key)?)?;
            entries.insert(key.into(), content);
            joined(&entries)
        }
        _ => ordered_body(case.body(), text),
    }
}
