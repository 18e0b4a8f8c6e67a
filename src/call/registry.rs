//! Finding a type by its name.

mod key;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::fmt;

use crate::descriptor::Identity;
use crate::error::{error, excerpt, suggest};
use crate::{Error, Kind, Reflect, Type};

/// A set of types that can be found by name. It is an ordinary value: nothing is global.
///
/// ```
/// use rtype::{Reflect, Registry, Type};
///
/// #[derive(Reflect)]
/// struct Order { lines: Vec<Line> }
///
/// #[derive(Reflect)]
/// struct Line { count: u32 }
///
/// let mut registry = Registry::new();
/// registry.add::<Order>();
/// assert_eq!(registry.get("Line")?, Type::of::<Line>());
/// assert_eq!(registry.get(Type::of::<Order>().full_name())?, Type::of::<Order>());
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Registry {
    /// Even a full name can have several types: two versions of a crate, or two local items.
    by_full_name: BTreeMap<&'static str, Vec<Type>>,
    by_name: BTreeMap<&'static str, Vec<Type>>,
    /// The types with a `name` or `alias` in them, under all that their keys can start with.
    by_stem: BTreeMap<&'static str, Vec<Type>>,
    /// The traits whose objects are kept if their type is unknown.
    #[cfg(feature = "json")]
    pub(crate) keeps_unknown: Vec<Type>,
}

impl Registry {
    /// An empty registry.
    ///
    /// ```
    /// # use rtype::Registry;
    /// assert_eq!(Registry::new().iter().count(), 0);
    /// ```
    pub const fn new() -> Self {
        Self {
            by_full_name: BTreeMap::new(),
            by_name: BTreeMap::new(),
            by_stem: BTreeMap::new(),
            #[cfg(feature = "json")]
            keeps_unknown: Vec::new(),
        }
    }

    /// The types marked `#[reflect(register)]` anywhere in the program, and those they reach.
    ///
    /// ```
    /// #[derive(rtype::Reflect)]
    /// #[reflect(register)]
    /// struct Plugin;
    ///
    /// assert!(rtype::Registry::linked().contains(rtype::Type::of::<Plugin>()));
    /// ```
    #[cfg(feature = "inventory")]
    pub fn linked() -> Self {
        inventory::iter::<Linked>.into_iter().map(|linked| Type(linked.0.get())).collect()
    }

    /// Adds `T`, and every type that its fields, elements and type arguments reach.
    ///
    /// ```
    /// # use rtype::{Registry, Type};
    /// assert!(Registry::new().add::<Vec<u8>>().contains(Type::of::<u8>()));
    /// ```
    pub fn add<T: ?Sized + Reflect>(&mut self) -> &mut Self {
        self.add_type(Type::of::<T>())
    }

    /// As [`add`](Self::add), for a type that is known at run time.
    ///
    /// ```
    /// # use rtype::{Any, Registry};
    /// let ty = Any::new(vec![true]).ty();
    /// assert_eq!(Registry::new().add_type(ty).get("Vec<bool>")?, ty);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn add_type(&mut self, ty: Type) -> &mut Self {
        if !self.contains(ty) {
            for ty in ty.reachable() {
                if !self.contains(ty) {
                    self.by_full_name.entry(ty.full_name()).or_default().push(ty);
                    self.by_name.entry(ty.name()).or_default().push(ty);
                    for stem in key::stems(ty) {
                        self.by_stem.entry(stem).or_default().push(ty);
                    }
                }
            }
        }
        self
    }

    /// Whether `ty` has been added.
    ///
    /// ```
    /// # use rtype::{Registry, Type};
    /// let registry = Registry::from_iter([Type::of::<Vec<u8>>()]);
    /// assert!(registry.contains(Type::of::<u8>()) && !registry.contains(Type::of::<i8>()));
    /// ```
    pub fn contains(&self, ty: Type) -> bool {
        self.by_full_name.get(ty.full_name()).is_some_and(|types| types.contains(&ty))
    }

    /// The type with this [full name](Type::full_name), `#[reflect(name)]` or `alias`, or else with
    /// this [name](Type::name).
    ///
    /// The stand-in that `opaque`, `text`, `proxy` or `with` makes for a field's type is found only
    /// where the registry has neither that type itself nor a real type of the name.
    ///
    /// ```
    /// # use rtype::{Registry, Type};
    /// let registry = Registry::from_iter([Type::of::<Vec<u8>>()]);
    /// assert_eq!(registry.get("u8")?, Type::of::<u8>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound`, or `Ambiguous` if several types have the name.
    pub fn get(&self, name: &str) -> Result<Type, Error> {
        self.find(name, |_| true)?.ok_or_else(|| self.lacks(name))
    }

    /// As [`get`](Self::get). Of several types with the name, only those count that `suit`.
    pub(crate) fn find(
        &self,
        name: &str,
        suit: impl Fn(Type) -> bool,
    ) -> Result<Option<Type>, Error> {
        let keyed = under(&self.by_stem, key::stem(name)).filter(|&ty| key::is_of(ty, name));
        let (exact, short) =
            (under(&self.by_full_name, name).chain(keyed), under(&self.by_name, name));
        // The least rank wins.
        let ranked = (exact.map(|ty| (false, ty)).chain(short.map(|ty| (true, ty))))
            .map(|(is_short, ty)| ((is_stand_in(ty), is_short, !suit(ty)), ty));
        let Some((least, best)) = ranked.clone().min_by_key(|&(rank, _)| rank) else {
            return Ok(None);
        };
        let tied = ranked.filter_map(|(rank, ty)| (rank == least).then_some(ty));
        if tied.clone().any(|ty| !ty.same_values(best)) {
            let names = Vec::from_iter(BTreeSet::from_iter(tied).into_iter().map(Type::full_name));
            let (name, names) = (excerpt(name), names.join("` or `"));
            return Err(error!(
                Ambiguous,
                "`{name}` could be `{names}`; name the type by a key that no other has, which `#[reflect(name = \"..\")]` can give it"
            ));
        }
        if !is_stand_in(best) {
            return Ok(Some(best));
        }
        // The type itself if it is here, and else a stand-in that shows its parts.
        let views = self.iter().filter(|ty| ty.same_values(best));
        Ok(views.min_by_key(|&ty| (is_stand_in(ty), ty.kind() == Kind::Opaque, ty)))
    }

    #[cold]
    pub(crate) fn lacks(&self, name: &str) -> Error {
        let names = if name.contains("::") { &self.by_full_name } else { &self.by_name };
        let keys = self.by_stem.values().flatten().map(|ty| ty.object_key());
        let hint = suggest::hint(name, BTreeSet::from_iter(names.keys().copied().chain(keys)));
        error!(NotFound, "the registry has no type `{}`{hint}", excerpt(name))
    }

    /// The types, sorted by full name.
    ///
    /// ```
    /// # use rtype::{Registry, Type};
    /// let registry = Registry::from_iter([Type::of::<Vec<u8>>()]);
    /// assert!(registry.iter().map(Type::name).eq(["Vec<u8>", "u8"]));
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = Type> + Clone {
        self.by_full_name.values().flatten().copied()
    }
}

fn under<'r>(
    index: &'r BTreeMap<&'static str, Vec<Type>>,
    name: &str,
) -> impl Iterator<Item = Type> + Clone + use<'r> {
    index.get(name).into_iter().flatten().copied()
}

fn is_stand_in(ty: Type) -> bool {
    matches!(ty.0.identity, Identity::Described(..))
}

impl Extend<Type> for Registry {
    fn extend<I: IntoIterator<Item = Type>>(&mut self, types: I) {
        for ty in types {
            self.add_type(ty);
        }
    }
}

impl FromIterator<Type> for Registry {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        let mut registry = Self::new();
        registry.extend(types);
        registry
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// A type that is marked `#[reflect(register)]`.
#[cfg(feature = "inventory")]
pub struct Linked(crate::descriptor::Edge);

#[cfg(feature = "inventory")]
impl Linked {
    /// The mark of `T`.
    pub const fn of<T: Reflect>() -> Self {
        Self(crate::descriptor::Edge::to::<T>())
    }
}

#[cfg(feature = "inventory")]
inventory::collect!(Linked);

/// Offers a type to `Registry::linked`.
#[doc(hidden)]
#[macro_export]
#[cfg(feature = "inventory")]
macro_rules! __register {
    ($ty:ty) => {
        $crate::__private::inventory::submit!($crate::__private::Linked::of::<$ty>());
    };
}

/// Nothing collects types without the `inventory` feature.
#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "inventory"))]
macro_rules! __register {
    ($ty:ty) => {};
}
