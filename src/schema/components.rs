//! One set of definitions for several types.
//!
//! A reference is handed out before it is known which types follow, so a name must be final at
//! once. Each definition is therefore first drafted for both sides, with numbers for references.
//! It is split in two if the drafts differ, or if it refers to one that is split.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::Schema;
use super::generator::{Definition, Identity};
use super::names::Names;
use crate::wire::Side;
use crate::{Error, Type};

/// The definitions that several schemas share, as OpenAPI 3.1 has them in `components.schemas`.
///
/// A type that is read and written alike has one definition, under its name. Otherwise its name
/// ends in `Input` for reading and in `Output` for writing, whether or not both are used. A name
/// that is taken gets a number, as in `User_2`.
///
/// ```
/// use rtype::schema::Components;
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect)]
/// struct User {
///     pub name: String,
/// }
///
/// let mut components = Components::new();
/// let request = components.for_reading(Type::of::<User>())?;
/// assert_eq!(request.to_string(), r##"{"$ref":"#/components/schemas/User"}"##);
/// assert_eq!(components.for_writing(Type::of::<User>())?, request);
/// assert!(components.finish()?.to_string().starts_with(r#"{"User":{"type":"object""#));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Default)]
pub struct Components {
    numbers: BTreeMap<Identity, usize>,
    entries: Vec<Entry>,
    names: Names,
    schemas: BTreeMap<String, Schema>,
}

/// A definition that has been drafted. Its arrays go by side.
struct Entry {
    definition: Definition,
    /// The entries that it refers to, or why it has no schema.
    needs: [Result<Vec<usize>, Error>; 2],
    is_split: bool,
    names: [Option<String>; 2],
    is_defined: [bool; 2],
}

impl Components {
    /// An empty set.
    ///
    /// ```
    /// assert_eq!(rtype::schema::Components::new().finish()?.to_string(), "{}");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the definitions for reading a `ty`, and gives the schema to use in its place. That
    /// allows what [`for_reading`](super::for_reading) does.
    ///
    /// ```
    /// use rtype::{Type, schema::Components};
    ///
    /// let list = Components::new().for_reading(Type::of::<Vec<std::time::Duration>>())?;
    /// assert!(list.to_string().contains(r##""items":{"$ref":"#/components/schemas/Duration"}"##));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if a part of the type has no JSON form. The set then stays as it was.
    pub fn for_reading(&mut self, ty: Type) -> Result<Schema, Error> {
        self.add(Definition::of(ty, Side::Read))
    }

    /// Adds the definitions for writing a `ty`, and gives the schema to use in its place. That
    /// allows what [`for_writing`](super::for_writing) does.
    ///
    /// ```
    /// use rtype::{Type, schema::Components};
    ///
    /// let flag = Components::new().for_writing(Type::of::<bool>())?;
    /// assert_eq!(flag.to_string(), r#"{"type":"boolean"}"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if a part of the type has no JSON form. The set then stays as it was.
    pub fn for_writing(&mut self, ty: Type) -> Result<Schema, Error> {
        self.add(Definition::of(ty, Side::Write))
    }

    /// The object for `components.schemas`: the definitions so far, in the order of their names.
    ///
    /// ```
    /// let mut components = rtype::schema::Components::new();
    /// components.for_writing(rtype::Type::of::<std::time::Duration>())?;
    /// assert!(components.finish()?.to_string().starts_with(r#"{"Duration":{"#));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a definition is nested too deeply to be written.
    pub fn finish(&self) -> Result<Schema, Error> {
        Schema::new(&self.schemas)
    }

    fn add(&mut self, root: Definition) -> Result<Schema, Error> {
        let (side, known) = (root.model.side(), self.entries.len());
        let mut direct = Vec::new();
        let drafted = root.generator(&mut |it, _| self.note(it, &mut direct)).schema(root.model);
        self.draft_from(known);
        drafted?;

        // All that can be refused is known before a name is taken.
        for number in self.undefined(direct, side)? {
            let Some(it) = self.entries[number].definition.on(side) else { continue };
            let schema = it.generator(&mut |it, _| self.reference(it)).spelled_out(it.model)?;
            let name = self.name(number, side);
            self.schemas.insert(name, Schema::new(&schema)?);
            self.entries[number].is_defined[side as usize] = true;
        }
        Schema::new(&root.generator(&mut |it, _| self.reference(it)).schema(root.model)?)
    }

    fn number(&mut self, definition: Definition) -> usize {
        *self.numbers.entry(definition.identity()).or_insert_with(|| {
            self.entries.push(Entry {
                definition,
                needs: [Ok(Vec::new()), Ok(Vec::new())],
                is_split: false,
                names: [None, None],
                is_defined: [false; 2],
            });
            self.entries.len() - 1
        })
    }

    /// Adds `definition` to `needs`, and gives its reference in a draft.
    fn note(&mut self, definition: Definition, needs: &mut Vec<usize>) -> String {
        let number = self.number(definition);
        needs.push(number);
        number.to_string()
    }

    /// Drafts the entries from `first` on, with those that they bring in.
    fn draft_from(&mut self, first: usize) {
        let (mut users, mut split) = (BTreeMap::<usize, Vec<usize>>::new(), Vec::new());
        let mut at = first;
        while let Some(&Entry { definition, .. }) = self.entries.get(at) {
            let [read, written] = [Side::Read, Side::Write].map(|side| {
                let (it, mut needs) = (definition.on(side)?, Vec::new());
                let draft = (it.generator(&mut |it, _| self.note(it, &mut needs)))
                    .spelled_out(it.model)
                    .and_then(|draft| Schema::new(&draft));
                self.entries[at].needs[side as usize] =
                    draft.as_ref().map(|_| needs).map_err(Error::clone);
                draft.ok()
            });
            if let (Some(read), Some(written)) = (read, written) {
                let needs = || self.entries[at].needs.iter().flatten().flatten();
                needs().for_each(|&need| users.entry(need).or_default().push(at));
                if read != written || needs().any(|&need| self.entries[need].is_split) {
                    split.push(at);
                }
            }
            at += 1;
        }
        while let Some(number) = split.pop() {
            self.entries[number].is_split = true;
            split.extend(users.remove(&number).into_iter().flatten());
        }
    }

    /// Those of `direct`, and of the entries that they need, that are yet to be defined.
    fn undefined(&self, direct: Vec<usize>, side: Side) -> Result<Vec<usize>, Error> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = alloc::collections::VecDeque::from(direct);
        while let Some(number) = pending.pop_front() {
            let entry = &self.entries[number];
            if !entry.is_defined[side as usize] && seen.insert(number) {
                pending.extend(entry.needs[side as usize].as_ref().map_err(Error::clone)?);
                found.push(number);
            }
        }
        Ok(found)
    }

    fn reference(&mut self, definition: Definition) -> String {
        let number = self.number(definition);
        format!("#/components/schemas/{}", self.name(number, definition.model.side()))
    }

    fn name(&mut self, number: usize, side: Side) -> String {
        let entry = &mut self.entries[number];
        let (slot, suffix) = match (entry.is_split, side) {
            (false, _) => (0, ""),
            (true, Side::Read) => (side as usize, "Input"),
            (true, Side::Write) => (side as usize, "Output"),
        };
        let ty = entry.definition.model.ty();
        entry.names[slot].get_or_insert_with(|| self.names.take(ty, suffix)).clone()
    }
}

/// The names of the definitions.
impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Components").field(&self.schemas.keys()).finish()
    }
}
