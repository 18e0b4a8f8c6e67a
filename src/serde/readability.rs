//! Whether it matters to a type that a format is human-readable.
//!
//! A buffered or flattened value is handled when the format is out of reach, so the bridge has to
//! ask first. It asks only where the answer matters, since `serde_test` panics at the question.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::Kind;
use crate::types::TypeKey;
use crate::types::cache::TypeCache;
use crate::wire::body::{Arrangement, Body, Member, Role};
use crate::wire::variants::Tagging;
use crate::wire::{Form, Model, Side};

pub(super) fn matters_to(member: &Member, side: Side) -> bool {
    member.serde.is_some() || matters(member.node.model(), side)
}

pub(super) fn matters(model: &'static Model, side: Side) -> bool {
    has_two_forms(model, side, false) || matters_inside(model, side)
}

/// The same, apart from the type's own form.
pub(super) fn matters_inside(model: &'static Model, side: Side) -> bool {
    static ANSWERS: [TypeCache<bool>; 2] = [const { TypeCache::new() }; 2];
    *ANSWERS[side as usize].get_or_insert(model.ty, || {
        let (mut seen, mut pending) = (BTreeSet::new(), alloc::vec![(model, false)]);
        while let Some((model, is_tried)) = pending.pop() {
            let is_tried = is_tried || matches!(&model.form, Form::Enum(it) if it.has_untagged);
            let Some(parts) = parts(model) else { return true };
            for part in parts {
                if has_two_forms(part, side, is_tried) {
                    return true;
                } else if seen.insert((TypeKey::from(part.ty), is_tried)) {
                    pending.push((part, is_tried));
                }
            }
        }
        false
    })
}

/// Whether a binary format may have another form for it. It `is_tried` inside an untagged enum.
fn has_two_forms(model: &Model, side: Side, is_tried: bool) -> bool {
    let embeds = |body: &Body| body.parts().any(|part| matches!(part.role, Role::Inlined(_)));
    match &model.form {
        Form::Serde(_) | Form::Interface => true,
        Form::Untyped => side == Side::Write,
        Form::Displayed => model.compact.is_some() || model.is_bytes,
        _ if side == Side::Write => false,
        Form::Struct(body) if body.arrangement == Arrangement::Unit => {
            is_tried && model.ty.kind() == Kind::Struct
        }
        Form::Struct(body) => body.tag.is_some() || embeds(body),
        Form::Enum(variants) => {
            matches!(variants.tagging, Tagging::Adjacent { .. })
                || variants.cases.iter().any(|case| embeds(&case.body))
        }
        _ => false,
    }
}

/// The models directly inside, unless serde code has one of those parts, which may ask.
fn parts(model: &'static Model) -> Option<Vec<&'static Model>> {
    let bodies = match &model.form {
        Form::Option(inner)
        | Form::Pointer(inner)
        | Form::Weak(inner)
        | Form::Cell(inner)
        | Form::Proxy(inner)
        | Form::Sequence(inner)
        | Form::Array(inner, _) => return Some(alloc::vec![inner.model()]),
        Form::Map { key, value } => return Some(alloc::vec![key.model(), value.model()]),
        Form::Struct(body) => alloc::vec![body],
        Form::Enum(variants) => (variants.cases.iter())
            .map(|case| case.serde.is_none().then_some(&case.body))
            .collect::<Option<_>>()?,
        _ => Vec::new(),
    };
    let members = bodies.into_iter().flat_map(|body| body.own().chain(body.parts()));
    members.map(|member| member.serde.is_none().then(|| member.node.model())).collect()
}
