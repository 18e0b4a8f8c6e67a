//! A logger without reflection, whose lines and escapes are those of the example.

use std::hint::black_box;

use rtype_bench::{Case, digest};
use rtype_bench_types::Root;
use rtype_bench_types::by_hand::{Key, Line, Log};

#[path = "../../../examples/logger/src/escape.rs"]
mod escape;
#[path = "../cases/log.rs"]
mod log;

trait Document: Root + Log {}

impl<T: Root + Log> Document for T {}

/// What the two styles do differently.
trait Style: Default + 'static {
    const START: &'static [u8];
    const END: &'static [u8];

    fn text(out: &mut Vec<u8>, text: &str);

    /// Writes all that comes before a value without parts.
    fn key(&mut self, out: &mut Vec<u8>, key: Key<'_>);

    fn nested(
        line: &mut Record<Self>,
        key: Key<'_>,
        brackets: [u8; 2],
        parts: impl FnOnce(&mut Record<Self>),
    );
}

#[derive(Default)]
struct Record<S> {
    out: Vec<u8>,
    style: S,
}

struct Logfmt {
    prefix: Vec<u8>,
}

impl Default for Logfmt {
    fn default() -> Self {
        Self { prefix: b" ".into() }
    }
}

impl Logfmt {
    #[inline(always)]
    fn segment(out: &mut Vec<u8>, key: Key<'_>) {
        match key {
            Key::Literal(name) => out.extend_from_slice(name.as_bytes()),
            Key::Text(text) => escape::key(out, text),
            Key::Number(number) => integer(out, number),
            Key::Index(index @ ..10) => out.push(b'0' + index as u8),
            Key::Index(index) => integer(out, index),
        }
    }
}

impl Style for Logfmt {
    const START: &'static [u8] = b"level=info msg=";
    const END: &'static [u8] = b"\n";

    #[inline]
    fn text(out: &mut Vec<u8>, text: &str) {
        escape::word(out, text);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self, out: &mut Vec<u8>, key: Key<'_>) {
        out.extend_from_slice(&self.prefix);
        Self::segment(out, key);
        out.push(b'=');
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nested(
        line: &mut Record<Self>,
        key: Key<'_>,
        [open, close]: [u8; 2],
        parts: impl FnOnce(&mut Record<Self>),
    ) {
        let (outer, start) = (line.style.prefix.len(), line.out.len());
        Self::segment(&mut line.style.prefix, key);
        line.style.prefix.push(b'.');
        parts(line);
        if line.out.len() == start {
            line.style.prefix.pop();
            line.out.extend_from_slice(&line.style.prefix);
            line.out.extend_from_slice(&[b'=', open, close]);
        }
        line.style.prefix.truncate(outer);
    }
}

#[derive(Default)]
struct Json {
    is_first: bool,
}

impl Style for Json {
    const START: &'static [u8] = br#"{"level":"info","msg":"#;
    const END: &'static [u8] = b"}\n";

    #[inline]
    fn text(out: &mut Vec<u8>, text: &str) {
        escape::quoted(out, text);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self, out: &mut Vec<u8>, key: Key<'_>) {
        if !std::mem::take(&mut self.is_first) {
            out.push(b',');
        }
        match key {
            Key::Literal(name) => {
                out.push(b'"');
                out.extend_from_slice(name.as_bytes());
                out.extend_from_slice(b"\":");
            }
            Key::Text(text) => {
                escape::quoted(out, text);
                out.push(b':');
            }
            Key::Number(number) => {
                out.push(b'"');
                integer(out, number);
                out.extend_from_slice(b"\":");
            }
            Key::Index(_) => {}
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nested(
        line: &mut Record<Self>,
        key: Key<'_>,
        [open, close]: [u8; 2],
        parts: impl FnOnce(&mut Record<Self>),
    ) {
        line.style.key(&mut line.out, key);
        line.out.push(open);
        line.style.is_first = true;
        parts(line);
        line.style.is_first = false;
        line.out.push(close);
    }
}

/// Methods that write a key, and then a value without parts.
macro_rules! scalars {
    ($($method:ident($($value:ident: $ty:ty)?) |$out:ident| $body:expr;)*) => {
        $(#[cfg_attr(not(debug_assertions), inline(always))]
        fn $method(&mut self, key: Key<'_> $(, $value: $ty)?) {
            let $out = &mut self.out;
            self.style.key($out, key);
            $body
        })*
    };
}

impl<S: Style> Line for Record<S> {
    scalars! {
        null() |out| out.extend_from_slice(b"null");
        boolean(value: bool) |out| match value {
            true => out.extend_from_slice(b"true"),
            false => out.extend_from_slice(b"false"),
        };
        unsigned(value: u64) |out| integer(out, value);
        signed(value: i64) |out| integer(out, value);
        float(value: f64) |out| match value.is_finite() {
            true => out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes()),
            false => S::text(out, zmij::Buffer::new().format(value)),
        };
        text(value: &str) |out| S::text(out, value);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nested(&mut self, key: Key<'_>, brackets: [u8; 2], parts: impl FnOnce(&mut Self)) {
        S::nested(self, key, brackets, parts);
    }
}

#[inline]
fn integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

fn logging<T: Log>(style: &str, value: &'static T) -> Option<Case> {
    fn case<S: Style>(value: &'static impl Log) -> Case {
        let work = move |record: &mut Record<S>| {
            record.out.clear();
            record.out.extend_from_slice(S::START);
            S::text(&mut record.out, black_box("request served"));
            black_box(value).append("body", record);
            record.out.extend_from_slice(S::END);
        };
        Case::changing(Record::default(), work, |record| digest(&record.out))
    }
    match style {
        "logfmt" => Some(case::<Logfmt>(value)),
        "json" => Some(case::<Json>(value)),
        _ => None,
    }
}

fn load<T: Document>(json: &str) -> T {
    T::from_json(json)
}

fn main() {
    rtype_bench::serve(log::find);
}
