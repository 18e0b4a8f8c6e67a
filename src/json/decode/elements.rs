//! The elements of one array in a document of any size.
//!
//! For the path `items`, `{"a": [1], "items": [{"id": 1}]}` is taken as the tokens `{`, `"a"`, `:`,
//! `[`, `1`, `]`, `,`, `"items"`, `:` and `[`, then the whole value `{"id": 1}`, then `]` and `}`.
//! Each token is checked and dropped, and only the open brackets are remembered.

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;
use std::io::BufRead;

use super::frame::{End, Frame, Framing};
use super::not_utf8;
use crate::codec::depth::too_deep;
use crate::codec::stream::is_passing;
use crate::error::{error, excerpt};
use crate::json::lex::Reader;
use crate::json::{Decoder, comments};
use crate::wire::names::same_letters;
use crate::{Error, ErrorKind, Path, Position, Segment, Type};

/// No more of a token is kept. A longer string is passed piece by piece.
const LONGEST_TOKEN: usize = 1 << 16;

pub(super) struct Elements {
    ty: Type,
    path: Path,
    /// What is wrong with the path's text.
    refusal: Option<Error>,
    open: Vec<Level>,
    /// How many of the open brackets, from the outermost on, are on the path.
    on_path: usize,
    next: Next,
    /// Where the string starts of which the frame has only the rest.
    long_string: Option<Position>,
}

/// An open array or object.
struct Level {
    close: u8,
    /// How many elements it has had.
    len: usize,
    /// Whether it has had the path's next step.
    has_step: bool,
}

/// What the document must go on with.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Value {
        is_on_path: bool,
    },
    /// An element, a key or a closing bracket.
    Member {
        comma: Option<Position>,
    },
    Colon {
        is_on_path: bool,
    },
    /// A comma or a closing bracket, or the end of the input where none is open.
    Separator,
    Nothing,
}

impl Elements {
    pub(super) fn new(ty: Type, path: &str) -> Self {
        let (path, refusal) =
            path.parse().map_or_else(|it| (Path::new(), Some(it)), |it| (it, None));
        let next = Next::Value { is_on_path: true };
        Self { ty, path, refusal, open: Vec::new(), on_path: 0, next, long_string: None }
    }

    pub(super) fn next<T>(
        &mut self,
        frame: &mut Frame,
        decoder: &Decoder<'_>,
        reader: &mut dyn BufRead,
        decode: impl FnOnce(&[u8]) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        let end = match self.find(frame, decoder, reader) {
            Ok(end) => end?,
            Err(error) => return Some(Err(error)),
        };
        let index = self.count_element();
        let value = match decode(&frame.bytes) {
            Err(error) if error.kind() == ErrorKind::Syntax => Err(error),
            // The `12` of `[12` may be the start of `123`.
            _ if end == End::Input => {
                let error = Reader::new("0").from(1).unexpected("`,` or `]`");
                Err(decoder.finish(moved(error, frame.bytes.len()), &frame.bytes, self.ty))
            }
            value => value,
        };
        let is_last = end == End::Cut || value.as_ref().is_err_and(ends_stream);
        self.next = if is_last { Next::Nothing } else { Next::Separator };
        let value = value.map_err(|error| {
            let steps = || self.path.segments().cloned().chain([Segment::Index(index)]);
            frame.placed(error, end).map_all(|it| it.within_all(steps()))
        });
        frame.advance(end);
        Some(value)
    }

    /// Leaves the next element in the frame, or reads to the end of the document.
    fn find(
        &mut self,
        frame: &mut Frame,
        decoder: &Decoder<'_>,
        reader: &mut dyn BufRead,
    ) -> Result<Option<End>, Error> {
        if let Some(error) = self.refusal.take() {
            self.next = Next::Nothing;
            return Err(error);
        }
        let for_tokens = decoder.max_size(LONGEST_TOKEN);
        while self.next != Next::Nothing {
            let is_in_array =
                self.on_path > self.path.len() && matches!(self.next, Next::Member { .. });
            frame.framing = if is_in_array { Framing::Values } else { Framing::Tokens };
            let filled = frame.fill(reader, if is_in_array { decoder } else { &for_tokens });
            let end = filled.inspect_err(|error| {
                if !is_passing(error) {
                    self.next = Next::Nothing;
                }
            })?;
            // The decoder would take a byte order mark for the start of a document.
            if is_in_array && !matches!(*frame.bytes, [] | [b']' | b'}'] | [0xEF, ..]) {
                return Ok(Some(end));
            }
            if let Err(error) = self.pass(frame, end, decoder) {
                self.next = Next::Nothing;
                return Err(self.placed(error, frame, end, decoder));
            }
        }
        Ok(None)
    }

    /// Checks what the frame has of a token, and drops it.
    fn pass(&mut self, frame: &mut Frame, end: End, decoder: &Decoder<'_>) -> Result<(), Error> {
        if end == End::Cut && frame.bytes.len() > LONGEST_TOKEN {
            let checked = checked_len(&frame.bytes)?;
            self.long_string.get_or_insert(frame.start);
            frame.drop_string_start(checked);
            return Ok(());
        }
        let token = str::from_utf8(&frame.bytes).map_err(|_| not_utf8(&frame.bytes))?;
        self.next = self.after(token, frame.start, decoder)?;
        self.long_string = None;
        frame.advance(end);
        Ok(())
    }

    /// What must follow `token`, which stands at `at`.
    fn after(&mut self, token: &str, at: Position, decoder: &Decoder<'_>) -> Result<Next, Error> {
        let close = self.open.last().map(|level| level.close);
        let is_close = close.is_some_and(|close| token.as_bytes() == [close]);
        let expected = match self.next {
            Next::Member { comma: Some(comma) }
                if matches!(token, "]" | "}") && !decoder.allows_comments =>
            {
                let mut error = comments::trailing_comma(0);
                *error.position_mut() = Some(comma);
                return Err(error);
            }
            Next::Member { .. } | Next::Separator if is_close => return self.close(),
            Next::Member { .. } if close == Some(b'}') && token.starts_with('"') => {
                Reader::new(token).skip_string()?;
                let key = || Reader::new(token).string().ok();
                let is_whole = self.long_string.is_none();
                let is_step = |step: &Segment| {
                    is_whole && key().is_some_and(|key| is_key(step, &key, decoder))
                };
                return Ok(Next::Colon { is_on_path: self.takes_step(is_step)? });
            }
            Next::Member { .. } if close == Some(b'}') => "a key in double quotes",
            Next::Member { .. } | Next::Value { .. } if starts_value(token) => {
                let is_on_path = match self.next {
                    Next::Value { is_on_path } => is_on_path,
                    _ => {
                        let index = self.count_element();
                        self.takes_step(|step| text_of(step).parse() == Ok(index))?
                    }
                };
                return self.value(token, is_on_path, decoder.max_depth);
            }
            Next::Member { .. } | Next::Value { .. } => "a value",
            Next::Colon { is_on_path } if token == ":" => return Ok(Next::Value { is_on_path }),
            Next::Colon { .. } => "`:` after the key",
            Next::Separator | Next::Nothing => match close {
                None if token.is_empty() => return Ok(Next::Nothing),
                None => "the end of the input",
                Some(_) if token == "," => return Ok(Next::Member { comma: Some(at) }),
                Some(b'}') => "`,` or `}`",
                Some(_) => "`,` or `]`",
            },
        };
        // With nothing before it, the end of the input would be called an empty input.
        let before = if self.open.is_empty() { "" } else { "0" };
        let text = [before, token].concat();
        let error = moved(Reader::new(&text).from(before.len()).unexpected(expected), 0);
        let is_unclosed = decoder.allows_comments && token == "/*";
        Err(if is_unclosed { comments::as_unclosed(error) } else { error })
    }

    /// Passes a value that has no parts, or an opening bracket.
    fn value(&mut self, token: &str, is_on_path: bool, max_depth: usize) -> Result<Next, Error> {
        let close = match token {
            "[" => Some(b']'),
            "{" => Some(b'}'),
            _ => {
                let mut reader = Reader::new(token);
                reader.skip(0)?;
                if reader.at < token.len() {
                    return Err(reader.unexpected("`,` or a closing bracket"));
                }
                None
            }
        };
        self.on_path += usize::from(is_on_path);
        if is_on_path && close != Some(b']') {
            let found = Reader::new(token).value_class().unwrap_or("another value");
            match self.step() {
                None if close.is_some() => {
                    let fix = "give the path of an array inside it";
                    return Err(error!(TypeMismatch, "expected an array, found {found}; {fix}"));
                }
                None => return Err(error!(TypeMismatch, "expected an array, found {found}")),
                Some(_) if close.is_none() => {
                    return Err(error!(TypeMismatch, "expected an object or array, found {found}"));
                }
                Some(_) => {}
            }
        }
        let Some(close) = close else { return Ok(Next::Separator) };
        if self.open.len() >= max_depth {
            return Err(too_deep());
        }
        self.open.push(Level { close, len: 0, has_step: false });
        Ok(Next::Member { comma: None })
    }

    fn close(&mut self) -> Result<Next, Error> {
        if self.on_path == self.open.len() {
            if let (Some(step), Some(level @ Level { has_step: false, .. })) =
                (self.step(), self.open.last())
            {
                let (name, len) = (text_of(step), level.len);
                let name = excerpt(&name);
                return Err(match level.close {
                    b'}' => error!(NotFound, "the object has no key {name:?}"),
                    _ => error!(NotFound, "the array has no element `{name}`; its length is {len}"),
                });
            }
            self.on_path -= 1;
        }
        self.open.pop();
        Ok(Next::Separator)
    }

    /// The step out of the innermost value that is on the path, unless that is the array.
    fn step(&self) -> Option<&Segment> {
        self.path.segments().nth(self.on_path.checked_sub(1)?)
    }

    /// Whether the path leads into the member that starts here.
    fn takes_step(&mut self, is_step: impl FnOnce(&Segment) -> bool) -> Result<bool, Error> {
        let step = self.step().filter(|_| self.on_path == self.open.len());
        let Some(key) = step.filter(|step| is_step(step)).map(|it| text_of(it).into_owned()) else {
            return Ok(false);
        };
        if self.open.last_mut().is_some_and(|it| core::mem::replace(&mut it.has_step, true)) {
            return Err(error!(Duplicate, "the key {:?} comes twice", excerpt(&key)));
        }
        Ok(true)
    }

    /// The index of the element that starts here.
    fn count_element(&mut self) -> usize {
        self.open.last_mut().map_or(0, |level| {
            level.len += 1;
            level.len - 1
        })
    }

    /// Gives an error about the frame's token its place, and as much of the path as is reached.
    fn placed(&self, error: Error, frame: &Frame, end: End, decoder: &Decoder<'_>) -> Error {
        let known = match error.position() {
            Some(at) if at.line > 0 => Some(at),
            Some(at) if at.offset > 0 => None,
            _ => self.long_string,
        };
        let mut error = frame.placed(decoder.finish(error, &frame.bytes, self.ty), end);
        *error.position_mut() = known.or(error.position());
        error.within_all(self.path.segments().take(self.on_path.saturating_sub(1)).cloned())
    }
}

/// Whether the elements that follow the one with `error` cannot be found, or cannot be read.
fn ends_stream(error: &Error) -> bool {
    let is_broken = |it: &Error| matches!(it.kind(), ErrorKind::Syntax | ErrorKind::TooDeep);
    error.position().is_none() || is_broken(error) || error.related().iter().any(is_broken)
}

fn moved(mut error: Error, offset: usize) -> Error {
    *error.position_mut() = None;
    error.located(offset)
}

fn starts_value(token: &str) -> bool {
    Reader::new(token).value_class().is_some()
}

fn text_of(step: &Segment) -> Cow<'_, str> {
    match step {
        Segment::Field(text) | Segment::Key(text) => Cow::Borrowed(text),
        Segment::Index(index) => Cow::<str>::Owned(index.to_string()),
    }
}

fn is_key(step: &Segment, key: &str, decoder: &Decoder<'_>) -> bool {
    match step {
        Segment::Field(name) if decoder.options.ignores_case => same_letters(name, key),
        _ => text_of(step) == key,
    }
}

/// How many bytes of the start of a long string are whole characters and escapes.
fn checked_len(bytes: &[u8]) -> Result<usize, Error> {
    let text = match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_some() => return Err(not_utf8(bytes)),
        _ => bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
    };
    if !text.starts_with('"') {
        return Err(error!(TooLarge, "a number or word has more than {LONGEST_TOKEN} bytes"));
    }
    let mut reader = Reader::new(text);
    match reader.skip_string() {
        Err(error) if !error.ends_early() => Err(error),
        _ => Ok(reader.at),
    }
}
