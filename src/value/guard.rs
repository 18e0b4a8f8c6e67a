//! Values behind cells, locks and weak pointers.

use super::locks::Wait;
use super::place::{Exclusive, Held, Shared};
use crate::{Error, Value, ValueMut};

/// Keeps a cell borrowed, a lock held or a weak pointer's target alive.
///
/// ```
/// let cell = std::cell::RefCell::new(7);
/// let guard = rtype::Value::of(&cell).borrow()?;
/// assert_eq!(guard.value().to_i64()?, 7);
/// assert!(cell.try_borrow_mut().is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
#[must_use = "dropping a guard releases what it keeps"]
pub struct Guard<'a>(Held<'a, Shared>);

/// Keeps a cell or lock for writing.
///
/// For a `Cell` or an atomic it holds a copy, and stores that when it drops if it has changed.
///
/// ```
/// let cell = std::sync::Mutex::new(7);
/// rtype::Value::of(&cell).borrow_mut()?.value_mut().set_int(8)?;
/// assert_eq!(*cell.lock().unwrap(), 8);
/// # Ok::<(), rtype::Error>(())
/// ```
#[must_use = "dropping a guard releases what it keeps"]
pub struct GuardMut<'a>(Held<'a, Exclusive>);

impl Guard<'_> {
    /// The guarded value.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&std::cell::Cell::new(7)).borrow()?.value().to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.0.shared())
    }
}

impl GuardMut<'_> {
    /// The guarded value, to read.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&std::cell::Cell::new(7)).borrow_mut()?.value().to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.0.shared())
    }

    /// The guarded value, to change.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let cell = std::cell::Cell::new(7);
    /// Value::of(&cell).borrow_mut()?.value_mut().set_int(8)?;
    /// assert_eq!(cell.get(), 8);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        ValueMut(self.0.exclusive())
    }
}

impl<'a> Value<'a> {
    /// Reads a cell, lock or atomic, without blocking.
    ///
    /// ```
    /// use rtype::{ErrorKind, Value};
    ///
    /// let cell = std::cell::RefCell::new(7);
    /// assert_eq!(Value::of(&cell).borrow()?.value().to_i64()?, 7);
    /// let _writer = cell.borrow_mut();
    /// assert_eq!(Value::of(&cell).borrow().unwrap_err().kind(), ErrorKind::Busy);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy` if it is in use or poisoned, and `TypeMismatch` for other kinds.
    pub fn borrow(self) -> Result<Guard<'a>, Error> {
        self.0.peeled()?.lock(Wait::Never).map(Guard)
    }

    /// As [`borrow`](Self::borrow), but waits for a lock that another thread has.
    ///
    /// It gives `Busy` where the wait could not end: if this thread holds the lock through rtype,
    /// or holds one that the lock's owner waits for in this same way.
    #[allow(dead_code, reason = "only formats wait like this")]
    pub(crate) fn borrow_waiting(self) -> Result<Guard<'a>, Error> {
        self.0.peeled()?.lock(Wait::Always).map(Guard)
    }

    /// Takes a cell, lock or atomic for writing, without blocking.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let shared = std::rc::Rc::new(std::cell::RefCell::new(7));
    /// Value::of(&shared).borrow_mut()?.value_mut().set_int(8)?;
    /// assert_eq!(shared.take(), 8);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`borrow`](Self::borrow), and `ReadOnly` in a private field.
    pub fn borrow_mut(self) -> Result<GuardMut<'a>, Error> {
        self.0.peeled()?.lock(Wait::Never).map(GuardMut)
    }

    /// The target of a weak pointer, unless it is gone.
    ///
    /// ```
    /// let strong = std::rc::Rc::new(7);
    /// let weak = std::rc::Rc::downgrade(&strong);
    /// assert_eq!(rtype::Value::of(&weak).upgrade()?.unwrap().value().to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    pub fn upgrade(self) -> Result<Option<Guard<'a>>, Error> {
        self.0.peeled()?.upgrade().map(|held| held.map(Guard))
    }
}
