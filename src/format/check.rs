//! Whether a format that does not describe itself can hold a type, so that a mistake shows on
//! every value.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::descriptor::attr::find_attr;
use crate::error::error;
use crate::types::TypeKey;
use crate::types::cache::TypeCache;
use crate::wire::body::{Body, Member, Role};
use crate::wire::variants::Tagging;
use crate::wire::{Form, Model, Side};
use crate::{Error, Type};

/// Fails if reading `ty`, or any part of it, needs the input to tell what comes next.
#[inline]
pub(super) fn require_fixed_layout(ty: Type, side: Side) -> Result<(), Error> {
    static VERDICTS: [TypeCache<Result<(), Error>>; 2] = [const { TypeCache::new() }; 2];
    VERDICTS[side as usize].get_or_insert(ty, || walk(Model::of(ty, side), side)).clone()
}

fn walk(root: &'static Model, side: Side) -> Result<(), Error> {
    let (mut seen, mut pending) = (BTreeSet::new(), alloc::vec![root]);
    while let Some(model) = pending.pop() {
        if seen.insert(TypeKey::from(model.ty)) {
            let is_uneven = side == Side::Read && skips_unevenly(model);
            let added = if is_uneven {
                Err("skips a field in one direction only")
            } else {
                add_parts(model, &mut pending)
            };
            added.map_err(|what| {
                let ty = model.ty;
                error!(Unsupported, "`{ty}` {what}, which needs a format that describes itself")
            })?;
        }
    }
    Ok(())
}

/// Whether reading would take the bytes that are written for one field as those of another.
fn skips_unevenly(read: &'static Model) -> bool {
    let differ = |a: &Body, b: &Body| {
        !a.members.iter().map(Member::is_own).eq(b.members.iter().map(Member::is_own))
    };
    match (&read.form, &Model::of(read.ty, Side::Write).form) {
        (Form::Struct(read), Form::Struct(written)) => differ(read, written),
        (Form::Enum(read), Form::Enum(written)) => {
            read.tagged().any(|case| differ(&case.body, &written.cases[case.variant.index()].body))
        }
        _ => false,
    }
}

/// An error says what is wrong with the type.
fn add_parts(model: &'static Model, parts: &mut Vec<&'static Model>) -> Result<(), &'static str> {
    match &model.form {
        // It is written as text, which is also what it tries first.
        Form::Proxy(_) if find_attr!(model.ty.declared(), TextOrNumber) => {}
        Form::Option(inner)
        | Form::Pointer(inner)
        | Form::Cell(inner)
        | Form::Proxy(inner)
        | Form::Sequence(inner)
        | Form::Array(inner, _) => parts.push(inner.model()),
        Form::Map { key, value } => parts.extend([key.model(), value.model()]),
        Form::Struct(body) => add_members(body, parts)?,
        Form::Enum(variants) if variants.untagged().next().is_some() => {
            return Err("has an untagged variant");
        }
        Form::Enum(variants) if matches!(variants.tagging, Tagging::Internal(_)) => {
            return Err("is internally tagged");
        }
        Form::Enum(variants) => {
            let mut cases = variants.tagged().filter(|case| case.serde.is_none());
            cases.try_for_each(|case| add_members(&case.body, parts))?;
        }
        Form::Untyped | Form::Raw | Form::Numeral | Form::Interface => return Err("is untyped"),
        Form::Weak(_) => return Err("is skipped when it is read"),
        Form::Scalar | Form::Text | Form::Displayed | Form::Serde(_) | Form::Refused(_) => {}
    }
    Ok(())
}

fn add_members(body: &'static Body, parts: &mut Vec<&'static Model>) -> Result<(), &'static str> {
    if body.tag.is_some() {
        return Err("is internally tagged");
    } else if !body.has_fixed_keys() {
        return Err("has a flattened field");
    }
    for member in &body.members {
        match &member.role {
            Role::Own if member.serde.is_none() => parts.push(member.node.model()),
            Role::Inlined(inner) => add_members(inner, parts)?,
            _ => {}
        }
    }
    Ok(())
}
