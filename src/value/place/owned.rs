//! An owned value of any type, in two words.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::alloc::Layout;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};

use super::Place;
use crate::descriptor::address::Address;
use crate::descriptor::memory::{Allocation, fits};
use crate::descriptor::{Descriptor, flag};
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::{Any, Error, Reflect, Type, Value, ValueMut};

type Word = MaybeUninit<*mut u8>;

/// An owned value that may borrow for `'a`, such as the result of a method.
///
/// [`Any`] is the form that borrows nothing.
///
/// ```
/// use rtype::Owned;
///
/// let text = String::from("local");
/// let owned = Owned::new(text.as_str());
/// assert_eq!(owned.value().as_str()?, "local");
/// assert!(owned.into_any().is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
// Invariant: `word` holds a value of the tag's sized type if that fits a word, and otherwise
// points to an `Allocation` that holds one. The value is valid for `'a`, and `'static` if the tag
// has `EXACT`. The word is a cell because the value may contain one.
pub struct Owned<'a> {
    tag: Tag,
    word: UnsafeCell<Word>,
    borrows: PhantomData<&'a ()>,
}

#[inline]
fn is_inline(ty: Type) -> bool {
    fits(ty.layout(), Layout::new::<Word>())
}

impl<'a> Owned<'a> {
    /// Takes `value`, and allocates only if it does not fit a word.
    ///
    /// ```
    /// use rtype::Owned;
    ///
    /// let local = 7;
    /// assert_eq!(Owned::new(&local).value().to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn new<T: Reflect + 'a>(value: T) -> Self {
        // SAFETY: `T` outlives `'a`, and its descriptor is exact only if it cannot borrow.
        unsafe { Self::with_tag(value, Tag::new(T::DESCRIPTOR, 0)) }
    }

    #[inline]
    pub(crate) fn new_static<T: Reflect + 'static>(value: T) -> Self {
        // SAFETY: `T` is `'static`.
        unsafe { Self::with_tag(value, Tag::new(T::DESCRIPTOR, flag::EXACT)) }
    }

    /// Takes a value of any type, with nothing to see inside.
    pub(crate) fn opaque<T: 'static>(value: T) -> Self {
        let descriptor = const { &Descriptor::unreflected::<T>() };
        // SAFETY: the descriptor is made for `T`, which is `'static`.
        unsafe { Self::with_tag(value, Tag::new(descriptor, flag::EXACT)) }
    }

    /// # Safety
    ///
    /// `tag` must describe `T`, and may have `EXACT` only if that is `'static`.
    #[inline]
    unsafe fn with_tag<T: 'a>(value: T, tag: Tag) -> Self {
        let mut word = Word::uninit();
        if fits(Layout::new::<T>(), Layout::new::<Word>()) {
            // SAFETY: a `T` fits the word.
            unsafe { word.as_mut_ptr().cast::<T>().write(value) }
        } else {
            word.write(Box::into_raw(Box::new(value)).cast());
        }
        Self { tag, word: word.into(), borrows: PhantomData }
    }

    /// Makes a value of the tag's type by calling `write` on the place for it.
    ///
    /// # Safety
    ///
    /// If `write` succeeds it must have written a value that meets the invariant with `tag`.
    #[inline]
    pub(crate) unsafe fn emplace<E: From<Error>>(
        tag: Tag,
        write: impl FnOnce(*mut u8) -> Result<(), E>,
    ) -> Result<Self, E> {
        let ty = tag.ty();
        crate::value::build::slot::require_sized(ty)?;
        let mut word = Word::uninit();
        let allocation = (!is_inline(ty)).then(|| Allocation::new(ty.layout())).transpose()?;
        write(allocation.as_ref().map_or(word.as_mut_ptr().cast(), Allocation::as_ptr))?;
        if let Some(allocation) = allocation {
            word.write(allocation.leak());
        }
        Ok(Self { tag, word: word.into(), borrows: PhantomData })
    }

    /// Moves the value at `source` in. Like `Box::new`, it aborts without memory.
    ///
    /// # Safety
    ///
    /// `source` must own a value of a sized type that meets the invariant with `tag`.
    #[inline(always)]
    pub(crate) unsafe fn relocate(tag: Tag, source: *const u8) -> Self {
        let layout = tag.ty().layout();
        let write = |place| {
            // SAFETY: the place is new, and has room for the value.
            unsafe { core::ptr::copy_nonoverlapping(source, place, layout.size()) };
            Ok::<(), Error>(())
        };
        // SAFETY: the caller's obligation.
        unsafe { Self::emplace(tag, write) }
            .unwrap_or_else(|_| alloc::alloc::handle_alloc_error(layout))
    }

    /// The field of a struct or variant that has no other and no destructor, or else `self` again.
    pub(crate) fn into_only_field(self) -> Result<Self, Self> {
        let place = self.value().0;
        let record = place.record().filter(|record| record.all.len() == 1 && !record.has_drop);
        let Some(field) = record.and_then(|_| place.field_at(0)) else { return Err(self) };
        let (tag, offset) =
            (field.tag(), field.address().data.addr() - place.address().data.addr());
        // SAFETY: the value owns nothing but this field, which borrows no longer than it does.
        Ok(unsafe { self.move_out(|whole| Self::relocate(tag, whole.wrapping_add(offset))) })
    }

    /// The address and tag of the value, with the rights that `this` has.
    ///
    /// # Safety
    ///
    /// `this` must borrow a valid `Owned`.
    #[inline]
    pub(crate) unsafe fn content(this: *const Self) -> (Address, Tag) {
        // SAFETY: the caller's obligation; no reference is made, so no right is lost.
        let (tag, word) = unsafe { ((*this).tag, UnsafeCell::raw_get(&raw const (*this).word)) };
        // SAFETY: by the invariant, a word that does not hold the value holds a pointer.
        let data = if is_inline(tag.ty()) { word.cast() } else { unsafe { (*word).assume_init() } };
        (Address::thin(data), tag)
    }

    /// The type of the value.
    ///
    /// ```
    /// use rtype::{Owned, Type};
    ///
    /// assert_eq!(Owned::new("text").ty(), Type::of::<&str>());
    /// ```
    #[inline]
    pub fn ty(&self) -> Type {
        self.tag.ty()
    }

    /// The value, to read.
    ///
    /// ```
    /// use rtype::Owned;
    ///
    /// assert_eq!(Owned::new("text").value().as_str()?, "text");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value(&self) -> Value<'_> {
        // SAFETY: `self` is borrowed.
        let (address, tag) = unsafe { Self::content(self) };
        // SAFETY: by the invariant.
        Value(unsafe { Place::new(address, tag) })
    }

    /// The value, to change.
    ///
    /// ```
    /// use rtype::Owned;
    ///
    /// let mut local = 7;
    /// Owned::new(&mut local).value_mut().set_int(8)?;
    /// assert_eq!(local, 8);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        // SAFETY: `self` is borrowed.
        let (address, tag) = unsafe { Self::content(core::ptr::from_mut(self)) };
        // SAFETY: by the invariant, and `self` is borrowed exclusively.
        ValueMut(unsafe { Place::new(address, tag) })
    }

    /// Gives up the lifetime.
    ///
    /// ```
    /// use rtype::{ErrorKind, Owned, Type};
    ///
    /// assert_eq!(Owned::new(7u8).into_any()?.ty(), Type::of::<u8>());
    /// assert_eq!(Owned::new(&7u8).into_any().unwrap_err().kind(), ErrorKind::Lifetime);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Lifetime` if the value may borrow, and `ReadOnly` if it came from a private field.
    #[inline]
    pub fn into_any(self) -> Result<Any, Error> {
        self.tag.require_usable()?;
        let this = ManuallyDrop::new(self);
        // SAFETY: the value is `'static` since it is exact, and `this` is not dropped.
        let word = unsafe { this.word.get().read() }.into();
        Ok(Any::from_owned(Owned { tag: this.tag, word, borrows: PhantomData }))
    }

    /// Takes the value out as a `T`.
    ///
    /// ```
    /// use rtype::Owned;
    ///
    /// assert_eq!(Owned::new(7u8).take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch`, `Lifetime` or `ReadOnly`, as for [`Value::downcast`]. The value is dropped
    /// then; [`try_take`](Self::try_take) gives it back.
    #[inline(always)]
    pub fn take<T: 'static>(self) -> Result<T, Error> {
        self.try_take().map_err(|this| this.tag.is_no::<T>())
    }

    /// Takes the value out if it is a `T`.
    ///
    /// ```
    /// use rtype::Owned;
    ///
    /// let owned = Owned::new('a').try_take::<u8>().unwrap_err();
    /// assert_eq!(owned.try_take::<char>().ok(), Some('a'));
    /// ```
    ///
    /// # Errors
    ///
    /// This value again, where [`take`](Self::take) fails.
    #[inline(always)]
    pub fn try_take<T: 'static>(self) -> Result<T, Self> {
        if !self.tag.is_usable_as::<T>() {
            return Err(self);
        }
        let this = ManuallyDrop::new(self);
        // SAFETY: it is a `T` up to lifetimes, which are all `'static`, so by the invariant the
        // word holds a `T` or the raw form of a `Box` of one. Reading moves it.
        Ok(unsafe {
            match fits(Layout::new::<T>(), Layout::new::<Word>()) {
                true => this.word.get().cast::<T>().read(),
                false => *this.word.get().cast::<Box<T>>().read(),
            }
        })
    }

    /// As [`Place::plain`], with no look at the layout.
    #[cfg(feature = "json")]
    #[inline(always)]
    pub(crate) fn plain<T: 'static>(&self) -> Option<&T> {
        if !self.tag.is_plain::<T>() {
            return None;
        }
        // SAFETY: it is a `T` up to lifetimes, which are all `'static`, so by the invariant the
        // word holds a `T` or points to one. `self` is borrowed.
        Some(unsafe {
            match fits(Layout::new::<T>(), Layout::new::<Word>()) {
                true => &*self.word.get().cast::<T>(),
                false => &*self.word.get().cast::<*const T>().read(),
            }
        })
    }

    #[inline]
    pub(crate) fn tag(&self) -> Tag {
        self.tag
    }

    pub(crate) fn is_inline(&self) -> bool {
        is_inline(self.ty())
    }

    pub(crate) fn secret_if(mut self, is_secret: bool) -> Self {
        self.tag = self.tag.secret_if(is_secret);
        self
    }

    /// Calls `take` on the value's address, and then frees the memory without dropping it.
    ///
    /// # Safety
    ///
    /// `take` becomes the owner of the value, even if it panics.
    #[inline]
    pub(crate) unsafe fn move_out<R>(self, take: impl FnOnce(*mut u8) -> R) -> R {
        let mut this = ManuallyDrop::new(self);
        // SAFETY: `this` is never used again.
        let (data, _allocation) = unsafe { this.release() };
        take(data)
    }

    /// # Safety
    ///
    /// The caller owns the value and its memory from here on.
    #[inline]
    unsafe fn release(&mut self) -> (*mut u8, Option<Allocation>) {
        // SAFETY: `self` is borrowed.
        let (Address { data, .. }, tag) = unsafe { Self::content(core::ptr::from_mut(self)) };
        // SAFETY: by the invariant.
        (
            data,
            (!is_inline(tag.ty())).then(|| unsafe { Allocation::adopt(data, tag.ty().layout()) }),
        )
    }
}

impl Owned<'static> {
    /// Makes a value of type `ty`, with every lifetime in it `'static`.
    #[inline]
    pub(crate) fn build<E: From<Error>>(
        ty: Type,
        fill: impl for<'s> FnOnce(Slot<'s>) -> Result<Filled<'s>, E>,
    ) -> Result<Self, E> {
        let tag = Tag::new(ty.0, flag::EXACT);
        // SAFETY: `emplace` gives room for the type, and `Slot::run` writes it or fails.
        unsafe { Self::emplace(tag, |place| Slot::run(place, tag, fill)) }
    }
}

impl Drop for Owned<'_> {
    #[inline]
    fn drop(&mut self) {
        let descriptor = self.ty().0;
        // SAFETY: this is the last use of `self`.
        let (data, _allocation) = unsafe { self.release() };
        // SAFETY: the value is ours, and its memory is freed afterwards even on a panic.
        unsafe { descriptor.drop_value(data) }
    }
}

/// An [`Any`] that can go to another thread, because its value is `Send`.
///
/// ```
/// use rtype::SendAny;
///
/// let sent = SendAny::new(vec![1, 2]);
/// let len = std::thread::spawn(move || sent.value().len()).join().unwrap()?;
/// assert_eq!(len, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
// Invariant: the value's type is `Send`. Nothing hands out `&mut Any`, which could change it.
#[repr(transparent)]
pub struct SendAny(Any);

// SAFETY: by the invariant.
unsafe impl Send for SendAny {}

impl SendAny {
    /// Takes `value`, and allocates only if it does not fit a word.
    ///
    /// ```
    /// use rtype::{Any, SendAny};
    ///
    /// assert_eq!(Any::from(SendAny::new(7u8)).take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new<T: Reflect + Send + 'static>(value: T) -> Self {
        Self(Any::new(value))
    }

    /// The value, to change. Its type stays as it is.
    ///
    /// ```
    /// use rtype::SendAny;
    ///
    /// let mut count = SendAny::new(7u8);
    /// count.value_mut().set_int(8)?;
    /// assert_eq!(count.value().to_i64()?, 8);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        self.0.value_mut()
    }

    /// Takes the value out if it is a `T`.
    ///
    /// ```
    /// use rtype::SendAny;
    ///
    /// let sent = SendAny::new('a').try_take::<u8>().unwrap_err();
    /// assert_eq!(sent.try_take::<char>().ok(), Some('a'));
    /// ```
    ///
    /// # Errors
    ///
    /// This `SendAny` again, if it holds another type.
    pub fn try_take<T: 'static>(self) -> Result<T, Self> {
        self.0.try_take().map_err(Self)
    }
}

impl Any {
    /// The value as a [`SendAny`], if its type [is known to be `Send`](Type::is_send).
    ///
    /// ```
    /// use rtype::{Any, Reflect};
    ///
    /// #[derive(Reflect)]
    /// struct Job { retries: u8 }
    ///
    /// let job = Any::new(Job { retries: 3 }).into_send().unwrap();
    /// assert_eq!(std::thread::spawn(move || job.value().field(0)?.to_u64()).join().unwrap()?, 3);
    /// assert!(Any::new(std::rc::Rc::new(3)).into_send().is_err());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any other value, as it was. Where the compiler knows better, use [`SendAny::new`].
    pub fn into_send(self) -> Result<SendAny, Self> {
        if self.ty().is_send() { Ok(SendAny(self)) } else { Err(self) }
    }
}

/// The empty one.
impl Default for SendAny {
    fn default() -> Self {
        Self::new(())
    }
}

impl core::ops::Deref for SendAny {
    type Target = Any;

    fn deref(&self) -> &Any {
        &self.0
    }
}

impl From<SendAny> for Any {
    fn from(any: SendAny) -> Self {
        any.0
    }
}
