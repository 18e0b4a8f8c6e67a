//! The objects of untyped JSON.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::iter::Zip;
use core::{fmt, slice};

use super::keys::{KeyCache, Keys, MOST_SCANNED};
use crate::descriptor::Descriptor;
use crate::descriptor::collection::StrLookup;
use crate::descriptor::hint::out_of_line;
use crate::descriptor::parts::Own;
use crate::descriptor::{collection::MapShape, shape::Shape};
use crate::{Any, Kind, Map, Reflect, SendAny};

/// The holes among this many entries are counted together.
const BLOCK: usize = 1024;

/// A JSON object: a map from text to [`Any`] that keeps its keys in the order they came.
///
/// Finding or removing a key takes logarithmic time, whatever the keys. The objects inside a
/// [`SendAny`] are `Object<SendAny>`, which starts from `default()`.
///
/// ```
/// use rtype::{Any, json};
///
/// let mut object: json::Object = json::from_str(r#"{"b": 1, "a": null}"#)?;
/// assert_eq!(object.get("b").unwrap().value().to_i64()?, 1);
/// object.insert("c", Any::new(true));
/// assert_eq!(json::to_string(&object)?, r#"{"b":1,"a":null,"c":true}"#);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// An `Object<SendAny>` takes nothing that must stay on its thread:
///
/// ```compile_fail,E0308
/// let mut object = rtype::json::Object::<rtype::SendAny>::default();
/// object.insert("a", rtype::Any::new(std::rc::Rc::new(1)));
/// ```
pub struct Object<V = Any> {
    keys: Keys,
    /// One for each key. A removal leaves a hole where there is an index, so that no position changes.
    values: Vec<Option<V>>,
    /// Made when a large object is first searched.
    index: OnceCell<Box<Index>>,
}

struct Index {
    positions: BTreeMap<String, usize>,
    /// How many holes each block of entries has.
    holes: Vec<usize>,
}

impl Object {
    /// An object without keys.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::json;
    ///
    /// assert_eq!(json::to_string(&Object::new())?, "{}");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self::EMPTY
    }
}

impl<V> Default for Object<V> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<V> Object<V> {
    #[allow(clippy::declare_interior_mutable_const, reason = "each use is a new object")]
    const EMPTY: Self =
        Self { keys: Keys::Own(Vec::new()), values: Vec::new(), index: OnceCell::new() };

    /// The same as collecting the pairs, without a search for each key. There is a value for each.
    #[inline]
    pub(crate) fn of_keys(keys: &[Cow<'_, str>], values: Vec<V>, cache: &mut KeyCache) -> Self {
        let Some(keys) = cache.keys(keys) else {
            return out_of_line(|| keys.iter().map(|key| &**key).zip(values).collect());
        };
        Self { keys, values: values.into_iter().map(Some).collect(), index: OnceCell::new() }
    }

    /// The number of keys.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::json;
    ///
    /// assert_eq!(json::from_str::<Object>(r#"{"a": 1, "b": 2}"#)?.len(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.index.get().map_or(self.values.len(), |index| index.positions.len())
    }

    /// Whether there are no keys.
    ///
    /// ```
    /// use rtype::json::Object;
    ///
    /// assert!(Object::new().is_empty());
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value under `key`.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::json;
    ///
    /// let object: Object = json::from_str(r#"{"a": 1}"#)?;
    /// assert_eq!(object.get("a").unwrap().value().to_i64()?, 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn get(&self, key: &str) -> Option<&V> {
        self.values[self.position(key)?].as_ref()
    }

    /// The value under `key`, to change.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::{Any, json};
    ///
    /// let mut object: Object = json::from_str(r#"{"a": 1}"#)?;
    /// *object.get_mut("a").unwrap() = Any::new(true);
    /// assert_eq!(json::to_string(&object)?, r#"{"a":true}"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        let at = self.position(key)?;
        self.values[at].as_mut()
    }

    /// Puts `value` under `key`, which keeps its place if it is there, and gives the old value.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::{Any, json};
    ///
    /// let mut object: Object = json::from_str(r#"{"b": 1}"#)?;
    /// assert!(object.insert("a", Any::empty()).is_none());
    /// assert_eq!(json::to_string(&object)?, r#"{"b":1,"a":null}"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn insert(&mut self, key: impl Into<String>, value: V) -> Option<V> {
        let key = key.into();
        if let Some(old) = self.get_mut(&key) {
            return Some(core::mem::replace(old, value));
        }
        if let Some(index) = self.index.get_mut() {
            index.positions.insert(key.clone(), self.values.len());
        }
        self.keys.to_mut().push(key);
        self.values.push(Some(value));
        None
    }

    /// Takes out the value under `key`. The other keys keep their order.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::json;
    ///
    /// let mut object: Object = json::from_str(r#"{"a": 1, "b": 2}"#)?;
    /// assert_eq!(object.remove("a").unwrap().take::<i64>()?, 1);
    /// assert_eq!(json::to_string(&object)?, r#"{"b":2}"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn remove(&mut self, key: &str) -> Option<V> {
        let at = self.position(key)?;
        let value = self.values[at].take()?;
        if let Some(Index { positions, holes }) = self.index.get_mut().map(Box::as_mut) {
            positions.remove(key);
            holes.resize(holes.len().max(at / BLOCK + 1), 0);
            holes[at / BLOCK] += 1;
        }
        if self.index.get().is_none() || self.len() < self.values.len() / 2 {
            let mut values = self.values.iter();
            self.keys.to_mut().retain(|_| values.next().is_some_and(Option::is_some));
            self.values.retain(Option::is_some);
            self.index.take();
        }
        Some(value)
    }

    /// The keys and values, in order.
    ///
    /// ```
    /// use rtype::json::Object;
    /// use rtype::json;
    ///
    /// let object: Object = json::from_str(r#"{"b": 1, "a": 2}"#)?;
    /// assert!(object.iter().map(|(key, _)| key).eq(["b", "a"]));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &V)> + ExactSizeIterator + Clone {
        self.present().map(|(key, value)| (key.as_str(), value))
    }

    fn present(&self) -> Present<'_, V> {
        Present { entries: self.keys.iter().zip(&self.values), len: self.len() }
    }

    fn position(&self, key: &str) -> Option<usize> {
        // Without an index there are no holes.
        let mut keys = self.keys.iter();
        if self.values.len() <= MOST_SCANNED {
            return keys.position(|found| found == key);
        }
        let index =
            || Box::new(Index { positions: keys.cloned().zip(0..).collect(), holes: Vec::new() });
        self.index.get_or_init(index).positions.get(key).copied()
    }
}

/// The `len` entries that are no holes.
struct Present<'o, V> {
    entries: Zip<slice::Iter<'o, String>, slice::Iter<'o, Option<V>>>,
    len: usize,
}

impl<V> Clone for Present<'_, V> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), len: self.len }
    }
}

impl<'o, V> Iterator for Present<'o, V> {
    type Item = (&'o String, &'o V);

    fn next(&mut self) -> Option<Self::Item> {
        self.entries
            .find_map(|(key, value)| Some((key, value.as_ref()?)))
            .inspect(|_| self.len -= 1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<V> DoubleEndedIterator for Present<'_, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.entries
            .by_ref()
            .rev()
            .find_map(|(key, value)| Some((key, value.as_ref()?)))
            .inspect(|_| self.len -= 1)
    }
}

impl<V> ExactSizeIterator for Present<'_, V> {}

/// The last value of a repeated key counts, at the place of the first.
impl<K: Into<String>, V> FromIterator<(K, V)> for Object<V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut object = Self::EMPTY;
        object.extend(entries);
        object
    }
}

impl<K: Into<String>, V> Extend<(K, V)> for Object<V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| drop(self.insert(key, value)));
    }
}

impl<V> IntoIterator for Object<V> {
    type Item = (String, V);
    type IntoIter = alloc::vec::IntoIter<(String, V)>;

    fn into_iter(mut self) -> Self::IntoIter {
        let entries = self.keys.to_mut().drain(..).zip(self.values);
        Vec::from_iter(entries.filter_map(|(key, value)| Some((key, value?)))).into_iter()
    }
}

impl<V> fmt::Debug for Object<V>
where
    Self: Reflect,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::Value::of(self).fmt(f)
    }
}

impl<V: Reflect> Map for Object<V> {
    type Key = String;
    type Value = V;

    const __KEEPS_ORDER: Option<bool> = Some(true);

    fn __position(&self, key: &String) -> Option<usize> {
        let at = self.position(key)?;
        let blocks = self.index.get().into_iter().flat_map(|index| &index.holes);
        let nearby = self.values[at / BLOCK * BLOCK..at].iter().filter(|entry| entry.is_none());
        Some(at - blocks.take(at / BLOCK).sum::<usize>() - nearby.count())
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn get(&self, key: &String) -> Option<&V> {
        self.get(key)
    }

    fn get_mut(&mut self, key: &String) -> Option<&mut V> {
        self.get_mut(key)
    }

    fn iter(&self) -> impl Iterator<Item = (&String, &V)> {
        self.present()
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut V)> {
        let entries = self.keys.iter().zip(&mut self.values);
        entries.filter_map(|(key, value)| Some((key, value.as_mut()?)))
    }

    fn insert(&mut self, key: String, value: V) -> Option<V> {
        self.insert(key, value)
    }

    fn remove(&mut self, key: &String) -> Option<V> {
        self.remove(key)
    }

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.values.try_reserve(additional).is_ok()
            && self.keys.to_mut().try_reserve(additional).is_ok()
    }
}

impl<V: Reflect> StrLookup for Object<V> {
    type WithStringKeys = Self;

    fn get_by_str<'m>(object: &'m Self, key: &str) -> Option<&'m V> {
        object.get(key)
    }
}

reflect! {
    impl<> Object = Descriptor::sized::<Self>(
        name!("rtype::json", "Object"),
        Kind::Map,
        Shape::Map(const { &MapShape::with_str_lookup::<Self, Own, Own>() }),
    )
    .with_natives(crate::descriptor::natives::Natives { debug: None, ..crate::__natives!(Self) });
    impl<> Object<SendAny> = Descriptor::sized::<Self>(
        name!("rtype::json", "Object", SendAny),
        Kind::Map,
        Shape::Map(const { &MapShape::with_str_lookup::<Self, Own, Own>() }),
    )
    .with_natives(crate::descriptor::natives::Natives { debug: None, ..crate::__natives!(Self) });
}
