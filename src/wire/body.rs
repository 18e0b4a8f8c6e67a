//! The wire form of the fields of a struct, tuple or variant.

use alloc::boxed::Box;

use super::clash::Check;
use super::draft::Absentees;
use super::keys::KeySet;
use super::linked::Rules;
use super::variants::Tagging;
use super::{Form, Model, Node, SerdeHook, Side, aliases, is_skipped, renamed, serde_hook};
use crate::descriptor::attr::{Attr, Predicate, find_attr};
use crate::descriptor::record::{FieldDef, Record};
use crate::descriptor::shape::Shape;
use crate::descriptor::table::OnceRef;
use crate::error::{Reason, error, excerpt, suggest};
use crate::value::build::assemble::{closed, private_field};
use crate::{Error, Field, Fields, Kind, Style, Type, Value, Variant};

/// How the members of a [`Body`] are arranged.
///
/// ```
/// use rtype::wire::{Arrangement, Form, Model, Side};
///
/// let pair = Model::of(rtype::Type::of::<(u8, bool)>(), Side::Write).form();
/// assert!(matches!(pair, Form::Struct(body) if body.arrangement() == Arrangement::Positional));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arrangement {
    /// Under their keys.
    Keyed,
    /// One after another.
    Positional,
    /// The one member, with a name around it in formats that care.
    Newtype,
    /// The one member at this index, and nothing else.
    Transparent(usize),
    /// There are none.
    Unit,
}

/// The fields of a struct, tuple or variant, as they stand outside the program.
///
/// ```
/// use rtype::wire::{Form, Member, Model, Side};
///
/// #[derive(rtype::Reflect)]
/// #[serde(tag = "type", rename_all = "UPPERCASE")]
/// struct Point { x: i32, y: i32 }
///
/// let model = Model::of(rtype::Type::of::<Point>(), Side::Write);
/// let Form::Struct(body) = model.form() else { panic!() };
/// assert_eq!(body.tag(), Some(("type", "Point")));
/// assert!(body.own().map(Member::key).eq(["X", "Y"]));
/// ```
pub struct Body {
    pub(crate) ty: Type,
    pub(super) side: Side,
    pub(crate) variant: Option<Variant>,
    pub(crate) record: &'static Record,
    pub(crate) arrangement: Arrangement,
    /// One for each reflected field, at that field's index.
    pub(crate) members: Box<[Member]>,
    pub(crate) denies_unknown: bool,
    /// The key and the value of a struct's own `tag`.
    pub(crate) tag: Option<(&'static str, &'static str)>,
    /// The key that names the variant, if it stands among the body's own.
    pub(super) variant_tag: Option<&'static str>,
    /// Whether absent fields are taken from the struct's own `default`.
    pub(super) has_default: bool,
    /// Why outside data may not build this.
    pub(crate) refusal: Option<Error>,
    pub(super) keys: OnceRef<KeySet>,
    pub(super) check: OnceRef<Check>,
    pub(super) absentees: OnceRef<Absentees>,
    fixed_keys: OnceRef<Box<[&'static str]>>,
    pub(super) unnamed_parts: OnceRef<Box<[&'static Member]>>,
}

/// One field of a [`Body`].
///
/// ```
/// use rtype::wire::{Form, Model, Side};
///
/// #[derive(rtype::Reflect)]
/// struct Query {
///     #[serde(rename = "q", alias = "search")]
///     #[tag(help = "what to find")]
///     pub text: String,
/// }
///
/// let model = Model::of(rtype::Type::of::<Query>(), Side::Read);
/// let Form::Struct(body) = model.form() else { panic!() };
/// let text = &body.members()[0];
/// assert!(text.names().eq(["q", "search"]) && text.is_required());
/// assert_eq!(text.field().tag("help"), Some("what to find"));
/// ```
pub struct Member {
    pub(crate) field: Field,
    pub(super) owner: Owner,
    pub(crate) node: Node,
    pub(crate) role: Role,
    pub(crate) key: &'static str,
    pub(crate) aliases: Box<[&'static str]>,
    /// Whether the key was chosen for this very field, which settles ties by Go's rules.
    pub(super) is_named: bool,
    pub(crate) omit: Omit,
    /// Go's `string` option: the scalar stands inside a string.
    pub(crate) is_quoted: bool,
    /// Writes or reads the field in place of its node.
    pub(crate) serde: Option<SerdeHook>,
    /// Whether the field has validators or declared rules.
    pub(super) has_checks: bool,
    pub(super) keys: OnceRef<KeySet>,
    absence: OnceRef<Absence>,
    pub(super) reads_back_blank: OnceRef<bool>,
}

/// What a member knows of its body.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub(super) ty: Type,
    is_keyed: bool,
    has_default: bool,
}

/// Where a [`Member`] stands in its body.
///
/// ```
/// use rtype::wire::{Form, Model, Role, Side};
///
/// #[derive(rtype::Reflect)]
/// struct Login { #[serde(skip_serializing)] pub password: String }
///
/// let model = Model::of(rtype::Type::of::<Login>(), Side::Write);
/// let Form::Struct(body) = model.form() else { panic!() };
/// assert!(matches!(body.members()[0].role(), Role::Skipped));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Role {
    /// Under its key, or at its position.
    Own,
    /// Its own keys stand among those of the body.
    Flattened,
    /// An embedded struct, behind any pointers and options, without the keys that others hide.
    Inlined(Box<Body>),
    /// Nowhere: an attribute says so, or another member hides its key.
    Skipped,
}

/// A form that a member has in place of that of its type.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub(crate) enum Override {
    Serde(SerdeHook),
    /// Go's `string` option.
    Quoted,
}

/// When a member is left out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Omit {
    pub(super) test: Option<Predicate<bool>>,
    pub(super) if_empty: bool,
    pub(super) if_zero: bool,
}

impl Omit {
    /// The user's test, if nothing else leaves the member out.
    pub(crate) fn only_test(self) -> Option<Predicate<bool>> {
        self.test.filter(|_| !self.if_empty && !self.if_zero)
    }

    pub(crate) fn is_possible(self) -> bool {
        self.test.is_some() || self.if_empty || self.if_zero
    }
}

/// What a member becomes when the input does not have it.
///
/// ```
/// use rtype::wire::{Absence, Form, Member, Model, Side};
///
/// #[derive(rtype::Reflect)]
/// struct Page { pub size: u8, pub after: Option<u64> }
///
/// let model = Model::of(rtype::Type::of::<Page>(), Side::Read);
/// let Form::Struct(body) = model.form() else { panic!() };
/// assert!(body.own().map(Member::absence).eq([Absence::Required, Absence::Null]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Absence {
    /// An error.
    Required,
    /// What the field's own `default` makes.
    FieldDefault,
    /// That field of the struct's `default`.
    StructDefault,
    /// The default of its type.
    TypeDefault,
    /// `None`, inside whatever wraps the option.
    Null,
}

impl Body {
    pub(super) fn of_struct(ty: Type, side: Side) -> Self {
        Self::without_embedding(ty, side).with_embedding()
    }

    fn with_embedding(mut self) -> Self {
        let speaks_go = |member: &Member| member.field.is_embedded() || member.node.is_under_go_tag;
        if self.arrangement == Arrangement::Keyed && self.members.iter().any(speaks_go) {
            let side = self.side;
            Rules::inline_embedded(&mut self, side);
        }
        self
    }

    pub(super) fn without_embedding(ty: Type, side: Side) -> Self {
        static NO_FIELDS: Record = Record::new(Style::Unit, &[], 0, &[]);
        let mut body = Self::new(ty, None, ty.record().unwrap_or(&NO_FIELDS), side);
        let attrs = ty.declared();
        body.has_default = find_attr!(attrs, Default(_)).is_some();
        body.tag = find_attr!(attrs, TagKey(_))
            .map(|key| (key, renamed(attrs, side).unwrap_or(ty.0.name.text)));
        if find_attr!(attrs, Transparent) {
            let is_marker = |member: &Member| member.field.ty().is_marker();
            body.members
                .iter_mut()
                .filter(|member| is_marker(member))
                .for_each(|marker| marker.role = Role::Skipped);
            let only = body.members.iter().position(Member::is_own);
            body.arrangement = only.map_or(Arrangement::Unit, Arrangement::Transparent);
        }
        let is_keyed = body.arrangement == Arrangement::Keyed;
        let owner = Owner { ty, is_keyed, has_default: body.has_default };
        body.members.iter_mut().for_each(|member| member.owner = owner);
        body
    }

    pub(super) fn of_variant(ty: Type, variant: Variant, side: Side) -> Self {
        Self::new(ty, Some(variant), &variant.def.record, side).with_embedding()
    }

    fn new(ty: Type, variant: Option<Variant>, record: &'static Record, side: Side) -> Self {
        // An embedded struct may have no model.
        ty.0.link_rules();
        let owner = Owner { ty, is_keyed: record.style == Style::Named, has_default: false };
        let members: Box<[Member]> =
            Fields::new(record.fields()).map(|field| Member::new(field, owner, side)).collect();
        let arrangement = match (record.style, record.all.len(), members.first()) {
            (Style::Named, ..) => Arrangement::Keyed,
            (Style::Tuple, 0, _) if ty.kind() == Kind::Tuple => Arrangement::Unit,
            (Style::Tuple, 1, _) if ty.kind() == Kind::Tuple => Arrangement::Positional,
            (Style::Tuple, 1, Some(only)) if only.is_own() => Arrangement::Newtype,
            (Style::Tuple, 1, _) | (Style::Unit, ..) => Arrangement::Unit,
            (Style::Tuple, ..) => Arrangement::Positional,
        };
        let private = members
            .iter()
            .find(|member| !member.field.is_exported() && !matches!(member.role, Role::Skipped));
        let refusal = match private {
            _ if record.is_decodable => None,
            _ if record.is_sealed => Some(closed(ty, record)),
            private => private.map(|member| private_field(ty, member.field.def)),
        };
        let denies_unknown = find_attr!(ty.declared(), DenyUnknown);
        Self {
            ty,
            side,
            variant,
            record,
            arrangement,
            members,
            denies_unknown,
            tag: None,
            variant_tag: None,
            has_default: false,
            refusal,
            keys: OnceRef::new(),
            check: OnceRef::new(),
            absentees: OnceRef::new(),
            fixed_keys: OnceRef::new(),
            unnamed_parts: OnceRef::new(),
        }
    }

    /// The one member of a newtype or a transparent struct.
    pub fn content(&self) -> Option<&Member> {
        match self.arrangement {
            Arrangement::Newtype => self.members.first(),
            Arrangement::Transparent(index) => self.members.get(index),
            Arrangement::Keyed | Arrangement::Positional | Arrangement::Unit => None,
        }
    }

    /// The members that stand under their own key or position.
    pub fn own(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| member.is_own())
    }

    /// The members whose keys stand among this body's.
    pub fn parts(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| member.is_part())
    }

    /// Whether the type alone tells the keys, so that a format can leave them out.
    pub fn has_fixed_keys(&self) -> bool {
        self.parts().all(|part| {
            let Role::Inlined(body) = &part.role else { return false };
            let target = |ty: &Type| ty.held().filter(|_| ty.kind() == Kind::Pointer);
            let mut layers = core::iter::successors(Some(part.field.ty()), target);
            body.has_fixed_keys() && layers.all(|ty| ty.kind() != Kind::Option)
        })
    }

    /// Those keys and their aliases, in the order of declaration.
    #[inline]
    pub(crate) fn fixed_keys(&self) -> &'static [&'static str] {
        self.fixed_keys.get_or_keep(|| {
            let mut keys = alloc::vec::Vec::from_iter(self.tag.map(|(key, _)| key));
            for member in &self.members {
                match &member.role {
                    Role::Own => keys.extend(member.names()),
                    Role::Inlined(body) => keys.extend(body.fixed_keys()),
                    Role::Flattened | Role::Skipped => {}
                }
            }
            keys.into()
        })
    }

    /// What `member` becomes when the input does not have it.
    #[inline]
    pub(crate) fn absence(&self, member: &Member) -> Absence {
        member.absence()
    }

    /// What a field becomes that no input has.
    pub(super) fn absence_of_skipped(&self, def: &FieldDef) -> Absence {
        source_of_default(def, self.has_default)
    }

    /// The struct's name, or the enum's and the variant's.
    pub fn title(&self) -> alloc::string::String {
        self.variant.map_or_else(|| self.ty.name().into(), |variant| alloc::format!("{variant:?}"))
    }

    #[cold]
    pub(crate) fn unknown_key(&'static self, key: &str) -> Error {
        let known = self.keys().names().filter(|&name| Some(name) != self.variant_tag);
        let hint = match self.keys().has_name(key, false) {
            true => " beside these others; it belongs to another variant".into(),
            false => suggest::hint(key, known),
        };
        // It may be meant for a flattened part whose keys are secret.
        match (self.keys().is_open() || self.parts().next().is_some()) && self.ty.reaches_secret() {
            true => error!(UnknownField, "`{}` has no such key{hint}", self.title()),
            false => {
                let error =
                    error!(UnknownField, "`{}` has no key {:?}{hint}", self.title(), excerpt(key));
                match self.has_fixed_keys() && self.content().is_none() {
                    true => {
                        error.because(|| Reason::UnknownKey(excerpt(key).into(), self.fixed_keys()))
                    }
                    false => error,
                }
            }
        }
    }

    /// The error for an input without `member`, which has these keys that nothing took.
    #[cold]
    pub(crate) fn missing_key<'k>(
        &self,
        member: &Member,
        unused: impl IntoIterator<Item = &'k str>,
    ) -> Error {
        let (title, key) = (self.title(), member.key);
        match suggest::nearest(key, unused) {
            Some(near) => {
                error!(MissingField, "`{title}` needs the key `{key}`; is {near:?} meant to be it?")
            }
            None => error!(MissingField, "`{title}` needs the key `{key}`"),
        }
        .because(|| Reason::MissingKey(key))
    }
}

impl Member {
    fn new(field: Field, owner: Owner, side: Side) -> Self {
        let attrs = field.declared();
        let tag = field.tag("json").map(Rules::go_tag).unwrap_or_default();
        let role = match find_attr!(attrs, Flatten) {
            _ if tag.is_skipped || is_skipped(attrs, side) => Role::Skipped,
            true => Role::Flattened,
            false => Role::Own,
        };
        Self {
            field,
            owner,
            node: Node {
                is_under_go_tag: field.tag("json").is_some(),
                ..Node::new(field.ty(), side)
            },
            role,
            key: tag.name.or(renamed(attrs, side)).unwrap_or(field.name()),
            aliases: aliases(attrs, side),
            is_named: tag.name.is_some() || find_attr!(attrs, Renamed),
            omit: Omit {
                test: find_attr!(attrs, SkipIf(_)),
                if_empty: tag.omits_empty,
                if_zero: tag.omits_zero,
            },
            is_quoted: tag.is_quoted && can_be_quoted(field.ty(), side),
            serde: serde_hook(attrs, side),
            has_checks: attrs.iter().any(Attr::is_check),
            absence: OnceRef::new(),
            reads_back_blank: OnceRef::new(),
            keys: OnceRef::new(),
        }
    }

    /// What it becomes when the input does not have it. Ask a model for [`Side::Read`].
    #[inline]
    pub fn absence(&self) -> Absence {
        *self.absence.get_or_init(|| match self.find_absence() {
            Absence::Required => &Absence::Required,
            Absence::FieldDefault => &Absence::FieldDefault,
            Absence::StructDefault => &Absence::StructDefault,
            Absence::TypeDefault => &Absence::TypeDefault,
            Absence::Null => &Absence::Null,
        })
    }

    fn find_absence(&self) -> Absence {
        let may_be_omitted = self.omit.if_empty || self.omit.if_zero;
        match source_of_default(self.field.def, self.owner.has_default) {
            Absence::TypeDefault if !matches!(self.role, Role::Skipped) && !may_be_omitted => {
                let is_null = self.owner.is_keyed && self.is_optional();
                if is_null { Absence::Null } else { Absence::Required }
            }
            absence => absence,
        }
    }

    /// What is used in place of the node's model.
    #[cfg(feature = "serde")]
    #[inline]
    pub(crate) fn overriding(&self) -> Option<Override> {
        // A `char` is a string already.
        let is_quoted = self.is_quoted
            && crate::types::promotion::behind_pointers(self.field.ty()).kind() != Kind::Char;
        self.serde.map(Override::Serde).or(is_quoted.then_some(Override::Quoted))
    }

    pub(crate) fn is_own(&self) -> bool {
        matches!(self.role, Role::Own)
    }

    /// Whether its keys stand among those of its body.
    pub(crate) fn is_part(&self) -> bool {
        matches!(self.role, Role::Flattened | Role::Inlined(_))
    }

    /// This field of `owner`.
    #[inline]
    pub(crate) fn of<'a>(&self, owner: Value<'a>) -> Result<Value<'a>, Error> {
        owner.0.field_at(self.field.index()).map(Value).ok_or_else(|| owner.ty().has_no(self.field))
    }

    /// Whether it reads as `None` where its key is absent.
    pub(crate) fn is_optional(&self) -> bool {
        match self.serde {
            Some(hook) => hook.reads_absent(self.field.ty()),
            None => self.node.model().is_optional(),
        }
    }

    /// The key, and then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone {
        core::iter::once(self.key).chain(self.aliases.iter().copied())
    }

    /// Whether this flattened member is shown all keys that are left, as in serde, and not only
    /// its own. If it is the last, it can then deny them or choose a variant by them.
    pub(crate) fn sees_all_keys(&self) -> bool {
        match &self.node.model().innermost().form {
            _ if self.serde.is_some() || !matches!(self.role, Role::Flattened) => false,
            Form::Struct(body) => body.parts().any(|part| matches!(part.role, Role::Flattened)),
            Form::Enum(variants) => {
                matches!(variants.tagging, Tagging::Internal(_))
                    || variants.untagged().next().is_some()
            }
            _ => false,
        }
    }
}

impl Model {
    /// Whether an absent key reads as `None`. As in serde, a plain newtype hides its option.
    fn is_optional(&'static self) -> bool {
        let is_newtype = |model: &Model| matches!(&model.form, Form::Struct(body) if body.arrangement == Arrangement::Newtype);
        let mut layers = self.layers().take_while(|model| !is_newtype(model));
        layers.any(|model| match &model.form {
            Form::Struct(body) => {
                body.content().is_some_and(|only| only.serde.is_some() && only.is_optional())
            }
            Form::Serde(hook) => hook.reads_absent(model.ty),
            form => matches!(form, Form::Option(_) | Form::Weak(_)),
        })
    }

    /// The model inside all wrappers and options: that of `u8` for an `Option<Box<u8>>`.
    pub fn innermost(&'static self) -> &'static Model {
        let inner = |model: &&'static Model| match &model.form {
            Form::Option(inner) => Some(inner.model()),
            _ => model.wrapped(),
        };
        core::iter::successors(Some(self), inner).take(super::MOST_LAYERS).last().unwrap_or(self)
    }
}

fn source_of_default(def: &FieldDef, owner_has_default: bool) -> Absence {
    match find_attr!(def.attrs, Default(_)) {
        Some(_) => Absence::FieldDefault,
        None if owner_has_default => Absence::StructDefault,
        None => Absence::TypeDefault,
    }
}

/// Go quotes scalars and strings, also behind a pointer, and ignores the option elsewhere.
fn can_be_quoted(ty: Type, side: Side) -> bool {
    let inner = crate::types::promotion::behind_pointers(ty);
    matches!(inner.shape(), Shape::Scalar | Shape::NonZero | Shape::String | Shape::Str)
        && super::stand_in(inner, side).is_none()
}
