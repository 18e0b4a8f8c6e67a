//! The arguments of a call: a tuple, or a list that is put together at run time.

use alloc::vec::Vec;
use core::fmt;
use core::mem;

use super::operand::{Pass, PassAll};
use crate::{Owned, Value, ValueMut};

/// One argument that lasts for `'a`: a reflected value or a reference to one, an [`Any`](crate::Any), an
/// [`Owned`], a [`Value`] or a [`ValueMut`].
///
/// It is coerced as Rust would coerce a reference: through pointers, from `String` to `str`, from
/// an array or `Vec` to a slice, and to a `dyn Trait`. A borrowed scalar is copied.
///
/// ```
/// use rtype::{Any, Value};
///
/// let len: fn(&str) -> usize = str::len;
/// assert_eq!(Value::of(&len).invoke(("abc",))?.take::<usize>()?, 3);
/// assert_eq!(Value::of(&len).invoke((Any::new(String::from("ab")),))?.take::<usize>()?, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
pub trait Argument<'a>: Pass<'a> {}

impl<'a, T: Pass<'a>> Argument<'a> for T {}

/// The arguments of a call whose result may borrow for `'a`: a tuple of up to twelve
/// [`Argument`]s, an [`Args`], or a `&mut Args`. A `&mut` slice or `Vec` of
/// [`SendAny`](crate::SendAny) is like a `&mut Args` that can live across an `.await` in any task.
///
/// ```
/// use rtype::{Args, Value};
///
/// let max: fn(u8, u8) -> u8 = u8::max;
/// assert_eq!(Value::of(&max).invoke((1u8, 2u8))?.take::<u8>()?, 2);
/// assert_eq!(Value::of(&max).invoke(Args::from_iter([4u8, 3]))?.take::<u8>()?, 4);
/// # Ok::<(), rtype::Error>(())
/// ```
pub trait Arguments<'a>: PassAll<'a> {}

impl<'a, T: PassAll<'a>> Arguments<'a> for T {}

/// An argument in a list.
pub enum Item<'a> {
    Owned(Owned<'a>),
    Shared(Value<'a>),
    Exclusive(ValueMut<'a>),
}

/// A list of arguments that is put together at run time.
///
/// A call that is given `&mut Args` leaves the list whole if it refuses to run, and its result
/// may borrow from the values that the list owns. An argument that was moved becomes `()`.
///
/// ```
/// use rtype::{Args, Value};
///
/// let repeat: fn(&str, usize) -> String = str::repeat;
/// let mut args = Args::new();
/// args.push(String::from("ab"));
/// assert!(Value::of(&repeat).invoke(&mut args).is_err());
/// args.push(2usize);
/// assert_eq!(Value::of(&repeat).invoke(&mut args)?.take::<String>()?, "abab");
/// assert_eq!(args.take(0).unwrap().take::<String>()?, "ab");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Default)]
pub struct Args<'a>(pub(super) Vec<Item<'a>>);

impl<'a> Args<'a> {
    /// An empty list.
    ///
    /// ```
    /// # use rtype::Args;
    /// assert_eq!(Args::new().len(), 0);
    /// ```
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds an argument. An [`Any`](crate::Any) stands for what it holds.
    ///
    /// ```
    /// # use rtype::{Any, Args, Type};
    /// let mut args = Args::new();
    /// args.push(Any::new(7u8));
    /// assert_eq!(args.get(0).unwrap().ty(), Type::of::<u8>());
    /// ```
    pub fn push(&mut self, argument: impl Argument<'a>) {
        self.0.push(argument.into_item());
    }

    /// The number of arguments.
    ///
    /// ```
    /// # use rtype::Args;
    /// assert_eq!(Args::from_iter([1u8, 2]).len(), 2);
    /// ```
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    ///
    /// ```
    /// # use rtype::Args;
    /// assert!(Args::new().is_empty() && !Args::from_iter([1u8]).is_empty());
    /// ```
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The argument at `index`, to read.
    ///
    /// ```
    /// # use rtype::Args;
    /// assert_eq!(Args::from_iter([1u8, 2]).get(1).unwrap().to_u64()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn get(&self, index: usize) -> Option<Value<'_>> {
        self.iter().nth(index)
    }

    /// The argument at `index`, to change, unless it is a shared [`Value`].
    ///
    /// ```
    /// # use rtype::Args;
    /// let mut args = Args::from_iter([1u8]);
    /// args.get_mut(0).unwrap().set_int(5)?;
    /// assert_eq!(args.get(0).unwrap().to_u64()?, 5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn get_mut(&mut self, index: usize) -> Option<ValueMut<'_>> {
        match self.0.get_mut(index)? {
            Item::Owned(owned) => Some(owned.value_mut()),
            Item::Exclusive(value) => Some(value.reborrow()),
            Item::Shared(_) => None,
        }
    }

    /// The arguments, in order.
    ///
    /// ```
    /// # use rtype::{Any, Args, Kind, Value};
    /// let args = Args::from_iter([Any::new(1u8), Any::new(true)]);
    /// assert!(args.iter().map(Value::kind).eq([Kind::U8, Kind::Bool]));
    /// ```
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        self.0.iter().map(|item| match item {
            Item::Owned(owned) => owned.value(),
            Item::Shared(value) => *value,
            Item::Exclusive(value) => value.value(),
        })
    }

    /// Takes the argument at `index` if the list owns it, and leaves `()`.
    ///
    /// ```
    /// # use rtype::Args;
    /// let mut args = Args::from_iter([7u8]);
    /// assert_eq!(args.take(0).unwrap().take::<u8>()?, 7);
    /// assert!(args.get(0).unwrap().ty().is::<()>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn take(&mut self, index: usize) -> Option<Owned<'a>> {
        match self.0.get_mut(index)? {
            Item::Owned(owned) => Some(mem::replace(owned, Owned::new(()))),
            Item::Shared(_) | Item::Exclusive(_) => None,
        }
    }
}

impl<'a, T: Argument<'a>> FromIterator<T> for Args<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(arguments: I) -> Self {
        Self(arguments.into_iter().map(Pass::into_item).collect())
    }
}

impl fmt::Debug for Args<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
