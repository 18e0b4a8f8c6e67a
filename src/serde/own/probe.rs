//! The inputs of a dry run.
//!
//! Code that asks for a struct of `v` and `data` is given `{"v": ` and then `{"data": `, and
//! nothing for a number or text there. So it never gets to act on a value that is made up.

use crate::Error;
use crate::error::error;
use crate::tokens::{Bracket, Frame, Key, Pull, Token, Want};

const MOST_INPUTS: usize = 256;
const MOST_TOKENS: usize = 12;

/// One input. Its number has a digit for each choice, with as many values as there are ways.
pub(super) struct Probe {
    number: usize,
    /// The product of the ways so far.
    ways: usize,
    tokens: usize,
    /// An array never ends, so its elements may have values. Those lead to the later ones.
    is_in_array: bool,
    is_human_readable: bool,
}

impl Probe {
    pub(super) fn each(mut read: impl FnMut(&mut Self)) {
        for is_human_readable in [true, false] {
            let (mut number, mut count) = (0, 1);
            while number < count.min(MOST_INPUTS) {
                let mut probe =
                    Self { number, ways: 1, tokens: 0, is_in_array: false, is_human_readable };
                read(&mut probe);
                (number, count) = (number + 1, count.max(probe.ways));
            }
        }
    }

    fn choose<T: Copy>(&mut self, ways: &[T]) -> Option<T> {
        let digit = (self.number / self.ways).checked_rem(ways.len())?;
        self.ways = self.ways.saturating_mul(ways.len());
        Some(ways[digit])
    }
}

fn end() -> Error {
    error!(Invalid, "the input ends here")
}

impl Pull<'static> for Probe {
    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }

    fn token(&mut self, want: Want<'_>) -> Result<Token<'static>, Error> {
        self.tokens += 1;
        let token = match want {
            _ if self.tokens > MOST_TOKENS => None,
            Want::Option | Want::Newtype => Some(Token::Some),
            Want::Struct(_) | Want::Enum(_) => Some(Token::Open(Bracket::Object)),
            Want::Any | Want::Exact | Want::List | Want::Tuple(_) | Want::Map => {
                self.choose(&[Bracket::Object, Bracket::Array]).map(Token::Open)
            }
            Want::Number(_) if self.is_in_array => Some(Token::Unsigned(1)),
            Want::Text | Want::Name if self.is_in_array => Some(Token::Text("".into())),
            _ => None,
        };
        token.ok_or_else(end)
    }

    fn element(&mut self, frame: &mut Frame) -> Result<bool, Error> {
        (frame.count, self.is_in_array) = (frame.count + 1, true);
        if frame.count > MOST_TOKENS { Err(end()) } else { Ok(true) }
    }

    fn key(&mut self, frame: &mut Frame) -> Result<Key<'static>, Error> {
        frame.count += 1;
        let name = frame.names.filter(|_| frame.count == 1).and_then(|names| self.choose(names));
        frame.is_over = name.is_none();
        Ok(name.map_or(Key::End, |name| Key::Text(name.into())))
    }
}
