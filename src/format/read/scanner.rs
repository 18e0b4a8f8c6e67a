//! The short cuts of a format, for the fast path. It leaves what has no length to the general one.

use alloc::boxed::Box;
use alloc::string::String;
use core::marker::PhantomData;

use crate::codec::block::{self, Window};
use crate::codec::dialect::{Bracket, FastScan, Left};
use crate::codec::op::width_of_size;
use crate::format::{Input, Scan};

/// The text of a key, padded so that it is compared at once.
pub(super) struct KeyPattern {
    window: Window,
    /// No text has the length of a key that matches nothing.
    len: usize,
}

impl KeyPattern {
    pub(super) fn new(name: Option<&str>) -> Self {
        let mut window = Window::default();
        let name = name.filter(|name| name.len() <= size_of::<Window>());
        window
            .as_flattened_mut()
            .iter_mut()
            .zip(name.unwrap_or("").bytes())
            .for_each(|(to, byte)| *to = byte);
        Self { window, len: name.map_or(usize::MAX, str::len) }
    }
}

pub(super) struct Scanner<'i, F>(&'i [u8], PhantomData<fn() -> F>);

impl<F> Copy for Scanner<'_, F> {}

impl<F> Clone for Scanner<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'i, F: Scan> Scanner<'i, F> {
    #[inline]
    pub(super) fn new(bytes: &'i [u8]) -> Self {
        Self(bytes, PhantomData)
    }

    /// Has `scan` start at `at`, and gives where it stops.
    #[inline(always)]
    fn scan<T>(
        &self,
        at: usize,
        scan: impl FnOnce(&mut Input<'i>) -> Option<T>,
    ) -> Option<(T, usize)> {
        let mut input = Input::new(self.0.get(at..)?);
        let value = scan(&mut input)?;
        // A format that has put other input in place of this gets an offset that is past the end.
        Some((value, self.0.len().wrapping_sub(input.rest().len())))
    }

    /// The bytes from the start of `text` on, if it lies in the input and they fill a window.
    #[inline(always)]
    fn window(&self, text: &[u8]) -> Option<&'i Window> {
        let rest = self.0.get(text.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr())..)?;
        rest.first_chunk::<{ size_of::<Window>() }>()?.as_chunks().0.first_chunk()
    }
}

impl<F: Scan> FastScan<KeyPattern> for Scanner<'_, F> {
    #[inline(always)]
    fn open(&self, at: usize, bracket: Bracket) -> Option<(usize, Left)> {
        let (len, end) = match bracket {
            Bracket::Array => self.scan(at, F::array),
            Bracket::Object => self.scan(at, F::map),
        }?;
        // Each part has a byte. Where it need not, `claim` bounds the length.
        (!F::SELF_DESCRIBING || len <= self.0.len().saturating_sub(end)).then_some((end, Left(len)))
    }

    #[inline(always)]
    fn open_tuple(&self, at: usize, len: usize) -> Option<(usize, Left)> {
        if F::SELF_DESCRIBING { self.open(at, Bracket::Array) } else { Some((at, Left(len))) }
    }

    #[inline(always)]
    fn close(&self, at: usize, _: Bracket, left: Left) -> Option<usize> {
        (left.0 == 0).then_some(at)
    }

    #[inline(always)]
    fn comma(&self, at: usize, left: &mut Left) -> Option<usize> {
        left.0 = left.0.checked_sub(1)?;
        Some(at)
    }

    #[inline(always)]
    fn colon(&self, at: usize) -> Option<usize> {
        Some(at)
    }

    #[inline(always)]
    fn quote(&self, at: usize) -> Option<usize> {
        Some(at)
    }

    #[inline(always)]
    fn key(&self, at: usize, key: &KeyPattern) -> Option<usize> {
        let (text, end) = self.scan(at, F::text).filter(|(text, _)| text.len() == key.len)?;
        let is_equal = match self.window(text) {
            Some(window) => block::common_prefix(window, &key.window) >= key.len,
            None => key.window.as_flattened().starts_with(text),
        };
        is_equal.then_some(end)
    }

    #[inline(always)]
    fn name(&self, at: usize) -> Option<(&[u8], usize)> {
        self.scan(at, F::text)
    }

    #[inline(always)]
    fn none(&self, at: usize) -> Option<(bool, usize)> {
        self.scan(at, F::none)
    }

    #[inline(always)]
    fn boolean(&self, at: usize) -> Option<(bool, usize)> {
        self.scan(at, F::boolean)
    }

    #[inline(always)]
    fn unsigned<T: TryFrom<u64>>(&self, at: usize) -> Option<(T, usize)> {
        self.scan(at, |input| F::unsigned(input, width_of_size(size_of::<T>()))?.try_into().ok())
    }

    #[inline(always)]
    fn signed<T: TryFrom<i64>>(&self, at: usize) -> Option<(T, usize)> {
        self.scan(at, |input| F::signed(input, width_of_size(size_of::<T>()))?.try_into().ok())
    }

    #[inline(always)]
    fn f32(&self, at: usize) -> Option<(f32, usize)> {
        self.scan(at, F::f32)
    }

    #[inline(always)]
    fn f64(&self, at: usize) -> Option<(f64, usize)> {
        self.scan(at, F::f64)
    }

    #[inline(always)]
    fn string(&self, at: usize) -> Option<(String, usize)> {
        let (text, end) = self.scan(at, F::text)?;
        Some((Box::<str>::from(block::utf8(text)?).into_string(), end))
    }
}
