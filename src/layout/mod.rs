//! Where the bytes of a type go, as a table.

mod svg;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use crate::Type;
use crate::descriptor::record::{FieldDef, Record};
use crate::descriptor::shape::Shape;

/// A nested struct is shown as one field once the picture would have more parts than this.
const MOST_PARTS: usize = 1024;

/// A larger field is not searched for the very words that hold its pointers.
const LARGEST_SEARCHED: usize = 1024;

/// A picture of a type's bytes. It displays as a table, and draws as [SVG](Self::svg).
///
/// ```
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect)]
/// #[repr(C)]
/// struct Sample { valid: bool, value: u32, unit: u8 }
///
/// let picture = Type::of::<Sample>().layout_picture();
/// assert_eq!((picture.padding(), picture.savings()), (6, 4));
/// assert_eq!(picture.to_string(), "\
/// Sample: size 12, alignment 4, padding 6
/// offset  size  field      type  pointers
///      0     1  valid      bool
///      1     3  (padding)
///      4     4  value      u32
///      8     1  unit       u8
///      9     3  (padding)
/// ordering the fields as value, valid, unit saves 4 bytes
/// ");
/// ```
#[derive(Clone, Debug)]
pub struct LayoutPicture {
    ty: Type,
    /// In the order of their offsets, with each nested struct before its own parts.
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
struct Part {
    bytes: Range<usize>,
    /// The names of the structs that it lies in, and then its own unless it is padding.
    names: Vec<&'static str>,
    role: Role,
}

#[derive(Clone, Debug)]
enum Role {
    Padding,
    Nested(Type),
    Leaf { ty: Type, pointers: Vec<Range<usize>> },
}

impl Type {
    /// The picture of this type's fields, nested structs, padding and pointers.
    ///
    /// Rust does not tell the layout of an enum, `Vec` or opaque type, so each is one block, all
    /// of whose words may be pointers if any may.
    ///
    /// ```
    /// assert_eq!(rtype::Type::of::<(u8, u16)>().layout_picture().padding(), 1);
    /// ```
    pub fn layout_picture(self) -> LayoutPicture {
        let mut picture = LayoutPicture { ty: self, parts: Vec::new() };
        match self.record() {
            Some(record) => picture.add_fields(record, 0..self.size(), &[]),
            None => picture.add(self, 0, ["self"].into()),
        }
        picture
    }
}

impl LayoutPicture {
    /// The bytes between and after fields, those of the nested structs that it shows included.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let (byte, number) = (Type::of::<u8>(), Type::of::<u32>());
    /// assert_eq!(Type::tuple_of([byte, number, byte])?.layout_picture().padding(), 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn padding(&self) -> usize {
        let padding = self.parts.iter().filter(|part| matches!(part.role, Role::Padding));
        padding.map(|part| part.bytes.len()).sum()
    }

    /// The bytes that the best order of the type's own fields saves. Only a `repr(C)` or run-time
    /// struct has any to save, since Rust orders the others itself.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let (byte, number) = (Type::of::<u8>(), Type::of::<u32>());
    /// assert_eq!(Type::tuple_of([byte, number, byte])?.layout_picture().savings(), 4);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn savings(&self) -> usize {
        let Some(record) = self.ty.record() else { return 0 };
        let used: usize = record.all.iter().map(|def| def.descriptor.layout.size()).sum();
        self.ty.size().saturating_sub(used.next_multiple_of(self.ty.align()))
    }

    fn add(&mut self, ty: Type, offset: usize, names: Vec<&'static str>) {
        let bytes = offset..offset + ty.size();
        let has_room = |record: &&Record| self.parts.len() + record.all.len() <= MOST_PARTS;
        if let Some(record) = ty.record().filter(has_room) {
            let role = Role::Nested(ty);
            self.parts.push(Part { bytes: bytes.clone(), names: names.clone(), role });
            self.add_fields(record, bytes, &names);
        } else {
            let shifted = |range: Range<usize>| offset + range.start..offset + range.end;
            let pointers = pointer_bytes(ty).into_iter().map(shifted).collect();
            self.parts.push(Part { bytes, names, role: Role::Leaf { ty, pointers } });
        }
    }

    fn add_fields(&mut self, record: &Record, bytes: Range<usize>, outer: &[&'static str]) {
        let mut fields: Vec<&FieldDef> = record.all.iter().collect();
        fields.sort_by_key(|def| (def.offset, def.descriptor.layout.size()));
        let mut end = bytes.start;
        for def in fields {
            let (ty, offset) = (Type(def.descriptor), bytes.start + def.offset);
            self.add_padding(end..offset, outer);
            self.add(ty, offset, [outer, &[def.name]].concat());
            end = end.max(offset + ty.size());
        }
        self.add_padding(end..bytes.end, outer);
    }

    fn add_padding(&mut self, bytes: Range<usize>, outer: &[&'static str]) {
        if !bytes.is_empty() {
            self.parts.push(Part { bytes, names: outer.into(), role: Role::Padding });
        }
    }

    fn summary(&self) -> String {
        let (name, size, align) = (printable(self.ty.name()), self.ty.size(), self.ty.align());
        match self.ty.is_sized() {
            true => format!("{name}: size {size}, alignment {align}, padding {}", self.padding()),
            false => format!("{name}: unsized, alignment at least {align}"),
        }
    }

    /// Sizes are multiples of alignments, so the order of falling alignment leaves no gaps.
    fn advice(&self) -> Option<String> {
        let savings = Some(self.savings()).filter(|&bytes| bytes > 0)?;
        let mut fields: Vec<&FieldDef> = self.ty.record()?.all.iter().collect();
        fields.sort_by_key(|def| core::cmp::Reverse(def.descriptor.layout.align()));
        let names: Vec<_> = fields.iter().map(|def| printable(def.name)).collect();
        Some(format!("ordering the fields as {} saves {savings} bytes", names.join(", ")))
    }
}

fn pointer_bytes(ty: Type) -> Vec<Range<usize>> {
    if ty.size() <= LARGEST_SEARCHED {
        return ty.pointer_bytes();
    }
    let is_plain = |part: Type| match part.shape() {
        Shape::Scalar | Shape::NonZero | Shape::Enum(_) | Shape::Array { .. } => true,
        Shape::Option(_) | Shape::Cell(_) => true,
        Shape::Struct(record) => record.all.len() == record.fields().len(),
        _ => false,
    };
    (!ty.reachable().into_iter().all(is_plain)).then(|| 0..ty.size()).into_iter().collect()
}

/// `name`, with escapes for the characters that would break a line, a terminal or XML.
fn printable(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        match c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}') {
            true => text.extend(c.escape_default()),
            false => text.push(c),
        }
    }
    text
}

impl Part {
    fn cells(&self) -> [String; 5] {
        let (name, outer) = match (&self.role, self.names.split_last()) {
            (Role::Padding, _) | (_, None) => ("(padding)", &self.names[..]),
            (_, Some((name, outer))) => (*name, outer),
        };
        let (ty, pointers) = match &self.role {
            Role::Padding => ("", &[][..]),
            Role::Nested(ty) => (ty.name(), &[][..]),
            Role::Leaf { ty, pointers } => (ty.name(), &pointers[..]),
        };
        let pointers: Vec<_> = pointers.iter().map(|bytes| format!("{bytes:?}")).collect();
        [
            self.bytes.start.to_string(),
            self.bytes.len().to_string(),
            "  ".repeat(outer.len()) + &printable(name),
            printable(ty),
            pointers.join(", "),
        ]
    }
}

impl fmt::Display for LayoutPicture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A longer cell sticks out, so that one long name does not widen every row.
        const WIDEST: usize = 48;

        let heading = ["offset", "size", "field", "type", "pointers"].map(String::from);
        let rows: Vec<_> =
            [heading].into_iter().chain(self.parts.iter().map(Part::cells)).collect();
        let [a, b, c, d] = core::array::from_fn(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        });
        writeln!(f, "{}", self.summary())?;
        for [offset, size, name, ty, pointers] in &rows {
            let line = format!("{offset:>a$}  {size:>b$}  {name:c$}  {ty:d$}  {pointers}");
            writeln!(f, "{}", line.trim_end())?;
        }
        self.advice().map_or(Ok(()), |advice| writeln!(f, "{advice}"))
    }
}
