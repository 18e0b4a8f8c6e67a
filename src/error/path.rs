//! The text form of a way into a value: `servers[0].port`, `labels["a.b"]`.

use alloc::borrow::Cow;
use alloc::collections::{VecDeque, vec_deque};
use alloc::string::String;
use core::fmt::{self, Write};
use core::str::FromStr;

use crate::Error;
use crate::error::error;

/// The most bytes of text that a path is parsed from.
const LONGEST_TEXT: usize = 1 << 16;

/// The most characters of a key that the path of an error keeps.
const LONGEST_REPORTED_KEY: usize = 256;

/// A way from a value to one of its parts. Printing and parsing it gives the same path.
///
/// ```
/// use rtype::{Path, Segment};
///
/// let path: Path = r#"servers[0].labels["a.b"]"#.parse()?;
/// assert_eq!(path.segments().nth(1), Some(&Segment::Index(0)));
/// assert_eq!(path.to_string(), r#"servers[0].labels["a.b"]"#);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(VecDeque<Segment>);

/// One step of a [`Path`].
///
/// ```
/// use rtype::{Path, Segment};
///
/// let path = Path::from_iter([Segment::field("first name"), Segment::key("-1")]);
/// assert_eq!(path.to_string(), r#""first name"["-1"]"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Segment {
    /// `.port`, `.0`, or `."any text"`.
    Field(Cow<'static, str>),
    /// `[3]`: an element, or the entry of a map under that integer.
    Index(usize),
    /// `["env"]` or `[-3]`: the entry of a map or the member of a set whose key has this text.
    Key(Cow<'static, str>),
}

impl Segment {
    /// The step into a field.
    ///
    /// ```
    /// use rtype::{Path, Segment};
    ///
    /// assert_eq!(Path::from_iter([Segment::field("port")]).to_string(), "port");
    /// ```
    pub fn field(name: impl Into<Cow<'static, str>>) -> Self {
        Self::Field(name.into())
    }

    /// The step into the entry of a map.
    ///
    /// ```
    /// use rtype::{Path, Segment};
    ///
    /// assert_eq!(Path::from_iter([Segment::key("env")]).to_string(), r#"["env"]"#);
    /// ```
    pub fn key(text: impl Into<Cow<'static, str>>) -> Self {
        Self::Key(text.into())
    }

    /// Stands for the key of a map inside a secret.
    pub(crate) const SECRET_KEY: Self = Self::Key(Cow::Borrowed("<secret>"));

    /// Cuts a long name or key, so that the many errors below it do not each hold all of it.
    pub(crate) fn abridged(mut self) -> Self {
        if let Self::Field(Cow::Owned(text)) | Self::Key(Cow::Owned(text)) = &mut self
            && let Some((end, _)) = text.char_indices().nth(LONGEST_REPORTED_KEY)
        {
            *text = [&text[..end], "…"].concat();
        }
        self
    }

    pub(crate) fn as_step(&self) -> SegmentRef<'_> {
        match self {
            Self::Field(name) => SegmentRef::Field(Cow::Borrowed(name)),
            Self::Index(index) => SegmentRef::Index(*index),
            Self::Key(text) => SegmentRef::Key(Cow::Borrowed(text)),
        }
    }
}

impl Path {
    /// The path to the root itself, which prints as nothing.
    ///
    /// ```
    /// use rtype::{Path, Value};
    ///
    /// assert_eq!(Value::of(&7).at(Path::new())?.to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self(VecDeque::new())
    }

    /// The steps, from the root inward.
    ///
    /// ```
    /// use rtype::{Path, Segment};
    ///
    /// let path: Path = "ports[1]".parse()?;
    /// assert!(path.segments().eq(&[Segment::field("ports"), Segment::Index(1)]));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn segments(
        &self,
    ) -> impl DoubleEndedIterator<Item = &Segment> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    /// The number of steps.
    ///
    /// ```
    /// use rtype::Path;
    ///
    /// assert_eq!("servers[0].port".parse::<Path>()?.len(), 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether this is the path to the root.
    ///
    /// ```
    /// use rtype::Path;
    ///
    /// assert!("".parse::<Path>()?.is_empty());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Goes one step further in.
    ///
    /// ```
    /// use rtype::{Path, Segment};
    ///
    /// let mut path: Path = "ports".parse()?;
    /// path.push(Segment::Index(1));
    /// assert_eq!(path.to_string(), "ports[1]");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn push(&mut self, segment: Segment) {
        self.0.push_back(segment);
    }

    /// Goes one step back out.
    ///
    /// ```
    /// use rtype::{Path, Segment};
    ///
    /// let mut path: Path = "ports[1]".parse()?;
    /// assert_eq!(path.pop(), Some(Segment::Index(1)));
    /// assert_eq!(path.to_string(), "ports");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn pop(&mut self) -> Option<Segment> {
        self.0.pop_back()
    }

    pub(crate) fn push_front(&mut self, segment: Segment) {
        self.0.push_front(segment);
    }
}

/// The steps of a [`Path`].
#[derive(Clone)]
pub(crate) struct Segments<'t>(vec_deque::Iter<'t, Segment>);

impl<'t> Segments<'t> {
    pub(crate) fn new(path: &'t Path) -> Self {
        Self(path.0.iter())
    }

    #[inline]
    fn take_if<T>(&mut self, pick: impl FnOnce(&'t Segment) -> Option<T>) -> Option<T> {
        let picked = pick(self.0.clone().next()?)?;
        self.0.next();
        Some(picked)
    }
}

impl<'t> Iterator for Segments<'t> {
    type Item = Result<SegmentRef<'t>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|segment| Ok(segment.as_step()))
    }
}

impl<'t> Course<'t> for Segments<'t> {
    #[inline]
    fn is_done(&self) -> bool {
        self.0.len() == 0
    }

    #[inline]
    fn take_name(&mut self) -> Option<&'t str> {
        self.take_if(
            |segment| if let Segment::Field(name) = segment { Some(&**name) } else { None },
        )
    }

    #[inline]
    fn take_index(&mut self) -> Option<usize> {
        self.take_if(
            |segment| if let Segment::Index(index) = segment { Some(*index) } else { None },
        )
    }
}

/// Steps to follow, with shortcuts for the two commonest. A shortcut takes the step that `next`
/// would give, or else takes nothing.
pub(crate) trait Course<'t>: Iterator<Item = Result<SegmentRef<'t>, Error>> + Clone {
    fn is_done(&self) -> bool;

    fn take_name(&mut self) -> Option<&'t str>;

    fn take_index(&mut self) -> Option<usize>;
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl Extend<Segment> for Path {
    fn extend<I: IntoIterator<Item = Segment>>(&mut self, segments: I) {
        self.0.extend(segments);
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Steps::new(text).map(|step| step.map(SegmentRef::into_segment)).collect()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Field(name) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    if !name.is_empty() && name.bytes().all(is_name_byte) {
                        f.write_str(name)?;
                    } else {
                        write!(f, "{name:?}")?;
                    }
                }
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(text) => write!(f, "[{text:?}]")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

/// A [`Segment`] that borrows from the text, so that following a path allocates nothing.
pub(crate) enum SegmentRef<'t> {
    Field(Cow<'t, str>),
    Index(usize),
    Key(Cow<'t, str>),
}

impl SegmentRef<'_> {
    pub(crate) fn into_segment(self) -> Segment {
        match self {
            Self::Field(name) => Segment::field(name.into_owned()),
            Self::Index(index) => Segment::Index(index),
            Self::Key(text) => Segment::key(text.into_owned()),
        }
    }
}

/// Parses the text of a path, a step at a time.
#[derive(Clone)]
pub(crate) struct Steps<'t> {
    text: &'t str,
    at: usize,
}

#[inline]
fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'t> Steps<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.text.as_bytes().get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn word(&mut self, what: &str) -> Result<&'t str, Error> {
        let start = self.at;
        let rest = &self.text.as_bytes()[start..];
        self.at += rest.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(rest.len());
        if self.at == start { Err(self.expected(what)) } else { Ok(&self.text[start..self.at]) }
    }

    /// The rest of a string whose opening quote is behind us, with Rust's escapes.
    fn quoted(&mut self) -> Result<Cow<'t, str>, Error> {
        let mut unescaped = String::new();
        loop {
            let rest = &self.text[self.at..];
            let Some(stop) = rest.find(['"', '\\']) else {
                self.at = self.text.len();
                return Err(self.expected("a closing `\"`"));
            };
            self.at += stop;
            if self.eat(b'"') {
                let last = &rest[..stop];
                return Ok(if unescaped.is_empty() {
                    last.into()
                } else {
                    (unescaped + last).into()
                });
            }
            let (escaped, len) =
                unescape(&rest[stop + 1..]).ok_or_else(|| self.expected("a valid escape"))?;
            unescaped.push_str(&rest[..stop]);
            unescaped.push(escaped);
            self.at += 1 + len;
        }
    }

    #[inline]
    fn step(&mut self) -> Result<SegmentRef<'t>, Error> {
        if self.text.len() > LONGEST_TEXT {
            return Err(error!(TooLarge, "a path has at most {LONGEST_TEXT} bytes"));
        }
        if self.eat(b'[') {
            let step = if self.eat(b'"') {
                SegmentRef::Key(self.quoted()?)
            } else {
                let word = self.word("an index or a quoted key")?;
                word.parse().map_or(SegmentRef::Key(Cow::Borrowed(word)), SegmentRef::Index)
            };
            return if self.eat(b']') { Ok(step) } else { Err(self.expected("`]`")) };
        }
        if !self.eat(b'.') && self.at > 0 {
            return Err(self.expected("`.` or `[`"));
        }
        let name = if self.eat(b'"') { self.quoted()? } else { self.word("a field name")?.into() };
        Ok(SegmentRef::Field(name))
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        let column = self.text[..self.at].chars().count() + 1;
        error!(Syntax, "expected {what} at character {column} of the path")
    }
}

impl<'t> Course<'t> for Steps<'t> {
    #[inline]
    fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    #[inline(always)]
    fn take_name(&mut self) -> Option<&'t str> {
        let start = match self.text.as_bytes().get(self.at)? {
            _ if self.text.len() > LONGEST_TEXT => return None,
            b'.' => self.at + 1,
            _ if self.at == 0 => 0,
            _ => return None,
        };
        let rest = &self.text.as_bytes()[start..];
        let len = rest.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(rest.len());
        let name = self.text.get(start..start + len).filter(|name| !name.is_empty())?;
        self.at = start + len;
        Some(name)
    }

    #[inline(always)]
    fn take_index(&mut self) -> Option<usize> {
        let rest = self.text.as_bytes().get(self.at..)?.strip_prefix(b"[")?;
        let mut index = 0usize;
        for (digits, &byte) in rest.iter().enumerate() {
            if byte == b']' && digits > 0 && self.text.len() <= LONGEST_TEXT {
                self.at += digits + 2;
                return Some(index);
            }
            index = index.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)? as usize)?;
        }
        None
    }
}

impl<'t> Iterator for Steps<'t> {
    type Item = Result<SegmentRef<'t>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (self.at < self.text.len()).then(|| self.step().inspect_err(|_| self.at = self.text.len()))
    }
}

/// The character that the text after a backslash stands for, and that text's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    let simple = match text.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        same @ ('"' | '\'' | '\\') => same,
        _ => {
            let (digits, _) = text.strip_prefix("u{")?.split_once('}')?;
            let code = u32::from_str_radix(digits, 16).ok()?;
            return Some((char::from_u32(code)?, digits.len() + 3));
        }
    };
    Some((simple, 1))
}
