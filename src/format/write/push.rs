//! The tokens of the general path and of serde code, as calls to a format.
//!
//! Those cannot always tell how many parts will come. So an opening is written for the likely
//! count, and written again at the end if that was wrong. For `{"a": 1}` with a second field that
//! turns out to be left out, MessagePack's `82 a1 61 01` becomes `81 a1 61 01`.

use core::ops::Range;

use super::general::{number, raw_value};
use super::{Outcome, Writer};
use crate::error::error;
use crate::format::{Bracket, Emit, Width};
use crate::tokens::{Leaf, Null, Opening, Push};

/// An array or object that is open.
pub(super) struct Frame {
    /// It is `None` where the format writes only the parts.
    bracket: Option<Bracket>,
    /// Where the opening stands, and the length that it has.
    opening: Range<usize>,
    len: Option<usize>,
    /// Whether the format is to be told the count.
    is_counted: bool,
    count: usize,
    /// Whether it is a struct or variant without its keys.
    pub(super) hides_keys: bool,
    /// Whether serde code has left out one of those.
    has_gap: bool,
}

impl<F: Emit> Writer<'_, F> {
    /// A format with a context needs none unless keys are left out, and so needs no allocation.
    #[inline]
    fn has_frames(&self) -> bool {
        F::CONTEXT_FREE || self.is_positional()
    }

    /// Keeps the first error for [`refused`](Self::refused).
    #[inline]
    fn keep(&mut self, outcome: Outcome) {
        if let Err(error) = outcome {
            self.refusal.get_or_insert(error);
        }
    }

    /// Fails if the format has refused a token. It goes on failing, since serde code may pass over
    /// the error.
    #[inline]
    pub(super) fn refused(&self) -> Outcome {
        self.refusal.clone().map_or(Ok(()), Err)
    }

    /// Counts a part, and says whether the format is to hear of it.
    #[inline]
    fn count(&mut self) -> bool {
        let Some(frame) = self.frames.last_mut() else { return true };
        frame.count += 1;
        frame.bracket.is_some()
    }

    fn leaf(&mut self, leaf: Leaf<'_>) -> Outcome {
        let Self { format, out, .. } = self;
        match leaf {
            Leaf::Null(Null::None) => format.none(out),
            Leaf::Null(_) if !F::SELF_DESCRIBING => Ok(()),
            Leaf::Null(Null::Unit) => format.null(out),
            Leaf::Null(Null::UnitStruct) => format.unit_struct(out),
            Leaf::Bool(value) => format.boolean(out, value),
            Leaf::Unsigned(value, Width::Bits128) => format.u128(out, value.into()),
            Leaf::Unsigned(value, width) => format.unsigned(out, value, width),
            Leaf::Signed(value, Width::Bits128) => format.i128(out, value.into()),
            Leaf::Signed(value, width) => format.signed(out, value, width),
            Leaf::WideUnsigned(&value) => format.u128(out, value),
            Leaf::WideSigned(&value) => format.i128(out, value),
            Leaf::F32(value) => format.f32(out, value),
            Leaf::F64(value) => format.f64(out, value),
            Leaf::Variant(index, _) if !F::SELF_DESCRIBING => {
                format.unsigned(out, index.into(), Width::Bits32)
            }
            Leaf::Text(text) | Leaf::Variant(_, text) => format.text(out, text),
            Leaf::Shown(value) => format.display(out, value),
            Leaf::Bytes(bytes) => format.bytes(out, bytes),
            Leaf::Json(digits) => number(digits, |leaf| self.value(leaf)),
        }
    }

    fn start(&mut self, opening: Opening) -> Outcome {
        let (bracket, len, hides_keys) = match opening {
            Opening::Variant(index) if !F::SELF_DESCRIBING => {
                self.leaf(Leaf::Variant(index, ""))?;
                (None, None, true)
            }
            Opening::Record(_) if !F::SELF_DESCRIBING => (None, None, true),
            Opening::Tuple(_) if !F::SELF_DESCRIBING => (None, None, false),
            Opening::Record(len) if self.is_positional => (Some(Bracket::Array), Some(len), true),
            Opening::List(len) | Opening::Map(len) => (Some(opening.bracket()), len, false),
            Opening::Tuple(len) | Opening::Record(len) => {
                (Some(opening.bracket()), Some(len), false)
            }
            Opening::Variant(_) => (Some(Bracket::Object), Some(1), false),
        };
        let (len, start) =
            (len.or(F::NEEDS_LENGTHS.then_some(0)).filter(|_| F::CONTEXT_FREE), self.out.len());
        let opened =
            bracket.map_or(Ok(()), |bracket| self.format.open(&mut self.out, bracket, len));
        if self.has_frames() {
            let (opening, is_counted) = (start..self.out.len(), len.is_some());
            self.frames.push(Frame {
                bracket,
                opening,
                len,
                is_counted,
                count: 0,
                hides_keys,
                has_gap: false,
            });
        }
        opened
    }

    fn finish(&mut self, bracket: Bracket) -> Outcome {
        if !self.has_frames() {
            return self.format.close(&mut self.out, bracket, None);
        }
        let Some(frame @ Frame { bracket: Some(bracket), .. }) = self.frames.pop() else {
            return Ok(());
        };
        let len = frame.is_counted.then_some(frame.count);
        if len != frame.len {
            self.reopen(frame.opening, bracket, len)?;
        }
        self.format.close(&mut self.out, bracket, len)
    }

    /// Puts an opening that has `len` in place of the `old` one.
    pub(super) fn reopen(
        &mut self,
        old: Range<usize>,
        bracket: Bracket,
        len: Option<usize>,
    ) -> Outcome {
        let end = self.out.len();
        self.format.open(&mut self.out, bracket, len)?;
        if old.start > old.end || old.end > end || end > self.out.len() {
            return Err(error!(Invalid, "the format has taken back what it wrote"));
        }
        let new_len = self.out.len() - end;
        if new_len == old.len() {
            self.out.copy_within(end.., old.start);
            self.out.truncate(end);
        } else {
            self.out[old.start..].rotate_right(new_len);
            self.out.drain(old.start + new_len..old.end + new_len);
        }
        Ok(())
    }
}

impl<F: Emit> Push for Writer<'_, F> {
    #[inline]
    fn is_json(&self) -> bool {
        false
    }

    fn is_human_readable(&self) -> bool {
        F::HUMAN_READABLE
    }

    fn value(&mut self, leaf: Leaf<'_>) -> Outcome {
        self.refused()?;
        self.leaf(leaf).inspect_err(|error| self.refusal = Some(error.clone()))
    }

    fn text(&mut self, text: &str) {
        let written = self.format.text(&mut self.out, text);
        self.keep(written);
    }

    fn some(&mut self) {
        let written = self.format.some(&mut self.out);
        self.keep(written);
    }

    fn open(&mut self, opening: Opening) {
        let written = self.start(opening);
        self.keep(written);
    }

    fn forget_length(&mut self) {
        if let Some(frame) = self.frames.last_mut().filter(|_| !F::NEEDS_LENGTHS) {
            frame.is_counted = false;
        }
    }

    fn close(&mut self, bracket: Bracket) {
        let written = self.finish(bracket);
        self.keep(written);
    }

    fn element(&mut self) {
        if self.count() {
            let written = self.format.element(&mut self.out);
            self.keep(written);
        }
    }

    fn start_key(&mut self) {
        self.count();
        let written = self.format.key(&mut self.out);
        self.keep(written);
    }

    fn end_key(&mut self) {
        let written = self.format.value(&mut self.out);
        self.keep(written);
    }

    fn key(&mut self, leaf: Leaf<'_>) -> Outcome {
        self.start_key();
        self.value(leaf).map(|()| self.end_key())
    }

    fn field(&mut self, key: &str) {
        match self.frames.last() {
            Some(Frame { hides_keys: true, has_gap: true, .. }) => self.keep(Err(gap(key))),
            Some(Frame { hides_keys: true, .. }) => self.element(),
            _ => {
                self.count();
                let written = self.format.field(&mut self.out, key);
                self.keep(written);
            }
        }
    }

    fn skip_field(&mut self, key: &str) {
        match self.frames.last_mut() {
            _ if !F::SELF_DESCRIBING => self.keep(Err(gap(key))),
            Some(frame) => frame.has_gap = true,
            None => {}
        }
    }

    fn entries(&mut self, _: &str) -> Outcome {
        Err(raw_value())
    }

    #[inline]
    fn check_stack(&self) -> Outcome {
        self.stack.check()
    }
}

#[cold]
fn gap(key: &str) -> crate::Error {
    error!(
        Unsupported,
        "serde code leaves out a field at `{key}`, and without keys another would take its place"
    )
}
