//! Editing a part that only its own code can read: a proxy, a conversion or serde code.
//!
//! Such a part is decoded twice, from its JSON as it was and as the patch leaves it. What differs
//! between the two is what the patch means. Take `Config { port: 1, password: "pw" }`, whose JSON
//! lacks the password. Merging `{"port": 2}` reads `{ 1, "" }` and `{ 2, "" }`, so only the port is
//! set. Where a part must be replaced as a whole, its old JSON has to give back all of it.

use alloc::vec::Vec;

use super::keep::{Entries, written_body};
use super::overlay::Content;
use super::part::Part;
use super::update::Update;
use crate::error::error;
use crate::ops::edit::{New, Step};
use crate::ops::equal::{are_printed_alike, entries};
use crate::ops::guard_cache::GuardCache;
use crate::ops::reach::Reach;
use crate::ops::{deeper, is_shared, skipped};
use crate::value::locks::Wait;
use crate::wire::body::Role;
use crate::{Any, Error, ErrorKind, Field, Kind, Segment, Value};

/// One part in three values.
#[derive(Clone, Copy)]
struct Versions<'o, 'n> {
    /// In the target.
    old: Value<'o>,
    /// As its old JSON is read, unless a validator refuses that.
    read_back: Option<Value<'n>>,
    /// As its new JSON is read.
    new: Value<'n>,
}

/// What a patch says of a field.
enum Mention<'n, 'h> {
    None,
    Whole,
    Within(Entries<'n, 'h>),
}

impl<'n, 'h> Mention<'n, 'h> {
    fn of(given: &Entries<'n, 'h>, owner: Value<'_>, field: Field) -> Self {
        let key = written_body(owner).map_or(field.name(), |body| body.members[field.index()].key);
        let Some(entry) = given.get(key).filter(|entry| entry.is_changed()) else {
            return Self::None;
        };
        match entry.node.as_ref().filter(|node| node.home.is_some()).map(|node| &node.content) {
            Some(Content::Object(it)) => {
                Self::Within(it.entries.iter().map(|(key, it)| (&**key, it)).collect())
            }
            Some(_) => Self::Within(Entries::new()),
            None => Self::Whole,
        }
    }
}

impl<'h> Update<'h, '_> {
    /// Gives `part` what `value`, which was read from its changed JSON, says anew.
    #[inline(never)]
    pub(super) fn rewrite(
        &mut self,
        part: Part<'h>,
        value: Any,
        given: &Entries<'_, 'h>,
        at: Option<usize>,
    ) -> Result<(), Error> {
        let (old, new) = (part.value, New::from(value));
        let read_back =
            part.reading().decode(self.context.decoder, &part.encode(self.context.guards)?).ok();
        let whole = new.whole();
        let Some(value) = whole.as_ref().map(Any::value) else { return Ok(()) };
        let mut rewriting = Rewriting { update: self, new: &new, steps: Vec::new(), at };
        GuardCache::waiting(Wait::IfIdle, |guards| {
            let read_back = read_back.as_ref().map(Any::value);
            rewriting.part(guards, Versions { old, read_back, new: value }, given)
        })
    }
}

struct Rewriting<'r, 'h, 'outer> {
    update: &'r mut Update<'h, 'outer>,
    new: &'r New,
    /// From the part that is rewritten to the current one.
    steps: Vec<Step>,
    at: Option<usize>,
}

impl<'h> Rewriting<'_, 'h, '_> {
    fn part<'n>(
        &mut self,
        guards: GuardCache<'n, '_>,
        versions: Versions<'h, 'n>,
        given: &Entries<'_, 'h>,
    ) -> Result<(), Error>
    where
        'h: 'n,
    {
        let Versions { old, read_back, new } = versions;
        let is_alike = |other: Value<'_>| other.0.variant_index() == old.0.variant_index();
        match (old.kind(), old.0.record()) {
            (_, Some(record))
                if record.is_open()
                    && skipped(record).next().is_none()
                    && is_alike(new)
                    && read_back.is_none_or(is_alike) =>
            {
                return self.fields(guards, versions, given);
            }
            (Kind::Option | Kind::Pointer | Kind::Cell | Kind::Interface, _) => {
                let read_back = read_back.map(|it| guards.inner(it)).transpose()?;
                if let (Some(old), Some(new)) =
                    (self.update.context.guards.inner(old)?, guards.inner(new)?)
                    && old.ty() == new.ty()
                    && old.ty().is_sized()
                    && read_back.is_none_or(|it| it.is_some_and(|it| it.ty() == old.ty()))
                {
                    let inner = Versions { old, read_back: read_back.flatten(), new };
                    return self
                        .enter(Step::Inner(old.ty()), |this| this.part(guards, inner, given));
                }
            }
            _ => {}
        }
        match (old.0.record(), read_back) {
            (Some(_), None) => {
                // Only what is never written is known to be missing from the old JSON.
                require_fields_kept(guards, old, new, 0, |field| {
                    is_unwritten(old, field) && is_alike(new) && is_unnamed(given, old, field)
                })
            }
            (Some(_), Some(other)) if is_alike(other) => {
                require_fields_kept(guards, old, other, 0, |field| is_unnamed(given, old, field))
            }
            _ => require_kept(guards, old, read_back.unwrap_or(old), 0),
        }?;
        self.take(old)
    }

    fn fields<'n>(
        &mut self,
        guards: GuardCache<'n, '_>,
        owner: Versions<'h, 'n>,
        given: &Entries<'_, 'h>,
    ) -> Result<(), Error>
    where
        'h: 'n,
    {
        let variant =
            owner.old.0.variant_index().and_then(|index| owner.old.ty().variant_at(index));
        for ((field, old), (_, new)) in owner.old.fields()?.zip(owner.new.fields()?) {
            let read_back = owner.read_back.and_then(|it| it.0.field_at(field.index())).map(Value);
            let versions = Versions { old, read_back, new };
            self.enter(Step::Field(field, variant), |this| {
                match (Mention::of(given, owner.old, field), read_back) {
                    (Mention::Whole, _) => this.take(old),
                    (Mention::Within(given), _) => this.part(guards, versions, &given),
                    (Mention::None, None) if is_unwritten(owner.old, field) => Ok(()),
                    (Mention::None, _) if looks_same(guards, read_back.unwrap_or(old), new)? => {
                        Ok(())
                    }
                    (Mention::None, _) => this.part(guards, versions, &Entries::new()),
                }
            })?;
        }
        Ok(())
    }

    fn enter(
        &mut self,
        step: Step,
        then: impl FnOnce(&mut Rewriting<'_, 'h, '_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (steps, Self { new, at, .. }) =
            ([&self.steps[..], core::slice::from_ref(&step)].concat(), &*self);
        let (new, at, segment) = (*new, *at, step.segment());
        self.update
            .enter(Some(step), segment, |update| then(&mut Rewriting { update, new, steps, at }))
    }

    fn take(&mut self, old: Value<'h>) -> Result<(), Error> {
        self.update.put(old, self.new.part(&self.steps), self.at)
    }
}

fn is_unnamed(given: &Entries<'_, '_>, owner: Value<'_>, field: Field) -> bool {
    !matches!(Mention::of(given, owner, field), Mention::Whole)
}

fn is_unwritten(owner: Value<'_>, field: Field) -> bool {
    written_body(owner)
        .is_some_and(|body| matches!(body.members[field.index()].role, Role::Skipped))
}

/// Whether all that can be seen of the two is the same. What has no `PartialEq` goes by its print.
fn looks_same<'n>(guards: GuardCache<'n, '_>, a: Value<'n>, b: Value<'n>) -> Result<bool, Error> {
    match guards.are_same(a, b) {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            Ok(are_printed_alike(a, b) == Some(true))
        }
        verdict => verdict,
    }
}

pub(super) fn is_lost() -> Error {
    error!(
        Conflict,
        "the edit would lose this part, which its JSON may not hold in full; set it in the patch, or replace the value around it"
    )
}

/// Fails, with the path of the part, unless `other` is sure to have all that `old` has.
pub(super) fn require_kept<'n>(
    guards: GuardCache<'n, '_>,
    old: Value<'n>,
    other: Value<'n>,
    depth: usize,
) -> Result<(), Error> {
    let (reach, depth) = (Reach::of(old.ty()), deeper(depth)?);
    let is_visible =
        !(reach.has_skipped || reach.has_interface || reach.has_links && reach.has_cell);
    if is_visible && looks_same(guards, old, other)? {
        return Ok(());
    }
    let is_alike = old.0.len() == other.0.len() && old.0.variant_index() == other.0.variant_index();
    match old.kind() {
        _ if !is_alike || is_shared(old) && reach.has_cell && guards.inner(old)?.is_some() => {
            Err(is_lost())
        }
        Kind::Struct | Kind::Tuple | Kind::Enum => {
            require_fields_kept(guards, old, other, depth, |_| true)
        }
        Kind::Array | Kind::Slice | Kind::List => {
            let mut pairs = old.elements()?.zip(other.elements()?).enumerate();
            pairs.try_for_each(|(at, (a, b))| {
                require_kept(guards, a, b, depth).map_err(|it| it.within(Segment::Index(at)))
            })
        }
        Kind::Map | Kind::Set => entries(old).enumerate().try_for_each(|(at, (key, value))| {
            let found = match other.0.lookup(key.0) {
                Ok(found) => found.map(Value),
                // A private key cannot be looked up.
                Err(_) => entries(other)
                    .skip(at)
                    .chain(entries(other))
                    .find(|it| guards.are_same(key, it.0).unwrap_or(false))
                    .map(|it| it.1),
            };
            let kept = found
                .ok_or_else(is_lost)
                .and_then(|found| require_kept(guards, value, found, depth));
            kept.map_err(|error| error.within(key.0.as_segment()))
        }),
        Kind::Option | Kind::Pointer | Kind::Weak | Kind::Cell | Kind::Interface => {
            match (guards.inner(old)?, guards.inner(other)?) {
                (Some(a), Some(b)) if a.ty() == b.ty() => require_kept(guards, a, b, depth),
                (None, None) => Ok(()),
                _ => Err(is_lost()),
            }
        }
        _ => Err(is_lost()),
    }
}

/// The same for the skipped fields of a struct or variant, and those of the others that `count`.
fn require_fields_kept<'n>(
    guards: GuardCache<'n, '_>,
    old: Value<'n>,
    other: Value<'n>,
    depth: usize,
    counts: impl Fn(Field) -> bool,
) -> Result<(), Error> {
    // Only the type's own `PartialEq` sees a skipped field.
    if let Some((_, def)) = old.0.record().and_then(|record| skipped(record).next())
        && !old.native_eq(other).unwrap_or(false)
    {
        return Err(is_lost().within(Segment::field(def.name)));
    }
    for ((field, old), (_, other)) in
        old.fields()?.zip(other.fields()?).filter(|((field, _), _)| counts(*field))
    {
        require_kept(guards, old, other, depth)
            .map_err(|error| error.within(Segment::field(field.name())))?;
    }
    Ok(())
}
