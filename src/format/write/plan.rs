//! What a format's writing plans note: the bytes of keys, and what the fast path must leave alone.

use alloc::string::String;
use core::marker::PhantomData;

use crate::Type;
use crate::codec::op::misleads;
use crate::codec::write::plan::{Target, WritePlan};
use crate::format::{Emit, Spelled, cache};
use crate::types::cache::TypeCache;
use crate::untyped::Binary;
use crate::wire::body::{Body, Member};
use crate::wire::{Form, Model};

pub(super) struct Emitted<F>(PhantomData<fn() -> F>);

pub(super) struct LinkNote {
    /// Whether the op tells all. A secret is never that plain, so that it can be masked.
    is_plain: bool,
    /// Whether it is an `Option<String>`, as that describes itself.
    pub(super) is_optional_text: bool,
    /// Whether the link is for a secret field.
    pub(super) is_secret: bool,
    pub(super) own_form: Option<OwnForm>,
    /// Of the member that the link is for, if its body `is_spelled`.
    pub(super) key: Spelled,
}

/// A form that a type has in these formats, and not in JSON.
#[derive(Clone, Copy)]
pub(super) enum OwnForm {
    /// A sequence that is a string of bytes.
    Bytes,
    /// What a format that is not text has in place of a text form.
    Compact,
    /// JSON text, which is written as the data that it spells.
    Raw,
    Binary(Binary),
}

pub(super) struct BodyNote {
    /// Whether each step is one part of the body's array or object, or is left out.
    pub(super) is_plain: bool,
    pub(super) may_omit: bool,
    /// A bit for each step.
    pub(super) all_steps: u128,
    /// Whether the format has prepared all the keys.
    pub(super) is_spelled: bool,
}

impl<F: Emit> Target for Emitted<F> {
    type LinkNote = LinkNote;
    type BodyNote = BodyNote;

    #[inline]
    fn cache() -> &'static TypeCache<WritePlan<Self>> {
        cache::only(TypeCache::new)
    }

    fn link_note(model: &'static Model, member: Option<&Member>) -> LinkNote {
        let own_form = match model.form {
            Form::Sequence(_) if model.is_bytes => Some(OwnForm::Bytes),
            Form::Displayed
                if !F::HUMAN_READABLE && (model.compact.is_some() || model.is_bytes) =>
            {
                Some(OwnForm::Compact)
            }
            Form::Raw => Some(OwnForm::Raw),
            _ => Binary::of(model.ty).filter(|_| F::SELF_DESCRIBING).map(OwnForm::Binary),
        };
        let is_secret = member.is_some_and(|member| member.field.is_secret());
        let is_overridden = member.is_some_and(|member| member.is_quoted || member.serde.is_some());
        let is_special = is_secret || is_overridden || model.is_secret || misleads(model.ty);
        LinkNote {
            is_plain: own_form.is_none() && !is_special,
            is_optional_text: model.ty == Type::of::<Option<String>>(),
            is_secret,
            own_form,
            key: Spelled::new(&member.and_then(|member| F::spell(member.key)).unwrap_or_default()),
        }
    }

    fn is_plain(note: &LinkNote) -> bool {
        note.is_plain
    }

    fn body_note(body: &'static Body) -> BodyNote {
        let may_omit = body.own().any(|member| member.omit.is_possible());
        // Only a struct that leaves nothing out is written without them.
        let has_bits =
            !may_omit && body.variant.is_none() || body.members.len() <= u128::BITS as usize;
        let is_alone = body.parts().next().is_none() && body.tag.is_none();
        let is_spelled = body.own().all(|member| F::spell(member.key).is_some());
        let is_plain = is_alone && has_bits && !body.may_be_unreadable();
        BodyNote {
            is_plain: is_plain && (is_spelled || !F::CONTEXT_FREE || !F::SELF_DESCRIBING),
            may_omit,
            all_steps: !u128::MAX.unbounded_shl(body.own().count().try_into().unwrap_or(u32::MAX)),
            is_spelled,
        }
    }
}
