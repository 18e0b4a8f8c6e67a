//! The erased operations of what leads to one other value: pointers, weak pointers and cells.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use alloc::sync::{self, Arc};
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::pin::Pin;
use core::ptr;

use super::address::Address;
use super::attr::Attr;
use super::cell::{Cell, Refusal, Weak};
use super::memory::Hold;
use super::natives::{CloneFn, DefaultFn, Probe};
use super::parts::Sees;
use super::{Descriptor, Edge, Reflect};

/// Who owns the target of a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    /// The pointer alone.
    Unique,
    /// All clones of the pointer together.
    Counted,
    /// Somebody else.
    Borrowed,
    /// The pointer or somebody else, as for a `Cow`.
    Either,
}

/// When a pointer that is held exclusively lets its target be changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// At any time.
    Always,
    /// While no other pointer, strong or weak, leads there.
    IfAlone,
    /// At no time.
    Never,
}

pub(crate) struct PointerShape {
    pub(crate) target: Edge,
    pub(crate) ownership: Ownership,
    pub(crate) access: Access,
    /// How many strong and weak pointers lead to the target, as far as that is counted.
    pub(crate) counts: unsafe fn(*const u8) -> (usize, usize),
    pub(crate) get: unsafe fn(*const u8) -> Address,
    /// Gives nothing if the target is shared or pinned. A `Cow` takes ownership first.
    pub(crate) get_mut: unsafe fn(*mut u8) -> Option<Address>,
    /// Makes the pointer from the raw form of a `Box` of the target.
    pub(crate) from_box: Option<unsafe fn(dst: *mut u8, Address)>,
    /// Makes the pointer from a reference to the target that lives as long as it must.
    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    pub(crate) from_ref: Option<unsafe fn(dst: *mut u8, Address)>,
    /// Builds a counted pointer's sized target where it will stay.
    pub(crate) counted: Option<Counted>,
}

/// The allocation of an `Rc` or `Arc`, before its value is written.
#[derive(Clone, Copy)]
pub struct Counted {
    /// Gives the place for the value.
    pub(crate) allocate: fn() -> *mut u8,
    /// Gives up that place's count without dropping a value.
    pub(crate) abandon: unsafe fn(*mut u8),
    /// Makes the pointer that takes over that place's count.
    pub(crate) adopt: unsafe fn(dst: *mut u8, *mut u8),
}

/// What generic code can do for a pointer's target only if it is sized.
#[derive(Clone, Copy)]
pub struct WhenSized {
    pub(crate) rc: Option<Counted>,
    pub(crate) arc: Option<Counted>,
    /// Makes a weak pointer to nothing.
    pub(crate) rc_weak: Option<DefaultFn>,
    pub(crate) arc_weak: Option<DefaultFn>,
}

impl WhenSized {
    pub(crate) const NONE: Self = Self { rc: None, arc: None, rc_weak: None, arc_weak: None };
}

/// What pointers can do for a target `T`, by the class of that.
pub trait Sizing<T: ?Sized> {
    /// What counted pointers can do.
    const WHEN_SIZED: WhenSized = WhenSized::NONE;
    /// What the pointer `P` needs where reflection cannot look into the target.
    type Code<P: Pointer<Target = T>>: PointerCode;
}

/// See [`Sizing::Code`].
pub trait PointerCode {
    /// The pointer's wire form.
    const ATTRS: &'static [Attr] = &[];
    /// Makes a pointer to a copy of the target.
    const CLONE: Option<CloneFn> = None;
}

impl PointerCode for () {}

/// The `Sizing` of sized types.
pub struct Thin;

/// The `Sizing` of unsized types.
pub struct Wide;

/// The `Sizing` of references, by which a closure's borrowed arguments are told from owned ones.
pub struct Reference;

/// The `Sizing` of an unsized, opaque type such as `CStr`. A pointer to it is copied, written and
/// read through its owned form.
pub struct ViaOwned;

impl<T: ?Sized> Sizing<T> for Wide {
    type Code<P: Pointer<Target = T>> = ();
}

impl<T> Sizing<T> for Reference {
    const WHEN_SIZED: WhenSized = <Thin as Sizing<T>>::WHEN_SIZED;
    type Code<P: Pointer<Target = T>> = ();
}

impl<T: ?Sized + ToOwned<Owned: Reflect + Into<Box<T>>>> Sizing<T> for ViaOwned {
    type Code<P: Pointer<Target = T>> = (Self, P);
}

impl<T, P> PointerCode for (ViaOwned, P)
where
    T: ?Sized + ToOwned<Owned: Reflect + Into<Box<T>>>,
    P: Pointer<Target = T>,
{
    const ATTRS: &'static [Attr] = &[
        Attr::write_as(|pointer: &P| Ok(T::to_owned(pointer))),
        Attr::read_as(|owned: T::Owned| Ok(owning::<P>(owned.into())))
            .only_if(P::FROM_BOX.is_some()),
    ];
    const CLONE: Option<CloneFn> = match P::FROM_BOX {
        Some(_) => Some(|pointer, dst| {
            // SAFETY: by the contract of erased functions.
            let copy = T::to_owned(unsafe { &*pointer.cast::<P>() });
            // SAFETY: likewise.
            unsafe { dst.cast::<P>().write(owning(copy.into())) }
        }),
        None => None,
    };
}

fn owning<P: Pointer>(boxed: Box<P::Target>) -> P {
    P::FROM_BOX.expect("only a pointer that can own its target gets here")(boxed)
}

macro_rules! counted {
    ($pointer:ident) => {
        Some(Counted {
            allocate: || $pointer::into_raw($pointer::<T>::new_uninit()).cast_mut().cast(),
            // SAFETY: the place came from `allocate`.
            abandon: |place| drop(unsafe { $pointer::from_raw(place.cast::<MaybeUninit<T>>()) }),
            adopt: |dst, place| {
                // SAFETY: the place came from `allocate`, and `MaybeUninit<T>` is laid out as `T`.
                let pointer = unsafe { $pointer::from_raw(place.cast::<T>()) };
                // SAFETY: by the contract of erased functions.
                unsafe { dst.cast::<$pointer<T>>().write(pointer) }
            },
        })
    };
}

impl<T> Sizing<T> for Thin {
    const WHEN_SIZED: WhenSized = WhenSized {
        rc: counted!(Rc),
        arc: counted!(Arc),
        rc_weak: Probe::<rc::Weak<T>>::DEFAULT,
        arc_weak: Probe::<sync::Weak<T>>::DEFAULT,
    };
    type Code<P: Pointer<Target = T>> = ();
}

type FromBox<P> = Option<fn(Box<<P as Deref>::Target>) -> P>;
type FromRef<P> = Option<unsafe fn(*const <P as Deref>::Target) -> P>;

/// The typed form of a [`PointerShape`].
#[allow(missing_docs, reason = "the shape has each of these")]
pub trait Pointer: Deref + Sized {
    const OWNERSHIP: Ownership;
    const ACCESS: Access = Access::Never;
    const FROM_BOX: FromBox<Self> = None;
    const FROM_REF: FromRef<Self> = None;

    fn get_mut(&mut self) -> Option<&mut Self::Target> {
        None
    }

    fn counts(&self) -> (usize, usize) {
        (1, 0)
    }
}

impl PointerShape {
    pub(crate) const fn of<P: Pointer, S: Sees<P::Target>>(counted: Option<Counted>) -> Self {
        Self {
            target: S::EDGE,
            ownership: P::OWNERSHIP,
            access: P::ACCESS,
            // SAFETY: by the contract of erased functions.
            counts: |pointer| unsafe { &*pointer.cast::<P>() }.counts(),
            // SAFETY: by the contract of erased functions.
            get: |pointer| Address::of(&**unsafe { &*pointer.cast::<P>() }),
            get_mut: |pointer| {
                // SAFETY: by the contract of erased functions.
                let target = unsafe { &mut *pointer.cast::<P>() }.get_mut()?;
                Some(Address::of(ptr::from_mut(target)))
            },
            from_box: if P::FROM_BOX.is_some() { Some(from_box::<P>) } else { None },
            from_ref: if P::FROM_REF.is_some() { Some(from_ref::<P>) } else { None },
            counted,
        }
    }
}

/// # Safety
///
/// `dst` must have room for a `P`, and `boxed` must be the raw form of a `Box` of its target.
unsafe fn from_box<P: Pointer>(dst: *mut u8, boxed: Address) {
    let Some(convert) = P::FROM_BOX else { return };
    // SAFETY: by the contract of `PointerShape::from_box`.
    unsafe { dst.cast::<P>().write(convert(Box::from_raw(boxed.restore()))) }
}

/// # Safety
///
/// `dst` must have room for a `P`, and `target` must share its target for as long as that lives.
unsafe fn from_ref<P: Pointer>(dst: *mut u8, target: Address) {
    let Some(convert) = P::FROM_REF else { return };
    // SAFETY: by the contract of `PointerShape::from_ref`.
    unsafe { dst.cast::<P>().write(convert(target.restore())) }
}

impl<T: ?Sized> Pointer for &T {
    const OWNERSHIP: Ownership = Ownership::Borrowed;
    // SAFETY: by the contract of `PointerShape::from_ref`.
    const FROM_REF: FromRef<Self> = Some(|target| unsafe { &*target });
}

impl<T: ?Sized> Pointer for &mut T {
    const OWNERSHIP: Ownership = Ownership::Borrowed;
    const ACCESS: Access = Access::Always;

    fn get_mut(&mut self) -> Option<&mut T> {
        Some(self)
    }
}

impl<T: ?Sized> Pointer for Box<T> {
    const OWNERSHIP: Ownership = Ownership::Unique;
    const ACCESS: Access = Access::Always;
    const FROM_BOX: FromBox<Self> = Some(|boxed| boxed);

    fn get_mut(&mut self) -> Option<&mut T> {
        Some(self)
    }
}

macro_rules! counted_pointers {
    ($($pointer:ident),*) => {$(
        impl<T: ?Sized> Pointer for $pointer<T> {
            const OWNERSHIP: Ownership = Ownership::Counted;
            const ACCESS: Access = Access::IfAlone;
            const FROM_BOX: FromBox<Self> = Some(Self::from);

            fn get_mut(&mut self) -> Option<&mut T> {
                Self::get_mut(self)
            }

            fn counts(&self) -> (usize, usize) {
                (Self::strong_count(self), Self::weak_count(self))
            }
        }
    )*};
}

counted_pointers!(Rc, Arc);

impl<P: Pointer> Pointer for Pin<P> {
    const OWNERSHIP: Ownership = P::OWNERSHIP;
    const FROM_BOX: FromBox<Self> = match P::FROM_BOX {
        // A `Cow` may hold its target inline, so it cannot pin it.
        Some(_) if !matches!(P::OWNERSHIP, Ownership::Either) => Some(|boxed| {
            let convert = P::FROM_BOX.expect("this arm checked it");
            // SAFETY: a fresh `Box`, `Rc` or `Arc` is what their own `pin` functions pin.
            unsafe { Pin::new_unchecked(convert(boxed)) }
        }),
        _ => None,
    };

    fn counts(&self) -> (usize, usize) {
        // SAFETY: `Pin` is a transparent wrapper, and counting does not touch the target.
        unsafe { &*ptr::from_ref(self).cast::<P>() }.counts()
    }
}

/// A type that a reflected `Cow` can point to.
pub(crate) trait CowTarget: ToOwned {
    fn unbox(boxed: Box<Self>) -> Self::Owned;

    fn owned_mut<'c>(_: &'c mut Cow<'_, Self>) -> Option<&'c mut Self> {
        None
    }
}

impl<T: ?Sized + CowTarget> Pointer for Cow<'_, T> {
    const OWNERSHIP: Ownership = Ownership::Either;
    const ACCESS: Access = Access::Always;
    const FROM_BOX: FromBox<Self> = Some(|boxed| Cow::Owned(T::unbox(boxed)));
    // SAFETY: by the contract of `PointerShape::from_ref`.
    const FROM_REF: FromRef<Self> = Some(|target| Cow::Borrowed(unsafe { &*target }));

    fn get_mut(&mut self) -> Option<&mut T> {
        T::owned_mut(self)
    }
}

/// The guards claim to be `'static`; callers shorten that to their borrow of the cell.
pub(crate) struct CellShape {
    pub(crate) inner: &'static Descriptor,
    /// Whether it is a `Mutex` or `RwLock`, which another thread may hold for a while.
    pub(crate) is_lock: bool,
    pub(crate) read: unsafe fn(*const u8, blocks: bool) -> Result<Hold<'static>, Refusal>,
    pub(crate) write: unsafe fn(*const u8, blocks: bool) -> Result<Hold<'static>, Refusal>,
    pub(crate) get_mut: unsafe fn(*mut u8) -> Result<*mut u8, Refusal>,
    /// Wraps the value at `src`, which may be `dst` itself.
    pub(crate) put: unsafe fn(dst: *mut u8, src: *mut u8),
}

impl CellShape {
    pub(crate) const fn of<C: Cell>(inner: &'static Descriptor) -> Self {
        Self {
            inner,
            is_lock: C::IS_LOCK,
            // SAFETY: by the contract of erased functions, and the note on this type.
            read: |cell, blocks| unsafe { Ok(Hold::shared((*cell.cast::<C>()).read(blocks)?)) },
            // SAFETY: likewise.
            write: |cell, blocks| unsafe {
                Ok(Hold::exclusive((*cell.cast::<C>()).write(blocks)?))
            },
            get_mut: |cell| {
                // SAFETY: by the contract of erased functions.
                Ok(ptr::from_mut(unsafe { &mut *cell.cast::<C>() }.get_mut()?).cast())
            },
            // SAFETY: likewise.
            put: |dst, src| unsafe { dst.cast::<C>().write(src.cast::<C::Inner>().read().into()) },
        }
    }
}

pub(crate) struct WeakShape {
    pub(crate) target: Edge,
    /// The `Rc` or `Arc` that this is the weak form of.
    pub(crate) strong: Edge,
    /// Keeps the target alive, as [`CellShape::read`] keeps a cell borrowed.
    pub(crate) upgrade: unsafe fn(*const u8) -> Option<Hold<'static>>,
    pub(crate) downgrade: unsafe fn(dst: *mut u8, strong: *const u8),
    /// Where the target is or was. No other takes that place while this pointer lives.
    pub(crate) address: unsafe fn(*const u8) -> usize,
}

impl WeakShape {
    pub(crate) const fn of<W: Weak>() -> &'static Self {
        const {
            &Self {
                target: Edge::to::<<W::Strong as Deref>::Target>(),
                strong: Edge::to::<W::Strong>(),
                // SAFETY: by the contract of erased functions, and the note on `upgrade`.
                upgrade: |weak| unsafe { Some(Hold::shared((*weak.cast::<W>()).upgrade()?)) },
                // SAFETY: by the contract of erased functions.
                downgrade: |dst, strong| unsafe {
                    dst.cast::<W>().write(W::downgrade(&*strong.cast()))
                },
                // SAFETY: by the contract of erased functions.
                address: |weak| unsafe { &*weak.cast::<W>() }.address(),
            }
        }
    }
}
