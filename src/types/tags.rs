//! Tags and docs on types, fields and variants, and Go's tag strings.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use crate::descriptor::attr::{Attr, find_attr};
use crate::{Field, Type, Variant};

macro_rules! annotations {
    ($($owner:ty => |$item:ident| $attrs:expr;)*) => {$(
        impl $owner {
            /// The keys and values of its `#[tag(key = "value")]` attributes, in order.
            ///
            /// ```
            /// use rtype::{Reflect, Type};
            ///
            /// #[derive(Reflect)]
            /// enum Shape { #[tag(icon = "o", key = "c")] Circle }
            ///
            /// assert!(Type::of::<Shape>().variant(0)?.tags().eq([("icon", "o"), ("key", "c")]));
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn tags(self) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
                self.declared().iter().filter_map(|attr| match *attr {
                    Attr::Tag(key, value) => Some((key, value)),
                    _ => None,
                })
            }

            /// The value of its tag `key`.
            ///
            /// ```
            /// use rtype::{Reflect, Type};
            ///
            /// #[derive(Reflect)]
            /// #[tag(table = "rows")]
            /// struct Row { #[tag(db = "row_id")] id: u64 }
            ///
            /// assert_eq!(Type::of::<Row>().tag("table"), Some("rows"));
            /// assert_eq!(Type::of::<Row>().field("id")?.tag("db"), Some("row_id"));
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn tag(self, key: &str) -> Option<&'static str> {
                self.tags().find(|&(found, _)| found == key).map(|(_, value)| value)
            }

            /// Its doc comment, if it has one and the `docs` feature is on.
            ///
            /// ```
            /// use rtype::{Reflect, Type};
            ///
            /// /// One line of a table.
            /// #[derive(Reflect)]
            /// struct Row;
            ///
            /// let expected = cfg!(feature = "docs").then_some("One line of a table.");
            /// assert_eq!(Type::of::<Row>().docs(), expected);
            /// ```
            pub fn docs(self) -> Option<&'static str> {
                find_attr!(self.declared(), Doc(_))
            }

            #[inline]
            pub(crate) fn declared(self) -> &'static [Attr] {
                let $item = self;
                $attrs
            }
        }
    )*};
}

annotations! {
    Type => |ty| ty.0.attrs;
    Field => |field| field.def.attrs;
    Variant => |variant| variant.def.attrs;
}

/// A tag string as Go writes them: `key:"value"` pairs between spaces.
///
/// It reads as Go's `StructTag` does, so whatever follows a malformed pair is absent.
///
/// ```
/// use rtype::TagString;
///
/// let tags = TagString::new(r#"json:"id,omitempty" db:"row\tid""#);
/// assert_eq!(tags.get("db").as_deref(), Some("row\tid"));
/// assert_eq!(tags.get("xml"), None);
/// assert_eq!(tags.iter().count(), 2);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TagString<'t>(&'t str);

impl<'t> TagString<'t> {
    /// Wraps the text, which is parsed when asked.
    ///
    /// ```
    /// use rtype::TagString;
    ///
    /// assert_eq!(TagString::new("no pairs here").iter().count(), 0);
    /// ```
    pub const fn new(text: &'t str) -> Self {
        Self(text)
    }

    /// The value of the first pair with `key`, unless its escapes are invalid or not UTF-8.
    ///
    /// ```
    /// use rtype::TagString;
    ///
    /// assert_eq!(TagString::new(r#"db:"id" db:"key""#).get("db").as_deref(), Some("id"));
    /// ```
    pub fn get(self, key: &str) -> Option<Cow<'t, str>> {
        self.pairs().find(|&(found, _)| found == key).and_then(|(_, quoted)| unquote(quoted))
    }

    /// The pairs whose values are valid, in order.
    ///
    /// ```
    /// use rtype::TagString;
    ///
    /// let keys = TagString::new(r#"json:"id" db:"key""#).iter().map(|(key, _)| key);
    /// assert!(keys.eq(["json", "db"]));
    /// ```
    pub fn iter(self) -> impl Iterator<Item = (&'t str, Cow<'t, str>)> + Clone {
        self.pairs().filter_map(|(key, quoted)| Some((key, unquote(quoted)?)))
    }

    /// The keys, with what stands between their quotes.
    fn pairs(self) -> impl Iterator<Item = (&'t str, &'t str)> + Clone {
        let mut rest = self.0;
        core::iter::from_fn(move || {
            let text = rest.trim_start_matches(' ');
            let key_len = text.find(|c| matches!(c, '\0'..=' ' | ':' | '"' | '\x7f'))?;
            let (key, after_key) = text.split_at(key_len);
            let value = after_key.strip_prefix(":\"").filter(|_| !key.is_empty())?;
            let mut is_escaped = false;
            let value_len = value.bytes().position(|byte| {
                let closes = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                closes
            })?;
            rest = &value[value_len + 1..];
            Some((key, &value[..value_len]))
        })
    }
}

/// Undoes the escapes of a Go string literal.
fn unquote(quoted: &str) -> Option<Cow<'_, str>> {
    if quoted.contains('\n') {
        return None;
    }
    if !quoted.contains('\\') {
        return Some(Cow::Borrowed(quoted));
    }
    let mut bytes = Vec::new();
    let mut rest = quoted;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        rest = unescape(escape, &mut bytes)?;
    }
    bytes.extend(rest.bytes());
    String::from_utf8(bytes).ok().map(Cow::Owned)
}

/// Appends what the start of `escape` stands for, and gives the text after it.
fn unescape<'t>(escape: &'t str, bytes: &mut Vec<u8>) -> Option<&'t str> {
    let number = |from: usize, to: usize, radix: u32| {
        let mut digits = escape.get(from..to)?.chars();
        let value = digits.try_fold(0, |value, digit| Some(value * radix + digit.to_digit(radix)?));
        Some((value?, &escape[to..]))
    };
    let first = escape.chars().next()?;
    let (byte, rest) = match first {
        'u' | 'U' => {
            let (code, rest) = number(1, if first == 'u' { 5 } else { 9 }, 16)?;
            bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
            return Some(rest);
        }
        'x' => number(1, 3, 16)?,
        '0'..='7' => number(0, 3, 8)?,
        _ => (u32::from(b"\x07\x08\x0c\n\r\t\x0b\\\""["abfnrtv\\\"".find(first)?]), &escape[1..]),
    };
    bytes.push(u8::try_from(byte).ok()?);
    Some(rest)
}
