//! What a model says of a value: the parts that are written, and the defaults of absent ones.
//!
//! The engine pairs each value with its own model. A caller may not, so each function here checks.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt::{self, Write};

use crate::error::error;
use crate::untyped::Raw;
use crate::wire::{
    Absence, Arrangement, Body, Case, Form, Inner, Member, Model, Role, Side, Variants,
    behind_options,
};
use crate::{Any, Error, Type, Value};

/// Keeps a value alive that a model has made, locked or found.
///
/// A proxy or a default is read-only, since it may share state with a private field.
///
/// ```
/// use rtype::Value;
/// use rtype::wire::{Model, Side};
///
/// let cell = std::cell::RefCell::new(7);
/// let value = Value::of(&cell);
/// let holder = Model::of(value.ty(), Side::Write).inner(value)?.unwrap();
/// assert_eq!(holder.value().to_i64()?, 7);
/// assert!(cell.try_borrow_mut().is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
pub struct Holder<'a> {
    inner: Inner<'a>,
    /// The index of the field that is meant, where `inner` is the default of a whole struct.
    field: Option<usize>,
}

impl Holder<'_> {
    /// The value.
    pub fn value(&self) -> Value<'_> {
        let whole = self.inner.value().0;
        let place = self.field.and_then(|index| whole.field_at(index)).unwrap_or(whole);
        Value(if matches!(self.inner, Inner::Made(_)) { place.read_only() } else { place })
    }
}

impl fmt::Debug for Holder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

impl Model {
    /// The one value that is written in place of `value`: the payload of an option, the target of
    /// a pointer, the content of a cell or an `Any`, or the proxy. For [`Form::Raw`] it is the
    /// untyped data of the text. It waits for a lock.
    ///
    /// It is `None` for a `None`, for a weak pointer whose target is gone, and for other forms. A
    /// proxy is secret if `value` or [the model](Self::is_secret) is.
    ///
    /// ```
    /// use rtype::Value;
    /// use rtype::wire::{Model, Side};
    ///
    /// let value = Value::of(&Some('x'));
    /// let payload = Model::of(value.ty(), Side::Write).inner(value)?.unwrap();
    /// assert_eq!(payload.value().to_char()?, 'x');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` unless this is the model for writing `value`. Otherwise those of the
    /// conversion or the lock.
    pub fn inner<'a>(&self, value: Value<'a>) -> Result<Option<Holder<'a>>, Error> {
        require_writes(self.ty, self.side, value)?;
        Ok(self.find_inner(value)?.map(|inner| Holder { inner, field: None }))
    }

    /// The text of a value whose form is [`Form::Text`] or [`Form::Displayed`], or the JSON of a
    /// [`Form::Raw`]. Like [`Value::as_str`], it gives that of a secret too.
    ///
    /// ```
    /// use rtype::Value;
    /// use rtype::wire::{Model, Side};
    ///
    /// let value = Value::of(&std::net::Ipv4Addr::LOCALHOST);
    /// assert_eq!(Model::of(value.ty(), Side::Write).text(value)?, "127.0.0.1");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other forms, and unless this is the model for writing `value`. `Invalid`
    /// for a path that is not UTF-8, or if the `Display` fails.
    pub fn text<'a>(&self, value: Value<'a>) -> Result<Cow<'a, str>, Error> {
        require_writes(self.ty, self.side, value)?;
        let text = match self.form {
            Form::Text => value.as_text().map(Cow::Borrowed),
            Form::Raw => Raw::text_of(value).map(Cow::Borrowed),
            Form::Displayed => displayed(value).map(Cow::Owned),
            _ => Err(self.ty.is_not("a type that is written as text")),
        };
        text.map_err(|error| error.hidden_if(self.is_secret || value.flags().is_secret()))
    }
}

fn displayed(value: Value<'_>) -> Result<String, Error> {
    let mut text = String::new();
    write!(text, "{}", value.native_display()?)
        .map_err(|_| error!(Invalid, "the `Display` of `{}` has failed", value.ty()))?;
    Ok(text)
}

impl Body {
    /// The members that are written for `owner`, in order, each with its value.
    ///
    /// Those that are skipped or omitted are not among them. An [embedded](Role::Inlined) member
    /// comes with the struct behind its pointers and options, and not at all if one is `None`.
    ///
    /// ```
    /// use rtype::wire::{Form, Model, Side};
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// struct Post {
    ///     #[serde(skip_serializing_if = "Vec::is_empty")]
    ///     tags: Vec<u8>,
    /// }
    ///
    /// let model = Model::of(rtype::Type::of::<Post>(), Side::Write);
    /// let Form::Struct(body) = model.form() else { panic!() };
    /// assert_eq!(body.written(Value::of(&Post { tags: vec![] })).count(), 0);
    /// assert_eq!(body.written(Value::of(&Post { tags: vec![1] })).count(), 1);
    /// ```
    ///
    /// # Errors
    ///
    /// The one item is a `TypeMismatch` unless this is the body for writing `owner`.
    pub fn written<'a>(
        &self,
        owner: Value<'a>,
    ) -> impl Iterator<Item = Result<(&Member, Value<'a>), Error>> {
        let mismatch = self.require_writes(owner).err();
        let members = match self.content() {
            _ if mismatch.is_some() || self.arrangement == Arrangement::Unit => &[],
            Some(only) => core::slice::from_ref(only),
            None => &self.members[..],
        };
        let entry = move |member| Ok(self.value_of(member, owner)?.map(|value| (member, value)));
        mismatch.map(Err).into_iter().chain(members.iter().map(entry).filter_map(Result::transpose))
    }

    fn value_of<'a>(&self, member: &Member, owner: Value<'a>) -> Result<Option<Value<'a>>, Error> {
        let value = member.of(owner)?;
        Ok(match member.role {
            Role::Skipped => None,
            Role::Inlined(_) => behind_options(value)?,
            _ => (self.content().is_some() || !member.is_omitted(value)).then_some(value),
        })
    }

    /// Checks that what is written for `owner` would read back. Call it for each body that starts
    /// an object or an array; that covers the parts flattened into it.
    ///
    /// ```
    /// use rtype::wire::{Form, Model, Side};
    /// use rtype::{Reflect, Value};
    /// use std::collections::BTreeMap;
    ///
    /// #[derive(Reflect)]
    /// struct Doc { pub id: u8, #[serde(flatten)] pub rest: BTreeMap<String, u8> }
    ///
    /// let doc = Doc { id: 1, rest: [("id".into(), 2)].into() };
    /// let model = Model::of(rtype::Type::of::<Doc>(), Side::Write);
    /// let Form::Struct(body) = model.form() else { panic!() };
    /// assert!(body.verify(Value::of(&doc)).is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// `Duplicate` if keys clash, and `Invalid` if an element before the last is omitted.
    /// `TypeMismatch` unless this is the body for writing `owner`.
    pub fn verify(&'static self, owner: Value<'_>) -> Result<(), Error> {
        self.require_writes(owner)?;
        self.require_readable(owner).map_err(|error| error.hidden_if(owner.flags().is_secret()))
    }

    fn require_writes(&self, owner: Value<'_>) -> Result<(), Error> {
        require_writes(self.ty, self.side, owner)?;
        match self.variant.filter(|it| owner.0.variant_index() != Some(it.index())) {
            Some(variant) => {
                Err(error!(TypeMismatch, "expected `{variant:?}`, found another variant"))
            }
            None => Ok(()),
        }
    }
}

impl Member {
    /// Makes what the member becomes where the input does not have it, unless its
    /// [absence](Self::absence) is an error or a `None`. Ask a model for [`Side::Read`].
    ///
    /// The value is read-only. It is secret if the field or the type that has the field is.
    ///
    /// ```
    /// use rtype::wire::{Form, Model, Side};
    ///
    /// #[derive(rtype::Reflect)]
    /// struct Server { #[serde(default = "http")] pub port: u16 }
    ///
    /// fn http() -> u16 { 80 }
    ///
    /// let model = Model::of(rtype::Type::of::<Server>(), Side::Read);
    /// let Form::Struct(body) = model.form() else { panic!() };
    /// assert_eq!(body.members()[0].default_value()?.unwrap().value().to_u64()?, 80);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Type::default_value`], and `Lifetime` for the `default` of a field that borrows.
    pub fn default_value(&self) -> Result<Option<Holder<'static>>, Error> {
        let (field, owner) = (self.field, self.owner.ty);
        let (made, index) = match self.absence() {
            Absence::Required | Absence::Null => return Ok(None),
            Absence::StructDefault => {
                (Any::build(owner, |slot| slot.struct_default())?, Some(field.index()))
            }
            Absence::FieldDefault | Absence::TypeDefault => {
                (Any::build(field.ty(), |slot| slot.field_default(field))?, None)
            }
        };
        let made = made.secret_if(field.is_secret() || owner.is_secret());
        Ok(Some(Holder { inner: Inner::Made(made.into()), field: index }))
    }
}

impl Variants {
    /// The case that is written for `value`.
    ///
    /// ```
    /// use rtype::Value;
    /// use rtype::wire::{Form, Model, Side};
    ///
    /// let value = Value::of(&std::cmp::Ordering::Less);
    /// let Form::Enum(variants) = Model::of(value.ty(), Side::Write).form() else { panic!() };
    /// assert_eq!(variants.written(value)?.name(), "Less");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if the variant is skipped, and `Duplicate` if its name would read back as
    /// another. `TypeMismatch` unless these are the variants for writing `value`.
    pub fn written(&self, value: Value<'_>) -> Result<&Case, Error> {
        let first = self.cases.first().ok_or_else(|| value.ty().is_not("an empty enum"))?;
        require_writes(first.body.ty, first.body.side, value)?;
        self.case_of(value).map_err(|error| error.hidden_if(value.flags().is_secret()))
    }
}

/// Another type's model would miss the value's secrets, and one for reading would miss its skips.
fn require_writes(ty: Type, side: Side, value: Value<'_>) -> Result<(), Error> {
    match side {
        _ if value.ty() != ty => Err(ty.mismatch(value.ty())),
        Side::Read => Err(error!(
            TypeMismatch,
            "expected the model for writing `{ty}`, found that for reading; use `Side::Write`"
        )),
        Side::Write => Ok(()),
    }
}
