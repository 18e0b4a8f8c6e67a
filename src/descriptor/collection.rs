//! Lists and maps: the safe traits that describe them, and their erased forms.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};

use super::Reflect;
use super::memory::{Cursor, Entry};
use super::memory::{dangling, out_of_memory};
use super::parts::{Own, Sees};
use super::shape::{Kind, Shape, SliceId};
use super::{Descriptor, Edge, Name};
use crate::Error;

/// A collection of your own that reflects as a list, with `#[reflect(list)]`.
///
/// Its `Default` is the empty list. An implementation that contradicts itself gives wrong results,
/// but nothing worse.
///
/// ```
/// use rtype::{List, Reflect, Value};
///
/// #[derive(Reflect, Default)]
/// #[reflect(list)]
/// struct Stack(Vec<u8>);
///
/// impl List for Stack {
///     type Item = u8;
///     fn len(&self) -> usize { self.0.len() }
///     fn get(&self, index: usize) -> Option<&u8> { self.0.get(index) }
///     fn get_mut(&mut self, index: usize) -> Option<&mut u8> { self.0.get_mut(index) }
///     fn iter_mut(&mut self) -> impl Iterator<Item = &mut u8> { self.0.iter_mut() }
///     fn insert(&mut self, index: usize, item: u8) { self.0.insert(index, item) }
///     fn remove(&mut self, index: usize) -> Option<u8> { Some(self.0.remove(index)) }
/// }
///
/// assert_eq!(Value::of(&Stack(vec![4, 2])).index(1)?.to_u64()?, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
pub trait List: Default {
    /// The type of the elements, which `#[reflect(list)]` needs to be `Reflect`.
    type Item;

    /// The number of elements.
    fn len(&self) -> usize;
    /// The element at `index`.
    fn get(&self, index: usize) -> Option<&Self::Item>;
    /// The element at `index`, to change.
    fn get_mut(&mut self, index: usize) -> Option<&mut Self::Item>;
    /// The elements in order, to change.
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Self::Item>;
    /// Puts `item` at `index`, which is at most the length.
    fn insert(&mut self, index: usize, item: Self::Item);
    /// Takes out the element at `index`, which is below the length.
    fn remove(&mut self, index: usize) -> Option<Self::Item>;

    /// Whether there are no elements.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in order.
    fn iter(&self) -> impl Iterator<Item = &Self::Item> {
        (0..self.len()).map_while(|index| self.get(index))
    }

    /// How many elements fit without growing.
    fn capacity(&self) -> usize {
        self.len()
    }

    /// Makes room for more elements, and says whether there was enough memory.
    fn try_reserve(&mut self, _additional: usize) -> bool {
        true
    }
}

/// A collection of your own that reflects as a map, with `#[reflect(map)]`.
///
/// A set is a map whose values are `()`, with `#[reflect(set)]`. Its `Default` is the empty map.
/// An implementation that contradicts itself gives wrong results, but nothing worse.
///
/// ```
/// use rtype::{Map, Reflect, Value};
///
/// #[derive(Reflect, Default)]
/// #[reflect(map)]
/// struct Pairs(Vec<(char, u8)>);
///
/// impl Map for Pairs {
///     type Key = char;
///     type Value = u8;
///     fn len(&self) -> usize { self.0.len() }
///     fn get(&self, key: &char) -> Option<&u8> { self.iter().find(|e| e.0 == key).map(|e| e.1) }
///     fn get_mut(&mut self, key: &char) -> Option<&mut u8> {
///         self.iter_mut().find(|e| e.0 == key).map(|e| e.1)
///     }
///     fn iter(&self) -> impl Iterator<Item = (&char, &u8)> { self.0.iter().map(|e| (&e.0, &e.1)) }
///     fn iter_mut(&mut self) -> impl Iterator<Item = (&char, &mut u8)> {
///         self.0.iter_mut().map(|e| (&e.0, &mut e.1))
///     }
///     fn insert(&mut self, key: char, value: u8) -> Option<u8> {
///         let old = self.remove(&key);
///         self.0.push((key, value));
///         old
///     }
///     fn remove(&mut self, key: &char) -> Option<u8> {
///         Some(self.0.remove(self.0.iter().position(|e| e.0 == *key)?).1)
///     }
/// }
///
/// assert_eq!(Value::of(&Pairs(vec![('a', 1)])).at(r#"["a"]"#)?.to_u64()?, 1);
/// # Ok::<(), rtype::Error>(())
/// ```
pub trait Map: Default {
    /// The type of the keys. The derive needs it to be `Reflect`, like that of the values.
    type Key;
    /// The type of the values.
    type Value;

    /// The number of entries.
    fn len(&self) -> usize;
    /// The value under `key`.
    fn get(&self, key: &Self::Key) -> Option<&Self::Value>;
    /// The value under `key`, to change.
    fn get_mut(&mut self, key: &Self::Key) -> Option<&mut Self::Value>;
    /// The entries.
    fn iter(&self) -> impl Iterator<Item = (&Self::Key, &Self::Value)>;
    /// The entries, with their values to change.
    fn iter_mut(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Value)>;
    /// Puts `value` under `key`, and gives the value that was there.
    fn insert(&mut self, key: Self::Key, value: Self::Value) -> Option<Self::Value>;
    /// Takes out the value under `key`.
    fn remove(&mut self, key: &Self::Key) -> Option<Self::Value>;

    /// Whether there are no entries.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes every entry.
    fn clear(&mut self) {
        *self = Self::default();
    }

    /// Makes room for more entries, and says whether there was enough memory.
    fn try_reserve(&mut self, _additional: usize) -> bool {
        true
    }

    // Shortcuts for the maps that rtype knows. Of any other it finds these things out by trying.
    #[doc(hidden)]
    const __KEEPS_ORDER: Option<bool> = None;

    #[doc(hidden)]
    fn __stored_key(&self, _key: &Self::Key) -> Option<&Self::Key> {
        None
    }

    #[doc(hidden)]
    fn __position(&self, _key: &Self::Key) -> Option<usize> {
        None
    }
}

/// The raw parts of a `Vec`.
///
/// Invariant: as for `Vec::from_raw_parts`, except that zero-sized elements ignore `capacity`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Parts {
    pub(crate) data: *mut u8,
    pub(crate) len: usize,
    pub(crate) capacity: usize,
}

impl Parts {
    #[inline]
    pub(crate) fn empty(element: Layout) -> Self {
        let capacity = if element.size() == 0 { usize::MAX } else { 0 };
        Self { data: dangling(element), len: 0, capacity }
    }

    /// Makes room for `additional` elements, at least doubling the buffer if it must grow.
    ///
    /// # Safety
    ///
    /// These parts must own a buffer for `element`.
    #[inline]
    pub(crate) unsafe fn reserve(
        &mut self,
        additional: usize,
        element: Layout,
    ) -> Result<(), Error> {
        if additional <= self.capacity - self.len {
            return Ok(());
        }
        let needed = self.len.checked_add(additional).ok_or_else(|| out_of_memory("that many"))?;
        // SAFETY: the caller vouches for the buffer, and `needed` is past the capacity by the check.
        unsafe { self.grow(needed.max(self.capacity.saturating_mul(2)), element) }
    }

    /// # Safety
    ///
    /// These parts must own a buffer for `element`, and `capacity` must be more than they have.
    unsafe fn grow(&mut self, capacity: usize, element: Layout) -> Result<(), Error> {
        let bytes = element.size().saturating_mul(capacity);
        let new =
            Layout::from_size_align(bytes, element.align()).map_err(|_| out_of_memory(bytes))?;
        let data = match self.buffer(element) {
            // SAFETY: zero-sized elements never grow, so the new size is not zero.
            None => unsafe { alloc::alloc::alloc(new) },
            // SAFETY: the buffer came from the global allocator with this layout.
            Some(old) => unsafe { alloc::alloc::realloc(self.data, old, bytes) },
        };
        self.data = NonNull::new(data).ok_or_else(|| out_of_memory(bytes))?.as_ptr();
        self.capacity = capacity;
        Ok(())
    }

    /// Gives back the spare capacity, so that the buffer is that of a boxed slice.
    ///
    /// # Safety
    ///
    /// These parts must own a buffer for `element`.
    pub(crate) unsafe fn shrink(&mut self, element: Layout) -> Result<(), Error> {
        let Some(old) = self.buffer(element).filter(|_| self.len < self.capacity) else {
            return Ok(());
        };
        if self.len == 0 {
            // SAFETY: the caller vouches for the buffer, which is empty and is replaced at once.
            unsafe { self.free(element) };
            *self = Self::empty(element);
        } else {
            let bytes = self.len * element.size();
            // SAFETY: the buffer came from the global allocator with this layout.
            let data = unsafe { alloc::alloc::realloc(self.data, old, bytes) };
            self.data = NonNull::new(data).ok_or_else(|| out_of_memory(bytes))?.as_ptr();
            self.capacity = self.len;
        }
        Ok(())
    }

    /// Frees the buffer without dropping the elements.
    ///
    /// # Safety
    ///
    /// These parts must own a buffer for `element`, and must not be used again.
    pub(crate) unsafe fn free(&self, element: Layout) {
        if let Some(layout) = self.buffer(element) {
            // SAFETY: the buffer came from the global allocator with this layout.
            unsafe { alloc::alloc::dealloc(self.data, layout) }
        }
    }

    fn buffer(&self, element: Layout) -> Option<Layout> {
        let bytes = element.size() * self.capacity;
        Layout::from_size_align(bytes, element.align()).ok().filter(|_| bytes != 0)
    }
}

/// Two tiny functions a type; everything else about a `Vec` is done on its [`Parts`].
#[derive(Clone, Copy)]
pub(crate) struct VecShape {
    pub(crate) element: Edge,
    pub(crate) slice: SliceId,
    pub(crate) parts: PartsFn,
    pub(crate) assemble: unsafe fn(dst: *mut u8, data: *mut u8, len: usize, capacity: usize),
}

impl VecShape {
    pub(crate) const fn of<T, S: Sees<T>>() -> Self {
        Self {
            element: S::EDGE,
            slice: Some(typeid::of::<[T]>),
            parts: |vec| {
                // SAFETY: by the contract of erased functions; the copy is never dropped.
                let mut vec = ManuallyDrop::new(unsafe { vec.cast::<Vec<T>>().read() });
                Parts { data: vec.as_mut_ptr().cast(), len: vec.len(), capacity: vec.capacity() }
            },
            assemble: |dst, data, len, capacity| {
                // SAFETY: by the invariant of `Parts`, and the contract of erased functions.
                unsafe {
                    dst.cast::<Vec<T>>().write(Vec::from_raw_parts(data.cast(), len, capacity))
                }
            },
        }
    }

    /// # Safety
    ///
    /// `dst` must have room for this list, and `parts` must own a buffer of its elements.
    #[inline]
    pub(crate) unsafe fn write(&self, dst: *mut u8, parts: Parts) {
        // SAFETY: `assemble` was made for this list; the caller vouches for `dst` and the buffer.
        unsafe { (self.assemble)(dst, parts.data, parts.len, parts.capacity) }
    }
}

/// An erased [`List`]. Cursors claim to be `'static`; callers shorten that to their borrow.
pub(crate) struct ListShape {
    pub(crate) element: Edge,
    pub(crate) new: unsafe fn(dst: *mut u8),
    pub(crate) len: LenFn,
    pub(crate) capacity: unsafe fn(*const u8) -> usize,
    pub(crate) get: unsafe fn(*const u8, usize) -> Option<NonNull<u8>>,
    pub(crate) get_mut: unsafe fn(*mut u8, usize) -> Option<NonNull<u8>>,
    pub(crate) iter: unsafe fn(*const u8) -> Cursor<'static>,
    pub(crate) iter_mut: unsafe fn(*mut u8) -> Cursor<'static>,
    pub(crate) insert: unsafe fn(*mut u8, usize, src: *mut u8),
    /// Says whether it wrote `dst`.
    pub(crate) remove: unsafe fn(*mut u8, usize, dst: *mut u8) -> bool,
    pub(crate) try_reserve: unsafe fn(*mut u8, usize) -> bool,
}

/// An erased [`Map`]. Cursors claim to be `'static`; callers shorten that to their borrow.
#[derive(Clone, Copy)]
pub(crate) struct MapShape {
    pub(crate) key: Edge,
    pub(crate) value: Edge,
    /// Takes the map's own descriptor, which a run-time map remembers.
    pub(crate) new: unsafe fn(dst: *mut u8, &'static Descriptor),
    pub(crate) len: LenFn,
    pub(crate) get: unsafe fn(*const u8, key: *const u8) -> Option<NonNull<u8>>,
    pub(crate) get_mut: unsafe fn(*mut u8, key: *const u8) -> Option<NonNull<u8>>,
    /// Looks up without making a `String`. Only for maps whose keys are `String`s.
    pub(crate) get_by_str: Option<GetByStr>,
    pub(crate) iter: unsafe fn(*const u8) -> Cursor<'static>,
    pub(crate) iter_mut: unsafe fn(*mut u8) -> Cursor<'static>,
    /// Moves from `key` and `value`. Says whether it wrote a replaced value back to `value`.
    pub(crate) insert: unsafe fn(*mut u8, key: *mut u8, value: *mut u8) -> bool,
    /// Says whether it wrote `dst`.
    pub(crate) remove: unsafe fn(*mut u8, key: *const u8, dst: *mut u8) -> bool,
    pub(crate) clear: unsafe fn(*mut u8),
    /// Whether the entries stay in the order in which they came, if that is known.
    pub(crate) keeps_order: Option<bool>,
    /// The map's own key that equals the given one, if the map can tell.
    pub(crate) stored_key: unsafe fn(*const u8, key: *const u8) -> Option<NonNull<u8>>,
    /// How many entries come before that of the key, if the map can tell.
    pub(crate) position: unsafe fn(*const u8, key: *const u8) -> Option<usize>,
    pub(crate) try_reserve: unsafe fn(*mut u8, usize) -> bool,
}

pub(crate) type LenFn = unsafe fn(*const u8) -> usize;
pub(crate) type PartsFn = unsafe fn(*const u8) -> Parts;
/// Finds the payload of an option, given the payload's size. It is null for `None`.
pub(crate) type PayloadFn = unsafe fn(*const u8, usize) -> *mut u8;
pub(crate) type GetByStr = unsafe fn(*const u8, &str) -> Option<NonNull<u8>>;

fn erase<T>(item: impl Into<NonNull<T>>) -> NonNull<u8> {
    item.into().cast()
}

fn twice(element: NonNull<u8>) -> Entry {
    (element, element)
}

/// Writes the value if there is one, and says so.
///
/// # Safety
///
/// `dst` must have room for a `T`.
unsafe fn put<T>(value: Option<T>, dst: *mut u8) -> bool {
    // SAFETY: the caller's obligation.
    value.map(|value| unsafe { ptr::write(dst.cast(), value) }).is_some()
}

/// Defines closures whose bodies rest on the contract of erased functions alone.
macro_rules! erased {
    (|$($parameter:pat_param),*| $body:expr) => {
        // SAFETY: by the contract of erased functions, and the note on the shape's cursors.
        |$($parameter),*| unsafe { $body }
    };
}

impl ListShape {
    const fn of<L: List, S: Sees<L::Item>>() -> Self {
        Self {
            element: S::EDGE,
            new: erased!(|dst| dst.cast::<L>().write(L::default())),
            len: erased!(|list| (*list.cast::<L>()).len()),
            capacity: erased!(|list| (*list.cast::<L>()).capacity()),
            get: erased!(|list, index| (*list.cast::<L>()).get(index).map(erase)),
            get_mut: erased!(|list, index| (*list.cast::<L>()).get_mut(index).map(erase)),
            iter: erased!(|list| Cursor::new((*list.cast::<L>()).iter().map(erase).map(twice))),
            iter_mut: erased!(|list| {
                Cursor::new((*list.cast::<L>()).iter_mut().map(erase).map(twice))
            }),
            insert: erased!(|list, index, src| {
                (*list.cast::<L>()).insert(index, src.cast::<L::Item>().read())
            }),
            remove: erased!(|list, index, dst| put((*list.cast::<L>()).remove(index), dst)),
            try_reserve: erased!(|list, additional| (*list.cast::<L>()).try_reserve(additional)),
        }
    }
}

impl MapShape {
    pub(crate) const fn of<M: Map, K: Sees<M::Key>, V: Sees<M::Value>>() -> Self {
        Self {
            key: K::EDGE,
            value: V::EDGE,
            new: erased!(|dst, _| dst.cast::<M>().write(M::default())),
            len: erased!(|map| (*map.cast::<M>()).len()),
            get: erased!(|map, key| (*map.cast::<M>()).get(&*key.cast()).map(erase)),
            get_mut: erased!(|map, key| (*map.cast::<M>()).get_mut(&*key.cast()).map(erase)),
            get_by_str: None,
            iter: erased!(|map| {
                Cursor::new(
                    (*map.cast::<M>()).iter().map(|(key, value)| (erase(key), erase(value))),
                )
            }),
            iter_mut: erased!(|map| {
                let entries = (*map.cast::<M>()).iter_mut();
                Cursor::new(entries.map(|(key, value)| (erase(key), erase(value))))
            }),
            insert: erased!(|map, key, value| {
                let entry = (key.cast::<M::Key>().read(), value.cast::<M::Value>().read());
                put((*map.cast::<M>()).insert(entry.0, entry.1), value)
            }),
            remove: erased!(|map, key, dst| put((*map.cast::<M>()).remove(&*key.cast()), dst)),
            clear: erased!(|map| (*map.cast::<M>()).clear()),
            keeps_order: M::__KEEPS_ORDER,
            stored_key: erased!(|map, key| (*map.cast::<M>())
                .__stored_key(&*key.cast())
                .map(erase)),
            position: erased!(|map, key| (*map.cast::<M>()).__position(&*key.cast())),
            try_reserve: erased!(|map, additional| (*map.cast::<M>()).try_reserve(additional)),
        }
    }

    /// The shape of `M`, which is the very type `M::WithStringKeys` if its keys are `String`s.
    /// `K` and `V` see its keys and values.
    pub(crate) const fn with_str_lookup<M: StrLookup, K: Sees<M::Key>, V: Sees<M::Value>>() -> Self
    {
        let get_by_str: GetByStr = |map, key| {
            // Nothing is left of this call but the branch that the types choose.
            (typeid::of::<M>() == typeid::of::<M::WithStringKeys>()).then_some(())?;
            // SAFETY: the two types are one, up to lifetimes that the result does not carry.
            M::get_by_str(unsafe { &*map.cast() }, key).map(erase)
        };
        Self { get_by_str: Some(get_by_str), ..Self::of::<M, K, V>() }
    }
}

/// A map that, if its keys are `String`s, finds them by `&str`.
pub(crate) trait StrLookup: Map {
    type WithStringKeys;

    fn get_by_str<'m>(map: &'m Self::WithStringKeys, key: &str) -> Option<&'m Self::Value>;
}

impl Descriptor {
    /// The list `L`.
    pub const fn list<L: List<Item: Reflect>>(name: Name) -> Self {
        Self::list_of::<L, Own>(name)
    }

    /// The map `M`.
    pub const fn map<M: Map<Key: Reflect, Value: Reflect>>(name: Name) -> Self {
        Self::sized::<M>(name, Kind::Map, Shape::Map(const { &MapShape::of::<M, Own, Own>() }))
    }

    /// The set `M`.
    pub const fn set<M: Map<Key: Reflect, Value = ()>>(name: Name) -> Self {
        Self::set_of::<M, Own>(name)
    }

    pub(crate) const fn list_of<L: List, S: Sees<L::Item>>(name: Name) -> Self {
        Self::sized::<L>(name, Kind::List, Shape::List(const { &ListShape::of::<L, S>() }))
    }

    pub(crate) const fn set_of<M: Map<Value = ()>, S: Sees<M::Key>>(name: Name) -> Self {
        Self::sized::<M>(name, Kind::Set, Shape::Map(const { &MapShape::of::<M, S, Own>() }))
    }
}
