//! The two sides of a call: the caller's erased operands, and the callee's typed arguments.
//!
//! A thunk is safe code that works for all lifetimes `'a` and `'s`, where `'s` is outlived by the
//! generics of its impl. It is only ever run on exact operands, that is with `'s` and all those
//! generics `'static`. Since it can ask only for types that outlive `'s`, it cannot change a
//! lifetime; and since it knows nothing of `'a`, its borrows escape only through its result.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, transmute};
use core::pin::Pin;

use super::args::Arguments;
use super::bind::BindAll;
use super::described::{Described, Exactly};
use super::operand::{Operand, outlived};
use super::signature::{Declaration, InSignature, Passing, Signature};
use crate::descriptor::attr::Attr;
use crate::descriptor::behaviour::{Body, FuncShape, MethodDef, Thunk};
use crate::descriptor::natives::Natives;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, flag};
use crate::error::error;
use crate::value::flags::Tag;
use crate::value::place::{Place, Rights, Shared};
use crate::{Any, Args, Error, Owned, Type, Value, ValueMut};

/// Calls a method of `Scope`.
pub type TypedThunk<Scope> =
    for<'f, 'a, 's> fn(Call<'f, 'a, 's, Scope>) -> Result<Owned<'a>, Error>;

/// Calls a function pointer of type `F`.
type TypedBody<F> = for<'f, 'a, 's> fn(&F, Call<'f, 'a, 's, F>) -> Result<Owned<'a>, Error>;

/// A [`TypedBody`] that takes its function by a pointer.
type BodyByPointer =
    for<'f, 'a, 's> unsafe fn(*const u8, Call<'f, 'a, 's, ()>) -> Result<Owned<'a>, Error>;

impl FuncShape {
    pub(super) const fn of<F>(signature: Signature, body: TypedBody<F>) -> Self {
        // SAFETY: a reference to a sized type is ABI-compatible with a thin pointer, and `Call` is
        // transparent whatever its scope, which only bounds a lifetime.
        let body = unsafe { transmute::<TypedBody<F>, BodyByPointer>(body) };
        // SAFETY: function pointers are laid out alike, and it has the type that `Body` asks for.
        let body = unsafe { Body::new(transmute::<BodyByPointer, unsafe fn()>(body)) };
        Self { signature: Some(signature), body: Some(body) }
    }
}

impl MethodDef {
    /// A method of `Scope`.
    pub const fn new<Scope: ?Sized>(
        name: &'static str,
        docs: Option<&'static str>,
        signature: Signature,
        thunk: TypedThunk<Scope>,
    ) -> Self {
        // SAFETY: `Call` is transparent whatever its scope, which only bounds `'s`.
        let thunk = unsafe { transmute::<TypedThunk<Scope>, TypedThunk<()>>(thunk) };
        // SAFETY: function pointers are laid out alike, and it has the type that `Thunk` asks for.
        let thunk = unsafe { Thunk::new(transmute::<TypedThunk<()>, unsafe fn()>(thunk)) };
        Self { name, docs, signature, attrs: &[], thunk }
    }

    /// Adds typed attributes.
    pub const fn with_attrs(self, attrs: &'static [Attr]) -> Self {
        Self { attrs, ..self }
    }

    #[inline(always)]
    pub(super) fn typed_thunk(&self) -> TypedThunk<()> {
        // SAFETY: the invariant of `Thunk` says that this is its type.
        unsafe { transmute::<unsafe fn(), TypedThunk<()>>(self.thunk.code()) }
    }
}

/// The operands of one call, as the callee gets them.
///
/// Invariant: each meets its invariant, for `'a`, and none is moved or claimed by value.
#[repr(transparent)]
pub struct Call<'f, 'a, 's, Scope: ?Sized> {
    operands: &'f mut [Operand],
    exit: Exit<'a, 's>,
    outlives: PhantomData<&'a &'s Scope>,
}

impl<'a, 's, Scope: ?Sized> Call<'_, 'a, 's, Scope> {
    /// Checks all arguments, and only then takes them.
    #[inline(always)]
    pub fn arguments<L: TakeAll<'a, 's>>(
        self,
        result_borrows: bool,
    ) -> Result<(Exit<'a, 's>, L::Items), Error> {
        // SAFETY: by the invariant.
        unsafe { L::claim(self.operands, result_borrows) }?;
        // SAFETY: they are claimed.
        Ok((self.exit, unsafe { L::take(self.operands) }))
    }

    /// As [`arguments`](Self::arguments), for parameters whose types need not be `Reflect`.
    #[inline(always)]
    pub fn bind<L: BindAll<'a, 's>>(
        self,
        mut parameters: L,
        result_borrows: bool,
    ) -> Result<(Exit<'a, 's>, L::Items), Error> {
        // SAFETY: by the invariant.
        unsafe { parameters.claim(self.operands, result_borrows) }?;
        // SAFETY: they are claimed.
        Ok((self.exit, unsafe { parameters.take(self.operands) }))
    }

    /// Whether the argument at `index` can be passed as it is, for a `T` or else a `&T`.
    pub fn has<T: ?Sized, How>(&self, index: usize, by_value: bool, ty: Described<T, How>) -> bool {
        let passing = if by_value { Passing::Value } else { Passing::Ref };
        // SAFETY: by the invariant.
        self.operands.get(index).is_some_and(|operand| unsafe { operand.fits(passing, ty.ty()) })
    }

    /// As [`arguments`](Self::arguments), for a signature that is known only at run time.
    pub(crate) fn dynamic_arguments(self, signature: Signature) -> Result<Args<'a>, Error> {
        let result_borrows = signature.is_async() || signature.output().borrows();
        for (operand, input) in self.operands.iter_mut().zip(signature.inputs) {
            // SAFETY: by the invariant.
            unsafe { operand.claim(input.passing(), input.ty(), result_borrows) }?;
        }
        let mut args = Args::new();
        for (operand, input) in self.operands.iter_mut().zip(signature.inputs) {
            match input.passing() {
                // SAFETY: it is claimed in this way.
                Passing::Ref => args.push(Value(unsafe { operand.place() })),
                // SAFETY: likewise.
                Passing::Mut => args.push(ValueMut(unsafe { operand.place() })),
                // SAFETY: likewise.
                Passing::Value => args.push(unsafe { operand.take_erased() }),
            }
        }
        Ok(args)
    }

    /// Replaces the receiver, an `owner`, by the struct that it embeds at `via`.
    pub(crate) fn promote(
        &mut self,
        passing: Passing,
        owner: Type,
        via: &[usize],
    ) -> Result<(), Error> {
        let receiver = self.operands.first_mut().ok_or_else(too_few)?;
        // SAFETY: by the invariant, which a claim by reference keeps.
        unsafe { receiver.promote(passing.min(Passing::Mut), owner, via) }
    }
}

/// The first argument of a method.
///
/// Invariant: the operand meets its own for `'a`, and is not held, so it is never moved.
pub(crate) struct Receiver<'a>(Operand, PhantomData<&'a ()>);

impl<'a> Receiver<'a> {
    #[inline(always)]
    pub(crate) fn borrowed<R: Rights>(place: Place<'a, R>) -> Self {
        Self(Operand::borrowed(place), PhantomData)
    }

    /// What `any` holds, which a method may move out of it.
    #[inline(always)]
    pub(crate) fn within(any: &'a mut Any) -> Self {
        Self(Operand::within(any), PhantomData)
    }
}

/// Calls the function pointer at `place`.
#[inline]
pub(super) fn invoke_pointer<'a>(
    place: Place<'_, Shared>,
    arguments: impl Arguments<'a>,
) -> Result<Owned<'a>, Error> {
    let (Shape::Func(&FuncShape { signature: Some(signature), body: Some(body) }), true) =
        (*place.shape(), place.ty().is_sized())
    else {
        return Err(place.ty().is_not("a function"));
    };
    place.tag().require_usable()?;
    let (declaration, this) = (|| signature.named(""), place.address().data);
    // SAFETY: the invariant of `Body` says that this is its type.
    let body = unsafe { transmute::<unsafe fn(), BodyByPointer>(body.code()) };
    // SAFETY: `body` is from this exact value's descriptor.
    invoke(declaration, signature.inputs.len(), None, arguments, |call| unsafe { body(this, call) })
}

/// Runs `callee` on `arguments`, after `receiver` if there is one.
#[inline(always)]
pub(crate) fn invoke<'a, 'n>(
    declaration: impl FnOnce() -> Declaration<'n>,
    arity: usize,
    receiver: Option<Receiver<'a>>,
    arguments: impl Arguments<'a>,
    callee: impl for<'f, 'b> FnOnce(Call<'f, 'b, 'static, ()>) -> Result<Owned<'b>, Error>,
) -> Result<Owned<'a>, Error> {
    arguments.with_operands(
        #[inline(always)]
        |operands| {
            let operands = match receiver {
                Some(Receiver(receiver, _)) => {
                    operands[0] = receiver;
                    operands
                }
                None => &mut operands[1..],
            };
            let bound = usize::from(receiver.is_some());
            if operands.len() != arity {
                return Err(wrong_count(declaration(), operands.len(), bound));
            }
            let exit = Exit(PhantomData);
            // A transient operand does not last for `'a`, so a result that may borrow one is dropped
            // here. Thunks refuse such operands in advance, but soundness does not rest on that.
            match callee(Call { operands, exit, outlives: PhantomData }) {
                Ok(result) if result.tag().has(flag::EXACT) => Ok(redact(result, operands)),
                Ok(_) if operands.iter().any(Operand::was_lent_briefly) => {
                    Err(outlived("argument"))
                }
                Ok(result) => Ok(redact(result, operands)),
                Err(error) => Err(blame(error, declaration(), operands, bound)),
            }
        },
    )
}

/// What comes of a secret is secret.
#[inline(always)]
fn redact<'a>(result: Owned<'a>, operands: &[Operand]) -> Owned<'a> {
    if operands.iter().any(Operand::is_secret) { result.secret_if(true) } else { result }
}

#[cold]
fn wrong_count(declaration: Declaration<'_>, given: usize, bound: usize) -> Error {
    let (expected, given) = (declaration.signature.inputs.len() - bound, given - bound);
    let plural = if expected == 1 { "" } else { "s" };
    error!(TypeMismatch, "`{declaration}` takes {expected} argument{plural}, found {given}")
}

#[cold]
pub(super) fn too_few() -> Error {
    error!(TypeMismatch, "the call has too few arguments")
}

/// Says which argument an error is about, if it is about one.
#[cold]
fn blame(mut error: Error, declaration: Declaration<'_>, all: &[Operand], bound: usize) -> Error {
    let Some(index) = all.iter().position(Operand::is_refused) else { return error };
    let position = index + 1 - bound;
    let which = match declaration.signature.inputs[index].name() {
        _ if position == 0 => "the receiver".into(),
        Some(name) => alloc::format!("argument {position} (`{name}`)"),
        None => alloc::format!("argument {position}"),
    };
    error.set_message(alloc::format!("{which} of `{declaration}`: {}", error.message()));
    error
}

/// Makes the result of a call.
#[derive(Clone, Copy)]
pub struct Exit<'a, 's>(Exactly<(&'a (), &'s ())>);

impl<'a, 's> Exit<'a, 's> {
    /// A result that may borrow from the arguments.
    #[inline(always)]
    pub fn borrowed<R: InSignature + 'a>(self, result: R) -> Owned<'a> {
        Owned::new(result)
    }

    /// A result that borrows from none of them, and so is exact.
    #[inline(always)]
    pub fn exact<R: InSignature + 's>(self, result: R) -> Owned<'a> {
        self.exact_as(result, super::described::reflected())
    }

    /// As [`borrowed`](Self::borrowed), for a type that need not be `Reflect`.
    #[inline(always)]
    pub fn borrowed_as<R: 'a, How>(self, result: R, ty: Described<R, How>) -> Owned<'a> {
        let mut result = ManuallyDrop::new(result);
        // SAFETY: the value is moved, outlives `'a`, and is what `ty` describes.
        unsafe { Owned::relocate(Tag::new(ty.descriptor(), 0), (&raw mut result).cast()) }
    }

    /// As [`exact`](Self::exact), for a type that need not be `Reflect`.
    #[inline(always)]
    pub fn exact_as<R: 's, How>(self, result: R, ty: Described<R, How>) -> Owned<'a> {
        let mut result = ManuallyDrop::new(result);
        // SAFETY: the value is moved, and is what `ty` describes. It outlives `'s`, which is
        // `'static` in every call.
        unsafe { Owned::relocate(Tag::new(ty.descriptor(), flag::EXACT), (&raw mut result).cast()) }
    }

    /// The result of an `async` method.
    pub fn future(self, future: impl Future<Output = Owned<'a>> + 'a) -> Owned<'a> {
        Owned::new(BoxFuture { future: Box::pin(future), is_send: false })
    }

    /// The result of an `async` method that is marked `send`.
    pub fn send_future(self, future: impl Future<Output = Owned<'a>> + Send + 'a) -> Owned<'a> {
        Owned::new(BoxFuture { future: Box::pin(future), is_send: true })
    }
}

/// What a call to an `async` method gives.
///
/// Invariant: `is_send` is true only if `future` is `Send`.
pub(crate) struct BoxFuture<'a> {
    pub(super) future: Pin<Box<dyn Future<Output = Owned<'a>> + 'a>>,
    pub(super) is_send: bool,
}

reflect! {
    impl<'a,> BoxFuture<'a> = Descriptor::opaque::<Self>(name!("rtype", "Future"), Natives::NONE);
}

impl<'a> BoxFuture<'a> {
    /// The future that `result` is, or else `result` again.
    pub(crate) fn out_of(result: Owned<'a>) -> Result<Self, Owned<'a>> {
        if !result.ty().is::<Self>() {
            return Err(result);
        }
        // SAFETY: it is a `BoxFuture` that outlives `'a`, and a future only gives values out, so
        // its lifetime may shrink.
        Ok(unsafe { result.move_out(|future| future.cast::<Self>().read()) })
    }
}

/// A parameter, as a type.
///
/// # Safety
///
/// `take` must be sound for an operand that was claimed with `PASSING` as a `Target`.
pub unsafe trait Take<'a, 's> {
    /// How it is passed.
    const PASSING: Passing;
    /// Its type without the reference.
    type Target: ?Sized + InSignature;
    /// What the function gets.
    type Item;

    /// # Safety
    ///
    /// The operand must be claimed for this parameter, last for `'a`, and be taken only once.
    unsafe fn take(operand: &mut Operand) -> Self::Item;
}

/// A `T` parameter.
pub struct ByValue<T>(PhantomData<T>);

/// A `&T` parameter.
pub struct ByRef<T: ?Sized>(PhantomData<T>);

/// A `&mut T` parameter.
pub struct ByMut<T: ?Sized>(PhantomData<T>);

// SAFETY: the claim found an exact `T`, and this `T` outlives `'s`, which is `'static`.
unsafe impl<'s, T: InSignature + 's> Take<'_, 's> for ByValue<T> {
    const PASSING: Passing = Passing::Value;
    type Target = T;
    type Item = T;

    #[inline(always)]
    unsafe fn take(operand: &mut Operand) -> T {
        // SAFETY: it is claimed by value as a `T`, whose lifetimes outlive `'s`, and is taken once.
        unsafe { operand.take() }
    }
}

// SAFETY: as for `ByValue`.
unsafe impl<'a, 's: 'a, T: ?Sized + InSignature + 's> Take<'a, 's> for ByRef<T> {
    const PASSING: Passing = Passing::Ref;
    type Target = T;
    type Item = &'a T;

    #[inline(always)]
    unsafe fn take(operand: &mut Operand) -> &'a T {
        // SAFETY: the claim made it the address of a `T` that may be shared, and it lasts for `'a`.
        unsafe { &*operand.address().restore() }
    }
}

// SAFETY: as for `ByValue`; the claim found the operand exclusive.
unsafe impl<'a, 's: 'a, T: ?Sized + InSignature + 's> Take<'a, 's> for ByMut<T> {
    const PASSING: Passing = Passing::Mut;
    type Target = T;
    type Item = &'a mut T;

    #[inline(always)]
    unsafe fn take(operand: &mut Operand) -> &'a mut T {
        // SAFETY: the claim made it the address of an exclusive `T`, which lasts for `'a` and is
        // taken once.
        unsafe { &mut *operand.address().restore() }
    }
}

/// A list of parameters: `(First, (Second, ()))`.
///
/// # Safety
///
/// `take` must be sound after `claim` has succeeded.
pub unsafe trait TakeAll<'a, 's> {
    /// The arguments, as a list of the same form.
    type Items;

    /// # Safety
    ///
    /// The operands must meet the invariant of a [`Call`].
    unsafe fn claim(operands: &mut [Operand], result_borrows: bool) -> Result<(), Error>;

    /// # Safety
    ///
    /// The operands must be claimed by this list, and be taken only once.
    unsafe fn take(operands: &mut [Operand]) -> Self::Items;
}

// SAFETY: it takes nothing.
unsafe impl TakeAll<'_, '_> for () {
    type Items = ();

    #[inline(always)]
    unsafe fn claim(_: &mut [Operand], _: bool) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn take(_: &mut [Operand]) {}
}

// SAFETY: each operand is taken by the parameter that claimed it.
unsafe impl<'a, 's, First: Take<'a, 's>, Rest: TakeAll<'a, 's>> TakeAll<'a, 's> for (First, Rest) {
    type Items = (First::Item, Rest::Items);

    #[inline(always)]
    unsafe fn claim(operands: &mut [Operand], result_borrows: bool) -> Result<(), Error> {
        let (first, rest) = operands.split_first_mut().ok_or_else(too_few)?;
        // SAFETY: by the invariant of a `Call` each operand is valid, and neither moved nor claimed.
        unsafe { first.claim(First::PASSING, Type::of::<First::Target>(), result_borrows) }?;
        // SAFETY: likewise.
        unsafe { Rest::claim(rest, result_borrows) }
    }

    #[inline(always)]
    unsafe fn take(operands: &mut [Operand]) -> Self::Items {
        let (first, rest) = operands.split_at_mut(1);
        // SAFETY: `claim` split the operands in the same way, so each goes to the parameter that
        // claimed it, once.
        unsafe { (First::take(&mut first[0]), Rest::take(rest)) }
    }
}
