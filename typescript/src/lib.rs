#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod describe;
mod graph;
mod numbers;
mod object;
mod place;
mod print;
mod rules;
mod text;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rtype::wire::Side;
use rtype::{Error, Type};

use crate::graph::{Graph, named_in};
pub use crate::numbers::LargeInteger;
use crate::place::Places;
use crate::print::Printer;
use crate::tree::{Head, Tree};

/// A TypeScript module, which displays as its text.
///
/// ```
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect)]
/// struct Name(pub String);
///
/// let mut module = rtype_typescript::Declarations::new();
/// assert_eq!(module.for_writing(Type::of::<Vec<Name>>())?, "Name[]");
/// assert_eq!(module.to_string(), "export type Name = string;\n");
/// # Ok::<(), rtype::Error>(())
/// ```
pub struct Declarations {
    written: Graph,
    read: Graph,
    places: Places,
    /// The declarations that the module has.
    names: BTreeMap<usize, String>,
    /// The same by name, in the order of the text.
    indices: BTreeMap<String, usize>,
    large_integers: BTreeSet<LargeInteger>,
}

impl Declarations {
    /// A module without declarations.
    ///
    /// ```
    /// assert_eq!(rtype_typescript::Declarations::new().to_string(), "export {};\n");
    /// ```
    pub fn new() -> Self {
        Self {
            written: Graph::new(Side::Write),
            read: Graph::new(Side::Read),
            places: Places::default(),
            names: BTreeMap::new(),
            indices: BTreeMap::new(),
            large_integers: BTreeSet::new(),
        }
    }

    /// Declares the JSON that rtype writes for `ty`, and gives the type expression for it.
    ///
    /// # Errors
    ///
    /// `Unsupported` if a type in it cannot be written. Nothing is declared then.
    ///
    /// ```
    /// let mut module = rtype_typescript::Declarations::new();
    /// assert_eq!(module.for_writing(rtype::Type::of::<Option<u8>>())?, "number | null");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn for_writing(&mut self, ty: Type) -> Result<String, Error> {
        self.add(ty, Side::Write)
    }

    /// Declares the JSON that rtype reads as `ty`, and gives the type expression for it. The name
    /// of a type that reads something else than it writes ends in `Input`.
    ///
    /// # Errors
    ///
    /// `Unsupported` if a type in it cannot be read. Nothing is declared then.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Search { pub limit: Option<u8> }
    ///
    /// let mut module = rtype_typescript::Declarations::new();
    /// assert_eq!(module.for_reading(Type::of::<Search>())?, "SearchInput");
    /// assert!(module.to_string().contains("limit?: number | null;"));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn for_reading(&mut self, ty: Type) -> Result<String, Error> {
        self.add(ty, Side::Read)
    }

    /// The integers in the declared types that a JavaScript number cannot always hold.
    ///
    /// ```
    /// let mut module = rtype_typescript::Declarations::new();
    /// module.for_writing(rtype::Type::of::<(i32, i64)>())?;
    /// let warnings = Vec::from_iter(module.large_integers().map(ToString::to_string));
    /// assert!(warnings.len() == 1 && warnings[0].contains("#[reflect(text)]"));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn large_integers(&self) -> impl Iterator<Item = &LargeInteger> {
        self.large_integers.iter()
    }

    fn add(&mut self, ty: Type, side: Side) -> Result<String, Error> {
        let root = describe::reference(ty, side)?;
        let (named, is_read) = (Vec::from_iter(named_in(&root.tree)), side == Side::Read);
        let read = if is_read { self.read.extend(named.clone()) } else { Vec::new() };
        // What a type writes decides its name for reading, whichever is asked for first.
        let written = self.written.extend(if is_read { read.clone() } else { named });
        self.places.extend(&self.written, Side::Write, &written);
        self.places.extend(&self.read, Side::Read, &read);

        let graph = if is_read { &self.read } else { &self.written };
        self.large_integers.extend(graph.check(&root)?);
        let tree = self.places.resolved(&root.tree, is_read, &[]);
        self.name_all(&tree);
        Ok(Printer { names: &self.names, parameters: 0 }.expression(&tree).trim_start().into())
    }

    /// Gives a name to each declaration that `root` needs.
    fn name_all(&mut self, root: &Tree) {
        let mut pending = vec![root];
        while let Some(tree) = pending.pop() {
            for node in tree.nodes(|_| true) {
                let Head::Declared(index) = node.head else { continue };
                if self.names.contains_key(&index) {
                    continue;
                }
                let declaration = &self.places.declarations[index];
                let stem = declaration.preferred_name();
                let (mut name, mut number) = (stem.clone(), 1);
                while self.indices.contains_key(&name) {
                    number += 1;
                    name = format!("{stem}_{number}");
                }
                self.names.insert(index, name.clone());
                self.indices.insert(name, index);
                pending.extend(&declaration.tree);
            }
        }
    }
}

impl Default for Declarations {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts = self.indices.iter().filter_map(|(name, &index)| {
            let declaration = &self.places.declarations[index];
            let printer = Printer { names: &self.names, parameters: declaration.parameters() };
            Some(printer.declaration(name, declaration.tree.as_ref()?))
        });
        match self.indices.is_empty() {
            // A file without an export is not a module.
            true => f.write_str("export {};\n"),
            false => f.write_str(&Vec::from_iter(texts).join("\n")),
        }
    }
}

impl fmt::Debug for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Declarations").field(&self.indices.keys()).finish()
    }
}
