//! Logging without reflection, as with Go's zap: each struct appends its fields, one call for each.

use std::collections::BTreeMap;

/// What a value is logged under.
#[derive(Clone, Copy)]
pub enum Key<'k> {
    /// A field's name, which its author knows to need no escape.
    Literal(&'static str),
    Text(&'k str),
    Number(u32),
    Index(usize),
}

impl From<&'static str> for Key<'_> {
    #[inline(always)]
    fn from(name: &'static str) -> Self {
        Self::Literal(name)
    }
}

/// A line of the log.
pub trait Line {
    fn null(&mut self, key: Key<'_>);
    fn boolean(&mut self, key: Key<'_>, value: bool);
    fn unsigned(&mut self, key: Key<'_>, value: u64);
    fn signed(&mut self, key: Key<'_>, value: i64);
    fn float(&mut self, key: Key<'_>, value: f64);
    fn text(&mut self, key: Key<'_>, value: &str);
    fn nested(&mut self, key: Key<'_>, brackets: [u8; 2], parts: impl FnOnce(&mut Self));
}

/// A struct or map.
pub trait Object {
    fn fields(&self, line: &mut impl Line);
}

/// Any value. The calls are inlined, so that a literal key is copied as a constant.
pub trait Log {
    fn append<'k>(&self, key: impl Into<Key<'k>>, line: &mut impl Line);
}

macro_rules! log {
    ($([$($generics:tt)*] $ty:ty: |$value:ident, $key:ident, $line:ident| $body:expr;)*) => {
        $(impl<$($generics)*> Log for $ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn append<'k>(&self, key: impl Into<Key<'k>>, $line: &mut impl Line) {
                let ($value, $key) = (self, key.into());
                $body
            }
        })*
    };
}

log! {
    [] bool: |value, key, line| line.boolean(key, *value);
    [] u16: |value, key, line| line.unsigned(key, (*value).into());
    [] u32: |value, key, line| line.unsigned(key, (*value).into());
    [] u64: |value, key, line| line.unsigned(key, *value);
    [] i32: |value, key, line| line.signed(key, (*value).into());
    [] i64: |value, key, line| line.signed(key, *value);
    [] f64: |value, key, line| line.float(key, *value);
    [] String: |value, key, line| line.text(key, value);
    [T: Object] T: |value, key, line| line.nested(key, *b"{}", |line| value.fields(line));
    [T: Log] Vec<T>: |list, key, line| line.nested(key, *b"[]", |line| elements(list, line));
    [T: Log] [T; 2]: |list, key, line| line.nested(key, *b"[]", |line| elements(list, line));
    [T: Log] Option<T>: |option, key, line| match option {
        Some(value) => value.append(key, line),
        None => line.null(key),
    };
}

#[inline]
fn elements(list: &[impl Log], line: &mut impl Line) {
    for (index, element) in list.iter().enumerate() {
        element.append(Key::Index(index), line);
    }
}

impl<T: Object> Object for Box<T> {
    fn fields(&self, line: &mut impl Line) {
        T::fields(self, line);
    }
}

impl<T: Log> Object for BTreeMap<u32, T> {
    fn fields(&self, line: &mut impl Line) {
        self.iter().for_each(|(key, value)| value.append(Key::Number(*key), line));
    }
}

impl<T: Log> Object for BTreeMap<String, T> {
    fn fields(&self, line: &mut impl Line) {
        self.iter().for_each(|(key, value)| value.append(Key::Text(key), line));
    }
}
