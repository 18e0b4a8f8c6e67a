//! Arguments on their way into a call: how each is erased, made to fit its parameter, and
//! dropped if the callee leaves it.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ptr;

use super::args::{Args, Argument, Item};
use super::signature::Passing;
use crate::descriptor::address::Address;
use crate::descriptor::flag;
use crate::descriptor::pointer::Ownership;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::types::promotion::behind_pointers;
use crate::value::flags::Tag;
use crate::value::place::{Exclusive, Place, Rights, Shared};
use crate::{Any, Error, Kind, Owned, Reflect, Segment, SendAny, Type, Value, ValueMut};

/// What a call may do with an operand, and later what it did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Shared,
    Exclusive,
    /// Owned by the argument list, which drops it unless it is moved.
    Held,
    /// An exclusive `Any`, which stays but may give up its value.
    Within,
    /// To be moved out of the `Any` at the address.
    InAny,
    /// Held, and to be moved into a new `Any`.
    IntoAny,
    Moved,
}

/// An erased argument.
///
/// Invariant: until it is moved, `address` and `tag` meet the invariants of a [`Place`] with the
/// rights of `mode`: during the call, and for as long as its result lives unless `is_transient`.
#[derive(Clone, Copy)]
pub struct Operand {
    address: Address,
    tag: Tag,
    mode: Mode,
    is_transient: bool,
    is_refused: bool,
    /// Null, or the raw form of a `Box` of the closure that stands in for a `Func`. The operand
    /// then leads into it, and [`Settled`] frees it.
    made: *mut Any,
}

impl Operand {
    #[inline(always)]
    pub(crate) fn vacant() -> Self {
        Self::borrowed(Place::of(&()))
    }

    /// The operand is valid for as long as the place is.
    #[inline(always)]
    pub(crate) fn borrowed<R: Rights>(place: Place<'_, R>) -> Self {
        let mode = if R::EXCLUSIVE { Mode::Exclusive } else { Mode::Shared };
        let (address, tag) = (place.address(), place.tag());
        Self { address, tag, mode, is_transient: false, is_refused: false, made: ptr::null_mut() }
    }

    /// As [`within`](Self::within). A claim may empty `any`, but cannot change its type.
    fn within_sent(any: &mut SendAny) -> Self {
        Self { mode: Mode::Within, ..Self::borrowed(Place::of_mut(any)) }
    }

    /// The operand is valid for as long as `any` is borrowed.
    #[inline(always)]
    pub(crate) fn within(any: &mut Any) -> Self {
        Self { mode: Mode::Within, ..Self::borrowed(Place::of_mut(any)) }
    }

    /// An argument that its list owns. A reference stands for its target, which outlives the list.
    #[inline(always)]
    pub(crate) fn held(place: Place<'_, Exclusive>, is_transient: bool) -> Self {
        let (data, tag) = (place.address().data, place.tag());
        let whole = Self { mode: Mode::Held, is_transient, ..Self::borrowed(place) };
        match tag.ty().shape() {
            Shape::Pointer(pointer)
                if pointer.ownership == Ownership::Borrowed && !tag.has(flag::EXACT) =>
            {
                // SAFETY: the place is such a pointer; a reference is not changed by either step.
                let (address, mode) = match unsafe { (pointer.get_mut)(data) } {
                    Some(address) => (address, Mode::Exclusive),
                    // SAFETY: likewise.
                    None => (unsafe { (pointer.get)(data) }, Mode::Shared),
                };
                let tag = tag.target(pointer.target.get());
                Self {
                    address,
                    tag,
                    mode,
                    is_transient: false,
                    is_refused: false,
                    made: ptr::null_mut(),
                }
            }
            _ => whole,
        }
    }

    /// As [`held`](Self::held), in a way that folds to constants for a known type.
    #[inline(always)]
    pub(crate) fn typed<T: Reflect>(value: &mut T, is_transient: bool) -> Self {
        let place = Place::of_mut(value);
        match const { T::BORROWS && matches!(T::DESCRIPTOR.kind, Kind::Pointer) } {
            true => Self::held(place, is_transient),
            false => Self { mode: Mode::Held, is_transient, ..Self::borrowed(place) },
        }
    }

    #[inline(always)]
    pub(crate) fn is_moved(&self) -> bool {
        self.mode == Mode::Moved
    }

    #[inline(always)]
    pub(crate) fn is_secret(&self) -> bool {
        self.tag.has(flag::SECRET)
    }

    pub(crate) fn is_refused(&self) -> bool {
        self.is_refused
    }

    /// Whether the callee borrowed it, though it is gone when the call returns.
    #[inline]
    pub(crate) fn was_lent_briefly(&self) -> bool {
        self.is_transient && matches!(self.mode, Mode::Shared | Mode::Exclusive)
    }

    /// Makes this a usable `wanted` with the rights that `passing` needs. Nothing is moved yet.
    ///
    /// # Safety
    ///
    /// The operand must meet its invariant, and be neither moved nor already claimed by value.
    #[inline(always)]
    pub(crate) unsafe fn claim(
        &mut self,
        passing: Passing,
        wanted: Type,
        result_borrows: bool,
    ) -> Result<(), Error> {
        let has_rights = match passing {
            Passing::Ref => matches!(self.mode, Mode::Shared | Mode::Exclusive),
            Passing::Mut => self.mode == Mode::Exclusive,
            Passing::Value => self.mode == Mode::Held,
        };
        let lasts = passing == Passing::Value || !(result_borrows && self.is_transient);
        if has_rights && self.tag.is_usable() && lasts && is_same(self.tag.ty(), wanted) {
            return Ok(());
        }
        // SAFETY: the caller's obligation.
        unsafe { self.adapt(passing, wanted, result_borrows) }
    }

    /// # Safety
    ///
    /// As for [`claim`](Self::claim).
    #[inline(never)]
    unsafe fn adapt(
        &mut self,
        passing: Passing,
        wanted: Type,
        result_borrows: bool,
    ) -> Result<(), Error> {
        // SAFETY: by the invariant.
        let shared = unsafe { self.place::<Shared>() };
        let adapted = match passing {
            Passing::Value => self.give(shared, wanted),
            Passing::Ref => self.lend(shared, wanted, result_borrows),
            Passing::Mut if self.mode == Mode::Shared => Err(is_shared(wanted)),
            // SAFETY: by the invariant; the other modes are exclusive.
            Passing::Mut => self.lend(unsafe { self.place::<Exclusive>() }, wanted, result_borrows),
        };
        let adapted = adapted.or_else(|error| {
            let closure = Value(shared).to_closure(wanted).unwrap_or(Err(error))?;
            self.stand_in(closure, passing, wanted, result_borrows)
        });
        adapted.inspect_err(|_| self.is_refused = true)
    }

    /// Claims `closure` in place of the `Func` that it was made of, which stays with its list.
    #[cold]
    fn stand_in(
        &mut self,
        closure: Any,
        passing: Passing,
        wanted: Type,
        result_borrows: bool,
    ) -> Result<(), Error> {
        if result_borrows && passing != Passing::Value {
            return Err(error!(
                Lifetime,
                "the result may borrow from this `{wanted}`; make one with `Func::into_closure`, and pass a reference to it"
            ));
        }
        let made = Box::into_raw(Box::new(closure));
        // SAFETY: the box is new, and lives until the call is over.
        *self = Self { is_transient: true, ..Self::within(unsafe { &mut *made }) };
        // SAFETY: the operand is new, and a closure is no `Func`, so this does not come here again.
        let claimed = unsafe { self.adapt(passing, wanted, false) };
        self.made = made;
        claimed
    }

    fn give(&mut self, place: Place<'_, Shared>, wanted: Type) -> Result<(), Error> {
        let is_held = self.mode == Mode::Held;
        if is_held && place.ty().same_values(wanted) {
            return self.tag.require_usable().map_err(with_advice);
        }
        if (is_held || self.mode == Mode::Within)
            && matches!(place.shape(), Shape::Any | Shape::SendAny)
        {
            let content = place.target()?;
            if content.ty().same_values(wanted) {
                self.tag = self.tag.secret_if(content.tag().has(flag::SECRET));
                self.mode = Mode::InAny;
                return content.tag().require_usable();
            }
        }
        if is_held && matches!(wanted.shape(), Shape::Any) {
            self.mode = Mode::IntoAny;
            return self.tag.require_usable().map_err(with_advice);
        }
        let inner = place.peeled().unwrap_or(place);
        match inner.shape() {
            _ if !inner.ty().same_values(wanted) && !place.ty().same_values(wanted) => {
                Err(wanted.mismatch(inner.ty()))
            }
            Shape::Scalar | Shape::NonZero if inner.ty().same_values(wanted) => {
                *self = Self::borrowed(inner);
                self.tag.require_usable()
            }
            _ => Err(error!(
                TypeMismatch,
                "expected an owned `{wanted}`, found a borrowed one; pass the value, or a clone of it"
            )),
        }
    }

    /// Whether a claim by value or by shared reference would take it without a conversion.
    ///
    /// # Safety
    ///
    /// As for [`claim`](Self::claim).
    pub(super) unsafe fn fits(mut self, passing: Passing, wanted: Type) -> bool {
        // SAFETY: by the invariant.
        let place = unsafe { self.place::<Shared>() };
        match passing {
            Passing::Value => self.give(place, wanted).is_ok(),
            _ => self.lend(place, wanted, false).is_ok(),
        }
    }

    /// Claims it for `gather`, which borrows from it and says whether it met a secret.
    ///
    /// # Safety
    ///
    /// As for [`claim`](Self::claim), and the operand must be that of a `Call` for `'a`.
    pub(super) unsafe fn lend_parts<'a, T>(
        &mut self,
        result_borrows: bool,
        gather: impl FnOnce(Value<'a>, &mut bool) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // SAFETY: by the invariant. If it is transient, the mode below tells `invoke` of the loan.
        let (value, mut is_secret) = (Value(unsafe { self.place() }), false);
        let parts = gather(value, &mut is_secret).and_then(|parts| {
            if result_borrows && self.is_transient { Err(outlived(value.ty())) } else { Ok(parts) }
        });
        (self.mode, self.is_refused) = (Mode::Shared, parts.is_err());
        self.tag = self.tag.secret_if(is_secret);
        parts
    }

    pub(super) fn lend<R: Rights>(
        &mut self,
        mut place: Place<'_, R>,
        wanted: Type,
        result_borrows: bool,
    ) -> Result<(), Error> {
        let address = loop {
            if let Some(address) = view(&mut place, wanted) {
                break address;
            }
            if !place.shared().has_target() {
                return Err(wanted.mismatch(place.ty()));
            }
            place = place.target()?;
        };
        match wanted.kind() {
            Kind::Func => place.require_callable()?,
            _ => place.shared().require_static()?,
        }
        if result_borrows && self.is_transient {
            return Err(outlived(wanted));
        }
        let tag = Tag::new(wanted.0, place.tag().bits() | flag::EXACT);
        *self = Self { address, tag, is_transient: self.is_transient, ..Self::borrowed(place) };
        Ok(())
    }

    /// Steps from an `owner` to the struct that it embeds at `via`.
    ///
    /// # Safety
    ///
    /// As for [`claim`](Self::claim).
    pub(crate) unsafe fn promote(
        &mut self,
        passing: Passing,
        owner: Type,
        via: &[usize],
    ) -> Result<(), Error> {
        // SAFETY: the caller's obligation.
        unsafe { self.claim(passing, owner, false) }?;
        let inner = match passing {
            // SAFETY: by the invariant; the claim checked the rights.
            Passing::Mut => embedded(unsafe { self.place::<Exclusive>() }, via).map(Self::borrowed),
            // SAFETY: by the invariant.
            _ => embedded(unsafe { self.place::<Shared>() }, via).map(Self::borrowed),
        };
        *self = Self { is_transient: self.is_transient, ..inner? };
        Ok(())
    }

    /// # Safety
    ///
    /// The operand must have these rights for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn place<'a, R: Rights>(&self) -> Place<'a, R> {
        // SAFETY: by the invariant and the caller's obligation.
        unsafe { Place::new(self.address, self.tag) }
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> Address {
        self.address
    }

    /// # Safety
    ///
    /// The operand must have been claimed by value as a `T`, at lifetimes that may all be
    /// `'static`, and not been taken since.
    #[inline(always)]
    pub(crate) unsafe fn take<T>(&mut self) -> T {
        if self.mode == Mode::Held {
            self.mode = Mode::Moved;
            // SAFETY: the list no longer drops it.
            return unsafe { self.address.data.cast::<T>().read() };
        }
        // SAFETY: the caller claimed it by value as a `T`, so the `Owned` holds one, which the read
        // moves.
        unsafe { self.take_erased().move_out(|value| value.cast::<T>().read()) }
    }

    /// # Safety
    ///
    /// The operand must have been claimed by value, and not been taken since.
    #[inline(never)]
    pub(crate) unsafe fn take_erased(&mut self) -> Owned<'static> {
        if self.mode == Mode::InAny {
            // SAFETY: it is an exclusive `Any`, or a `SendAny`, which may be left with `()` too.
            return unsafe { ptr::replace(self.address.data.cast::<Any>(), Any::empty()) }.into();
        }
        // SAFETY: the claim found it exact; it is a scalar to copy, or else marked as moved.
        let owned = unsafe { Owned::relocate(self.tag, self.address.data) };
        match mem::replace(&mut self.mode, Mode::Moved) {
            Mode::IntoAny => Owned::new(owned.into_any().expect("the claim found it usable")),
            Mode::Held => owned,
            copied => {
                self.mode = copied;
                owned
            }
        }
    }
}

/// `Type::same_values`, which needs no `TypeId` where the kind tells a constant `wanted`.
#[inline(always)]
fn is_same(found: Type, wanted: Type) -> bool {
    match wanted.shape() {
        Shape::Scalar => found.kind() == wanted.kind() && matches!(found.shape(), Shape::Scalar),
        Shape::Str => matches!(found.shape(), Shape::Str),
        _ => found.same_values(wanted),
    }
}

/// The address of `place` as a `wanted`, by the coercions that Rust would apply to a reference.
fn view<R: Rights>(place: &mut Place<'_, R>, wanted: Type) -> Option<Address> {
    if place.ty().same_values(wanted) {
        return Some(place.address());
    }
    match wanted.shape() {
        Shape::Str if !R::EXCLUSIVE => place.shared().text().map(|text| Address::of(text)),
        Shape::Slice(element) => {
            let run =
                place.run().filter(|run| Type(run.element).same_values(Type(element.get())))?;
            Some(Address::slice(run.data, run.len))
        }
        Shape::Interface(_) => Some(place.ty().cast_to(wanted)?.cast(place.address().data)),
        _ => None,
    }
}

/// As `Place::along`, but it stops at an embedded `dyn Trait`, whose methods are promoted too.
fn embedded<'a, R: Rights>(mut place: Place<'a, R>, via: &[usize]) -> Result<Place<'a, R>, Error> {
    for &index in via {
        let field = place.ty().field(index)?;
        let (within, inner) = (Segment::field(field.name()), behind_pointers(field.ty()));
        place = place.struct_field_at(index).map_err(|place| place.ty().is_not("a struct"))?;
        while place.ty() != inner {
            let ty = place.ty();
            let next = match ty.kind() {
                Kind::Option => {
                    place.payload().ok_or_else(|| error!(NotFound, "the `{ty}` is `None`"))
                }
                _ => place.target(),
            };
            place = next.map_err(|error| error.within(within.clone()))?;
        }
    }
    Ok(place)
}

#[cold]
fn is_shared(wanted: Type) -> Error {
    error!(ReadOnly, "expected `&mut {wanted}`, found a shared value; pass `&mut` or a `ValueMut`")
}

#[cold]
pub(crate) fn outlived(what: impl core::fmt::Display) -> Error {
    error!(
        Lifetime,
        "the result may borrow from this `{what}`, which ends with the call; pass a reference, or `&mut Args`"
    )
}

#[cold]
fn with_advice(mut error: Error) -> Error {
    if error.kind() == crate::ErrorKind::Lifetime {
        error.set_message("this owned value may borrow; if it is `'static`, pass it in `Any::new`");
    }
    error
}

/// Seals [`Argument`].
pub trait Pass<'a>: Sized {
    /// Valid while `self` stays where it is. `is_transient` says that this is not for all of `'a`.
    #[doc(hidden)]
    fn operand(&mut self, is_transient: bool) -> Operand;

    /// Frees what is left when the value of its operand has been moved.
    ///
    /// # Safety
    ///
    /// `this` must own an argument whose value was moved through its operand. It is gone afterwards.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn release(_this: *mut Self) {}

    #[doc(hidden)]
    fn into_item(self) -> Item<'a>;
}

/// Seals [`Arguments`](super::args::Arguments).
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
        // SAFETY: the caller gives up `this`, whose value is moved, so only its memory is freed.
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
        if self.operands.iter().any(|operand| !operand.made.is_null()) {
            self.free_stand_ins();
        }
    }
}

impl<F: FnMut(&[Operand])> Settled<'_, F> {
    #[cold]
    fn free_stand_ins(&mut self) {
        for operand in self.operands.iter_mut().filter(|operand| !operand.made.is_null()) {
            // SAFETY: by the note on `made`. A result that borrows it has been dropped, since the
            // operand is transient.
            drop(unsafe { Box::from_raw(mem::replace(&mut operand.made, ptr::null_mut())) });
        }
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

impl Args<'_> {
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

impl<'a, 'list: 'a> PassAll<'a> for &'list mut [SendAny] {
    fn with_operands<R>(self, call: impl FnOnce(&mut [Operand]) -> R) -> R {
        let arguments = self.iter_mut().map(Operand::within_sent);
        let mut operands: Vec<_> = [Operand::vacant()].into_iter().chain(arguments).collect();
        call(Settled { operands: &mut operands, settle: |_: &[Operand]| () }.operands)
    }
}

impl<'a, 'list: 'a> PassAll<'a> for &'list mut Vec<SendAny> {
    fn with_operands<R>(self, call: impl FnOnce(&mut [Operand]) -> R) -> R {
        self.as_mut_slice().with_operands(call)
    }
}
