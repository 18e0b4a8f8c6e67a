//! What a type's author says of the parts that only serde code knows.

use crate::wire::{Case, Form, Member, Model};
use crate::{Reflect, Type};

/// A typed attribute that says which reflected type a field, variant or type looks like outside
/// the program, where serde code handles it. It also describes a field that holds untyped data,
/// an untagged enum such as `serde_json::Value`, or text that is parsed.
///
/// It is for schemas and declarations. It changes nothing that is written or read, and nothing
/// checks that it is true. On a field it stands for the whole field, with any option around it.
///
/// ```
/// use rtype::wire::{Form, Like, Model, Side};
/// use rtype::{Any, Reflect, Type};
///
/// #[derive(Reflect)]
/// struct Event {
///     #[reflect(attr = Like::of::<Vec<String>>())]
///     pub labels: Any,
/// }
///
/// let Form::Struct(body) = Model::of(Type::of::<Event>(), Side::Write).form() else { panic!() };
/// assert!(body.members()[0].described_as().is_some_and(|it| it.ty().is::<Vec<String>>()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque)]
pub struct Like(Type);

impl Like {
    /// Looks like a `T`.
    ///
    /// ```
    /// use rtype::wire::Like;
    ///
    /// assert_ne!(Like::of::<u8>(), Like::of::<String>());
    /// ```
    pub const fn of<T: ?Sized + Reflect>() -> Self {
        Self(Type::of::<T>())
    }
}

impl Model {
    /// The model that a [`Like`] on the type names, if the form is [`Form::Serde`].
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// assert!(Model::of(rtype::Type::of::<u8>(), Side::Read).described_as().is_none());
    /// ```
    pub fn described_as(&self) -> Option<&'static Model> {
        let Form::Serde(_) = self.form else { return None };
        let &Like(ty) = self.ty.attr().filter(|like: &&Like| like.0 != self.ty)?;
        Some(Model::of(ty, self.side))
    }
}

impl Member {
    /// The model that a [`Like`] on the field names, which goes before [`model`](Self::model).
    /// There is none where the model of this side tells all by itself. [`Like`] has an example.
    pub fn described_as(&self) -> Option<&'static Model> {
        let &Like(ty) = self.field.attr()?;
        (self.has_serde_code() || is_unknown(self.model())).then(|| Model::of(ty, self.node.side))
    }
}

impl Case {
    /// The model that a [`Like`] on the variant names for its content, if serde code handles that.
    ///
    /// ```
    /// use rtype::wire::{Form, Model, Side};
    ///
    /// let model = Model::of(rtype::Type::of::<Result<u8, u8>>(), Side::Read);
    /// let Form::Enum(variants) = model.form() else { panic!() };
    /// assert!(variants.cases()[0].described_as().is_none());
    /// ```
    pub fn described_as(&self) -> Option<&'static Model> {
        let &Like(ty) = self.variant.attr().filter(|_| self.has_serde_code())?;
        Some(Model::of(ty, self.body.side))
    }
}

/// Whether what lies inside the containers of `model` may be narrower than its form tells.
fn is_unknown(model: &'static Model) -> bool {
    let element = |model: &&'static Model| match model.form() {
        Form::Sequence(inner) | Form::Array(inner, _) | Form::Map { value: inner, .. } => {
            Some(inner.model().innermost())
        }
        _ => None,
    };
    (core::iter::successors(Some(model.innermost()), element).take(crate::wire::MOST_LAYERS)).any(
        |it| match it.form() {
            Form::Serde(_) | Form::Untyped | Form::Raw | Form::Interface | Form::Displayed => true,
            Form::Enum(variants) => variants.tagged().next().is_none(),
            _ => false,
        },
    )
}
