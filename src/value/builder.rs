//! Making a value of a type that is known only at run time.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::build::assemble::{closed, private_field};
use super::build::slot::{Filled, Slot};
use super::flags::Tag;
use crate::descriptor::attr::find_attr;
use crate::descriptor::flag;
use crate::descriptor::record::Record;
use crate::error::error;
use crate::types::field::{Selector, empty_index_path};
use crate::{Any, Error, Field, FieldKey, Kind, Reflect, Segment, Type, ValueMut, Variant};

/// Building and dropping recurse once for each level.
const DEEPEST: usize = 256;

/// Makes a value part by part. Each part has a builder of its own.
///
/// What is left out takes its default: the field's `default` attribute, else its value in the
/// struct's own `Default`, else its type's default. Validators run on what is built. The parts of
/// a collection, option or pointer take the place of a whole value that was set before.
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
    content: Content,
}

enum Content {
    Unset,
    Whole(Any),
    Fields(Base, BTreeMap<usize, Builder>),
    Elements(Vec<Builder>),
    Entries(Vec<(Any, Builder)>),
    Inner(Box<Builder>),
}

/// What a builder's fields are put into.
enum Base {
    Default,
    Variant(Variant),
    Whole(Any),
}

fn wraps(ty: Type) -> bool {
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
                Content::Inner(inner) => Some(&**inner),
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

    fn enter(&mut self, index: usize) -> Result<Field, Error> {
        let field = self.choose(Selector::Index(index))?;
        if !field.is_exported() {
            return Err(private_field(self.ty, field.def));
        }
        let given = self.given.and_then(|builder| match &builder.content {
            Content::Fields(_, fields) => fields.get(&index),
            _ => None,
        });
        *self = Self { ty: field.ty(), depth: deeper(self.depth)?, given }.unwrapped();
        Ok(field)
    }
}

fn deeper(depth: usize) -> Result<usize, Error> {
    let too_deep = || error!(TooDeep, "a builder nests at most {DEEPEST} levels deep");
    (depth < DEEPEST).then_some(depth + 1).ok_or_else(too_deep)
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
        Self { tag: Tag::new(ty.0, flag::EXACT), depth: 0, content: Content::Unset }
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
    /// As for [`ValueMut::set`].
    pub fn set<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        self.content = Content::Whole(Any::build(self.ty(), |slot| slot.write(value))?);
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
    /// As for [`ValueMut::set_parsed`].
    pub fn set_parsed(&mut self, text: &str) -> Result<(), Error> {
        self.content =
            Content::Whole(self.ty().parse(text).map_err(|error| self.tag.redact(error))?);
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
        let variant = self.ty().variant(key)?;
        if !matches!(self.content, Content::Fields(Base::Variant(chosen), _) if chosen == variant) {
            self.content = Content::Fields(Base::Variant(variant), BTreeMap::new());
        }
        Ok(self)
    }

    /// The builder of a field of a struct, a tuple or the chosen variant, also behind options,
    /// pointers and cells.
    ///
    /// A struct that was [`set`](Self::set) as a whole keeps its other fields.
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
        let path = match key.selector() {
            Selector::Path(path) => path.to_vec(),
            key => self.outline().choose(key)?.index_path(),
        };
        // The first walk changes nothing, so that an error leaves the builder as it was.
        let mut outline = self.outline();
        let fields =
            path.iter().map(|&index| outline.enter(index)).collect::<Result<Vec<_>, _>>()?;
        if fields.is_empty() {
            return Err(empty_index_path());
        }
        fields.into_iter().try_fold(self, Self::own_field)
    }

    fn outline(&self) -> Outline<'_> {
        Outline { ty: self.ty(), depth: self.depth, given: Some(self) }.unwrapped()
    }

    fn own_field(mut self: &mut Self, field: Field) -> Result<&mut Self, Error> {
        while wraps(self.ty()) {
            self = self.inner()?;
        }
        let part = self.part(self.tag.field(field.def))?;
        let base = match core::mem::replace(&mut self.content, Content::Unset) {
            Content::Whole(value) => Base::Whole(value),
            content => {
                self.content = content;
                Base::Default
            }
        };
        let fields = content!(self, Content::Fields(_, fields) => fields, else Content::Fields(base, BTreeMap::new()));
        Ok(fields.entry(field.index()).or_insert(part))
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
            return Err(ty.is_not("a sequence or set"));
        }
        let part = self.part(self.tag.element(sequence.element()?.0))?;
        let elements = content!(self, Content::Elements(elements) => elements, else Content::Elements(Vec::new()));
        let index = elements.len();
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
            return Err(self.ty().is_not("a map"));
        }
        let key = Any::build(self.ty().key()?, |slot| slot.write(key))?;
        let part = self.part(self.tag.element(self.ty().element()?.0))?;
        let entries =
            content!(self, Content::Entries(entries) => entries, else Content::Entries(Vec::new()));
        let index = entries.len();
        entries.push((key, part));
        Ok(&mut entries[index].1)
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
            return Err(self.ty().is_not("an option, pointer or cell"));
        }
        let part = self.part(self.tag.element(self.ty().element()?.0))?;
        Ok(content!(self, Content::Inner(inner) => inner, else Content::Inner(Box::new(part))))
    }

    fn part(&self, tag: Tag) -> Result<Self, Error> {
        Ok(Self { tag, depth: deeper(self.depth)?, content: Content::Unset })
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
        Any::build(self.ty(), |slot| self.fill(slot))
    }

    fn fill(self, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
        let ty = slot.ty();
        match self.content {
            Content::Unset => unset(slot),
            Content::Whole(value) => slot.write(value),
            Content::Inner(inner) => slot.around(|slot| inner.fill(slot)),
            Content::Fields(Base::Variant(variant), fields) => {
                fill_fields(slot.variant(variant.index())?, &variant.def.record, fields)
            }
            Content::Fields(Base::Whole(whole), fields) => {
                let mut value = slot.write(whole)?;
                overwrite_fields(value.value_mut(), fields, LeftOut::Kept).map(|()| value)
            }
            Content::Fields(Base::Default, fields) => match ty.record() {
                Some(record) if ty.0.natives.default.is_none() => {
                    match record.is_open() || ty.0.is_run_time() {
                        true => fill_fields(slot.record()?, record, fields),
                        false => Err(closed(ty, record)),
                    }
                }
                _ => {
                    let mut value = slot.default()?;
                    overwrite_fields(value.value_mut(), fields, LeftOut::Defaulted).map(|()| value)
                }
            },
            Content::Elements(elements) => {
                let mut sequence = slot.sequence()?;
                for (index, element) in elements.into_iter().enumerate() {
                    let pushed = sequence.push(|slot| element.fill(slot));
                    pushed.map_err(|error| error.within(Segment::Index(index)))?;
                }
                sequence.finish()
            }
            Content::Entries(entries) => {
                let mut map = slot.default()?;
                for (key, value) in entries {
                    let segment = key.value().0.secret_if(self.tag.has(flag::SECRET)).as_segment();
                    (map.value_mut()
                        .0
                        .insert_entry_with(|slot| slot.write(key), |slot| value.fill(slot)))
                    .map_err(|error| error.within(segment))?;
                }
                Ok(map)
            }
        }?
        .validated()
    }

    /// Puts this builder's parts over a part of an enclosing value.
    fn overwrite(self, mut target: ValueMut<'_>, left_out: LeftOut) -> Result<(), Error> {
        match self.content {
            Content::Unset => Ok(()),
            Content::Fields(Base::Default, fields) => {
                overwrite_fields(target.reborrow(), fields, left_out)?;
                target.value().check_own_rules()
            }
            _ => target.0.assign(|slot| self.fill(slot)),
        }
    }
}

/// Makes a value of which nothing was given, so that each field of a struct is left out.
fn unset(slot: Slot<'_>) -> Result<Filled<'_>, Error> {
    let held = |ty: &Type| ty.held().filter(|_| wraps(*ty) && ty.kind() != Kind::Option);
    match core::iter::successors(Some(slot.ty()), held).last() {
        Some(inner) if inner.kind() != Kind::Struct || inner.0.natives.default.is_none() => {
            slot.default()
        }
        _ if wraps(slot.ty()) => slot.around(unset),
        _ => {
            let mut value = slot.default()?;
            overwrite_fields(value.value_mut(), BTreeMap::new(), LeftOut::Defaulted).map(|()| value)
        }
    }
}

fn fill_fields<'s>(
    mut partial: super::build::assemble::Partial<'s>,
    record: &Record,
    mut given: BTreeMap<usize, Builder>,
) -> Result<Filled<'s>, Error> {
    for (index, def) in record.fields().iter().enumerate() {
        match given.remove(&index).filter(|field| !matches!(field.content, Content::Unset)) {
            Some(field) => (partial.fill(index, |slot| field.fill(slot)))
                .map_err(|error| error.within(Segment::field(def.name)))?,
            None => partial.fill_with_default(index)?,
        }
    }
    partial.finish()
}

/// Whether the `default` attribute of a field that is left out replaces the value that it has.
#[derive(Clone, Copy, PartialEq)]
enum LeftOut {
    Kept,
    Defaulted,
}

fn overwrite_fields(
    target: ValueMut<'_>,
    mut given: BTreeMap<usize, Builder>,
    left_out: LeftOut,
) -> Result<(), Error> {
    for (field, mut value) in target.fields()?.filter(|(field, _)| field.is_exported()) {
        let builder = given.remove(&field.index());
        let is_whole =
            builder.as_ref().is_some_and(|builder| matches!(builder.content, Content::Whole(_)));
        if left_out == LeftOut::Defaulted
            && !is_whole
            && find_attr!(field.declared(), Default(_)).is_some()
        {
            value.0.assign(|slot| slot.field_default(field))?;
        }
        let written = builder.map_or(Ok(()), |builder| builder.overwrite(value, left_out));
        written.map_err(|error| error.within(Segment::field(field.name())))?;
    }
    Ok(())
}

impl core::fmt::Debug for Builder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Builder").field("ty", &self.ty()).finish_non_exhaustive()
    }
}
