//! Drawing a layout: eight bytes to a line, and one colour for each outermost field.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Formatter};
use core::ops::Range;

use super::{LayoutPicture, Part, Role, printable};

const LINE_BYTES: usize = 8;
/// A field with more lines than this has those in its middle left out.
const MOST_LINES: usize = 4;
const COLOURS: [&str; 6] = ["#bfdbfe", "#bbf7d0", "#fde68a", "#fbcfe8", "#ddd6fe", "#a5f3fc"];

// In pixels.
const BYTE_WIDTH: usize = 72;
const LINE_HEIGHT: usize = 40;
const CHARACTER_WIDTH: usize = 8;
const MARGIN: usize = 16;
const LEFT: usize = 72;
const TOP: usize = 44;
const RIGHT: usize = LEFT + LINE_BYTES * BYTE_WIDTH;
const WIDTH: usize = RIGHT + 152;

impl LayoutPicture {
    /// The picture as an SVG document, in which every name is escaped.
    ///
    /// ```
    /// let svg = rtype::Type::of::<(u8, Vec<u8>)>().layout_picture().svg().to_string();
    /// assert!(svg.starts_with("<svg") && svg.contains("Vec&lt;u8&gt;"));
    /// ```
    pub fn svg(&self) -> impl fmt::Display {
        let blocks = self.parts.iter().filter(|part| part.is_block());
        let mut lines: Vec<usize> = blocks.flat_map(|part| shown_lines(&part.bytes)).collect();
        lines.dedup();
        Drawing { picture: self, lines }
    }
}

impl Part {
    fn is_block(&self) -> bool {
        !self.bytes.is_empty() && !matches!(self.role, Role::Nested(_))
    }
}

fn shown_lines(bytes: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    let (first, last) = (bytes.start / LINE_BYTES, (bytes.end - 1) / LINE_BYTES);
    (first..last).take(MOST_LINES - 1).chain([last])
}

/// The rectangles of `bytes`: the rest of a line, whole lines, and the start of one.
fn pieces(bytes: &Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
    let head_end = bytes.start.next_multiple_of(LINE_BYTES).min(bytes.end);
    let tail_start = (bytes.end - bytes.end % LINE_BYTES).max(head_end);
    [bytes.start..head_end, head_end..tail_start, tail_start..bytes.end]
        .into_iter()
        .filter(|piece| !piece.is_empty())
}

struct Drawing<'p> {
    picture: &'p LayoutPicture,
    /// The numbers of the lines that are drawn, in ascending order.
    lines: Vec<usize>,
}

struct Rectangle {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
}

impl Drawing<'_> {
    /// The top of the line that `byte` is in.
    fn y(&self, byte: usize) -> usize {
        TOP + LINE_HEIGHT * self.lines.partition_point(|&line| line < byte / LINE_BYTES)
    }

    fn rectangle(&self, piece: &Range<usize>) -> Rectangle {
        let (y, last) = (self.y(piece.start), (piece.end - 1) / LINE_BYTES);
        Rectangle {
            x: LEFT + piece.start % LINE_BYTES * BYTE_WIDTH,
            y,
            width: piece.len().min(LINE_BYTES) * BYTE_WIDTH,
            height: TOP + LINE_HEIGHT * self.lines.partition_point(|&line| line <= last) - y,
        }
    }

    fn offsets(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (position, &line) in self.lines.iter().enumerate() {
            let (offset, x) = (line * LINE_BYTES, LEFT - 8);
            let y = self.y(offset);
            if position > 0 && self.lines[position - 1] + 1 < line {
                writeln!(f, r#"<text x="{x}" y="{}" text-anchor="end">⋮</text>"#, y + 4)?;
            }
            writeln!(f, r#"<text x="{x}" y="{}" text-anchor="end">{offset}</text>"#, y + 24)?;
        }
        Ok(())
    }

    fn block(&self, part: &Part, colour: &str, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, ty, fill, pointers) = match &part.role {
            Role::Leaf { ty, pointers } => (part.names.join("."), ty.name(), colour, &pointers[..]),
            _ => ("padding".into(), "", "url(#padding)", &[][..]),
        };
        writeln!(f, "<g><title>{}, bytes {:?}</title>", escaped(&name, usize::MAX), part.bytes)?;
        for piece in pieces(&part.bytes) {
            let Rectangle { x, y, width, height } = self.rectangle(&piece);
            writeln!(
                f,
                r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" stroke="#475569"/>"##
            )?;
        }
        if let Some(largest) = pieces(&part.bytes).max_by_key(Range::len).filter(|_| !ty.is_empty())
        {
            let Rectangle { x, y, width, .. } = self.rectangle(&largest);
            label(x + 6, y, (width - 6) / CHARACTER_WIDTH, &name, ty, f)?;
        }
        let shown_bytes = shown_lines(&part.bytes)
            .flat_map(|line| (line * LINE_BYTES..).take(LINE_BYTES).step_by(size_of::<usize>()));
        for word in shown_bytes.filter(|byte| pointers.iter().any(|bytes| bytes.contains(byte))) {
            let Rectangle { x, y, width, .. } = self.rectangle(&(word..word + size_of::<usize>()));
            dot(x + width - 14, y + LINE_HEIGHT / 2, f)?;
        }
        writeln!(f, "</g>")
    }

    /// Marks the lines of a nested struct, at the right.
    fn bracket(&self, part: &Part, ty: &str, f: &mut Formatter<'_>) -> fmt::Result {
        let Rectangle { y, height, .. } = self.rectangle(&part.bytes);
        let (x, top, length) = (RIGHT + 6, y + 3, height - 6);
        writeln!(f, r##"<path d="M{x} {top}h6v{length}h-6" fill="none" stroke="#475569"/>"##)?;
        label(x + 12, y, (WIDTH - x - 12) / CHARACTER_WIDTH, &part.names.join("."), ty, f)
    }

    fn parts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut colour, mut bracketed_to) = (COLOURS.len() - 1, 0);
        for part in self.picture.parts.iter().filter(|part| !part.bytes.is_empty()) {
            if part.names.len() == 1 && !matches!(part.role, Role::Padding) {
                colour = (colour + 1) % COLOURS.len();
            }
            match part.role {
                // Brackets would overlap if two of them shared a line.
                Role::Nested(ty) if part.bytes.start >= bracketed_to => {
                    bracketed_to = part.bytes.end.next_multiple_of(LINE_BYTES);
                    self.bracket(part, ty.name(), f)?;
                }
                Role::Nested(_) => {}
                Role::Padding | Role::Leaf { .. } => self.block(part, COLOURS[colour], f)?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let advice = self.picture.advice();
        let bottom = TOP + LINE_HEIGHT * self.lines.len();
        let height = bottom + if advice.is_some() { 64 } else { 40 };
        let room = (WIDTH - 2 * MARGIN) / CHARACTER_WIDTH;
        let summary = escaped(&self.picture.summary(), room);
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="monospace" font-size="13" fill="#0f172a">
<title>{summary}</title>
<pattern id="padding" width="8" height="8" patternUnits="userSpaceOnUse"><path d="M0 8L8 0" stroke="#94a3b8"/></pattern>
<rect width="{WIDTH}" height="{height}" fill="#fff"/>
<text x="{MARGIN}" y="26" font-weight="bold">{summary}</text>"##
        )?;
        self.offsets(f)?;
        self.parts(f)?;
        legend(bottom + 24, f)?;
        if let Some(advice) = advice {
            let (y, advice) = (bottom + 48, escaped(&advice, room));
            writeln!(f, r#"<text x="{MARGIN}" y="{y}">{advice}</text>"#)?;
        }
        writeln!(f, "</svg>")
    }
}

fn legend(y: usize, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(
        f,
        r##"<rect x="{LEFT}" y="{}" width="24" height="14" fill="url(#padding)" stroke="#475569"/>"##,
        y - 11
    )?;
    writeln!(f, r#"<text x="{}" y="{y}">padding</text>"#, LEFT + 32)?;
    dot(LEFT + 128, y - 4, f)?;
    writeln!(f, r#"<text x="{}" y="{y}">a word that may be a pointer</text>"#, LEFT + 140)
}

fn dot(x: usize, y: usize, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, r##"<circle cx="{x}" cy="{y}" r="4" fill="#be123c"/>"##)
}

/// A name above its type, each of at most `room` characters.
fn label(
    x: usize,
    y: usize,
    room: usize,
    name: &str,
    ty: &str,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    writeln!(f, r#"<text x="{x}" y="{}">{}</text>"#, y + 17, escaped(name, room))?;
    writeln!(f, r##"<text x="{x}" y="{}" fill="#475569">{}</text>"##, y + 33, escaped(ty, room))
}

/// `text` as the content of an element, cut to `room` characters.
fn escaped(text: &str, room: usize) -> String {
    let mut text = printable(text);
    if text.chars().count() > room {
        text = format!("{}…", text.chars().take(room - 1).collect::<String>());
    }
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
