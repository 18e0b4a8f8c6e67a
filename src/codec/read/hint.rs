//! Telling a format what the type would like next. One that does not describe itself has no other
//! way to know.

use super::{Parser, Site};
use crate::Kind;
use crate::codec::dialect::{Dialect, Hint, Source};
use crate::codec::op::width;
use crate::tokens::{Expected, Want, Width};
use crate::wire::body::{Arrangement, Body, Role};
use crate::wire::{Form, Model};

impl<F: Dialect> Parser<'_, '_, F> {
    #[inline(always)]
    pub(super) fn hint_at(&mut self, model: &Model, site: Site) {
        if F::IS_TOKENIZED {
            self.input.hint(of_model(model, site, self.input.is_human_readable()));
        }
    }

    #[inline(always)]
    pub(super) fn hint_at_body(&mut self, body: &Body) {
        if !F::SELF_DESCRIBING {
            self.input.hint(match body.arrangement {
                Arrangement::Unit => Hint::Token(Expected::Unit),
                _ => Hint::Parts(count_parts(body)),
            });
        }
    }
}

/// The members of an embedded struct stand in its place.
fn count_parts(body: &Body) -> usize {
    let parts = body.members.iter().map(|member| match &member.role {
        Role::Own => 1,
        Role::Inlined(inner) => count_parts(inner),
        Role::Flattened | Role::Skipped => 0,
    });
    parts.sum()
}

fn of_model(model: &Model, site: Site, is_human_readable: bool) -> Hint {
    Hint::Token(match (&model.form, model.ty.kind()) {
        (Form::Scalar, _) if site == Site::Quoted => Expected::Text,
        (Form::Scalar, Kind::Bool) => Expected::Bool,
        (Form::Scalar, Kind::F32) => Expected::F32,
        (Form::Scalar, Kind::F64) => Expected::F64,
        (Form::Scalar, kind) if kind.is_unsigned() => Expected::Unsigned(width(model.ty)),
        (Form::Scalar, kind) if kind.is_signed() => Expected::Signed(width(model.ty)),
        (Form::Displayed, _) if model.is_bytes && !is_human_readable => Expected::Bytes,
        (Form::Scalar | Form::Text | Form::Displayed, _) => Expected::Text,
        (Form::Sequence(_), _) if model.is_bytes => Expected::Bytes,
        (Form::Sequence(_), _) => Expected::Array,
        (&Form::Array(_, len), _) => return Hint::Parts(len),
        (Form::Map { .. }, _) => Expected::Map,
        _ => Expected::Any,
    })
}

/// The hint for what serde code has asked for.
pub(super) fn of_want(want: Want<'_>, is_self_describing: bool) -> Hint {
    Hint::Token(match want {
        Want::Bool => Expected::Bool,
        Want::Number(expected) | Want::WideInteger(expected) => expected,
        Want::F32 => Expected::F32,
        Want::Name if !is_self_describing => Expected::Unsigned(Width::Bits32),
        Want::Text | Want::Name => Expected::Text,
        Want::Bytes => Expected::Bytes,
        Want::Unit => Expected::Unit,
        Want::Option => Expected::Option,
        Want::List => Expected::Array,
        Want::Map => Expected::Map,
        Want::Tuple(len) => return Hint::Parts(len),
        Want::Struct(names) => return Hint::Parts(names.len()),
        // The index and the content are its one entry.
        Want::Enum(_) => return Hint::Parts(1),
        Want::Any | Want::Exact | Want::Newtype | Want::Raw | Want::Ignored => Expected::Any,
    })
}
