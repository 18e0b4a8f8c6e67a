//! Taking the bytes of one value from a reader, and no more.

use alloc::vec::Vec;
use std::io::{self, BufRead, BufReader, Read};

use super::extent::{Extent, Stop};
use super::is_padding;
use crate::codec::stream::{Framer, is_passing};
use crate::error::error;
use crate::format::{Decoder, Expected, Malformed, Scan};
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(crate) struct Values {
    /// Those of the next value, as far as they have come. They stay when the reader fails.
    bytes: Vec<u8>,
    extent: Option<Extent>,
    /// Where they start in the input.
    start: usize,
    has_ended: bool,
}

impl Values {
    /// Reads up to the end of the value and gives true, or else as much as shows that it has none.
    /// After an error it can be called again.
    fn fill<F: Scan>(
        &mut self,
        limits: &Decoder<'_, F>,
        reader: &mut dyn BufRead,
    ) -> io::Result<bool> {
        // A string in pieces may count as a level here.
        let levels = u32::try_from(limits.max_depth).unwrap_or(u32::MAX).saturating_add(1);
        let extent = self.extent.get_or_insert_with(|| Extent::new(0, levels));
        while let Some(room) = limits.max_size.checked_sub(self.bytes.len()) {
            let piece = match reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok([]) => break,
                piece => piece?,
            };
            // A reader may lend all its input at once, so no more is copied than is there already.
            let (had, most) =
                (self.bytes.len(), self.bytes.len().max(256).min(room.saturating_add(1)));
            self.bytes.extend_from_slice(&piece[..piece.len().min(most)]);
            let found = extent.find::<F>(&self.bytes, Expected::Extent);
            if found.is_ok() {
                self.bytes.truncate(extent.at.max(had));
            }
            reader.consume(self.bytes.len() - had);
            if !matches!(found, Err(Stop::Malformed(Malformed::Truncated))) {
                return Ok(found.is_ok());
            }
        }
        Ok(false)
    }
}

impl<F: Scan> Framer<F> for Values {
    fn drain(limits: &Decoder<'_, F>, reader: &mut dyn Read) -> io::Result<Vec<u8>> {
        let (mut values, mut reader) = (Self::default(), BufReader::new(reader));
        if F::SELF_DESCRIBING && !values.fill(limits, &mut reader)? {
            return Ok(values.bytes);
        }
        // After a whole value, anything but padding is an error, so little more is needed.
        let (end, mut more) = (values.bytes.len(), 1);
        while more > 0
            && values.bytes.len() <= limits.max_size
            && (!F::SELF_DESCRIBING || is_padding::<F>(&values.bytes[end..]))
        {
            let most = (values.bytes.len() - end)
                .max(256)
                .min((limits.max_size - values.bytes.len()).saturating_add(1));
            more = reader.by_ref().take(most as u64).read_to_end(&mut values.bytes)?;
        }
        Ok(values.bytes)
    }

    fn next<T>(
        &mut self,
        limits: &Decoder<'_, F>,
        reader: &mut dyn BufRead,
        decode: impl FnOnce(&[u8]) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        if core::mem::replace(&mut self.has_ended, true) {
            return None;
        } else if !F::SELF_DESCRIBING {
            return Some(Err(error!(
                Unsupported,
                "a stream needs a format that describes itself; frame each value, and decode its bytes"
            )));
        }
        let is_whole = match self.fill(limits, reader) {
            Ok(false) if self.bytes.len() <= limits.max_size && is_padding::<F>(&self.bytes) => {
                return None;
            }
            Ok(is_whole) => is_whole,
            Err(error) => {
                self.has_ended = !is_passing(&error);
                return Some(Err(error.into()));
            }
        };
        let value = decode(&self.bytes);
        self.has_ended = match value.as_ref().map_err(|error| (error.kind(), error.position())) {
            // Without a position it is the type's fault, or the value is too large.
            Err((_, None) | (ErrorKind::Syntax | ErrorKind::TooDeep, _)) => true,
            _ => !is_whole,
        };
        let start = self.start;
        (self.start, self.extent) = (start + self.bytes.len(), None);
        self.bytes.clear();
        Some(value.map_err(|error| {
            error.located(0).map_all(|mut error| {
                error.position_mut().iter_mut().for_each(|position| position.offset += start);
                error
            })
        }))
    }
}
