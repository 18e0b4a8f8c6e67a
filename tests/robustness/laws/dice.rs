//! Choices that are read from bytes, so that a fuzzer can steer them.

/// Gives zeros once its bytes run out, so the first of any choices must be one that ends.
#[derive(Clone)]
pub struct Dice<'a>(pub &'a [u8]);

impl<'a> Dice<'a> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        let high = if limit > 256 { self.byte() } else { 0 };
        usize::from(u16::from_be_bytes([high, self.byte()])) % limit
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == chances - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Up to `most` bytes as they are.
    pub fn bytes(&mut self, most: usize) -> &'a [u8] {
        let len = self.below(most + 1).min(self.0.len());
        self.0.split_off(..len).unwrap_or_default()
    }

    /// Text that is mostly made of `pieces`.
    pub fn text(&mut self, pieces: &[&str]) -> String {
        let mut text = String::new();
        for _ in 0..self.below(16) {
            match self.one_in(16) {
                true => text += &String::from_utf8_lossy(self.bytes(40)),
                false => text += self.pick(pieces),
            }
        }
        text
    }
}
