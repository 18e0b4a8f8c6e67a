//! The facts about a body and its members.

use core::fmt;

use crate::descriptor::attr::find_attr;
use crate::wire::{Absence, Arrangement, Body, Member, Model, Role, Side};
use crate::{Error, Field, Type, Variant};

impl Body {
    /// The struct, tuple or enum.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The variant, if the type is an enum.
    #[inline]
    pub fn variant(&self) -> Option<Variant> {
        self.variant
    }

    /// How the members are arranged.
    #[inline]
    pub fn arrangement(&self) -> Arrangement {
        self.arrangement
    }

    /// One member for each reflected field, at that field's index. The [skipped](Role::Skipped)
    /// ones are among them.
    #[inline]
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The key and the value that a struct's own `tag` puts before its members.
    #[inline]
    pub fn tag(&self) -> Option<(&'static str, &'static str)> {
        self.tag
    }

    /// Whether a key that no member takes is an error.
    #[inline]
    pub fn denies_unknown(&self) -> bool {
        self.denies_unknown
    }

    /// Why outside data may not build it: a private field, or `#[non_exhaustive]`. Ask a model for
    /// [`Side::Read`].
    pub fn refusal(&self) -> Option<&Error> {
        self.refusal.as_ref()
    }
}

impl Member {
    /// The field, which has the tags and docs, and tells whether it is private or secret.
    #[inline]
    pub fn field(&self) -> Field {
        self.field
    }

    /// The model of the field's type. It does not apply where the member
    /// [has serde code](Self::has_serde_code).
    #[inline]
    pub fn model(&self) -> &'static Model {
        self.node.model()
    }

    /// Where it stands.
    #[inline]
    pub fn role(&self) -> &Role {
        &self.role
    }

    /// The key, after all renaming. In a tuple it is the position, in digits.
    #[inline]
    pub fn key(&self) -> &'static str {
        self.key
    }

    /// The further keys that it is read from. A model for writing has none.
    #[inline]
    pub fn aliases(&self) -> &[&'static str] {
        &self.aliases
    }

    /// Whether its JSON stands inside a string, by Go's `string` option. A `char` and a `None` stay
    /// as they are.
    #[inline]
    pub fn is_quoted(&self) -> bool {
        self.is_quoted
    }

    /// Whether only serde code knows what it looks like, as by `with`.
    #[inline]
    pub fn has_serde_code(&self) -> bool {
        self.serde.is_some()
    }

    /// Whether it has `skip_serializing_if`, `omitempty` or `omitzero`. [`Body::written`] runs the
    /// test.
    #[inline]
    pub fn may_be_omitted(&self) -> bool {
        self.omit.is_possible()
    }

    /// Whether its default is a literal or a constant, and so the same in every run.
    pub fn has_constant_default(&self) -> bool {
        find_attr!(self.field.declared(), ConstantDefault)
    }

    /// Whether it is always written, or for [`Side::Read`] whether the input must have it. It must
    /// too if a rule or a validator refuses its default.
    ///
    /// Which keys a required flattened or embedded member needs is up to its own type.
    pub fn is_required(&self) -> bool {
        match (&self.role, self.node.side) {
            (Role::Skipped, _) => false,
            (Role::Inlined(_), _) => !self.is_optional(),
            (_, Side::Write) => !self.may_be_omitted(),
            (Role::Flattened, Side::Read) => true,
            (Role::Own, Side::Read) => {
                self.absence() == Absence::Required
                    || self.may_refuse_default()
                        && self.test_default(&|value| self.check_default(value).is_err())
                            == Some(true)
            }
        }
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Body").field("arrangement", &self.arrangement))
            .field("members", &self.members)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Member").field("key", &self.key).field("ty", &self.node.ty))
            .field("role", &self.role)
            .finish_non_exhaustive()
    }
}
