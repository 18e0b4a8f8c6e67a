//! Finding the path to a part from its address.
//!
//! The search is breadth first, but goes at once into whatever has the address among its bytes. So
//! `units[7].hp` takes a look at the root's fields, a division, and a look at one unit's fields.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::vec::Vec;
use core::fmt;

use super::children::{Children, Via};
use super::keys::{Spelling, key_of};
use crate::descriptor::flag;
use crate::descriptor::pointer::Ownership;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::types::TypeKey;
use crate::types::cache::TypeCache;
use crate::value::locks::Wait;
use crate::value::place::{GuardScope, Place, Shared};
use crate::{Error, Kind, Path, Reflect, Type, Value};

/// Where a value lies, and its type. It borrows nothing, and serves only to [find a
/// path](Value::path_to), so look it up before the value moves.
///
/// ```
/// use rtype::Value;
///
/// let mut rows = vec![[1, 2], [3, 4]];
/// let largest = rows.iter_mut().flatten().max().unwrap();
/// let location = Value::of(largest).location();
/// assert_eq!(Value::of(&rows).path_to(location)?.to_string(), "[1][1]");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    address: usize,
    /// Of a slice or `str`.
    len: Option<usize>,
    ty: Type,
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {:#x}", self.ty, self.address)
    }
}

impl From<Value<'_>> for Location {
    fn from(value: Value<'_>) -> Self {
        value.location()
    }
}

impl<T: ?Sized + Reflect> From<&T> for Location {
    fn from(value: &T) -> Self {
        Value::of(value).location()
    }
}

impl Value<'_> {
    /// Where this very value lies. For the target of a reference, [`deref`](Self::deref) first.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let pair = (1, 2);
    /// assert_eq!(Value::of(&pair).field(1)?.location(), Value::of(&pair.1).location());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn location(self) -> Location {
        let place = match self.0.shape() {
            Shape::Interface(_) => self.0.target().unwrap_or(self.0),
            _ => self.0,
        };
        let is_run = matches!(place.shape(), Shape::Slice(_) | Shape::Str);
        Location { address: self.address(), len: place.len().filter(|_| is_run), ty: place.ty() }
    }

    /// The path from this value to `part`, which is a reference, a `Value` or a [`Location`].
    ///
    /// An option, pointer or cell has one path with what it holds, and so has a `String` or `Vec`
    /// with the whole of its `str` or slice. Weak pointers are not followed. A part that lies in a
    /// `Vec` is found without a look at the other elements; one behind their pointers is not.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let users = vec![(1, String::from("ada")), (2, String::from("bob"))];
    /// assert_eq!(Value::of(&users).path_to(users[1].1.as_str())?.to_string(), "[1].1");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` if it is no part, as a map's key or a piece of a slice is not; `Busy` in its
    /// place if a cell could not be searched. `Ambiguous` if several empty parts have its address.
    /// `Unsupported` if the path would need a secret key.
    pub fn path_to(self, part: impl Into<Location>) -> Result<Path, Error> {
        let wanted = part.into();
        GuardScope::run((), |scope| {
            let root = Node { place: self.0, via: Via::Inner, owner: 0, is_shared: false };
            Search {
                scope,
                wanted,
                nodes: Vec::new(),
                queue: VecDeque::new(),
                seen: BTreeSet::new(),
                prospects: BTreeMap::new(),
                found: None,
                busy: None,
            }
            .run(root)
        })
    }
}

impl Location {
    fn is_empty(self) -> bool {
        self.len == Some(0) || self.ty.is_sized() && self.ty.size() == 0
    }

    /// Whether a value of type `ty` could be the one here.
    fn suits(self, ty: Type) -> bool {
        match (self.ty.kind(), ty.kind()) {
            (Kind::Str, Kind::String) => true,
            (Kind::Slice, Kind::Array | Kind::Slice | Kind::List) => {
                self.ty.held().zip(ty.held()).is_some_and(|(a, b)| a == b || a.same_values(b))
            }
            _ => self.ty == ty || self.ty.same_values(ty),
        }
    }

    fn is_of(self, place: Place<'_, Shared>) -> bool {
        let ty = place.ty();
        if self.len.is_some() {
            return self.suits(ty)
                && place.len() == self.len
                && Value(place).data_address().ok() == Some(self.address);
        }
        // A guard may give a copy of a cell's content, or be refused.
        let is_content = ty.kind() == Kind::Cell
            && self.is_within(place)
            && ty.held().is_some_and(|content| self.suits(content));
        is_content || place.address().data.addr() == self.address && self.suits(ty)
    }

    fn is_within(self, place: Place<'_, Shared>) -> bool {
        self.address.wrapping_sub(place.address().data.addr()) < place.ty().size()
    }

    /// The element of an array, slice or `Vec` that has this address among its bytes.
    fn index_in(self, place: Place<'_, Shared>) -> Option<usize> {
        let run = place.run()?;
        let offset = self.address.checked_sub(run.data.addr())?;
        offset.checked_div(run.element.layout.size()).filter(|&index| index < run.len)
    }
}

/// A part that the search has come to.
#[derive(Clone, Copy)]
struct Node<'h> {
    place: Place<'h, Shared>,
    via: Via<'h>,
    /// Its index in [`Search::nodes`]. The root is first, and its own owner.
    owner: usize,
    /// Whether another way may lead here too.
    is_shared: bool,
}

struct Search<'h, 'outer> {
    scope: GuardScope<'h, 'outer, ()>,
    wanted: Location,
    nodes: Vec<Node<'h>>,
    /// The nodes whose parts are yet to be looked at.
    queue: VecDeque<usize>,
    /// The targets of shared pointers, with their flags.
    seen: BTreeSet<(usize, Option<usize>, TypeKey, u8)>,
    prospects: BTreeMap<TypeKey, bool>,
    /// The best so far.
    found: Option<Result<Path, Error>>,
    busy: Option<Error>,
}

impl<'h> Search<'h, '_> {
    fn run(mut self, root: Node<'h>) -> Result<Path, Error> {
        let mut is_done = self.visit(root);
        while !is_done && let Some(owner) = self.queue.pop_front() {
            is_done = self.expand(owner);
        }
        let ty = self.wanted.ty;
        self.found.or(self.busy.map(Err)).unwrap_or_else(|| {
            Err(match self.wanted.len {
                Some(_) => error!(NotFound, "this `{ty}` is not the whole of any part; keep a copy of it, or the path to the whole"),
                None => error!(NotFound, "this `{ty}` is no part of the `{}`; keep a copy of it, or start from its owner", root.place.ty()),
            })
        })
    }

    /// Looks at the parts of a node. Like `visit`, it says whether the search is over.
    fn expand(&mut self, owner: usize) -> bool {
        let Node { place, mut is_shared, .. } = self.nodes[owner];
        let mut children = match place.shape() {
            Shape::Cell(_) => {
                Children::Inner(self.scope.open(place, Wait::Never).unwrap_or_else(|error| {
                    let path = self.path(self.nodes[owner]).unwrap_or_default();
                    self.busy.get_or_insert(error.within_all(path.segments().cloned()));
                    None
                }))
            }
            Shape::Pointer(pointer) if pointer.ownership != Ownership::Unique => {
                is_shared = true;
                Children::Inner(place.target().ok().filter(|&target| {
                    let Location { address, len, .. } = Value(target).location();
                    self.seen.insert((address, len, target.ty().into(), target.tag().bits()))
                }))
            }
            _ => Children::of(place),
        };
        children.any(|(via, place)| self.visit(Node { place, via, owner, is_shared }))
    }

    fn visit(&mut self, mut node: Node<'h>) -> bool {
        loop {
            let (wanted, place, at) = (self.wanted, node.place, self.nodes.len());
            if wanted.is_of(place) {
                return self.settle(node);
            }
            let (ty, index) = (place.ty(), wanted.index_in(place).filter(|_| !wanted.is_empty()));
            let is_near = place.run().is_none()
                && (wanted.is_within(place) || matches!(ty.shape(), Shape::Interface(_)));
            let beyond = if place.run().is_some() { ty.held().unwrap_or(ty) } else { ty };
            if is_near {
                self.queue.push_front(at);
            } else if self.may_lead_out(beyond) {
                self.queue.push_back(at);
            } else if index.is_none() {
                return false;
            }
            self.nodes.push(node);
            let Some((index, Ok(place))) = index.map(|it| (it, place.element(it))) else {
                return false;
            };
            node = Node { place, via: Via::Index(index), owner: at, ..node };
        }
    }

    /// Whether a `ty` can hold the part outside its own bytes.
    fn may_lead_out(&mut self, ty: Type) -> bool {
        static REACHABLE: TypeCache<Vec<Type>> = TypeCache::new();
        let wanted = self.wanted;
        *self.prospects.entry(ty.into()).or_insert_with(|| {
            use Kind::{Interface, List, Map, Pointer, Set, String};
            let all = REACHABLE.get_or_insert(ty, || ty.reachable());
            let is_link =
                |ty: &Type| matches!(ty.kind(), Interface | List | Map | Pointer | Set | String);
            (wanted.is_empty() || all.iter().any(is_link))
                && all.iter().any(|&ty| ty.kind() == Interface || wanted.suits(ty))
        })
    }

    /// Notes a way to the part, and says whether there can be no better one.
    fn settle(&mut self, node: Node<'h>) -> bool {
        let (path, ty) = (self.path(node), self.wanted.ty);
        if let (Some(Ok(first)), Ok(second), true) = (&self.found, &path, self.wanted.is_empty()) {
            self.found = Some(Err(error!(
                Ambiguous,
                "this `{ty}` takes no room, so it may be {first:?} or {second:?}; keep the path to its owner"
            )));
            return true;
        }
        let is_best = path.is_ok() && !node.place.tag().has(flag::READ_ONLY);
        if is_best || !matches!(self.found, Some(Ok(_))) {
            self.found = Some(path);
        }
        !self.wanted.is_empty() && (is_best || !node.is_shared)
    }

    fn path(&self, mut node: Node<'h>) -> Result<Path, Error> {
        let mut path = Path::new();
        while node.owner != 0 || !matches!(node.via, Via::Inner) {
            let owner = self.nodes[node.owner];
            if matches!(node.via, Via::Key(_) | Via::Member)
                && key_of(node.via, node.place).spelled().is_none()
            {
                return Err(error!(
                    Unsupported,
                    "the path to this part needs a secret key; keep the key, and use `get`"
                ));
            }
            if let Some(segment) = node.via.segment(node.place, &Spelling::of(owner.place)) {
                path.push_front(segment);
            }
            node = owner;
        }
        Ok(path)
    }
}
