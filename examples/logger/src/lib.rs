#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod escape;
mod json;
mod logfmt;
mod scalars;

use std::io::{self, Write};

use rtype::Value;
use rtype::format::{Emit, Encoder};

pub use json::Json;
pub use logfmt::Logfmt;

/// How much a record matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say all")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

/// The spelling of a line: [`Logfmt`] or [`Json`].
pub trait Style: Emit {
    /// What ends a line.
    const END: &'static [u8];

    /// Starts a line with its level and its message.
    fn start(line: &mut Vec<u8>, level: &'static str, message: &str);

    /// Writes the key of a record's own field. It forgets any value that was left half written.
    fn top_field(&mut self, line: &mut Vec<u8>, key: &str);
}

/// Writes each record to `W` as one line, with one call of `write_all`.
pub struct Logger<S, W> {
    style: S,
    least: Level,
    /// The fields that every record has, as they are written.
    context: Vec<u8>,
    line: Vec<u8>,
    sink: W,
}

impl<S: Style, W: Write> Logger<S, W> {
    /// A logger for [`Level::Info`] and above.
    pub fn new(sink: W) -> Self {
        Self {
            style: S::default(),
            least: Level::Info,
            context: Vec::new(),
            line: Vec::new(),
            sink,
        }
    }

    /// Drops the records below `least`, without looking at their fields.
    pub fn level(self, least: Level) -> Self {
        Self { least, ..self }
    }

    /// Adds a field to every record.
    pub fn with<'v>(mut self, key: &'static str, value: impl Into<Value<'v>>) -> Self {
        append_field(&mut self.style, &mut self.context, key, value.into());
        self
    }

    /// Starts a record.
    #[inline]
    pub fn record(&mut self, level: Level, message: &str) -> Record<'_, S, W> {
        if level < self.least {
            return Record(None);
        }
        self.line.clear();
        S::start(&mut self.line, ["debug", "info", "warn", "error"][level as usize], message);
        if !self.context.is_empty() {
            self.line.extend_from_slice(&self.context);
        }
        Record(Some(self))
    }

    /// Starts a record at [`Level::Debug`].
    pub fn debug(&mut self, message: &str) -> Record<'_, S, W> {
        self.record(Level::Debug, message)
    }

    /// Starts a record at [`Level::Info`].
    pub fn info(&mut self, message: &str) -> Record<'_, S, W> {
        self.record(Level::Info, message)
    }

    /// Starts a record at [`Level::Warn`].
    pub fn warn(&mut self, message: &str) -> Record<'_, S, W> {
        self.record(Level::Warn, message)
    }

    /// Starts a record at [`Level::Error`].
    pub fn error(&mut self, message: &str) -> Record<'_, S, W> {
        self.record(Level::Error, message)
    }

    /// The line of the last record, such as one that the sink has refused.
    pub fn last_line(&self) -> &[u8] {
        &self.line
    }
}

/// A line in the making.
#[must_use = "nothing is logged until `write` is called"]
pub struct Record<'l, S, W>(Option<&'l mut Logger<S, W>>);

impl<S: Style, W: Write> Record<'_, S, W> {
    /// Adds a field. The key is the program's own, so that no input can name `level` or `msg`.
    pub fn field<'v>(mut self, key: &'static str, value: impl Into<Value<'v>>) -> Self {
        if let Some(logger) = &mut self.0 {
            append_field(&mut logger.style, &mut logger.line, key, value.into());
        }
        self
    }

    /// Ends the line and writes it.
    ///
    /// # Errors
    ///
    /// Those of the sink.
    pub fn write(self) -> io::Result<()> {
        let Some(logger) = self.0 else { return Ok(()) };
        logger.line.extend_from_slice(S::END);
        logger.sink.write_all(&logger.line)
    }
}

fn append_field<S: Style>(style: &mut S, line: &mut Vec<u8>, key: &str, value: Value<'_>) {
    let start = line.len();
    style.top_field(line, key);
    if let Err(error) = Encoder::new().mask_secrets(true).append_with(style, line, value) {
        line.truncate(start);
        style.top_field(line, key);
        style.text(line, &format!("<error: {error}>")).expect("a style takes any text");
    }
}
