//! Fields and variants, and how the variant of an enum or option is found.

use core::alloc::Layout;
use core::mem::transmute;
use core::ptr;

use super::attr::{Attr, Hook};
use super::{Descriptor, flag};
use super::{Reflect, names};

/// How the fields of a struct or variant are written in the source.
///
/// ```
/// use rtype::{Style, Type};
///
/// assert_eq!(Type::of::<Result<u8, u8>>().variant("Ok")?.style(), Style::Tuple);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// In braces, with names.
    Named,
    /// In parentheses.
    Tuple,
    /// Not at all.
    Unit,
}

/// One field.
#[derive(Clone, Copy)]
pub struct FieldDef {
    pub(crate) name: &'static str,
    pub(crate) descriptor: &'static Descriptor,
    /// From the start of the struct, or of a variant's payload while it is being built.
    pub(crate) offset: usize,
    pub(crate) attrs: &'static [Attr],
    /// The flags that a value gains by stepping into this field.
    pub(crate) flags: u8,
    pub(crate) is_embedded: bool,
    /// Whether [`BorrowFrom`](super::BorrowFrom) covers this field.
    pub(crate) lends: bool,
}

impl FieldDef {
    /// An exported field of type `T`.
    pub const fn of<T: Reflect>(name: &'static str, offset: usize) -> Self {
        Self::new(name, offset, T::DESCRIPTOR)
    }

    /// An exported field.
    pub const fn new(name: &'static str, offset: usize, descriptor: &'static Descriptor) -> Self {
        let flags = descriptor.flags;
        Self { name, descriptor, offset, attrs: &[], flags, is_embedded: false, lends: false }
    }

    /// Moves the field to `offset`.
    pub const fn at(mut self, offset: usize) -> Self {
        self.offset = offset;
        self
    }

    /// An exported field whose type is `fallback` unless it is `reflected`.
    pub const fn lenient(
        name: &'static str,
        offset: usize,
        reflected: Option<&'static Descriptor>,
        fallback: &'static Descriptor,
    ) -> Self {
        Self::new(
            name,
            offset,
            if let Some(descriptor) = reflected { descriptor } else { fallback },
        )
    }

    /// Promotes the field's own fields. Call it before [`private`](Self::private).
    pub const fn embedded(mut self) -> Self {
        self.is_embedded = true;
        self
    }

    /// Makes the field read-only.
    pub const fn private(mut self) -> Self {
        self.flags |= if self.is_embedded { flag::EMBED } else { flag::STICKY };
        self
    }

    /// Keeps the field's content from people's eyes.
    pub const fn secret(mut self) -> Self {
        self.flags |= flag::SECRET;
        self
    }

    /// Lets a decoder put borrowed text in the field.
    pub const fn borrowing(self) -> Self {
        self.borrowing_if(true)
    }

    /// The same, if it `lends`.
    pub const fn borrowing_if(mut self, lends: bool) -> Self {
        self.lends = lends;
        self
    }

    /// A compile error that says `why`, unless the field `is_right`.
    pub const fn refused_unless(self, is_right: bool, why: &str) -> Self {
        assert!(is_right, "{}", why);
        self
    }

    /// Adds tags, docs, hooks and wire attributes.
    pub const fn with_attrs(mut self, attrs: &'static [Attr]) -> Self {
        self.attrs = Attr::trimmed(attrs);
        self
    }

    /// Takes `longer` in place of the attributes, if it adds anything to them.
    pub const fn or_attrs(self, longer: &'static [Attr]) -> Self {
        if Attr::trimmed(longer).len() > self.attrs.len() { self.with_attrs(longer) } else { self }
    }

    #[inline]
    pub(crate) const fn is_exported(&self) -> bool {
        self.flags & flag::READ_ONLY == 0
    }
}

/// The fields of a struct, tuple or variant.
#[derive(Clone, Copy)]
pub struct Record {
    /// The reflected fields in declaration order, then the skipped ones.
    pub(crate) all: &'static [FieldDef],
    table: &'static [u32],
    reflected: u32,
    pub(crate) style: Style,
    /// Whether building it is reserved for its own crate, as by `#[non_exhaustive]`.
    pub(crate) is_sealed: bool,
    /// Whether the type implements `Drop`.
    pub(crate) has_drop: bool,
    /// Whether serde's derive builds it from any input, so that a decoder may too.
    pub(crate) is_decodable: bool,
}

impl Record {
    /// `all` ends with the `skipped` fields; `table` is [`names::table`] of the others.
    pub const fn new(
        style: Style,
        all: &'static [FieldDef],
        skipped: usize,
        table: &'static [u32],
    ) -> Self {
        assert!(skipped <= all.len(), "more fields are skipped than there are");
        let reflected = (all.len() - skipped) as u32;
        Self {
            all,
            table,
            reflected,
            style,
            is_sealed: false,
            has_drop: false,
            is_decodable: false,
        }
    }

    /// Refuses to be built field by field.
    pub const fn sealed(mut self) -> Self {
        self.is_sealed = true;
        self
    }

    /// Lets a decoder build it, even if it is sealed or has private fields.
    pub const fn decodable(mut self) -> Self {
        self.is_decodable = true;
        self
    }

    /// Says whether the type implements `Drop`.
    pub const fn with_drop(mut self, has_drop: bool) -> Self {
        self.has_drop = has_drop;
        self
    }

    /// The reflected fields.
    #[inline]
    pub(crate) const fn fields(&self) -> &'static [FieldDef] {
        // SAFETY: `new` took the count from this slice's length.
        unsafe { self.all.split_at_unchecked(self.reflected as usize).0 }
    }

    #[inline(always)]
    pub(crate) fn find(&self, name: &str) -> Option<(usize, &'static FieldDef)> {
        names::find(self.table, self.fields(), |field| field.name, name.as_bytes())
    }

    /// Whether outside code could write the struct expression.
    pub(crate) const fn is_open(&self) -> bool {
        let mut rest = self.fields();
        while let [field, later @ ..] = rest {
            if !field.is_exported() {
                return false;
            }
            rest = later;
        }
        !self.is_sealed
    }

    pub(crate) const fn clones_by_structure(&self) -> bool {
        self.is_open() && !self.has_drop && self.all.len() == self.fields().len()
    }
}

/// One variant of an enum.
#[derive(Clone, Copy)]
pub struct VariantDef {
    pub(crate) name: &'static str,
    pub(crate) record: Record,
    /// The tuple of all fields, in which they wait for `construct`.
    pub(crate) payload: Layout,
    pub(crate) construct: Hook,
    pub(crate) attrs: &'static [Attr],
}

impl VariantDef {
    /// A variant of `T` whose fields have their offsets in the tuple `Payload`.
    pub const fn new<T, Payload>(
        name: &'static str,
        record: Record,
        construct: fn(Payload) -> T,
        attrs: &'static [Attr],
    ) -> Self {
        let payload = Layout::new::<Payload>();
        Self { name, record, payload, construct: Hook::total(construct), attrs }
    }
}

type LocateFn = unsafe fn(*const u8, usize) -> (usize, *const u8);

#[derive(Clone, Copy)]
pub(crate) struct EnumShape {
    pub(crate) variants: &'static [VariantDef],
    locate: LocateFn,
}

impl EnumShape {
    pub(crate) const fn new<T>(
        variants: &'static [VariantDef],
        locate: fn(&T, usize) -> (usize, *const u8),
    ) -> Self {
        // SAFETY: a reference to a sized type is ABI-compatible with a thin pointer.
        let locate = unsafe { transmute::<fn(&T, usize) -> (usize, *const u8), LocateFn>(locate) };
        Self { variants, locate }
    }

    /// # Safety
    ///
    /// `value` must share a value of this enum.
    #[inline]
    pub(crate) unsafe fn variant_index(&self, value: *const u8) -> usize {
        // SAFETY: `new` made `locate` from a function of a reference to this enum, which the caller
        // shares.
        unsafe { (self.locate)(value, 0) }.0
    }

    /// The offset of a field of the current variant. An offset, not the address, so that the
    /// caller's own pointer keeps its right to write.
    ///
    /// # Safety
    ///
    /// `value` must share a value of this enum, whose variant has a field at `position`.
    #[inline]
    pub(crate) unsafe fn field_offset(&self, value: *const u8, position: usize) -> usize {
        // SAFETY: as in `variant_index`.
        unsafe { (self.locate)(value, position) }.1.addr().wrapping_sub(value.addr())
    }
}

/// Each function also takes the size of the payload, which run-time options keep their tag behind.
#[derive(Clone, Copy)]
pub(crate) struct OptionShape {
    pub(crate) inner: &'static Descriptor,
    /// The address of the payload, with the rights of the argument, or null.
    pub(crate) get: super::collection::PayloadFn,
    /// Writes `Some` of the value at `src`, which may be `dst` itself, or `None` if `src` is null.
    pub(crate) put: unsafe fn(dst: *mut u8, src: *mut u8, usize),
}

/// The typed form of an [`OptionShape`].
///
/// # Safety
///
/// The payload must lie in the value itself, and stay as it is while that is shared. One without
/// a payload must own nothing, so that a copy of its bytes is another.
pub(crate) unsafe trait Optional {
    type Payload;

    fn payload(&self) -> Option<&Self::Payload>;
    fn holding(payload: Option<Self::Payload>) -> Self;
}

// SAFETY: the payload is a field of `Some`.
unsafe impl<T> Optional for Option<T> {
    type Payload = T;

    #[inline(always)]
    fn payload(&self) -> Option<&T> {
        self.as_ref()
    }

    #[inline(always)]
    fn holding(payload: Self) -> Self {
        payload
    }
}

macro_rules! set_once {
    ($($(#[$cfg:meta])* $ty:ty;)*) => {$(
        $(#[$cfg])*
        // SAFETY: `payload` checks where it lies, and only an exclusive borrow can take it out.
        unsafe impl<T> Optional for $ty {
            type Payload = T;

            fn payload(&self) -> Option<&T> {
                let offset = |payload: &T| ptr::from_ref(payload).addr().wrapping_sub(ptr::from_ref(self).addr());
                self.get().inspect(|&payload| assert!(offset(payload) <= size_of::<Self>()))
            }

            fn holding(payload: Option<T>) -> Self {
                payload.map_or_else(Self::new, Self::from)
            }
        }
    )*};
}

set_once! {
    core::cell::OnceCell<T>;
    #[cfg(feature = "std")]
    std::sync::OnceLock<T>;
}

impl OptionShape {
    pub(crate) const fn of<O: Optional>(inner: &'static Descriptor) -> Self {
        Self {
            inner,
            // SAFETY: by the contract of erased functions.
            get: |option, _| match unsafe { &*option.cast::<O>() }.payload() {
                Some(value) => option.cast_mut().with_addr(ptr::from_ref(value).addr()),
                None => ptr::null_mut(),
            },
            put: |dst, src, _| {
                // SAFETY: by the contract of erased functions.
                let value = (!src.is_null()).then(|| unsafe { src.cast::<O::Payload>().read() });
                // SAFETY: likewise.
                unsafe { dst.cast::<O>().write(O::holding(value)) }
            },
        }
    }

    /// # Safety
    ///
    /// `option` must share a value of this type.
    #[inline]
    pub(crate) unsafe fn payload(&self, option: *const u8) -> Option<*mut u8> {
        // SAFETY: `get` was made for this type, which the caller shares, and has its payload's size.
        Some(unsafe { (self.get)(option, self.inner.layout.size()) }).filter(|at| !at.is_null())
    }

    /// # Safety
    ///
    /// `dst` must have room for this type, and `src` must be null or own a payload.
    #[inline]
    pub(crate) unsafe fn write(&self, dst: *mut u8, src: *mut u8) {
        // SAFETY: `put` was made for this type and has its payload's size; the caller vouches for
        // both pointers.
        unsafe { (self.put)(dst, src, self.inner.layout.size()) }
    }
}
