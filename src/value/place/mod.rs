//! The typed pointer behind [`Value`](crate::Value) and [`ValueMut`](crate::ValueMut): reading
//! it, and following it to the one value that it holds.

#![allow(unsafe_code)]

pub(crate) mod edit;
pub(crate) mod native;
pub(crate) mod owned;
mod parts;

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem::transmute;
use core::ptr;

use self::owned::Owned;
use super::flags::Tag;
use super::locks::{self, Lender, Loan, LockId, Taken, Wait};
use super::scalar::Scalar;
use crate::descriptor::address::Address;
use crate::descriptor::cell::Refusal;
use crate::descriptor::flag;
use crate::descriptor::memory::Hold;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::types::TypeKey;
use crate::{Error, Kind, Reflect, Type};
pub(crate) use parts::{ElementPlaces, EntryPlaces, FieldPlaces, Jump};

/// Whether a [`Place`] shares its value or has it to itself.
pub(crate) trait Rights {
    const EXCLUSIVE: bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Shared {}

pub(crate) enum Exclusive {}

impl Rights for Shared {
    const EXCLUSIVE: bool = false;
}

impl Rights for Exclusive {
    const EXCLUSIVE: bool = true;
}

/// A borrowed value of some type. Only the shared form is `Copy`.
///
/// Invariant (typed): `address` borrows, for `'a`, a valid value that the tag's type describes.
/// Invariant (exact): where the tag has `EXACT`, that value's type is `'static`.
/// Invariant (rights): the borrow is exclusive if `R` says so and the tag is not `STICKY`.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a, R> {
    address: Address,
    tag: Tag,
    rights: PhantomData<(&'a (), R)>,
}

impl<'a> Place<'a, Shared> {
    #[inline]
    pub(crate) fn of<T: ?Sized + Reflect>(value: &'a T) -> Self {
        // SAFETY: `T` vouches for its descriptor, which is exact only if `T` cannot borrow.
        unsafe { Self::new(Address::of(value), Tag::new(T::DESCRIPTOR, 0)) }
    }

    #[inline]
    pub(crate) fn of_static<T: ?Sized + Reflect + 'static>(value: &'a T) -> Self {
        // SAFETY: `T` vouches for its descriptor, and is `'static`.
        unsafe { Self::new(Address::of(value), Tag::new(T::DESCRIPTOR, flag::EXACT)) }
    }

    /// `value`, as `D` describes it.
    #[cfg(feature = "serde")]
    pub(crate) fn described<T, D: ?Sized + crate::descriptor::Describes<T>>(value: &'a T) -> Self {
        // SAFETY: `D` vouches for the descriptor, which is exact only if `T` cannot borrow.
        unsafe { Self::new(Address::of(value), Tag::new(D::DESCRIPTOR, 0)) }
    }

    /// The number, `bool` or `char`, if this is one.
    #[inline]
    pub(crate) fn scalar(self) -> Option<Scalar> {
        macro_rules! read {
            ($variant:ident, $ty:ty) => {
                // SAFETY: by "typed" and the shape, it is this primitive or has its layout.
                Scalar::$variant(unsafe { self.address.data.cast::<$ty>().read() } as _)
            };
        }
        if !matches!(self.shape(), Shape::Scalar | Shape::NonZero) {
            return None;
        }
        Some(match self.ty().kind() {
            Kind::Bool => read!(Bool, bool),
            Kind::Char => read!(Char, char),
            Kind::I8 => read!(Signed, i8),
            Kind::I16 => read!(Signed, i16),
            Kind::I32 => read!(Signed, i32),
            Kind::I64 => read!(Signed, i64),
            Kind::I128 => read!(Signed, i128),
            Kind::Isize => read!(Signed, isize),
            Kind::U8 => read!(Unsigned, u8),
            Kind::U16 => read!(Unsigned, u16),
            Kind::U32 => read!(Unsigned, u32),
            Kind::U64 => read!(Unsigned, u64),
            Kind::U128 => read!(Unsigned, u128),
            Kind::Usize => read!(Unsigned, usize),
            Kind::F32 => read!(F32, f32),
            Kind::F64 => read!(F64, f64),
            _ => return None,
        })
    }

    /// The text of a `str` or `String`.
    #[inline]
    pub(crate) fn text(self) -> Option<&'a str> {
        match self.shape() {
            // SAFETY: by "typed" and the shape.
            Shape::Str => Some(unsafe { &*self.address.restore::<str>() }),
            _ => self.string().map(|string| string.as_str()),
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn path(self) -> Option<&'a std::path::Path> {
        let is_path = self.ty().0.role == crate::descriptor::Role::Path;
        // SAFETY: by "typed" and the role.
        is_path.then(|| unsafe { &*self.address.restore() })
    }

    #[inline]
    pub(crate) fn string(self) -> Option<&'a alloc::string::String> {
        // SAFETY: by "typed" and the shape.
        matches!(self.shape(), Shape::String).then(|| unsafe { &*self.address.data.cast() })
    }

    /// The number, `bool`, `char` or `String`, also in a `NonZero` or a private field.
    #[cfg(feature = "serde")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn primitive<T: Reflect>(self) -> Option<&'a T> {
        let is_wrapped = T::DESCRIPTOR.is_primitive::<T>()
            && self.ty().kind() == T::DESCRIPTOR.kind
            && matches!(self.shape(), Shape::NonZero);
        // SAFETY: by "typed" it is a `T`, or has its layout and is only read.
        (self.ty().0.is_primitive::<T>() || is_wrapped)
            .then(|| unsafe { &*self.address.data.cast() })
    }

    /// The content of an array, slice or `Vec` of `u8`.
    pub(crate) fn bytes(self) -> Option<&'a [u8]> {
        let run = self.run().filter(|run| run.element.is_primitive::<u8>())?;
        // SAFETY: by "typed" the run is borrowed for `'a`, and its elements are `u8`.
        Some(unsafe { core::slice::from_raw_parts(run.data, run.len) })
    }

    /// The address that a raw pointer holds.
    pub(crate) fn raw_pointer(self) -> Option<usize> {
        // SAFETY: by "typed" and the shape, the first word is a thin pointer.
        let read = || unsafe { self.address.data.cast::<*const u8>().read() }.addr();
        matches!(self.shape(), Shape::RawPointer(_)).then(read)
    }

    /// The `T` that the value is stored as, even in a private field. It is not for user code.
    #[inline]
    pub(crate) fn stored<T: 'static>(self) -> Option<&'a T> {
        let is_one = self.tag.has(flag::EXACT) && self.ty().0.is_stored_as::<T>();
        // SAFETY: by "typed" it is a `T` up to lifetimes, which by "exact" are all `'static`.
        is_one.then(|| unsafe { &*self.address.data.cast() })
    }

    /// The same, if the type is `T` as that describes itself, and the value is no secret.
    #[cfg(feature = "json")]
    #[inline(always)]
    pub(crate) fn plain<T: 'static>(self) -> Option<&'a T> {
        // SAFETY: by "typed" it is a `T` up to lifetimes, which by "exact" are all `'static`.
        self.tag.is_plain::<T>().then(|| unsafe { &*self.address.data.cast() })
    }

    #[inline]
    pub(crate) fn downcast<T: 'static>(self) -> Result<&'a T, Error> {
        self.tag.require_type::<T>()?;
        // SAFETY: by "typed" it is a `T` up to lifetimes, which by "exact" are all `'static`.
        Ok(unsafe { &*self.address.data.cast::<T>() })
    }

    /// How many strong and weak pointers lead where this pointer does.
    pub(crate) fn counts(self) -> Option<(usize, usize)> {
        let Shape::Pointer(pointer) = self.shape() else { return None };
        // SAFETY: by "typed".
        Some(unsafe { (pointer.counts)(self.address.data) })
    }

    /// Where the target of a weak pointer is or was.
    pub(crate) fn weak_address(self) -> Option<usize> {
        let Shape::Weak(weak) = self.shape() else { return None };
        // SAFETY: by "typed".
        Some(unsafe { (weak.address)(self.address.data) })
    }

    /// Which lock this is, if it is one.
    pub(crate) fn lock_id(self) -> Option<LockId> {
        let is_lock = matches!(self.shape(), Shape::Cell(cell) if cell.is_lock);
        is_lock.then(|| LockId::new(self.address.data.addr(), self.ty()))
    }

    /// Takes a guard on the content of a cell, which is exclusive if `R` says so. A reader who
    /// would wait shares the guard of an operation that has the lock open.
    pub(crate) fn lock<R: Rights>(self, wait: Wait) -> Result<Held<'a, R>, Error> {
        let Shape::Cell(cell) = self.shape() else {
            return Err(self.ty().is_not("a cell or lock"));
        };
        let take = match R::EXCLUSIVE {
            true => self.tag.require_writable().map(|()| cell.write)?,
            false => cell.read,
        };
        // SAFETY: by "typed"; the hold is kept for `'a` only.
        let attempt = |blocks| unsafe { take(self.address.data, blocks) };
        let id = self.lock_id();
        let lender = id.filter(|_| !R::EXCLUSIVE && wait != Wait::Never).and_then(Loan::of);
        let held = match (lender, id) {
            (Some(lender), _) => {
                let content = lender.hold().target();
                // SAFETY: the lender guards this very lock, which is borrowed for `'a`. It lies
                // in an `Rc`, so it neither moves nor writes while this shares it.
                Ok((unsafe { Hold::through(lender, content) }, None))
            }
            (None, Some(id)) => locks::take(id, wait, attempt).map(|(hold, it)| (hold, Some(it))),
            (None, None) => attempt(false).map(|hold| (hold, None)),
        };
        let (hold, taken) = held.map_err(|why| why.of(self.ty()))?;
        Ok(Held { hold, taken, tag: self.tag.element(cell.inner), rights: PhantomData })
    }

    /// Keeps the target of a weak pointer alive, unless it is gone.
    pub(crate) fn upgrade(self) -> Result<Option<Held<'a, Shared>>, Error> {
        let Shape::Weak(weak) = self.shape() else {
            return Err(self.ty().is_not("a weak pointer"));
        };
        let tag = self.tag.element(weak.target.get());
        // SAFETY: by "typed"; the hold is kept for `'a` only.
        let hold = unsafe { (weak.upgrade)(self.address.data) };
        Ok(hold.map(|hold| Held { hold, taken: None, tag, rights: PhantomData }))
    }
}

impl<'a> Place<'a, Exclusive> {
    #[inline]
    pub(crate) fn of_mut<T: ?Sized + Reflect>(value: &'a mut T) -> Self {
        // SAFETY: `T` vouches for its descriptor, which is exact only if `T` cannot borrow.
        unsafe { Self::new(Address::of(ptr::from_mut(value)), Tag::new(T::DESCRIPTOR, 0)) }
    }

    #[inline]
    pub(crate) fn of_static_mut<T: ?Sized + Reflect + 'static>(value: &'a mut T) -> Self {
        let tag = Tag::new(T::DESCRIPTOR, flag::EXACT);
        // SAFETY: `T` vouches for its descriptor, and is `'static`.
        unsafe { Self::new(Address::of(ptr::from_mut(value)), tag) }
    }

    #[inline]
    pub(crate) fn downcast_mut<T: 'static>(self) -> Result<&'a mut T, Error> {
        self.tag.require_type::<T>()?;
        // SAFETY: as in `downcast`; it is not read-only, so by "rights" it is exclusive.
        Ok(unsafe { &mut *self.address.data.cast::<T>() })
    }

    /// The content of a cell or lock, which needs no guard when the cell is exclusive.
    pub(crate) fn cell_content(self) -> Result<Self, Error> {
        let Shape::Cell(cell) = self.shape() else {
            return Err(self.ty().is_not("a cell or lock"));
        };
        self.tag.require_writable()?;
        // SAFETY: by "typed", and by "rights" since it is writable.
        let content =
            unsafe { (cell.get_mut)(self.address.data) }.map_err(|why| why.of(self.ty()))?;
        // SAFETY: the content is borrowed from the cell.
        Ok(unsafe { Self::new(Address::thin(content), self.tag.element(cell.inner)) })
    }
}

impl<'a, R: Rights> Place<'a, R> {
    /// # Safety
    ///
    /// The arguments must meet the type's invariants.
    #[inline(always)]
    pub(crate) unsafe fn new(address: Address, tag: Tag) -> Self {
        Self { address, tag, rights: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> Address {
        self.address
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub(crate) fn ty(&self) -> Type {
        self.tag.ty()
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &'static Shape {
        self.ty().shape()
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Place<'_, R> {
        Place { address: self.address, tag: self.tag, rights: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn shared(&self) -> Place<'_, Shared> {
        Place { address: self.address, tag: self.tag, rights: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn into_shared(self) -> Place<'a, Shared> {
        Place { address: self.address, tag: self.tag, rights: PhantomData }
    }

    /// Calls `rare` out of line. The place travels in registers, so the common path that leads
    /// here need not keep it in memory.
    #[inline(always)]
    pub(crate) fn rarely<T>(self, rare: impl FnOnce(Self) -> T) -> T {
        #[cold]
        #[inline(never)]
        fn call<'a, R, T>(address: Address, tag: Tag, rare: impl FnOnce(Place<'a, R>) -> T) -> T {
            rare(Place { address, tag, rights: PhantomData })
        }
        call(self.address, self.tag, rare)
    }

    /// What `quick` finds from here, or else what `thorough` does.
    ///
    /// The borrow checker cannot see that a search which found nothing has ended its borrow.
    #[inline]
    pub(crate) fn either(
        self,
        quick: impl for<'p> FnOnce(Place<'p, R>) -> Option<Place<'p, R>>,
        thorough: impl FnOnce(Self) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        let Self { address, tag, .. } = self;
        // SAFETY: these are the parts of `self`. `quick` works for any lifetime, so it can keep
        // nothing of it but its result, and there is none.
        quick(self).map_or_else(|| thorough(unsafe { Self::new(address, tag) }), Ok)
    }

    /// The same value, marked as secret if `is_secret`.
    #[inline]
    pub(crate) fn secret_if(self, is_secret: bool) -> Self {
        Self { tag: self.tag.secret_if(is_secret), ..self }
    }

    /// The same value, as if it lay in a private field.
    #[cfg(feature = "json")]
    pub(crate) fn read_only(self) -> Self {
        Self { tag: self.tag.read_only(), ..self }
    }

    /// Whether steps go through `&mut` accessors. Those may change a value's representation, as
    /// `Cow::to_mut` does, so private values are stepped into by their shared accessors. Only a
    /// pointer can lead out of a private embedded field.
    #[inline(always)]
    fn steps_mutably(&self) -> bool {
        let is_pointer = matches!(self.shape(), Shape::Pointer(_));
        R::EXCLUSIVE && !self.tag.has(if is_pointer { flag::STICKY } else { flag::READ_ONLY })
    }

    /// The payload of an option that is `Some`.
    #[inline]
    pub(crate) fn payload(self) -> Option<Self> {
        let Shape::Option(option) = self.shape() else { return None };
        // SAFETY: by "typed".
        let payload = unsafe { option.payload(self.address.data) }?;
        // SAFETY: the payload is borrowed from its option.
        Some(unsafe { Self::new(Address::thin(payload), self.tag.target(option.inner)) })
    }

    /// The target of a pointer, or the value in an `Any` or behind a `dyn Trait`.
    #[inline]
    pub(crate) fn target(self) -> Result<Self, Error> {
        let Address { data, .. } = self.address;
        let (address, tag) = match self.shape() {
            Shape::Pointer(pointer) => {
                let address = match self.steps_mutably() {
                    true => {
                        // SAFETY: by "typed" and "rights".
                        unsafe { (pointer.get_mut)(data) }.ok_or_else(|| is_shared(self.ty()))?
                    }
                    // SAFETY: by "typed".
                    false => unsafe { (pointer.get)(data) },
                };
                (address, self.tag.target(pointer.target.get()))
            }
            Shape::Any | Shape::SendAny => {
                // SAFETY: by "typed"; both are transparent wrappers of an `Owned<'static>`.
                let (address, held) = unsafe { Owned::content(data.cast()) };
                (address, self.tag.element(held.ty().0).secret_if(held.has(flag::SECRET)))
            }
            Shape::Interface(interface) => {
                // SAFETY: by "typed".
                let concrete = unsafe { (interface.concrete)(self.address) };
                let concrete = concrete.ok_or_else(|| is_anonymous(self.ty()))?;
                (Address::thin(data), self.tag.element(concrete))
            }
            _ => return Err(self.ty().is_not("a pointer or interface")),
        };
        // SAFETY: the target is borrowed from what holds it, with the same rights.
        Ok(unsafe { Self::new(address, tag) })
    }
}

/// A value behind a guard.
///
/// Invariant: while `hold` lives, its target meets the invariants of a `Place<R>` with `tag`.
pub(crate) struct Held<'a, R> {
    hold: Hold<'a>,
    /// The lock that `hold` has taken, if it is of one.
    taken: Option<Taken>,
    tag: Tag,
    rights: PhantomData<R>,
}

impl<R> Held<'_, R> {
    #[inline]
    pub(crate) fn shared(&self) -> Place<'_, Shared> {
        // SAFETY: by the invariant; the guard cannot move or drop while it is borrowed.
        unsafe { Place::new(self.hold.target(), self.tag) }
    }
}

impl<R: 'static> Held<'static, R> {
    /// Lets this thread's readers of the lock share this guard, until the result drops.
    pub(crate) fn lend(self: &Rc<Self>) -> Option<Loan> {
        Loan::new(self.taken.as_ref()?.0, self.clone())
    }
}

impl<R> Lender for Held<'_, R> {
    fn hold(&self) -> &Hold<'_> {
        &self.hold
    }
}

impl Held<'_, Exclusive> {
    #[inline]
    pub(crate) fn exclusive(&mut self) -> Place<'_, Exclusive> {
        // SAFETY: by the invariant; the guard cannot move or drop while it is borrowed.
        unsafe { Place::new(self.hold.target_mut(), self.tag) }
    }
}

/// Lets this thread read the locks through `guards` while `run` runs.
pub(crate) fn borrowing<'g, 'l: 'g, R>(
    guards: impl Iterator<Item = &'g Rc<Held<'l, Exclusive>>>,
    run: impl FnOnce() -> R,
) -> R {
    let lend = |guard: &Rc<Held<'l, Exclusive>>| {
        // SAFETY: the loan ends before this call does, and whoever shares the guard meanwhile
        // borrows the lock for as long as they keep it.
        unsafe { transmute::<Rc<Held<'l, Exclusive>>, Rc<Held<'static, Exclusive>>>(guard.clone()) }
            .lend()
    };
    let _loans = Vec::from_iter(guards.map(lend));
    run()
}

/// The guards of one [`GuardScope`].
#[derive(Default)]
pub(crate) struct GuardStore(RefCell<Kept>);

/// Invariant: each guard borrows from outside the scope, or from an earlier guard, and stays until
/// this drops. `contents` has the target of each, under the address and type of its holder.
#[derive(Default)]
struct Kept {
    /// Unlike a `Box`, an `Rc` can move while its content is borrowed.
    guards: Vec<Rc<Held<'static, Shared>>>,
    loans: Vec<Loan>,
    contents: BTreeMap<(usize, TypeKey), Address>,
}

impl Drop for Kept {
    fn drop(&mut self) {
        /// Goes on in the same order if the last owner of a weak pointer's target panics.
        struct Rest<'s>(&'s mut Vec<Rc<Held<'static, Shared>>>);

        impl Drop for Rest<'_> {
            fn drop(&mut self) {
                while self.0.pop().is_some() {}
            }
        }

        self.loans.clear();
        let rest = Rest(&mut self.guards);
        while rest.0.pop().is_some() {}
    }
}

impl GuardStore {
    fn key(holder: Place<'_, Shared>) -> (usize, TypeKey) {
        (holder.address.data.addr(), holder.ty().into())
    }

    /// The content of `holder`, with the flags of this way to it, if its guard is kept here.
    pub(crate) fn find<'a>(
        &'a self,
        holder: Place<'a, Shared>,
    ) -> Option<Result<Place<'a, Shared>, Error>> {
        let address = *self.0.borrow().contents.get(&Self::key(holder))?;
        let tag = holder.ty().element().map(|element| holder.tag.element(element.0));
        // SAFETY: by the invariant of `Kept` this is the target of a guard on `holder`, which stays
        // in place for as long as the store is borrowed.
        Some(tag.map(|tag| unsafe { Place::new(address, tag) }))
    }
}

/// Opens cells and weak pointers that live for `'h`, which is the whole of one call to
/// [`run`](Self::run), and keeps the caller's `Notes` for as long.
pub(crate) struct GuardScope<'h, 'outer: 'h, Notes> {
    state: &'h (GuardStore, Notes),
    invariant: PhantomData<&'h mut &'h &'outer ()>,
}

impl<Notes> Clone for GuardScope<'_, '_, Notes> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Notes> Copy for GuardScope<'_, '_, Notes> {}

impl<'h, 'outer, Notes> GuardScope<'h, 'outer, Notes> {
    pub(crate) fn run<R>(
        notes: Notes,
        run: impl for<'s> FnOnce(GuardScope<'s, 'outer, Notes>) -> R,
    ) -> R {
        run(GuardScope { state: &(GuardStore::default(), notes), invariant: PhantomData })
    }

    pub(crate) fn store(self) -> &'h GuardStore {
        &self.state.0
    }

    pub(crate) fn notes(self) -> &'h Notes {
        &self.state.1
    }

    /// The content of a cell, or the target of a weak pointer if it has one.
    pub(crate) fn open(
        self,
        holder: Place<'h, Shared>,
        wait: Wait,
    ) -> Result<Option<Place<'h, Shared>>, Error> {
        let store = self.store();
        if let Some(content) = store.find(holder) {
            return content.map(Some);
        }
        let is_cell = matches!(holder.shape(), Shape::Cell(_));
        let guard = if is_cell { Some(holder.lock(wait)?) } else { holder.upgrade()? };
        let Some(guard) = guard else { return Ok(None) };
        // SAFETY: `run` works for any `'h`, which is invariant, so what lives for `'h` outlives the
        // store or lies in an earlier guard. The store drops its guards from last to first.
        let guard = Rc::new(unsafe { transmute::<Held<'h, Shared>, Held<'static, Shared>>(guard) });
        let mut kept = store.0.borrow_mut();
        let address = guard.shared().address();
        kept.loans.extend(guard.lend());
        kept.guards.push(guard);
        // Last, so that a panic leaves no address without its guard.
        kept.contents.insert(GuardStore::key(holder), address);
        drop(kept);
        store.find(holder).transpose()
    }
}

#[cold]
fn is_shared(pointer: Type) -> Error {
    error!(
        ReadOnly,
        "the target of `{pointer}` is shared or pinned; replace the pointer, or use `borrow_mut` on a cell behind it"
    )
}

#[cold]
fn is_anonymous(interface: Type) -> Error {
    error!(Unsupported, "the value behind this `{interface}` does not tell its type")
}

impl Refusal {
    #[cold]
    pub(crate) fn of(self, cell: Type) -> Error {
        match self {
            Self::InUse => error!(Busy, "the `{cell}` is in use"),
            Self::Poisoned => error!(Busy, "the `{cell}` is poisoned"),
        }
    }
}
