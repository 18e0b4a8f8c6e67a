//! `Debug` for values.

use core::cell::Cell;
use core::fmt::{self, Debug};

use super::equal::entries;
use super::guard_cache::Open;
use super::{DEEPEST, Identity, is_leaf};
use crate::descriptor::Role;
use crate::descriptor::shape::Shape;
use crate::{Any, Guard, GuardMut, Kind, Owned, SendAny, Style, Type, Value, ValueMut};

/// A value with limits on how much of it `{:?}` and `{:#?}` show. `..` marks what is left out.
///
/// ```
/// let rows = vec![vec![1, 2, 3], vec![4]];
/// let printer = rtype::Value::of(&rows).printer();
/// assert_eq!(format!("{:?}", printer.max_len(2)), "[[1, 2, ..], [4]]");
/// assert_eq!(format!("{:?}", printer.max_depth(1)), "[.., ..]");
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Printer<'a> {
    value: Value<'a>,
    open: Open<'a>,
    depth: usize,
    len: usize,
    parts: usize,
}

impl<'a> Value<'a> {
    /// The value with the limits that its own `{:?}` has, to change them. See [`Printer`].
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(format!("{:?}", Value::of(&[1, 2]).printer()), "[1, 2]");
    /// ```
    pub fn printer(self) -> Printer<'a> {
        Printer { value: self, open: Open::default(), depth: 64, len: 1000, parts: 100_000 }
    }
}

impl<'a> Printer<'a> {
    pub(super) fn through(self, open: Open<'a>) -> Self {
        Self { open, ..self }
    }

    /// Shows this many levels. The default is 64, and the most 400.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(format!("{:?}", Value::of(&(1, [[2]])).printer().max_depth(2)), "(1, [..])");
    /// ```
    pub fn max_depth(self, depth: usize) -> Self {
        Self { depth: depth.min(DEEPEST), ..self }
    }

    /// Shows this many items of each collection, and characters of each text. The default is 1000.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(format!("{:?}", Value::of(&[1, 2, 3]).printer().max_len(2)), "[1, 2, ..]");
    /// ```
    pub fn max_len(self, len: usize) -> Self {
        Self { len, ..self }
    }

    /// Shows this many parts in all. The default is 100,000.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(format!("{:?}", Value::of(&[1, 2, 3]).printer().max_parts(3)), "[1, 2, ..]");
    /// ```
    pub fn max_parts(self, parts: usize) -> Self {
        Self { parts, ..self }
    }
}

impl Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, open, depth, len, parts } = *self;
        Part { value, open, depth, len, budget: &Cell::new(parts), owner: None }.fmt(f)
    }
}

struct Part<'p> {
    value: Value<'p>,
    open: Open<'p>,
    depth: usize,
    len: usize,
    budget: &'p Cell<usize>,
    owner: Option<&'p Part<'p>>,
}

/// The name without its arguments, as derived `Debug` has it.
fn bare_name(ty: Type) -> &'static str {
    if ty.0.name.is_pattern { ty.name() } else { ty.0.name.text }
}

impl Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, ty) = (self.value, self.value.ty());
        if value.flags().is_secret() {
            return f.write_str("<secret>");
        }
        if self.budget.get() == 0 || self.depth == 0 && !is_leaf(ty) {
            return f.write_str("..");
        }
        self.budget.set(self.budget.get() - 1);
        if let Some(text) = value.0.text() {
            let end = text.char_indices().nth(self.len).map_or(text.len(), |(end, _)| end);
            text[..end].fmt(f)?;
            return f.write_str(if end < text.len() { ".." } else { "" });
        }
        if ty.0.natives.debug.is_some()
            && !ty.may_hold_secret()
            && let Ok(own) = value.native_debug()
        {
            return own.fmt(f);
        }
        match ty.kind() {
            Kind::Struct | Kind::Tuple | Kind::Enum => self.record(f),
            Kind::Array | Kind::Slice | Kind::List | Kind::Set | Kind::Map => self.collection(f),
            Kind::Option => match value.0.payload() {
                Some(payload) => f.debug_tuple("Some").field(&self.part(Value(payload))).finish(),
                None => f.write_str("None"),
            },
            Kind::Pointer | Kind::Interface => match value.deref() {
                Ok(target) if self.is_within(target) => f.write_str("<cycle>"),
                Ok(target) => self.part(target).fmt(f),
                Err(_) => f.debug_struct(ty.name()).finish_non_exhaustive(),
            },
            Kind::Cell => self.cell(f),
            Kind::Weak => f.write_str("(Weak)"),
            _ => f.debug_struct(bare_name(ty)).finish_non_exhaustive(),
        }
    }
}

impl Part<'_> {
    fn part<'p>(&'p self, value: Value<'p>) -> Part<'p> {
        Part { value, depth: self.depth.saturating_sub(1), owner: Some(self), ..*self }
    }

    /// Whether this lies within `target`.
    fn is_within(&self, target: Value<'_>) -> bool {
        core::iter::successors(Some(self), |part| part.owner).any(|part| {
            part.value.address() == target.address()
                && Identity::of(part.value) == Identity::of(target)
        })
    }

    fn record(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, ty) = (self.value, self.value.ty());
        let (Some(record), Ok(fields)) = (value.0.record(), value.fields()) else { return Ok(()) };
        let name = match (ty.shape(), value.0.variant_index()) {
            (Shape::Enum(shape), Some(index)) => shape.variants[index].name,
            _ if ty.kind() == Kind::Tuple => "",
            _ => bare_name(ty),
        };
        if matches!(ty.0.role, Role::Range | Role::RangeToInclusive) {
            value.field("start").map_or(Ok(()), |start| self.part(start).fmt(f))?;
            f.write_str(if ty.0.role == Role::RangeToInclusive { "..=" } else { ".." })?;
            return value.field("end").map_or(Ok(()), |end| self.part(end).fmt(f));
        }
        let skips = record.fields().len() < record.all.len();
        if record.style == Style::Named {
            let mut out = f.debug_struct(name);
            fields.for_each(|(field, part)| _ = out.field(field.name(), &self.part(part)));
            if skips { out.finish_non_exhaustive() } else { out.finish() }
        } else {
            let mut out = f.debug_tuple(name);
            fields.for_each(|(_, part)| _ = out.field(&self.part(part)));
            if skips { out.finish_non_exhaustive() } else { out.finish() }
        }
    }

    fn collection(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, shown) = (self.value, Cell::new(0));
        let has_room = || {
            let has_room = shown.get() < self.len && self.budget.get() > 0;
            shown.set(shown.get() + usize::from(has_room));
            has_room
        };
        macro_rules! show {
            ($builder:ident, $items:expr) => {{
                let mut out = f.$builder();
                out.entries($items.take_while(|_| has_room()));
                match Some(shown.get()) < value.0.len() {
                    true => out.finish_non_exhaustive(),
                    false => out.finish(),
                }
            }};
        }
        let elements = || value.elements().into_iter().flatten().map(|part| self.part(part));
        match value.kind() {
            Kind::Map => show!(debug_map, entries(value).map(|e| (self.part(e.0), self.part(e.1)))),
            Kind::Set => show!(debug_set, elements()),
            _ => show!(debug_list, elements()),
        }
    }

    fn cell(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = bare_name(self.value.ty());
        let is_lock = matches!(self.value.ty().shape(), Shape::Cell(cell) if cell.is_lock);
        let printed = self.open.read(self.value, |content| {
            let content = self.part(content);
            if is_lock {
                let mut out = f.debug_struct(name);
                out.field("data", &content).field("poisoned", &false).finish_non_exhaustive()
            } else if self.value.ty().0.role == Role::Atomic {
                content.fmt(f)
            } else {
                f.debug_struct(name).field("value", &content).finish()
            }
        });
        printed.unwrap_or_else(|_| match is_lock {
            true => write!(f, "{name} {{ data: <locked>, .. }}"),
            false => write!(f, "{name} {{ value: <borrowed> }}"),
        })
    }
}

/// Reads like derived `Debug`, within the limits of a [`Printer`]. A secret shows as `<secret>`,
/// and a pointer back to a value that is being printed as `<cycle>`.
impl Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.printer().fmt(f)
    }
}

macro_rules! debug_by_value {
    ($($ty:ty),*) => {$(
        impl Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.value().fmt(f)
            }
        }
    )*};
}

debug_by_value!(ValueMut<'_>, Any, SendAny, Owned<'_>, Guard<'_>, GuardMut<'_>);
