//! Indenting, as a pass over compact JSON. It keeps the interpreter to one form of output.

use alloc::vec::Vec;

use crate::json::block;

/// It stands on both sides of a `RawValue`, which keeps its layout. JSON never has this byte.
pub(super) const FENCE: u8 = 0;

/// Indents by two spaces a level. The text can come in pieces that are cut anywhere.
#[derive(Default)]
pub(super) struct Indenter {
    depth: usize,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Between,
    /// After an opening bracket, whose line break waits until it is known not to be empty.
    Opened,
    InString,
    InEscape,
    Fenced,
}

impl Indenter {
    pub(super) fn indent(&mut self, compact: &[u8], out: &mut Vec<u8>) {
        let mut at = 0;
        while let Some(&byte) = compact.get(at) {
            let mut end = at + 1;
            match (self.state, byte) {
                (State::Fenced, FENCE) => {
                    (self.state, at) = (State::Between, end);
                    continue;
                }
                (State::Fenced, _) => {}
                (State::InEscape, _) => self.state = State::InString,
                (State::InString, b'\\') => self.state = State::InEscape,
                (State::InString, b'"') => self.state = State::Between,
                (State::InString, _) => {
                    end = block::run_end(compact, end, block::plain_prefix, block::is_plain)
                }
                _ => {
                    self.structure(byte, out);
                    at = end;
                    continue;
                }
            }
            out.extend_from_slice(&compact[at..end]);
            at = end;
        }
    }

    fn structure(&mut self, byte: u8, out: &mut Vec<u8>) {
        // Raw values bring whitespace of their own.
        if block::is_space(byte) {
            return;
        }
        let closes = matches!(byte, b']' | b'}');
        // Serde code can write brackets that do not match.
        self.depth = self.depth.saturating_sub(closes.into());
        if closes != (self.state == State::Opened) {
            self.break_line(out);
        }
        out.extend((byte != FENCE).then_some(byte));
        self.state = State::Between;
        match byte {
            FENCE => self.state = State::Fenced,
            b'[' | b'{' => (self.depth, self.state) = (self.depth + 1, State::Opened),
            b'"' => self.state = State::InString,
            b':' => out.push(b' '),
            b',' => self.break_line(out),
            _ => {}
        }
    }

    fn break_line(&self, out: &mut Vec<u8>) {
        out.push(b'\n');
        out.resize(out.len() + 2 * self.depth, b' ');
    }
}
