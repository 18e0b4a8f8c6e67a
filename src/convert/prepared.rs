//! Paths whose names are looked up once.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::error::error;
use crate::value::handles::keys::parses_every_key;
use crate::value::navigate::{Way, needs_guard};
use crate::value::place::{Jump, Place, Rights};
use crate::{AsPath, Error, Field, Kind, Path, Segment, Type, Value, ValueMut};

/// A path that is checked against one type, to follow in many values of it.
///
/// It finds what [`Value::at`] finds. A run of fields and array elements costs one addition, and
/// nothing is allocated unless it goes into a set, or a map has keys that cannot be parsed, or that
/// own memory and are not `String`s.
///
/// ```
/// use rtype::{Reflect, Type, Value, ValueMut};
///
/// #[derive(Reflect)]
/// struct Server { pub ports: [u16; 2] }
///
/// let backup = Type::of::<Server>().prepare("ports[1]")?;
/// assert_eq!(backup.target(), Some(Type::of::<u16>()));
///
/// let mut server = Server { ports: [80, 0] };
/// backup.get_mut(ValueMut::of(&mut server))?.set_int(8080)?;
/// assert_eq!(backup.get(Value::of(&server))?.to_u64()?, 8080);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone)]
pub struct PreparedPath {
    first: Jump,
    rest: Vec<Hop>,
    path: Path,
    target: Option<Type>,
}

#[derive(Clone)]
enum Hop {
    Jump(Jump),
    /// Through pointers and options.
    Inward,
    Element(usize),
    /// Into a map whose keys are `String`s.
    Entry(String),
    /// A step that only the value can resolve.
    Open(Segment),
}

impl Type {
    /// Checks `path` against this type, and looks up its names.
    ///
    /// ```
    /// let error = rtype::Type::of::<Vec<(u8, u8)>>().prepare("[0].2").unwrap_err();
    /// assert_eq!(error.kind(), rtype::ErrorKind::NotFound);
    /// ```
    ///
    /// # Errors
    ///
    /// `Syntax` for the path's text. `NotFound`, `Ambiguous` or `TypeMismatch` for a step that no
    /// value of this type has, with the path up to it. Like [`Value::at`], it does not go into a
    /// cell, lock or weak pointer.
    pub fn prepare(self, path: impl AsPath) -> Result<PreparedPath, Error> {
        let path = path.route().parsed()?;
        let mut prepared = PreparedPath {
            first: Jump::stay(self),
            rest: Vec::new(),
            path: Path::new(),
            target: Some(self),
        };
        for segment in path.segments() {
            (prepared.add(segment))
                .map_err(|error| error.within_all(prepared.path.segments().cloned()))?;
            prepared.path.push(segment.clone());
        }
        Ok(prepared)
    }
}

impl PreparedPath {
    /// The type that it starts from.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Vec<u8>>().prepare("[0]")?.root(), Type::of::<Vec<u8>>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn root(&self) -> Type {
        self.first.from()
    }

    /// The type that it leads to, unless that depends on a variant, an `Any` or a `dyn Trait`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Vec<u8>>().prepare("[0]")?.target(), Some(Type::of::<u8>()));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn target(&self) -> Option<Type> {
        self.target
    }

    /// Its steps.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Vec<(u8, u8)>>().prepare("[0].1")?.path().len(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The part of `value` that it leads to.
    ///
    /// ```
    /// use rtype::{Type, Value};
    ///
    /// let second = Type::of::<Vec<u8>>().prepare("[1]")?;
    /// assert_eq!(second.get(Value::of(&vec![4u8, 2]))?.to_i64()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` unless `value` is, or points to, a [`root`](Self::root). Otherwise as for
    /// [`Value::at`].
    #[inline]
    pub fn get<'a>(&self, value: Value<'a>) -> Result<Value<'a>, Error> {
        self.follow(value.0).map(Value)
    }

    /// The part of `value` that it leads to, to change.
    ///
    /// ```
    /// use rtype::{Type, ValueMut};
    ///
    /// let mut list = vec![4u8, 2];
    /// Type::of::<Vec<u8>>().prepare("[1]")?.get_mut(ValueMut::of(&mut list))?.set_int(5)?;
    /// assert_eq!(list, [4, 5]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get), and `ReadOnly` at a pointer that is shared.
    #[inline]
    pub fn get_mut<'a>(&self, value: ValueMut<'a>) -> Result<ValueMut<'a>, Error> {
        self.follow(value.0).map(ValueMut)
    }

    #[inline]
    fn follow<'a, R: Rights>(&self, place: Place<'a, R>) -> Result<Place<'a, R>, Error> {
        let plain = if self.rest.is_empty() { self.first.take(place) } else { Err(place) };
        plain.or_else(|place| self.follow_hops(place))
    }

    #[inline(never)]
    fn follow_hops<'a, R: Rights>(&self, mut place: Place<'a, R>) -> Result<Place<'a, R>, Error> {
        while place.ty() != self.root() {
            place = match place.ty().kind() {
                Kind::Pointer | Kind::Interface => place.target()?,
                _ => return Err(self.root().mismatch(place.ty())),
            };
        }
        place.either(
            |root| self.rest.iter().try_fold(self.first.take(root).ok()?, |at, hop| hop.take(at)),
            // The plain way words the error.
            |root| root.at(Way::Parsed(&self.path)),
        )
    }

    fn add(&mut self, segment: &Segment) -> Result<(), Error> {
        let Some(ty) = self.inward() else {
            self.hop(Hop::Open(segment.clone()), None);
            return Ok(());
        };
        match (segment, ty.kind()) {
            (_, Kind::Cell | Kind::Weak) => Err(needs_guard(ty)),
            (_, Kind::Map | Kind::Set) => self.add_entry(ty, segment),
            (&Segment::Index(index), Kind::Tuple) => self.add_field(ty, ty.field(index)?),
            (&Segment::Index(index), Kind::Array) => self.jump(ty, |jump| jump.into_element(index)),
            (&Segment::Index(index), Kind::Slice | Kind::List) => {
                self.hop(Hop::Element(index), ty.held());
                Ok(())
            }
            (Segment::Index(_), _) => Err(ty.is_not("an array, slice or list")),
            (Segment::Field(name) | Segment::Key(name), Kind::Enum) => {
                self.hop(Hop::Open(segment.clone()), variant_field_type(ty, name)?);
                Ok(())
            }
            (Segment::Field(name) | Segment::Key(name), _) => {
                self.add_field(ty, ty.field(&**name)?)
            }
        }
    }

    /// Goes through the pointers and options that stand before a step, to the type behind them.
    fn inward(&mut self) -> Option<Type> {
        let outer = self.target?;
        let inner = crate::types::promotion::behind_pointers(outer);
        if inner.kind() == Kind::Interface {
            return None;
        }
        if inner != outer {
            self.hop(Hop::Inward, Some(inner));
        }
        Some(inner)
    }

    fn add_field(&mut self, mut owner: Type, field: Field) -> Result<(), Error> {
        for &index in field.via {
            self.jump(owner, |jump| jump.into_field(index))?;
            owner = self.inward().ok_or_else(|| owner.has_no(field))?;
        }
        self.jump(owner, |jump| jump.into_field(field.index()))
    }

    fn add_entry(&mut self, map: Type, segment: &Segment) -> Result<(), Error> {
        let text = match segment {
            Segment::Field(text) | Segment::Key(text) => text.to_string(),
            Segment::Index(index) => index.to_string(),
        };
        let key = map.key()?;
        if parses_every_key(key) {
            key.parse(&text)?;
        }
        let is_by_string = key.is::<String>() && map.kind() == Kind::Map;
        let hop = if is_by_string { Hop::Entry(text) } else { Hop::Open(segment.clone()) };
        self.hop(hop, map.held());
        Ok(())
    }

    /// Lengthens the jump that the path ends with, or starts one at `from`.
    fn jump(
        &mut self,
        from: Type,
        lengthen: impl FnOnce(Jump) -> Result<Jump, Error>,
    ) -> Result<(), Error> {
        let jump = match self.rest.last_mut() {
            None => &mut self.first,
            Some(Hop::Jump(jump)) => jump,
            Some(_) => {
                self.rest.push(Hop::Jump(Jump::stay(from)));
                return self.jump(from, lengthen);
            }
        };
        *jump = lengthen(*jump)?;
        self.target = Some(jump.to());
        Ok(())
    }

    fn hop(&mut self, hop: Hop, target: Option<Type>) {
        self.rest.push(hop);
        self.target = target;
    }
}

/// The type of the field `name`, if it is the same in all variants that have one.
fn variant_field_type(ty: Type, name: &str) -> Result<Option<Type>, Error> {
    let mut types = ty.variants().filter_map(|variant| variant.field(name).ok()).map(Field::ty);
    let first = types
        .next()
        .ok_or_else(|| error!(NotFound, "no variant of `{ty}` has a field `{name}`"))?;
    Ok(types.all(|other| other == first).then_some(first))
}

impl Hop {
    #[inline(always)]
    fn take<'a, R: Rights>(&self, place: Place<'a, R>) -> Option<Place<'a, R>> {
        match *self {
            Self::Jump(ref jump) => jump.take(place).ok(),
            Self::Element(index) => place.index(index).ok(),
            Self::Inward => place.rarely(|place| place.unwrapped().ok()),
            Self::Entry(ref key) => place.rarely(|place| place.lookup(Place::of(key)).ok()?),
            Self::Open(ref segment) => place.rarely(|place| place.step(&segment.as_step()).ok()),
        }
    }
}

impl fmt::Display for PreparedPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

impl fmt::Debug for PreparedPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} in `{}`", self.path, self.root())
    }
}
