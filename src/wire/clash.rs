//! Refusing to write what would not read back: keys that clash, and gaps in positional forms.
//!
//! Take `struct Doc { id: u8, #[serde(flatten)] rest: Map }` with an `id` in `rest`. The check
//! lists the object's *readers* in the order in which they read (the field `id`, then the map), and
//! the keys that each writes. It fails, because the map's key would go to the field.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::body::{Absence, Arrangement, Body, Member, Role};
use super::keys::KeySet;
use super::linked::Rules;
use super::variants::{Case, Tagging, Variants};
use super::{Form, Model, Side};
use crate::depth::require_stack;
use crate::error::{error, excerpt};
use crate::{Error, Segment, Value};

/// What has to be checked before a value of a body is written.
pub(crate) enum Check {
    Nothing,
    /// A member before the last may be left out.
    Gaps,
    /// The keys of the parts, with the body that reads them back if there is one, and whether two
    /// parts can have one name.
    Keys(Option<&'static Body>, bool),
}

impl Body {
    fn check(&'static self) -> &'static Check {
        self.check.get_or_keep(|| match self.ty.0.has_parts() {
            false => {
                debug_assert!(matches!(self.find_check(), Check::Nothing));
                Check::Nothing
            }
            true => Rules::find_check(self),
        })
    }

    pub(super) fn find_check(&'static self) -> Check {
        let has_keys = self.arrangement == Arrangement::Keyed
            || self.variant_tag.is_some() && self.content().is_some();
        let may_clash =
            |read: Option<&'static Body>| self.keys().has_unnamed_keys() || self.overlaps(read);
        let is_replaced =
            self.variant.is_some_and(|it| super::serde_hook(it.declared(), Side::Write).is_some());
        let before_last = self.own().count().saturating_sub(1);
        let may_gap = self.own().take(before_last).any(|member| member.omit.is_possible());
        match has_keys.then(|| self.counterpart()) {
            _ if is_replaced => Check::Nothing,
            Some(read) if may_clash(read) => Check::Keys(read, self.overlaps(read)),
            None if self.arrangement == Arrangement::Positional && may_gap => Check::Gaps,
            _ => Check::Nothing,
        }
    }

    fn overlaps(&'static self, read: Option<&'static Self>) -> bool {
        [Some(self), read].into_iter().flatten().any(|body| body.keys().overlaps())
    }

    /// Whether only an unnamed key can make [`require_readable`](Self::require_readable) fail. At
    /// most one part then has such keys.
    pub(crate) fn clashes_only_by_unnamed_keys(&'static self) -> bool {
        matches!(*self.check(), Check::Keys(_, false))
    }

    /// Whether [`require_readable`](Self::require_readable) can fail.
    #[inline]
    pub(crate) fn may_be_unreadable(&'static self) -> bool {
        !matches!(self.check(), Check::Nothing)
    }

    /// Fails if the object or array that this body starts for `owner` would read back as another
    /// value, or not at all.
    #[inline]
    pub(crate) fn require_readable(&'static self, owner: Value<'_>) -> Result<(), Error> {
        if self.may_be_unreadable() { Rules::run_check(self, owner) } else { Ok(()) }
    }

    pub(super) fn run_check(&'static self, owner: Value<'_>) -> Result<(), Error> {
        match *self.check() {
            Check::Nothing => Ok(()),
            Check::Gaps => self.require_no_gaps(owner),
            Check::Keys(read, _) => Ledger::check(self, read, owner),
        }
    }

    fn require_no_gaps(&self, owner: Value<'_>) -> Result<(), Error> {
        let mut omitted = None;
        for member in self.own() {
            match (member.is_omitted(member.of(owner)?), omitted) {
                (true, _) => omitted = omitted.or(Some(member.key)),
                (false, None) => {}
                (false, Some(key)) => {
                    let error = error!(
                        Invalid,
                        "this element of `{}` is left out, so the next would be read in its place; name the fields, or leave out only the last ones",
                        self.title()
                    );
                    return Err(error.within(Segment::field(key)));
                }
            }
        }
        Ok(())
    }

    /// The body that reads what this one writes, if outside data may build that.
    fn counterpart(&self) -> Option<&'static Body> {
        let body = match (&Model::of(self.ty, Side::Read).form, self.variant) {
            (Form::Struct(body), None) => body,
            (Form::Enum(variants), Some(variant)) => {
                let case = &variants.cases[variant.index()];
                (!case.is_skipped && case.serde.is_none()).then_some(&case.body)?
            }
            _ => return None,
        };
        (body.refusal.is_none() && body.arrangement == self.arrangement).then_some(body)
    }
}

/// Something that takes keys from an object that is read.
#[derive(Clone, Copy)]
enum Reader {
    Field(&'static Member),
    Key(&'static str),
    /// An externally tagged enum, which takes the first key that names a variant.
    Variant(&'static Variants),
    Map,
    /// A part that wrote nothing, and reads as present if it finds a sign of itself.
    Absent(&'static KeySet),
    /// An enum that read as nothing, or by trying variants, and would now settle on another.
    Rival(&'static KeySet, Option<&'static Body>),
}

impl Reader {
    fn takes(self, key: &str, written: &BTreeSet<&str>) -> bool {
        match self {
            Self::Field(member) => member.names().any(|name| name == key),
            Self::Key(name) => name == key,
            Self::Variant(variants) => variants.names.find(key, false).is_some(),
            Self::Map => true,
            Self::Absent(keys) | Self::Rival(keys, None) => keys.is_sign(Some(key), false),
            Self::Rival(keys, Some(body)) => {
                let is_there = |member: &Member| {
                    body.absence(member) != Absence::Required
                        || member.names().any(|name| written.contains(name))
                };
                keys.has_name(key, false) && body.own().all(is_there)
            }
        }
    }
}

struct Entry {
    key: String,
    /// The reader that should get it, unless it is only written.
    reader: Option<usize>,
    is_secret: bool,
}

/// The readers and the keys of one object.
struct Ledger {
    /// While it is `Some`, nothing is noted: the walk only looks for an unnamed key among these.
    names: Option<[&'static KeySet; 2]>,
    is_suspect: bool,
    /// Each has the indexes of the fields that lead to it, which order the written keys.
    readers: Vec<(Reader, Vec<usize>)>,
    entries: Vec<Entry>,
    place: Vec<usize>,
    /// Whether the walk is in untyped data, all of whose keys go to the last reader.
    is_untyped: bool,
}

type Outcome = Result<(), Error>;

impl Ledger {
    #[inline(never)]
    fn check(write: &'static Body, read: Option<&'static Body>, owner: Value<'_>) -> Outcome {
        let names = [write.keys(), read.unwrap_or(write).keys()];
        let mut ledger = Self {
            names: Some(names),
            is_suspect: names.iter().any(|keys| keys.overlaps()),
            readers: Vec::new(),
            entries: Vec::new(),
            place: Vec::new(),
            is_untyped: false,
        };
        if !ledger.is_suspect {
            ledger.tagged_body(write, read, owner)?;
        }
        if !ledger.is_suspect {
            return Ok(());
        }
        ledger.names = None;
        ledger.tagged_body(write, read, owner)?;
        ledger.balance(write)
    }

    /// Fails unless each key is written once, and goes to its own reader alone.
    fn balance(&self, body: &Body) -> Outcome {
        let clash = |entry: &Entry, fate| {
            let is_secret = self.entries.iter().any(|it| it.is_secret && it.key == entry.key);
            let key = match is_secret {
                true => "a secret key".into(),
                false => alloc::format!("the key {:?}", excerpt(&entry.key)),
            };
            error!(
                Duplicate,
                "in `{}`, {key} {fate}; rename or remove one of the two",
                body.title()
            )
        };
        let mut written = BTreeSet::new();
        if let Some(entry) = self.entries.iter().find(|entry| !written.insert(&*entry.key)) {
            return Err(clash(entry, "is written by two parts"));
        }
        let is_taken = |entry: &&Entry| {
            let Some(own) = entry.reader else { return false };
            let (own_reader, own_place) = &self.readers[own];
            let is_first = |(turn, (reader, place)): &(usize, &(Reader, Vec<usize>))| match reader {
                Reader::Variant(_) => *turn < own && own_place < place,
                Reader::Rival(..) => *turn < own,
                // A map leaves its keys for later readers too.
                _ => *turn < own || *turn > own && matches!(own_reader, Reader::Map),
            };
            let mut others = self.readers.iter().enumerate().filter(is_first);
            own_reader.takes(&entry.key, &written)
                && others.any(|(_, (reader, _))| reader.takes(&entry.key, &written))
        };
        match self.entries.iter().find(is_taken) {
            Some(entry) => Err(clash(entry, "would be read back by another part than its own")),
            None => Ok(()),
        }
    }

    /// Adds the next reader, and gives its turn.
    fn reader(&mut self, reader: Option<Reader>) -> Option<usize> {
        let reader = reader.filter(|_| self.names.is_none() && !self.is_untyped)?;
        self.readers.push((reader, self.place.clone()));
        Some(self.readers.len() - 1)
    }

    /// Adds a key that the object's type names.
    fn named(&mut self, key: &'static str, reader: Option<Reader>) {
        let reader = self.reader(reader);
        if self.names.is_none() || self.is_untyped {
            self.key(key, reader, false);
        }
    }

    fn key(&mut self, key: &str, reader: Option<usize>, is_secret: bool) {
        let reader = if self.is_untyped { self.readers.len().checked_sub(1) } else { reader };
        match self.names {
            Some(names) => self.is_suspect |= names.iter().any(|keys| keys.has_name(key, false)),
            None => self.entries.push(Entry { key: key.into(), reader, is_secret }),
        }
    }

    fn tagged_body(
        &mut self,
        write: &'static Body,
        read: Option<&'static Body>,
        owner: Value<'_>,
    ) -> Outcome {
        if let Some(tag) = write.variant_tag {
            self.named(tag, read.map(|_| Reader::Key(tag)));
        }
        self.body(write, read, owner)
    }

    fn body(
        &mut self,
        write: &'static Body,
        read: Option<&'static Body>,
        owner: Value<'_>,
    ) -> Outcome {
        let reading = |member: &Member| read.map(|body| &body.members[member.field.index()]);
        if let Some(only) = write.content() {
            return self.part(only, reading(only), owner);
        } else if write.arrangement != Arrangement::Keyed {
            return Ok(());
        }
        if self.names.is_some() && !self.is_untyped {
            let walk = |&part| self.part(part, reading(part).filter(|it| it.is_part()), owner);
            return write.unnamed_parts().iter().try_for_each(walk);
        }
        for member in &write.members {
            let reader = reading(member).filter(|it| it.is_own()).map(Reader::Field);
            self.place.push(member.field.index());
            match member.is_own() && !member.is_omitted(member.of(owner)?) {
                true => self.named(member.key, reader),
                false => _ = self.reader(reader),
            }
            self.place.pop();
        }
        if let Some((key, _)) = write.tag {
            self.named(key, read.map(|_| Reader::Key(key)));
        }
        let only_written =
            write.parts().filter(|part| reading(part).is_none_or(|it| !it.is_part()));
        for part in read.into_iter().flat_map(Body::parts_in_turn).chain(only_written) {
            let index = part.field.index();
            self.place.push(index);
            self.part(&write.members[index], reading(part).filter(|it| it.is_part()), owner)?;
            self.place.pop();
        }
        Ok(())
    }

    fn part(
        &mut self,
        write: &'static Member,
        read: Option<&'static Member>,
        owner: Value<'_>,
    ) -> Outcome {
        let (value, read) = (write.of(owner)?, read.filter(|member| member.serde.is_none()));
        let present = match &write.role {
            Role::Skipped => None,
            Role::Inlined(_) => super::behind_options(value)?,
            Role::Flattened if write.is_omitted(value) => None,
            Role::Flattened | Role::Own => Some(value),
        };
        match (present, &write.role, read.map(|member| &member.role)) {
            (None, ..) => _ = self.reader(read.map(|member| Reader::Absent(member.keys()))),
            (Some(value), Role::Inlined(body), Some(Role::Inlined(read))) => {
                self.body(body, Some(read), value)?
            }
            (Some(value), Role::Inlined(body), _) => self.body(body, None, value)?,
            // What serde code writes is its author's affair.
            _ if write.serde.is_some() => {}
            _ => self.value(write.node.model(), read.is_some(), value)?,
        }
        Ok(())
    }

    /// `is_read` says whether the object's readers come to this value.
    fn value(&mut self, write: &'static Model, is_read: bool, value: Value<'_>) -> Outcome {
        require_stack()?;
        let read = is_read.then(|| Model::of(write.ty, Side::Read));
        let is_secret = value.flags().is_secret();
        match &write.form {
            Form::Struct(body) => self.body(body, body.counterpart().filter(|_| is_read), value),
            Form::Enum(variants) => self.variant(variants, read, value),
            Form::Map { .. } => {
                let reader = self.reader(read.map(|_| Reader::Map));
                for (key, _) in value.entries()? {
                    if let Some(text) = key_text(key)? {
                        self.key(&text, reader, is_secret || key.ty().reaches_secret());
                    }
                }
                Ok(())
            }
            Form::Interface => {
                let (name, concrete) = super::interface::entry(value)?;
                let reader = self.reader(read.map(|_| Reader::Key(concrete.ty().object_key())));
                self.key(name, reader, false);
                Ok(())
            }
            Form::Untyped | Form::Raw => {
                self.reader(read.map(|_| Reader::Map));
                let was_untyped = self.is_untyped;
                self.is_untyped |= is_read;
                // The keys of what an `Any` holds are known only now, so its type's may overlap.
                let walked = write.with_inner(value, |inner| {
                    let Some(inner) = inner else { return Ok(()) };
                    let model = Model::of(inner.ty(), Side::Write);
                    self.is_suspect |=
                        model.keys().overlaps() || model.keys().names().next().is_some();
                    self.value(model, false, inner)
                });
                self.is_untyped = was_untyped;
                walked?
            }
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Weak(inner)
            | Form::Cell(inner)
            | Form::Proxy(inner) => write.with_inner(value, |held| {
                let is_same = |read: &Model| {
                    !matches!(write.form, Form::Proxy(_))
                        || matches!(&read.form, Form::Proxy(proxy) if proxy.ty == inner.ty)
                };
                match held {
                    Some(held) => self.value(inner.model(), read.is_some_and(is_same), held),
                    None => {
                        self.reader(read.map(|model| Reader::Absent(model.keys())));
                        Ok(())
                    }
                }
            })?,
            _ => Ok(()),
        }
    }

    fn variant(
        &mut self,
        variants: &'static Variants,
        read: Option<&'static Model>,
        value: Value<'_>,
    ) -> Outcome {
        let case = variants.case_of(value)?;
        let body = case.body.counterpart().filter(|_| read.is_some());
        let reading = read.and_then(|model| match &model.form {
            Form::Enum(variants) => Some((model, variants)),
            _ => None,
        });
        match variants.tagging {
            _ if case.is_untagged => return self.untagged(case, reading, body, value),
            Tagging::External => self.named(case.name, reading.map(|it| Reader::Variant(it.1))),
            Tagging::Internal(tag) if case.serde.is_some() => {
                self.named(tag, Some(Reader::Key(tag)))
            }
            Tagging::Internal(_) => self.tagged_body(&case.body, body, value)?,
            Tagging::Adjacent { tag, content } => {
                self.named(tag, read.map(|_| Reader::Key(tag)));
                match case.is_unit() {
                    true => _ = self.reader(read.map(|_| Reader::Key(content))),
                    false => self.named(content, read.map(|_| Reader::Key(content))),
                }
            }
        }
        Ok(())
    }

    fn untagged(
        &mut self,
        case: &'static Case,
        reading: Option<(&'static Model, &'static Variants)>,
        body: Option<&'static Body>,
        value: Value<'_>,
    ) -> Outcome {
        #[cfg(feature = "serde_json")]
        if case.is_unit() && value.ty().is::<serde_json::Value>() && !self.is_untyped {
            return Err(error!(
                Unsupported,
                "a `null` that is flattened or stands beside a `tag` would read back as an object; use an empty object"
            ));
        }
        let before = self.entries.len();
        if case.serde.is_none() {
            self.body(&case.body, body, value)?;
        }
        let Some((model, variants)) = reading.filter(|_| self.names.is_none()) else {
            return Ok(());
        };
        if self.entries.len() == before && case.may_be_null() {
            self.reader(Some(Reader::Rival(model.keys(), None)));
        }
        let index = case.variant.index();
        for earlier in variants.untagged().take_while(|it| it.variant.index() < index) {
            let content = earlier.body.content().map(|only| &only.node.model().innermost().form);
            let body = if let Some(Form::Struct(body)) = content { body } else { &earlier.body };
            self.reader(Some(Reader::Rival(earlier.body.keys(), Some(body))));
        }
        Ok(())
    }
}

/// The text that the key of a map is written as, unless serde code decides that.
fn key_text(key: Value<'_>) -> Result<Option<Cow<'_, str>>, Error> {
    if let (Some(text), []) = (key.0.text(), key.ty().declared()) {
        return Ok(Some(text.into()));
    }
    require_stack()?;
    let owned = |inner: Value<'_>| Ok(key_text(inner)?.map(|text| text.into_owned().into()));
    let content = |body: &Body| match body.content() {
        Some(only) if only.serde.is_none() => owned(only.of(key)?),
        _ => Ok(None),
    };
    let model = Model::of(key.ty(), Side::Write);
    match &model.form {
        Form::Scalar => Ok(key.0.scalar().map(|scalar| scalar.to_string().into())),
        Form::Text => Ok(Some(key.as_text()?.into())),
        Form::Displayed => {
            let mut text = String::new();
            let shown = core::fmt::write(&mut text, format_args!("{}", key.native_display()?));
            Ok(shown.ok().map(|()| text.into()))
        }
        Form::Struct(body) => content(body),
        Form::Enum(variants) => match variants.case_of(key)? {
            case if case.is_untagged => content(&case.body),
            case => Ok(Some(case.name.into())),
        },
        _ => model.with_inner(key, |inner| inner.map_or(Ok(None), owned))?,
    }
}
