//! Making a value of a type that is known only at run time.

mod finish;
mod in_order;
mod location;

use alloc::boxed::Box;
use alloc::vec::Vec;

use self::finish::Mode;
pub use self::in_order::{Blank, Built};
use self::location::Location;
use super::build::assemble::private_field;
use super::flags::Tag;
use crate::descriptor::flag;
use crate::error::error;
use crate::types::field::{Selector, empty_index_path};
use crate::{Any, Error, Field, FieldKey, Kind, Reflect, Segment, Type, Variant};

/// Building and dropping recurse once for each level.
const DEEPEST: usize = 256;

/// Makes a value part by part. Each part has a builder of its own.
///
/// What is left out takes its default: the field's `default` attribute, else its value in the
/// struct's own `Default`, else its type's default. Validators run on what is built. The parts of
/// a collection take the place of a whole value that was set before.
///
/// [`build_strict`](Self::build_strict) refuses a missing field. Every error has the path from the
/// outermost builder. A decoder that has the parts in order is quicker with
/// [`in_order`](Self::in_order).
///
/// ```
/// use rtype::{Builder, Reflect, Type};
///
/// #[derive(Reflect, Debug, PartialEq)]
/// struct Server { pub host: String, pub ports: Vec<u16>, pub backup: Option<u8> }
///
/// let mut builder = Builder::new(Type::of::<Server>());
/// builder.field("host")?.set(String::from("db"))?;
/// builder.field("ports")?.push()?.set_parsed("5432")?;
/// let server: Server = builder.build()?.take()?;
/// assert_eq!(server, Server { host: "db".into(), ports: vec![5432], backup: None });
/// # Ok::<(), rtype::Error>(())
/// ```
pub struct Builder {
    tag: Tag,
    depth: usize,
    location: Location,
    content: Content,
}

enum Content {
    Unset,
    Whole(Any),
    Fields(Base, Given),
    Elements(Vec<Builder>),
    Entries(Vec<(Any, Segment, Builder)>),
    /// What an option, pointer or cell holds, after any whole value that was set.
    Inner(Option<Any>, Box<Builder>),
}

/// The builders of the fields that were asked for, by index.
type Given = Vec<Option<Builder>>;

/// What a builder's fields are put into.
enum Base {
    Default,
    Variant(Variant),
    Whole(Any),
}

/// Whether a `ty` is made around one value.
pub(crate) fn wraps(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Option | Kind::Pointer | Kind::Cell)
}

/// A struct, tuple or enum within a builder, which may have no builder of its own yet.
struct Outline<'b> {
    ty: Type,
    depth: usize,
    given: Option<&'b Builder>,
}

impl Outline<'_> {
    fn unwrapped(mut self) -> Self {
        while let Some(ty) = self.ty.held().filter(|_| wraps(self.ty)) {
            let given = self.given.and_then(|builder| match &builder.content {
                Content::Inner(_, inner) => Some(&**inner),
                _ => None,
            });
            self = Self { ty, depth: self.depth + 1, given };
        }
        self
    }

    fn choose(&self, key: Selector<'_>) -> Result<Field, Error> {
        let record = match self.given.map(|builder| &builder.content) {
            Some(Content::Fields(Base::Variant(variant), _)) => &variant.def.record,
            _ if self.ty.kind() == Kind::Enum => {
                return Err(error!(MissingField, "choose a variant of `{}` first", self.ty));
            }
            _ => self.ty.record().ok_or_else(|| self.ty.is_not("a struct, tuple or enum"))?,
        };
        self.ty.select(record, key)
    }

    fn enter(&mut self, field: Field) -> Result<Field, Error> {
        if !field.is_exported() {
            return Err(private_field(self.ty, field.def));
        }
        let given = self.given.and_then(|builder| match &builder.content {
            Content::Fields(_, fields) => fields.get(field.index())?.as_ref(),
            _ => None,
        });
        *self = Self { ty: field.ty(), depth: deeper(self.depth)?, given }.unwrapped();
        Ok(field)
    }
}

#[inline(always)]
fn deeper(depth: usize) -> Result<usize, Error> {
    if depth < DEEPEST { Ok(depth + 1) } else { Err(too_deep()) }
}

#[cold]
fn too_deep() -> Error {
    error!(TooDeep, "a builder nests at most {DEEPEST} levels deep")
}

/// Switches a builder's content to `$variant` if it is anything else, and gives its parts.
macro_rules! content {
    ($builder:expr, $pattern:pat => $parts:expr, else $empty:expr) => {{
        #[allow(unused_variables)]
        if !matches!(&$builder.content, $pattern) {
            $builder.content = $empty;
        }
        match &mut $builder.content {
            $pattern => $parts,
            _ => unreachable!("it was just set"),
        }
    }};
}

impl Builder {
    /// Starts on a value of type `ty`.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let builder = Builder::new(Type::of::<(u8, bool)>());
    /// assert_eq!(builder.build()?.take::<(u8, bool)>()?, (0, false));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new(ty: Type) -> Self {
        let tag = Tag::new(ty.0, flag::EXACT);
        Self { tag, depth: 0, location: Location::default(), content: Content::Unset }
    }

    /// The type that it makes.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// assert_eq!(Builder::new(Type::of::<Vec<u8>>()).push()?.ty(), Type::of::<u8>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn ty(&self) -> Type {
        self.tag.ty()
    }

    /// Gives the whole value, in place of any parts so far.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<char>());
    /// builder.set('a')?;
    /// assert_eq!(builder.build()?.take::<char>()?, 'a');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`ValueMut::set`](crate::ValueMut::set).
    pub fn set<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        let whole = Any::build(self.ty(), |slot| slot.write(value));
        self.content = Content::Whole(self.located(whole)?);
        Ok(())
    }

    /// Gives the whole value as text.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<u16>());
    /// builder.set_parsed("443")?;
    /// assert_eq!(builder.build()?.take::<u16>()?, 443);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`ValueMut::set_parsed`](crate::ValueMut::set_parsed).
    pub fn set_parsed(&mut self, text: &str) -> Result<(), Error> {
        let whole = self.ty().parse(text).map_err(|error| self.tag.redact(error));
        self.content = Content::Whole(self.located(whole)?);
        Ok(())
    }

    /// Chooses the variant of an enum, whose fields [`field`](Self::field) then gives.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<Result<u8, char>>());
    /// builder.variant("Err")?.field(0)?.set('x')?;
    /// assert_eq!(builder.build()?.take::<Result<u8, char>>()?, Err('x'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::variant`].
    pub fn variant(&mut self, key: impl FieldKey) -> Result<&mut Self, Error> {
        let variant = self.located(self.ty().variant(key))?;
        if !matches!(self.content, Content::Fields(Base::Variant(chosen), _) if chosen == variant) {
            self.content = Content::Fields(Base::Variant(variant), Given::new());
        }
        Ok(self)
    }

    /// The builder of a field of a struct, a tuple or the chosen variant, also behind options,
    /// pointers and cells.
    ///
    /// A struct that was [`set`](Self::set) as a whole keeps its other fields, also behind those.
    /// If it is shared there, `build` gives `ReadOnly`.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<std::ops::Range<u8>>());
    /// builder.field("end")?.set(5u8)?;
    /// assert_eq!(builder.build()?.take::<std::ops::Range<u8>>()?, 0..5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::field`], and `ReadOnly` if it is private.
    pub fn field(&mut self, key: impl FieldKey) -> Result<&mut Self, Error> {
        self.select(key.selector())
    }

    fn select(&mut self, key: Selector<'_>) -> Result<&mut Self, Error> {
        if let Selector::Path(path) = key {
            return self.follow(path);
        }
        let mut outline = self.outline();
        let field = self.located(outline.choose(key))?;
        if !field.via.is_empty() {
            return self.follow(&field.index_path());
        }
        self.located(outline.enter(field))?;
        self.own_field(field)
    }

    fn follow(&mut self, path: &[usize]) -> Result<&mut Self, Error> {
        if path.is_empty() {
            return self.located(Err(empty_index_path()));
        }
        // The first walk changes nothing, so that an error leaves the builder as it was.
        let (mut outline, mut fields) = (self.outline(), Vec::<Field>::new());
        for &index in path {
            let field = outline.choose(Selector::Index(index)).and_then(|next| outline.enter(next));
            let walked = fields.iter().map(|field| Segment::field(field.name()));
            fields.push(self.located(field.map_err(|error| error.within_all(walked)))?);
        }
        fields.into_iter().try_fold(self, Self::own_field)
    }

    #[inline]
    fn located<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| self.location.blame(error))
    }

    fn outline(&self) -> Outline<'_> {
        Outline { ty: self.ty(), depth: self.depth, given: Some(self) }.unwrapped()
    }

    fn own_field(mut self: &mut Self, field: Field) -> Result<&mut Self, Error> {
        while wraps(self.ty()) {
            self = self.inner()?;
        }
        let part = self.part(self.tag.field(field.def), Some(Segment::field(field.name())))?;
        let base = self.take_whole().map_or(Base::Default, Base::Whole);
        let fields = content!(self, Content::Fields(_, fields) => fields, else Content::Fields(base, Given::new()));
        if fields.len() <= field.index() {
            fields.resize_with(field.index() + 1, || None);
        }
        Ok(fields[field.index()].get_or_insert(part))
    }

    /// The builder of one more element of an array, list, set or owned slice.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<Vec<u8>>());
    /// builder.push()?.set_parsed("7")?;
    /// assert_eq!(builder.build()?.take::<Vec<u8>>()?, [7]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and `TooDeep` past 256 levels.
    pub fn push(&mut self) -> Result<&mut Self, Error> {
        let ty = self.ty();
        let sequence = ty.held().filter(|target| target.kind() == Kind::Slice).unwrap_or(ty);
        if !matches!(sequence.kind(), Kind::Array | Kind::Slice | Kind::List | Kind::Set) {
            return self.located(Err(ty.is_not("a sequence or set")));
        }
        let index = match &self.content {
            Content::Elements(elements) => elements.len(),
            _ => 0,
        };
        let part =
            self.part(self.tag.element(sequence.element()?.0), Some(Segment::Index(index)))?;
        let elements = content!(self, Content::Elements(elements) => elements, else Content::Elements(Vec::new()));
        elements.push(part);
        Ok(&mut elements[index])
    }

    /// The builder of the value of a map under `key`. The last one for a key counts.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    /// use std::collections::BTreeMap;
    ///
    /// let mut builder = Builder::new(Type::of::<BTreeMap<char, u8>>());
    /// builder.entry('a')?.set_parsed("7")?;
    /// assert_eq!(builder.build()?.take::<BTreeMap<char, u8>>()?[&'a'], 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds or another type of key, and `TooDeep` past 256 levels.
    pub fn entry<K: Reflect + 'static>(&mut self, key: K) -> Result<&mut Self, Error> {
        if self.ty().kind() != Kind::Map {
            return self.located(Err(self.ty().is_not("a map")));
        }
        let key = self.located(Any::build(self.ty().key()?, |slot| slot.write(key)))?;
        let step = key.value().0.secret_if(self.tag.has(flag::SECRET)).as_segment();
        let part = self.part(self.tag.element(self.ty().element()?.0), Some(step.clone()))?;
        let entries =
            content!(self, Content::Entries(entries) => entries, else Content::Entries(Vec::new()));
        let index = entries.len();
        entries.push((key, step, part));
        Ok(&mut entries[index].2)
    }

    /// The builder of an option's payload, a pointer's target or a cell's content.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<Option<char>>());
    /// builder.inner()?.set('a')?;
    /// assert_eq!(builder.build()?.take::<Option<char>>()?, Some('a'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and `TooDeep` past 256 levels.
    pub fn inner(&mut self) -> Result<&mut Self, Error> {
        if !wraps(self.ty()) {
            return self.located(Err(self.ty().is_not("an option, pointer or cell")));
        }
        let inner = self.ty().element()?;
        if inner.kind() == Kind::Interface && !inner.is_sized() {
            return self.located(Err(error!(
                TypeMismatch,
                "a `{inner}` has no parts; build a type that implements it, and `set` that here"
            )));
        }
        let part = self.part(self.tag.element(inner.0), None)?;
        let whole = self.take_whole();
        Ok(
            content!(self, Content::Inner(_, inner) => inner, else Content::Inner(whole, Box::new(part))),
        )
    }

    /// The value that was set, which parts are about to be put over.
    fn take_whole(&mut self) -> Option<Any> {
        match core::mem::replace(&mut self.content, Content::Unset) {
            Content::Whole(value) => Some(value),
            content => {
                self.content = content;
                None
            }
        }
    }

    #[inline]
    fn part(&mut self, tag: Tag, step: Option<Segment>) -> Result<Self, Error> {
        let depth = self.located(deeper(self.depth))?;
        Ok(Self { tag, depth, location: self.location.part(step), content: Content::Unset })
    }

    /// Makes the value.
    ///
    /// ```
    /// use rtype::{Builder, ErrorKind, Type};
    ///
    /// let error = Builder::new(Type::of::<(u8, std::num::NonZeroU8)>()).build().unwrap_err();
    /// assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Unsupported, "1".into()));
    /// ```
    ///
    /// # Errors
    ///
    /// With the path of the part at fault: `Unsupported` if one that is left out has no default,
    /// `ReadOnly` if a struct has private fields and no `Default`, or `Invalid` from a validator.
    pub fn build(self) -> Result<Any, Error> {
        Any::build(self.ty(), |slot| self.fill(slot, Mode::new(false))?.validated_throughout())
    }

    /// Makes the value, and refuses a missing field as a decoder does.
    ///
    /// A field may be left out if it is an `Option`, is never read, or it or its struct has the
    /// `default` attribute. A collection or option that is asked for and given nothing is empty.
    ///
    /// ```
    /// use rtype::{Builder, ErrorKind, Type};
    ///
    /// let mut builder = Builder::new(Type::of::<(Vec<u8>, Option<u8>, u8)>());
    /// builder.field(0)?;
    /// let error = builder.build_strict().unwrap_err();
    /// assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::MissingField, "2".into()));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// With the path of the part at fault: `MissingField`, `ReadOnly` if a struct needs a private
    /// field, or `Invalid` from a validator.
    pub fn build_strict(self) -> Result<Any, Error> {
        Any::build(self.ty(), |slot| self.fill(slot, Mode::new(true))?.validated_throughout())
    }
}

impl core::fmt::Debug for Builder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Builder").field("ty", &self.ty()).finish_non_exhaustive()
    }
}
