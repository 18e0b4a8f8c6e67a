//! Having a user's serde code read a value, the rest of an array, or the entries that it shares.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

use super::failure::{Failure, Outcome, Read};
use super::hint::of_want;
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, FastScan, Left, Number, Source};
use crate::error::error;
use crate::tokens::{Fault, Frame, Input, Key, Pull, Token, Want, too_deep};
use crate::value::build::slot::Slot;
use crate::value::scalar::Scalar;
use crate::wire::SerdeHook;
use crate::wire::check::Borrowing;
use crate::{Error, Segment};

impl<'de, F: Dialect> Parser<'de, '_, F> {
    /// `hook` and `borrowing` must be those of the field, variant or type that `slot` is for.
    #[inline(never)]
    pub(in crate::codec) fn by_serde<'s>(
        &mut self,
        hook: &SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let ty = slot.ty();
        let read = match site {
            Site::Entries { first, .. } => {
                self.flattened_serde(hook, borrowing, slot, first, site, depth)
            }
            _ => self.whole_serde(hook, borrowing, slot, site, depth),
        };
        read.map_err(|failure| failure.hidden_if(ty.reaches_secret()))
    }

    /// The same for the next value of the input.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn next_by_serde<'s>(
        &mut self,
        hook: &SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.offset());
        self.whole_serde(hook, borrowing, slot, Site::Input, depth)
            .map_err(|failure| failure.at(start).hidden_if(ty.reaches_secret()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn whole_serde<'s>(
        &mut self,
        hook: &SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        if !site.is_tail() {
            self.input.pad();
        }
        let (start, lender) = (self.input.offset(), self.lender);
        let key = (site == Site::Key && self.input.peek() == Class::Text)
            .then(|| self.input.text())
            .transpose()?;
        let mut tokens = Tokens::new(self, site, depth);
        let filled = lender.run(hook, borrowing, slot, &mut Input::new(&mut tokens, key))?;
        if !tokens.has_passed(start, depth.levels()) {
            self.input.seek(start);
            self.pass(site, depth)?;
        }
        Ok(hook.checked(filled)?)
    }

    /// As for any flattened option, one that serde code reads is `None` where the payload cannot
    /// be read and none of its keys is there.
    #[inline(never)]
    fn flattened_serde<'s>(
        &mut self,
        hook: &SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        first: usize,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let (start, began, lender) = (self.input.offset(), self.entries.clock, self.lender);
        let mut tokens = Tokens::new(self, site, depth);
        let read = slot
            .attempt(|slot| lender.run(hook, borrowing, slot, &mut Input::new(&mut tokens, None)));
        let is_absent = tokens.is_option && !tokens.has_keys;
        self.input.seek(start);
        match read.map_err(|(slot, error)| (slot, Failure::from(error))) {
            Ok(filled) => Ok(hook.checked(filled)?),
            Err((slot, failure)) if is_absent && !failure.is_fatal() => {
                self.entries.roll_back(first, began);
                self.entries.clock = began;
                Ok(hook.absent(slot)?)
            }
            Err((_, failure)) => Err(failure),
        }
    }
}

/// The input as serde code sees it.
struct Tokens<'p, 'de, 'i, F: Dialect> {
    parser: &'p mut Parser<'de, 'i, F>,
    /// It is `Input` from the first part on.
    site: Site,
    /// How much deeper the next value may nest. It stays too low while a part is half read.
    levels: u32,
    /// Where the keys of a flattened value start, until it has a frame.
    picked: Option<Vec<usize>>,
    /// Whether a flattened value was asked for as an option, and has taken keys by their names.
    is_option: bool,
    has_keys: bool,
}

impl<'p, 'de, 'i, F: Dialect> Tokens<'p, 'de, 'i, F> {
    #[inline]
    fn new(parser: &'p mut Parser<'de, 'i, F>, site: Site, depth: Depth) -> Self {
        let site = if matches!(site, Site::Key | Site::Quoted) { Site::Input } else { site };
        Self {
            parser,
            site,
            levels: depth.levels(),
            picked: None,
            is_option: false,
            has_keys: false,
        }
    }

    /// Whether all of the value at `start` is read, which had so many `levels` left.
    #[inline]
    fn has_passed(&self, start: usize, levels: u32) -> bool {
        self.levels == levels && (!F::SELF_DESCRIBING || self.parser.input.offset() != start)
    }

    fn skip(&mut self) -> Result<(), Error> {
        self.parser.input.skip(self.levels)
    }

    #[inline]
    fn next_token(&mut self, want: Want<'_>) -> Result<Token<'de>, Error> {
        let input = &mut self.parser.input;
        if F::IS_TOKENIZED {
            input.hint(of_want(want, F::SELF_DESCRIBING));
        }
        match want {
            Want::Enum(_) if !F::SELF_DESCRIBING => return Ok(Token::Open(Bracket::Object)),
            Want::Option if input.none()? => return Ok(Token::Null),
            Want::Option | Want::Newtype => return self.parser.stack.check().map(|()| Token::Some),
            Want::Ignored => return self.skip().map(|()| Token::Null),
            Want::Raw => return self.raw(),
            Want::Unit if input.empty(Bracket::Object) || input.empty(Bracket::Array) => {
                return Ok(Token::Null);
            }
            Want::Any | Want::Exact | Want::Bytes => {
                if let Some(bytes) = input.lent_bytes() {
                    return Ok(Token::Bytes(bytes));
                }
            }
            _ => {}
        }
        match input.peek() {
            Class::Text => match want {
                Want::Enum(names) if self.parser.options.ignores_case => {
                    let name = self.parser.input.text()?;
                    Ok(Token::Text(self.as_declared(name, names)))
                }
                _ => input.text().map(Token::Text),
            },
            Class::Number => self.number(want),
            Class::Array => Ok(Token::Open(Bracket::Array)),
            Class::Object => Ok(Token::Open(Bracket::Object)),
            Class::Other if input.null() => Ok(Token::Null),
            Class::Other => {
                input.boolean().map(Token::Bool).ok_or_else(|| input.unexpected("a value"))
            }
        }
    }

    #[inline]
    fn number(&mut self, want: Want<'_>) -> Result<Token<'de>, Error> {
        let Parser { input, scanner, .. } = self.parser;
        match F::SELF_DESCRIBING.then(|| scanner.unsigned(input.offset())).flatten() {
            Some((integer, end)) if !matches!(want, Want::WideInteger(_)) => {
                input.seek(end);
                Ok(Token::Unsigned(integer))
            }
            _ => number(input.number()?, want),
        }
    }

    #[cold]
    fn raw(&mut self) -> Result<Token<'de>, Error> {
        self.parser.input.pad();
        let start = self.parser.input.offset();
        self.skip()?;
        let json = self.parser.input.json(start, self.parser.input.offset());
        json.map(Token::Text)
            .ok_or_else(|| error!(Unsupported, "a `RawValue` is read only from JSON text"))
    }

    /// The token of a value that is flattened, or is the rest of an array.
    #[inline(never)]
    fn shared_token(&mut self, want: Want<'_>) -> Result<Token<'de>, Error> {
        if let Want::Option | Want::Newtype = want {
            self.is_option |= matches!(want, Want::Option);
            return self.parser.stack.check().map(|()| Token::Some);
        }
        let Site::Entries { first, is_last } = self.site else {
            return Ok(Token::Open(Bracket::Array));
        };
        let picked = match want {
            Want::Unit => return Ok(Token::Null),
            Want::Struct(names) if !is_last => self.take_named(first, names, usize::MAX),
            Want::Enum(names) if !is_last => self.take_named(first, names, 1),
            _ => self.share_rest(first),
        };
        if matches!(want, Want::Enum(_)) && picked.len() != 1 {
            return Err(error!(MissingField, "expected one key, which names a variant"));
        }
        (self.site, self.picked) = (Site::Input, Some(picked));
        Ok(Token::Open(Bracket::Object))
    }

    /// Takes up to `most` entries that have one of `names`, and gives where they start.
    fn take_named(&mut self, first: usize, names: &[&str], most: usize) -> Vec<usize> {
        let (parser, mut starts) = (&mut *self.parser, Vec::new());
        for index in first..parser.entries.len {
            let key = parser.available_key(index).filter(|_| starts.len() < most);
            if key.is_some_and(|key| names.iter().any(|name| parser.is_key(&key, name))) {
                starts.push(parser.entries.take(index).key_start);
            }
        }
        self.has_keys = !starts.is_empty();
        starts
    }

    fn share_rest(&mut self, first: usize) -> Vec<usize> {
        let mut starts = Vec::with_capacity(self.parser.entries.len - first);
        _ = self.parser.share_entries(first, |this| -> Outcome {
            starts.push(this.input.offset());
            Ok(())
        });
        starts
    }

    /// Moves to the frame's next element or key, or passes its end. An error ends the frame, and
    /// leaves it half read.
    #[inline]
    fn advance(&mut self, frame: &mut Frame, bracket: Bracket) -> Result<bool, Error> {
        if core::mem::replace(&mut frame.is_over, true) {
            return Ok(false);
        }
        let more = if frame.count == 0 {
            self.enter(frame, bracket)?
        } else if frame.rest.is_none() && self.has_passed(frame.start, frame.levels) {
            self.parser.input.more(bracket, &mut frame.left)?
        } else {
            self.resume(frame, bracket)?
        };
        match more {
            true => (frame.count, frame.is_over) = (frame.count + 1, false),
            false => self.levels = frame.levels.saturating_add(1),
        }
        Ok(more)
    }

    fn enter(&mut self, frame: &mut Frame, bracket: Bracket) -> Result<bool, Error> {
        let located = |error: Error| error.located(self.parser.input.offset());
        self.parser.stack.check().map_err(located)?;
        if self.picked.is_some() || self.site.is_tail() {
            return self.enter_shared(frame, bracket);
        }
        frame.levels = self.levels.checked_sub(1).ok_or_else(|| located(too_deep()))?;
        self.levels = frame.levels;
        Ok(self.parser.input.open(bracket, &mut frame.left))
    }

    /// The same for an array or object that the engine has entered already.
    #[inline(never)]
    fn enter_shared(&mut self, frame: &mut Frame, bracket: Bracket) -> Result<bool, Error> {
        if let Site::Tail(left) = self.site {
            frame.left = left;
        }
        (frame.levels, self.site) = (self.levels, Site::Input);
        let Some(picked) = self.picked.take() else {
            return self.parser.input.more(bracket, &mut frame.left);
        };
        frame.rest.get_or_insert_default().picked = Some(picked.into_iter());
        self.resume(frame, bracket)
    }

    /// Goes on after a part that may be half read.
    #[inline(never)]
    fn resume(&mut self, frame: &mut Frame, bracket: Bracket) -> Result<bool, Error> {
        let has_passed = self.has_passed(frame.start, frame.levels);
        self.levels = frame.levels;
        if let Some(picked) = frame.rest.as_mut().and_then(|rest| rest.picked.as_mut()) {
            return Ok(picked.next().map(|start| self.parser.input.seek(start)).is_some());
        }
        if !has_passed {
            self.parser.input.seek(frame.start);
            self.skip()?;
        }
        self.parser.input.more(bracket, &mut frame.left)
    }

    /// Where the next value starts, if it stands in the input by itself.
    #[inline(always)]
    fn plain_start(&self) -> Option<usize> {
        let Parser { input, scanner, .. } = &*self.parser;
        (F::HAS_FAST_PATH && F::SELF_DESCRIBING && matches!(self.site, Site::Input))
            .then(|| scanner.space(input.offset()))
    }

    /// Has `scan` pass the next value.
    #[inline(always)]
    fn plain<T>(&mut self, scan: impl FnOnce(&Self, usize) -> Option<(T, usize)>) -> Option<T> {
        let (value, end) = scan(self, self.plain_start()?)?;
        self.parser.input.seek(end);
        Some(value)
    }

    #[inline(always)]
    fn scan_text(&self, start: usize) -> Option<(&'de str, usize)> {
        let (_, end) = self.parser.scanner.name(start)?;
        Some((self.parser.input.scanned_text(start, end)?, end))
    }

    /// As [`advance`](Self::advance), where all is as usual. It gives where the next part starts,
    /// and passes nothing but the end.
    #[inline(always)]
    fn plain_advance(&mut self, frame: &mut Frame, bracket: Bracket) -> Option<usize> {
        let Parser { input, scanner, stack, .. } = &*self.parser;
        if !F::HAS_FAST_PATH || F::IS_TOKENIZED || frame.is_over || frame.rest.is_some() {
            return None;
        }
        let at = if frame.count == 0 {
            let is_plain = matches!(self.site, Site::Input) && self.picked.is_none();
            frame.levels =
                self.levels.checked_sub(1).filter(|_| is_plain && !stack.is_reached())?;
            let inside = scanner.gap(scanner.open(input.offset(), bracket)?.0);
            if scanner.close(inside, bracket, Left::UNKNOWN).is_none() {
                return Some(inside);
            }
            inside
        } else if !self.has_passed(frame.start, frame.levels) {
            return None;
        } else if let Some(next) = scanner.comma(input.offset(), &mut Left::default()) {
            return Some(scanner.gap(next));
        } else {
            scanner.gap(input.offset())
        };
        let end = scanner.close(at, bracket, Left::UNKNOWN)?;
        self.parser.input.seek(end);
        (frame.is_over, self.levels) = (true, frame.levels + 1);
        None
    }

    /// Moves to the frame's next part, whose value is at `start`.
    #[inline(always)]
    fn begin(&mut self, frame: &mut Frame, start: usize) {
        (frame.count, frame.start, self.levels) = (frame.count + 1, start, frame.levels);
        self.parser.input.seek(start);
    }

    #[inline(always)]
    fn checks_keys(&self) -> bool {
        let options = &self.parser.options;
        options.ignores_case | options.denies_unknown | options.denies_repeated_keys
    }

    #[inline]
    fn next_key(&mut self, frame: &mut Frame) -> Result<Key<'de>, Error> {
        let input = &mut self.parser.input;
        let start = input.offset();
        frame.key_start = Some(start);
        input.start_key()?;
        if !F::SELF_DESCRIBING {
            return Ok(Key::Other);
        }
        if input.peek() != Class::Text {
            let mut scout = *input;
            scout.key()?;
            frame.start = scout.offset();
            return Ok(Key::Other);
        }
        let key = input.text()?;
        input.end_key()?;
        input.pad();
        frame.start = input.offset();
        match self.checks_keys() {
            true => {
                self.by_options(frame, key).map_err(|error| error.located(start)).map(Key::Text)
            }
            false => Ok(Key::Text(key)),
        }
    }

    #[cold]
    fn by_options(&self, frame: &mut Frame, key: Cow<'de, str>) -> Result<Cow<'de, str>, Error> {
        use serde_core::de::Error as _;
        let options = &self.parser.options;
        let key = self.as_declared(key, frame.names.unwrap_or_default());
        match frame.names {
            Some(names) if options.denies_unknown && !frame.is_enum && !names.contains(&&*key) => {
                Err(Fault::unknown_field(&key, names).0)
            }
            None if options.denies_repeated_keys
                && !frame.rest.get_or_insert_default().seen.insert((*key).into()) =>
            {
                Err(super::forms::given_twice(&key))
            }
            _ => Ok(key),
        }
    }

    /// The one of `names` that `name` means, or else itself.
    fn as_declared(&self, name: Cow<'de, str>, names: &[&'static str]) -> Cow<'de, str> {
        let meant = names.iter().find(|known| self.parser.is_key(&name, known));
        meant.filter(|_| !names.contains(&&*name)).map_or(name, |&known| known.into())
    }
}

impl<'de, F: Dialect> Pull<'de> for Tokens<'_, 'de, '_, F> {
    fn is_human_readable(&self) -> bool {
        self.parser.input.is_human_readable()
    }

    fn has_indexes(&self) -> bool {
        !F::SELF_DESCRIBING || !self.is_human_readable()
    }

    fn token(&mut self, want: Want<'_>) -> Result<Token<'de>, Error> {
        if !matches!(self.site, Site::Input) {
            return self.shared_token(want);
        }
        let start = self.parser.input.offset();
        // What is broken stays unread, so that it fails again if the error is passed over.
        self.next_token(want).inspect_err(|_| self.parser.input.seek(start))
    }

    fn element(&mut self, frame: &mut Frame) -> Result<bool, Error> {
        let more = self.advance(frame, Bracket::Array)?;
        frame.start = self.parser.input.offset();
        Ok(more)
    }

    fn key(&mut self, frame: &mut Frame) -> Result<Key<'de>, Error> {
        if !self.advance(frame, Bracket::Object)? {
            return Ok(Key::End);
        }
        self.next_key(frame).inspect_err(|_| frame.is_over = true)
    }

    fn plain_text(&mut self) -> Option<&'de str> {
        self.plain(Self::scan_text)
    }

    fn plain_integer(&mut self) -> Option<i64> {
        self.plain(|this, at| this.parser.scanner.signed(at))
    }

    fn plain_boolean(&mut self) -> Option<bool> {
        self.plain(|this, at| this.parser.scanner.boolean(at))
    }

    fn plain_none(&mut self) -> Option<bool> {
        self.plain(|this, at| {
            this.parser
                .scanner
                .none(at)
                .filter(|&(is_none, _)| is_none || !this.parser.stack.is_reached())
        })
    }

    fn plain_opening(&mut self) -> Option<Bracket> {
        let at = self.plain_start().filter(|&at| at == self.parser.input.offset())?;
        [Bracket::Object, Bracket::Array]
            .into_iter()
            .find(|&bracket| self.parser.scanner.open(at, bracket).is_some())
    }

    fn plain_element(&mut self, frame: &mut Frame) -> Option<bool> {
        let Some(start) = self.plain_advance(frame, Bracket::Array) else {
            return frame.is_over.then_some(false);
        };
        self.begin(frame, start);
        Some(true)
    }

    fn plain_key(&mut self, frame: &mut Frame) -> Option<&'de str> {
        let start = self.plain_advance(frame, Bracket::Object).filter(|_| !self.checks_keys())?;
        let (key, end) = self.scan_text(start)?;
        self.begin(frame, self.parser.scanner.space(self.parser.scanner.colon(end)?));
        frame.key_start = Some(start);
        Some(key)
    }

    /// The names of a struct count its aliases too, so its visitor may want fewer parts.
    fn leave(&mut self, frame: &Frame) -> bool {
        let is_over = !F::SELF_DESCRIBING
            && frame.names.is_some()
            && (frame.count == 0 || self.levels == frame.levels);
        self.levels += u32::from(is_over && frame.count > 0);
        is_over
    }

    fn value(&mut self, frame: &Frame) {
        if F::SELF_DESCRIBING {
            self.levels = frame.levels;
            self.parser.input.seek(frame.start);
        }
    }

    fn blame(&self, frame: &Frame, error: Error, is_in_key: bool) -> Error {
        let name = |start| {
            self.parser.input.spelling_at(start).filter(|_| F::SELF_DESCRIBING).map(Cow::into_owned)
        };
        let segment = match (frame.key_start, frame.names) {
            _ if frame.count == 0 || self.parser.is_quiet() => return error,
            (Some(start), _) if is_in_key => return error.located(start),
            (Some(start), Some(_)) => name(start).map(Segment::field),
            (Some(start), None) => name(start).map(Segment::key),
            (None, _) => Some(Segment::Index(frame.count - 1)),
        };
        error.located(frame.start.max(frame.key_start.unwrap_or(0))).within_all(segment.into_iter())
    }
}

/// As in serde_json, an integer beyond 64 bits is a float unless it was asked for.
#[inline(never)]
fn number(number: Number<'_>, want: Want<'_>) -> Result<Token<'static>, Error> {
    let float = |float: f64| match float.is_finite() {
        true => Ok(Token::Float(float)),
        false => Err(error!(Overflow, "the number is too large for a float")),
    };
    let integer = |scalar: Scalar| match (scalar.integer(), scalar.integer(), scalar.integer()) {
        (Some(value), ..) if !matches!(want, Want::WideInteger(_)) => Token::Unsigned(value),
        (_, Some(value), _) if !matches!(want, Want::WideInteger(_)) => Token::Signed(value),
        (.., Some(value)) => Token::WideUnsigned(Box::new(value)),
        _ => Token::WideSigned(Box::new(scalar.integer().unwrap_or_default())),
    };
    match (number, want) {
        (Number::Binary(Scalar::F32(value)), _) => Ok(Token::Float(value.into())),
        (Number::Binary(Scalar::F64(value)), _) => Ok(Token::Float(value)),
        (Number::Binary(scalar), _) => Ok(integer(scalar)),
        (Number::Integer(digits) | Number::Fraction(digits, _), Want::Exact) => {
            Ok(Token::Digits(digits.into()))
        }
        (Number::Fraction(digits, _), Want::F32) => {
            float(digits.parse::<f32>().map_or(f64::NAN, f64::from))
        }
        (Number::Fraction(_, value), _) => float(value),
        (Number::Integer(digits), _) => {
            let scalar = (digits.parse().map(Scalar::Signed))
                .or_else(|_| digits.parse().map(Scalar::Unsigned));
            match (scalar.map(integer), want) {
                (Ok(token), Want::WideInteger(_))
                | (Ok(token @ (Token::Unsigned(_) | Token::Signed(_))), _) => Ok(token),
                _ => float(digits.parse().unwrap_or(f64::NAN)),
            }
        }
    }
}
