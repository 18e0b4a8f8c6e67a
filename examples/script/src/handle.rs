//! A script's reference to a part of a Rust value: reading it, and assigning to its parts.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use rhai::{Dynamic, INT};
use rtype::{Any, Error, ErrorKind, Kind, Path, Reflect, Segment, Value, ValueMut};

use crate::convert::{content, content_mut, from_script, plain};
use crate::{Outcome, Script, thrown};

/// A shared root and a path into it. It borrows the root only while it is used, so a script can
/// keep any number of them.
#[derive(Clone)]
pub struct Handle {
    pub(crate) root: Rc<RefCell<Any>>,
    pub(crate) path: Path,
    /// False for what Rust gave by a shared reference.
    pub(crate) is_mutable: bool,
}

impl Handle {
    /// The handle of a whole value. To go on using the value, give an `Rc<RefCell<_>>` of it.
    pub fn new(value: impl Reflect + 'static) -> Self {
        Self::owning(Any::new(value))
    }

    pub(crate) fn owning(root: Any) -> Self {
        Self { root: Rc::new(RefCell::new(root)), path: Path::new(), is_mutable: true }
    }

    /// Gives the part to `read`.
    ///
    /// # Errors
    ///
    /// `Busy` while a method changes the root, `NotFound` if the part is gone, and those of `read`.
    pub fn read<T>(&self, read: impl FnOnce(Value<'_>) -> Result<T, Error>) -> Result<T, Error> {
        self.borrow()?.value().with_at(&self.path, read)?.map_err(|error| self.locate(error))
    }

    pub(crate) fn write<T>(
        &self,
        write: impl FnOnce(ValueMut<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.require_mutable()?;
        let written = self.borrow_mut()?.value_mut().with_at_mut(&self.path, write)?;
        written.map_err(|error| self.locate(error))
    }

    pub(crate) fn borrow(&self) -> Result<Ref<'_, Any>, Error> {
        self.root.try_borrow().map_err(|_| self.in_use())
    }

    pub(crate) fn borrow_mut(&self) -> Result<RefMut<'_, Any>, Error> {
        self.root.try_borrow_mut().map_err(|_| self.in_use())
    }

    fn in_use(&self) -> Error {
        let message = "the value is in use by a running method; use it after that has returned";
        self.locate(Error::new(ErrorKind::Busy, message))
    }

    pub(crate) fn require_mutable(&self) -> Result<(), Error> {
        let message = "this came from a `&` reference; get it from a method that gives `&mut`";
        let refusal = || self.locate(Error::new(ErrorKind::ReadOnly, message));
        self.is_mutable.then_some(()).ok_or_else(refusal)
    }

    pub(crate) fn locate(&self, error: Error) -> Error {
        self.path.segments().rev().cloned().fold(error, Error::within)
    }

    /// The handle of a field, element or entry.
    fn child(&self, key: &Dynamic) -> Result<Self, Error> {
        let segment = self.read(|parent| {
            let parent = content(parent)?.unwrap_or(parent);
            let text = key.to_string();
            match parent.kind() {
                _ if !key.is_int() && !key.is_string() && !key.is_char() => {
                    Err(Error::new(ErrorKind::TypeMismatch, "a key is an integer or a string"))
                }
                Kind::Map => Ok(Segment::key(text)),
                Kind::Struct if !parent.ty().field(&*text)?.is_exported() => Err(Error::new(
                    ErrorKind::ReadOnly,
                    format_args!("`{text}` is private; make it `pub`, or add a method"),
                )),
                Kind::Struct | Kind::Enum => Ok(Segment::field(text)),
                _ => match key.as_int().map(usize::try_from) {
                    Ok(Ok(index)) => Ok(Segment::Index(index)),
                    _ => Err(Error::new(
                        ErrorKind::NotFound,
                        format_args!("`{}` has no part `{text}`", parent.ty()),
                    )),
                },
            }
        })?;
        let mut child = self.clone();
        child.path.push(segment);
        Ok(child)
    }

    /// `self[key]` or `self.key`: a copy of a plain value, and a handle of any other.
    pub(crate) fn get(&self, key: &Dynamic) -> Result<Dynamic, Error> {
        let child = self.child(key)?;
        Ok(child.read(plain)?.unwrap_or_else(|| Dynamic::from(child)))
    }

    /// `self[key] = value` or `self.key = value`.
    pub(crate) fn set(
        &self,
        script: &Rc<Script>,
        key: Dynamic,
        value: Dynamic,
    ) -> Result<(), Error> {
        let child = self.child(&key)?;
        // After a change, Rhai writes back each step that led to it.
        if value.read_lock::<Self>().is_some_and(|it| it.shares_root(self) && it.path == child.path)
        {
            return Ok(());
        }
        let convert = |value, ty| from_script(script, value, ty).map_err(|it| child.locate(it));
        let parent = self.read(|parent| Ok(content(parent)?.unwrap_or(parent).ty()))?;
        let ty = match child.read(|old| Ok(old.ty())) {
            Err(error) if error.kind() == ErrorKind::NotFound && parent.kind() == Kind::Map => {
                let (key, value) =
                    (convert(key, parent.key()?)?, convert(value, parent.element()?)?);
                return self.write(|map| content_mut(map)?.insert_entry(key, value).map(drop));
            }
            ty => ty?,
        };
        let value = convert(value, ty)?;
        child.write(|mut old| old.set(value))
    }

    pub(crate) fn shares_root(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.root, &other.root)
    }

    pub(crate) fn len(&self) -> Result<INT, Error> {
        let len = self.read(|it| content(it)?.unwrap_or(it).len())?;
        Value::of(&len).to_i64()
    }
}

/// The elements, for a script's `for`.
impl IntoIterator for Handle {
    type Item = Outcome<Dynamic>;
    type IntoIter = Box<dyn Iterator<Item = Self::Item>>;

    fn into_iter(self) -> Self::IntoIter {
        match thrown(self.len()) {
            Ok(len) => Box::new((0..len).map(move |index| thrown(self.get(&index.into())))),
            Err(error) => Box::new([Err(error)].into_iter()),
        }
    }
}
