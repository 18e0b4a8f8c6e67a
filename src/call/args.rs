//! The arguments of a call: a tuple, or a list that is put together at run time.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};

use super::operand::Operand;
use crate::{Any, Owned, Reflect, Value, ValueMut};

/// One argument that lasts for `'a`: a reflected value or a reference to one, an [`Any`], an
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
/// [`Argument`]s, an [`Args`], or a `&mut Args`.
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

/// Seals [`Argument`].
pub trait Pass<'a>: Sized {
    /// Valid while `self` stays where it is. `is_transient` says that this is not for all of `'a`.
    #[doc(hidden)]
    fn operand(&mut self, is_transient: bool) -> Operand;

    /// Frees what is left when the value of its operand has been moved.
    ///
    /// # Safety
    ///
    /// `this` is gone afterwards.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn release(_this: *mut Self) {}

    #[doc(hidden)]
    fn into_item(self) -> Item<'a>;
}

/// Seals [`Arguments`].
pub trait PassAll<'a> {
    /// Gives `call` a vacant operand for a receiver, and then one for each argument.
    #[doc(hidden)]
    fn with_operands<R>(self, call: impl FnOnce(&mut [Operand]) -> R) -> R;
}

impl<'a, T: Reflect + 'a> Pass<'a> for T {
    #[inline(always)]
    fn operand(&mut self, is_transient: bool) -> Operand {
        Operand::typed(self, is_transient)
    }

    fn into_item(self) -> Item<'a> {
        if !crate::Type::of::<T>().is::<Any>() {
            return Item::Owned(Owned::new(self));
        }
        // SAFETY: `T` is `Any`, which has no lifetimes, and the original is not dropped.
        Item::Owned(unsafe { mem::transmute_copy::<_, Any>(&ManuallyDrop::new(self)) }.into())
    }
}

impl<'a, 'v: 'a> Pass<'a> for Owned<'v> {
    #[inline]
    fn operand(&mut self, is_transient: bool) -> Operand {
        Operand::held(self.value_mut().0, is_transient)
    }

    #[inline]
    unsafe fn release(this: *mut Self) {
        // SAFETY: the caller's obligation; this frees the memory and drops no value.
        unsafe { this.read().move_out(|_| ()) }
    }

    fn into_item(self) -> Item<'a> {
        Item::Owned(self)
    }
}

impl<'a, 'v: 'a> Pass<'a> for Value<'v> {
    #[inline(always)]
    fn operand(&mut self, _: bool) -> Operand {
        Operand::borrowed(self.0)
    }

    fn into_item(self) -> Item<'a> {
        Item::Shared(self)
    }
}

impl<'a, 'v: 'a> Pass<'a> for ValueMut<'v> {
    #[inline(always)]
    fn operand(&mut self, _: bool) -> Operand {
        Operand::borrowed(self.0.reborrow())
    }

    fn into_item(self) -> Item<'a> {
        Item::Exclusive(self)
    }
}

/// Runs `settle` on the operands when the call has returned or is unwinding.
struct Settled<'o, F: FnMut(&[Operand])> {
    operands: &'o mut [Operand],
    settle: F,
}

impl<F: FnMut(&[Operand])> Drop for Settled<'_, F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.settle)(self.operands);
    }
}

/// Drops what a call has left of one argument, also if the destructor of another panics.
///
/// Invariant: it owns `argument`, which is valid unless `operand` says that its value was moved.
struct Leftover<'o, 'a, T: Pass<'a>> {
    argument: *mut T,
    operand: &'o Operand,
    lasts: PhantomData<&'a ()>,
}

impl<'a, T: Pass<'a>> Drop for Leftover<'_, 'a, T> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.operand.is_moved() {
            // SAFETY: by the invariant.
            true => unsafe { T::release(self.argument) },
            // SAFETY: likewise.
            false => unsafe { self.argument.drop_in_place() },
        }
    }
}

macro_rules! tuples {
    ($($param:ident $at:tt)*;) => {
        impl<'a, $($param: Argument<'a>),*> PassAll<'a> for ($($param,)*) {
            #[inline(always)]
            #[allow(unused, dropping_copy_types, clippy::unused_unit, reason = "the empty tuple")]
            fn with_operands<R>(self, call: impl FnOnce(&mut [Operand]) -> R) -> R {
                let mut held = ($(ManuallyDrop::new(self.$at),)*);
                let held = ($(&raw mut held.$at,)*);
                // SAFETY: each pointer is the only way to its argument.
                let operands = &mut [Operand::vacant(), $($param::operand(unsafe { &mut *held.$at }, true)),*];
                let settle = |operands: &[Operand]| {
                    // This runs once, after the call.
                    drop(($(
                        Leftover::<$param> { argument: held.$at.cast(), operand: &operands[$at + 1], lasts: PhantomData },
                    )*));
                };
                call(Settled { operands, settle }.operands)
            }
        }
    };
    ($($param:ident $at:tt)*; $next:ident $next_at:tt $($rest:tt)*) => {
        tuples!($($param $at)*;);
        tuples!($($param $at)* $next $next_at; $($rest)*);
    };
}

tuples!(; A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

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
pub struct Args<'a>(Vec<Item<'a>>);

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

    /// Adds an argument. An [`Any`] stands for what it holds.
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

    fn lend<R>(&mut self, is_transient: bool, call: impl FnOnce(&mut [Operand]) -> R) -> R {
        let (mut few, mut many) = ([Operand::vacant(); 9], Vec::new());
        let operands = few.get_mut(..=self.len()).unwrap_or_else(|| {
            many.resize(self.len() + 1, Operand::vacant());
            &mut many
        });
        // From here on only the operands touch the items, until the call is over.
        let (first, len) = (self.0.as_mut_ptr(), self.len());
        for (index, operand) in operands[1..].iter_mut().enumerate() {
            // SAFETY: the index is in range.
            *operand = match unsafe { &mut *first.add(index) } {
                Item::Owned(owned) => owned.operand(is_transient),
                Item::Shared(value) => value.operand(is_transient),
                Item::Exclusive(value) => value.operand(is_transient),
            };
        }
        let settle = |operands: &[Operand]| {
            for index in (0..len).filter(|index| operands[index + 1].is_moved()) {
                // SAFETY: the index is in range, and nothing borrows an item that was moved.
                if let Item::Owned(owned) = unsafe { &mut *first.add(index) } {
                    // SAFETY: the callee has the value, so only its memory is left to free.
                    unsafe { mem::replace(owned, Owned::new(())).move_out(|_| ()) }
                }
            }
        };
        call(Settled { operands, settle }.operands)
    }
}

impl<'a, 'v: 'a> PassAll<'a> for Args<'v> {
    fn with_operands<R>(mut self, call: impl FnOnce(&mut [Operand]) -> R) -> R {
        self.lend(true, call)
    }
}

impl<'a, 'list: 'a> PassAll<'a> for &'list mut Args<'_> {
    fn with_operands<R>(self, call: impl FnOnce(&mut [Operand]) -> R) -> R {
        self.lend(false, call)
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
