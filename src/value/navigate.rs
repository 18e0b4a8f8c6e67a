//! Finding a part by name, key or path, written once for shared and exclusive values.

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::build::slot::Slot;
use super::flags::Tag;
use super::handles::keys::no_key;
use super::place::edit::out_of_range;
use super::place::{Place, Rights, Shared};
use crate::descriptor::flag;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::error::path::{Course, SegmentRef, Segments, Steps};
use crate::types::field::{Selector, empty_index_path};
use crate::{Error, Field, Kind, Path, Segment, Type};

/// A path, as text or parsed, for [`Value::at`](crate::Value::at).
///
/// ```
/// use rtype::{Path, Value};
///
/// let path: Path = "[1]".parse()?;
/// assert_eq!(Value::of(&[4, 2]).at(&path)?.to_i64()?, Value::of(&[4, 2]).at("[1]")?.to_i64()?);
/// # Ok::<(), rtype::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a path",
    note = "give text such as `\"servers[0].port\"`, or a `Path`; `index` takes a number"
)]
pub trait AsPath: Route {}

impl<P: ?Sized + Route> AsPath for P {}

/// Seals [`AsPath`].
pub trait Route {
    fn route(&self) -> Way<'_>;
}

pub enum Way<'p> {
    Text(&'p str),
    Parsed(&'p Path),
}

impl<'p> Way<'p> {
    pub(crate) fn parsed(self) -> Result<Cow<'p, Path>, Error> {
        match self {
            Self::Text(text) => text.parse().map(Cow::Owned),
            Self::Parsed(path) => Ok(Cow::Borrowed(path)),
        }
    }
}

impl Route for str {
    #[inline]
    fn route(&self) -> Way<'_> {
        Way::Text(self)
    }
}

impl Route for alloc::string::String {
    #[inline]
    fn route(&self) -> Way<'_> {
        Way::Text(self)
    }
}

impl Route for Path {
    #[inline]
    fn route(&self) -> Way<'_> {
        Way::Parsed(self)
    }
}

impl<P: ?Sized + Route> Route for &P {
    #[inline]
    fn route(&self) -> Way<'_> {
        P::route(self)
    }
}

impl<'a, R: Rights> Place<'a, R> {
    #[inline(always)]
    fn is_indirect(&self) -> bool {
        matches!(
            self.shape(),
            Shape::Pointer(_) | Shape::Any | Shape::SendAny | Shape::Interface(_)
        )
    }

    /// The value behind any pointers and interfaces, as Rust's `.` finds it.
    #[inline(always)]
    pub(crate) fn peeled(self) -> Result<Self, Error> {
        if self.is_indirect() { self.peel(false) } else { Ok(self) }
    }

    /// The value behind any pointers, interfaces and options.
    #[inline(always)]
    pub(crate) fn unwrapped(self) -> Result<Self, Error> {
        if self.is_indirect() || self.ty().kind() == Kind::Option {
            self.peel(true)
        } else {
            Ok(self)
        }
    }

    fn peel(mut self, options_too: bool) -> Result<Self, Error> {
        loop {
            let ty = self.ty();
            self = match ty.kind() {
                _ if self.is_indirect() => self.target()?,
                Kind::Option if options_too => {
                    self.payload().ok_or_else(|| error!(NotFound, "the `{ty}` is `None`"))?
                }
                _ => return Ok(self),
            };
        }
    }

    #[inline(always)]
    pub(crate) fn field(self, key: Selector<'_>) -> Result<Self, Error> {
        match key {
            Selector::Name(name) => (self.struct_field_named(name))
                .or_else(|this| this.rarely(move |this| this.any_field(Selector::Name(name)))),
            Selector::Index(index) => (self.struct_field_at(index))
                .or_else(|this| this.rarely(move |this| this.any_field(Selector::Index(index)))),
            Selector::Path(_) | Selector::Field(_) => self.any_field(key),
        }
    }

    #[inline(never)]
    fn any_field(self, key: Selector<'_>) -> Result<Self, Error> {
        let this = self.peeled()?;
        let ty = this.ty();
        let record = this.record().ok_or_else(|| ty.is_not("a struct, tuple or enum"))?;
        match key {
            Selector::Path(path) => {
                let (&last, via) = path.split_last().ok_or_else(empty_index_path)?;
                this.along(via)?.field(Selector::Index(last))
            }
            Selector::Field(field) => this.along(field.via)?.own_field(field),
            _ => this.along_to(ty.select(record, key)?),
        }
    }

    fn along_to(self, field: Field) -> Result<Self, Error> {
        self.along(field.via)?.own_field(field)
    }

    fn own_field(self, field: Field) -> Result<Self, Error> {
        let ty = self.ty();
        let def = self.record().and_then(|record| record.fields().get(field.index()));
        let is_own = def.is_some_and(|def| {
            core::ptr::eq(def, field.def)
                || def.name == field.name() && Type(def.descriptor) == field.ty()
        });
        is_own.then(|| self.field_at(field.index())).flatten().ok_or_else(|| ty.has_no(field))
    }

    /// Steps through the fields at these indexes, and the pointers and options that they are.
    pub(crate) fn along(mut self, via: &[usize]) -> Result<Self, Error> {
        let mut trail = Trail::default();
        for &index in via {
            let ty = self.ty();
            let record = self.record().ok_or_else(|| ty.is_not("a struct, tuple or enum"));
            let step = record.and_then(|record| ty.select(record, Selector::Index(index)));
            let inner = step.and_then(|field| {
                trail.push(field.name());
                self.own_field(field)?.unwrapped()
            });
            self = inner.map_err(|error| trail.locate(error))?;
        }
        Ok(self)
    }

    #[inline(always)]
    pub(crate) fn index(self, index: usize) -> Result<Self, Error> {
        self.vec_element(index).or_else(|this| {
            this.rarely(move |this| {
                this.peeled()?.element(index).map_err(|(ty, len)| match len {
                    Some(len) => out_of_range(ty, index, len),
                    None => ty.is_not("an array, slice or list"),
                })
            })
        })
    }

    /// The value of a map under `key`, which may be text or an integer that stands for one.
    pub(crate) fn get(self, key: Place<'_, Shared>) -> Result<Option<Self>, Error> {
        let map = self.peeled()?;
        let wanted = map.tag().element(map.ty().key()?.0);
        let key = as_key_of(wanted, key)?;
        match key.peeled()?.text() {
            Some(text) if !(key.ty().same_values(wanted.ty()) && wanted.has(flag::EXACT)) => {
                map.get_text(text)
            }
            _ => with_key(wanted, key, |key| map.lookup(key)),
        }
    }

    /// The value of a map under the key that `text` spells.
    pub(crate) fn get_text(self, text: &str) -> Result<Option<Self>, Error> {
        let map = match self.lookup_str(text) {
            Ok(found) => return Ok(found),
            Err(map) => map,
        };
        let wanted = map.tag().element(map.ty().key()?.0);
        if wanted.ty().kind() == Kind::Pointer
            && wanted.ty().held() == Some(Type::of::<str>())
            && !owns(wanted)
        {
            // A key that borrows cannot be made to look it up by.
            let spells =
                |key: Place<'_, Shared>| key.target().ok().and_then(Place::text) == Some(text);
            return Ok(map
                .entries()
                .into_iter()
                .flatten()
                .find(|(key, _)| spells(*key))
                .map(|entry| entry.1));
        }
        Slot::temporary(wanted.for_slot(), |slot| slot.parse(text), |key| map.lookup(key.value().0))
    }

    #[inline]
    pub(crate) fn at(self, way: Way<'_>) -> Result<Self, Error> {
        match way {
            Way::Text(text) => self.follow(Steps::new(text)),
            Way::Parsed(path) => self.follow(Segments::new(path)),
        }
    }

    fn follow<'t>(mut self, all: impl Course<'t>) -> Result<Self, Error> {
        let (mut steps, mut taken, mut first_secret) = (all.clone(), 0, usize::MAX);
        while !steps.is_done() {
            let next = if let Shape::Struct(_) = self.shape()
                && let Some(name) = steps.take_name()
            {
                self.field(Selector::Name(name))
            } else if let Shape::Vec(_) = self.shape()
                && let Some(index) = steps.take_index()
            {
                self.index(index)
            } else {
                let Some(step) = steps.next().transpose()? else { break };
                self.rarely(|this| {
                    let this = this.unwrapped()?;
                    if this.has_secret_keys() {
                        first_secret = first_secret.min(taken);
                    }
                    this.step(&step)
                })
            };
            self = next.map_err(|error| after(all.clone().take(taken), first_secret, error))?;
            taken += 1;
        }
        Ok(self)
    }

    /// One step of a path, through whatever pointers and options stand before it.
    #[inline]
    pub(crate) fn step(self, step: &SegmentRef<'_>) -> Result<Self, Error> {
        let this = self.unwrapped()?;
        match (step, this.ty().kind()) {
            (_, Kind::Cell | Kind::Weak) => Err(needs_guard(this.ty())),
            (SegmentRef::Field(text) | SegmentRef::Key(text), Kind::Map | Kind::Set) => {
                this.entry(text)
            }
            (SegmentRef::Index(index), Kind::Set) => this.entry(&index.to_string()),
            (SegmentRef::Index(index), Kind::Map) => {
                let (wanted, index) = (this.tag().element(this.ty().key()?.0), *index);
                match wanted.ty().kind().is_integer() {
                    true => {
                        let (ty, is_secret) = (this.ty(), this.has_secret_keys());
                        this.get(Place::of(&index))?
                            .ok_or_else(|| no_key(ty, is_secret, &index.to_string()))
                    }
                    false => this.entry(&index.to_string()),
                }
            }
            (SegmentRef::Index(index), Kind::Tuple) => this.field(Selector::Index(*index)),
            (SegmentRef::Index(index), _) => this.index(*index),
            (SegmentRef::Field(name) | SegmentRef::Key(name), _) => {
                this.field(Selector::Name(name))
            }
        }
    }
}

/// The names of the fields that a walk went through. It allocates only if that is very many.
#[derive(Default)]
struct Trail {
    first: [Option<&'static str>; 8],
    rest: Vec<&'static str>,
}

impl Trail {
    fn push(&mut self, name: &'static str) {
        match self.first.iter_mut().find(|slot| slot.is_none()) {
            Some(slot) => *slot = Some(name),
            None => self.rest.push(name),
        }
    }

    #[cold]
    fn locate(&self, error: Error) -> Error {
        let names = self.first.iter().flatten().chain(&self.rest);
        error.within_all(names.map(|&name| Segment::field(name)))
    }
}

/// Whether a key of this pointer type can be made and compared.
fn owns(key: Tag) -> bool {
    key.has(flag::EXACT)
        && matches!(key.ty().shape(), Shape::Pointer(pointer) if pointer.from_box.is_some())
}

/// `key`, or what it points to, whichever is of the type `wanted`.
fn as_key_of<'k>(wanted: Tag, mut key: Place<'k, Shared>) -> Result<Place<'k, Shared>, Error> {
    while key.is_indirect() && !key.ty().same_values(wanted.ty()) {
        key = key.target()?;
    }
    Ok(key)
}

/// Runs `then` on `key` as a value of the type `wanted`, converting text or an integer.
pub(crate) fn with_key<T>(
    wanted: Tag,
    key: Place<'_, Shared>,
    then: impl FnOnce(Place<'_, Shared>) -> Result<T, Error>,
) -> Result<T, Error> {
    let key = as_key_of(wanted, key)?;
    if key.ty().same_values(wanted.ty()) {
        return then(key);
    }
    Slot::temporary(
        wanted.for_slot(),
        |slot| match (key.text(), key.scalar()) {
            (Some(text), _) => slot.parse(text),
            (_, Some(scalar)) => slot.scalar(scalar),
            _ => Err(wanted.ty().mismatch(key.ty())),
        },
        |key| then(key.value().0),
    )
}

#[cold]
pub(crate) fn needs_guard(holder: Type) -> Error {
    error!(
        TypeMismatch,
        "the path goes into a `{holder}`, which needs a guard; follow it with `with_at` or `with_at_mut`"
    )
}

/// Puts the steps that succeeded, up to the first that spells a secret key, before the path of
/// `error`.
#[cold]
pub(super) fn after<'t>(
    taken: impl Iterator<Item = Result<SegmentRef<'t>, Error>>,
    first_secret: usize,
    error: Error,
) -> Error {
    let mut segments: Vec<_> = taken.flatten().map(SegmentRef::into_segment).collect();
    if first_secret < segments.len() {
        segments.splice(first_secret.., [Segment::SECRET_KEY]);
    }
    error.within_all(segments.into_iter())
}
