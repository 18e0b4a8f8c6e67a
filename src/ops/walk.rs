//! Visiting every part of a value.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::guard_cache::GuardCache;
use super::reach::Reach;
use super::{Identity, deeper, is_link};
use crate::depth::StackScope;
use crate::descriptor::shape::Shape;
use crate::value::handles::children::{Children, Via};
use crate::value::handles::keys::Spelling;
use crate::value::place::{Exclusive, Place, Rights};
use crate::{Error, Field, Kind, Path, Segment, Value, ValueMut};

/// Where a walk goes after a visit.
///
/// ```
/// use rtype::{Value, Walk};
///
/// let mut visits = 0;
/// Value::of(&[1, 2, 3]).walk(|_, _| { visits += 1; Walk::Skip })?;
/// assert_eq!(visits, 1);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Walk {
    /// Into the parts of this value.
    Continue,
    /// Past the parts of this value.
    Skip,
    /// Nowhere: the walk ends.
    Stop,
}

/// The parts that can be reached without a guard, each with its step if it takes one.
pub(super) struct Parts<'a, R> {
    children: Children<'a, R>,
    spelling: Spelling,
    /// The field that the last part is, or that holds it without a step.
    field: Option<Field>,
}

impl<'a, R: Rights> Parts<'a, R> {
    pub(super) fn of(place: Place<'a, R>) -> Self {
        Self { spelling: Spelling::of(place.shared()), children: Children::of(place), field: None }
    }

    fn only(inner: Option<Place<'a, R>>) -> Self {
        Self { children: Children::Inner(inner), spelling: Spelling::default(), field: None }
    }

    fn in_field(self, field: Option<Field>) -> Self {
        Self { field, ..self }
    }
}

impl<'a, R: Rights> Iterator for Parts<'a, R> {
    type Item = (Option<Segment>, Place<'a, R>);

    fn next(&mut self) -> Option<Self::Item> {
        let (via, part) = self.children.next()?;
        self.field = match via {
            Via::Inner => self.field,
            Via::Field(field) => Some(field),
            _ => None,
        };
        Some((via.segment(part.shared(), &self.spelling), part))
    }
}

/// Whether `value` is a shared pointer whose target is in `seen`, which it is from now on.
pub(super) fn is_repeat(seen: &mut BTreeSet<Identity>, value: Value<'_>) -> bool {
    value.kind() == Kind::Pointer
        && is_link(value.ty())
        && value.deref().is_ok_and(|target| !seen.insert(Identity::of(target)))
}

/// The path to a cell that lies in `value` itself, and not behind a shared pointer.
pub(super) fn own_cell(value: Value<'_>) -> Option<Path> {
    let mut found = None;
    // It enters no cell, so it cannot fail.
    _ = value.walk(|path, part| match part.kind() {
        Kind::Cell => {
            found = Some(path.clone());
            Walk::Stop
        }
        _ if is_link(part.ty()) || !Reach::of(part.ty()).may_have_cell() => Walk::Skip,
        _ => Walk::Continue,
    });
    found
}

fn located(error: Error, path: &Path) -> Error {
    error.within_all(path.segments().cloned())
}

impl Value<'_> {
    /// Calls `visit` on this value and then on each of its parts, depth first, with their paths.
    ///
    /// What an option, pointer, cell or `Any` holds is visited next, with the same path. A shared
    /// target with parts is entered once, so cycles end. Weak pointers are not followed. Cells
    /// stay borrowed until the walk ends. No depth overflows the stack.
    ///
    /// ```
    /// use rtype::{Value, Walk};
    ///
    /// let mut found = Vec::new();
    /// Value::of(&(1, vec![2, 3])).walk(|path, value| {
    ///     found.extend(value.to_i64().map(|number| format!("{path}={number}")));
    ///     Walk::Continue
    /// })?;
    /// assert_eq!(found, ["0=1", "1[0]=2", "1[1]=3"]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy`, with its path, for a cell or lock that is in use and was not skipped.
    pub fn walk(self, mut visit: impl FnMut(&Path, Value<'_>) -> Walk) -> Result<(), Error> {
        self.walk_fields(|path, _, part| visit(path, part))
    }

    /// As [`walk`](Self::walk), with the field that each path ends in, for its attributes and tags.
    ///
    /// What an option, pointer or cell in a field holds has that field too. The root, an element
    /// and an entry have none.
    ///
    /// ```
    /// use rtype::{Reflect, Value, Walk};
    ///
    /// #[derive(Reflect)]
    /// struct Job { #[tag(unit = "s")] timeout: Option<u32> }
    ///
    /// let mut found = Vec::new();
    /// Value::of(&Job { timeout: Some(30) }).walk_fields(|_, field, value| {
    ///     found.extend(value.to_u64().ok().zip(field.and_then(|field| field.tag("unit"))));
    ///     Walk::Continue
    /// })?;
    /// assert_eq!(found, [(30, "s")]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`walk`](Self::walk).
    pub fn walk_fields(
        self,
        mut visit: impl FnMut(&Path, Option<Field>, Value<'_>) -> Walk,
    ) -> Result<(), Error> {
        GuardCache::scope(|guards| walk(guards, self, &mut visit))
    }
}

#[cfg(feature = "json")]
impl<'h> GuardCache<'h, '_> {
    /// Whether the type of `value`, or of anything in an interface within it, reaches a secret.
    pub(crate) fn finds_secret(self, value: Value<'h>) -> bool {
        let mut is_found = false;
        let walked = walk(self, value, &mut |_, _, part| {
            is_found = part.flags().is_secret() || part.ty().reaches_secret();
            match part.ty().may_hold_secret() {
                _ if is_found => Walk::Stop,
                true => Walk::Continue,
                false => Walk::Skip,
            }
        });
        is_found || walked.is_err()
    }
}

fn walk<'h>(
    guards: GuardCache<'h, '_>,
    root: Value<'h>,
    visit: &mut dyn FnMut(&Path, Option<Field>, Value<'_>) -> Walk,
) -> Result<(), Error> {
    let (mut path, mut seen) = (Path::new(), BTreeSet::from([Identity::of(root)]));
    let mut stack = Vec::from([(0, Parts::only(Some(root.0)))]);
    while let Some((len, parts)) = stack.last_mut() {
        while path.len() > *len {
            path.pop();
        }
        let Some((segment, part)) = parts.next() else {
            stack.pop();
            continue;
        };
        let field = parts.field;
        match segment {
            Some(segment) => path.push(segment),
            None => drop(stack.pop()),
        }
        match visit(&path, field, Value(part)) {
            Walk::Stop => break,
            Walk::Continue if part.ty().kind() == Kind::Cell => {
                let content = guards.inner(Value(part)).map_err(|error| located(error, &path))?;
                stack.push((path.len(), Parts::only(content.map(|it| it.0)).in_field(field)));
            }
            Walk::Continue if !is_repeat(&mut seen, Value(part)) => {
                stack.push((path.len(), Parts::of(part).in_field(field)));
            }
            _ => {}
        }
    }
    Ok(())
}

impl ValueMut<'_> {
    /// As [`Value::walk`], but `visit` may change each part before the walk enters it.
    ///
    /// Private fields are visited and stay read-only. Members of sets are not visited, and behind
    /// a pointer that is shared, only the content of cells and locks is.
    ///
    /// ```
    /// use rtype::{ValueMut, Walk};
    ///
    /// let mut names = (String::from(" a "), vec![String::from("b ")]);
    /// ValueMut::of(&mut names).walk(|_, value| {
    ///     if let Ok(text) = value.downcast::<String>() {
    ///         *text = text.trim().into();
    ///     }
    ///     Walk::Continue
    /// })?;
    /// assert_eq!(names, ("a".into(), vec!["b".into()]));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy` as for [`Value::walk`], or `TooDeep`. Changes that were made by then stay.
    pub fn walk(
        &mut self,
        mut visit: impl FnMut(&Path, ValueMut<'_>) -> Walk,
    ) -> Result<(), Error> {
        self.walk_fields(|path, _, part| visit(path, part))
    }

    /// As [`walk`](Self::walk), with the field that each path ends in. See [`Value::walk_fields`].
    ///
    /// ```
    /// use rtype::{ValueMut, Walk};
    ///
    /// let mut shifts = [9..17, 10..18];
    /// ValueMut::of(&mut shifts).walk_fields(|_, field, mut value| {
    ///     if field.is_some_and(|field| field.name() == "end") {
    ///         value.set(15).unwrap();
    ///     }
    ///     Walk::Continue
    /// })?;
    /// assert_eq!(shifts, [9..15, 10..15]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`walk`](Self::walk).
    pub fn walk_fields(
        &mut self,
        mut visit: impl FnMut(&Path, Option<Field>, ValueMut<'_>) -> Walk,
    ) -> Result<(), Error> {
        let _stack = StackScope::enter();
        let mut editing =
            Editing { visit: &mut visit, path: Path::new(), field: None, seen: BTreeSet::new() };
        let walked = editing.exclusive(self.0.reborrow(), 0);
        walked.map(drop).map_err(|error| located(error, &editing.path))
    }
}

/// A mutable walk. Each method says whether to go on, and on an error leaves `path` at its place.
struct Editing<'v> {
    visit: &'v mut dyn FnMut(&Path, Option<Field>, ValueMut<'_>) -> Walk,
    path: Path,
    field: Option<Field>,
    seen: BTreeSet<Identity>,
}

impl Editing<'_> {
    fn exclusive(&mut self, mut place: Place<'_, Exclusive>, depth: usize) -> Result<bool, Error> {
        match (self.visit)(&self.path, self.field, ValueMut(place.reborrow())) {
            Walk::Continue => {}
            other => return Ok(other == Walk::Skip),
        }
        let (depth, is_private) = (deeper(depth)?, place.tag().require_writable().is_err());
        let is_shared = place.ty().kind() == Kind::Pointer && place.reborrow().target().is_err();
        match place.shape() {
            _ if is_shared => self.shared(Value(place.shared()), depth),
            _ if is_private && is_repeat(&mut self.seen, Value(place.shared())) => Ok(true),
            Shape::Cell(_) if !is_private => self.exclusive(place.cell_content()?, depth),
            _ => self.each(place, |this, part| this.exclusive(part, depth)),
        }
    }

    /// Looks for cells, which are all that can change in a shared value.
    fn shared(&mut self, value: Value<'_>, depth: usize) -> Result<bool, Error> {
        let depth = deeper(depth)?;
        if value.flags().is_sticky_read_only() || is_repeat(&mut self.seen, value) {
            Ok(true)
        } else if value.kind() == Kind::Cell && !value.flags().is_read_only() {
            self.exclusive(value.borrow_mut()?.value_mut().0, depth)
        } else {
            self.each(value.0, |this, part| this.shared(Value(part), depth))
        }
    }

    fn each<'a, R: Rights>(
        &mut self,
        place: Place<'a, R>,
        mut enter: impl FnMut(&mut Self, Place<'a, R>) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let mut parts = Parts::of(place).in_field(self.field);
        while let Some((segment, part)) = parts.next() {
            self.field = parts.field;
            let is_step = segment.is_some();
            self.path.extend(segment);
            if !enter(self, part)? {
                return Ok(false);
            }
            if is_step {
                self.path.pop();
            }
        }
        Ok(true)
    }
}
