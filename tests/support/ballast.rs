//! Awkward layouts for the values of a test.

/// What gives a value its size and alignment.
pub trait Ballast: Default + 'static {}

impl<B: Default + 'static> Ballast for B {}

/// Over-aligned, with memory to free.
#[derive(Default)]
#[repr(align(256))]
pub struct Aligned(Box<u8>);

#[derive(Default)]
#[repr(align(256))]
pub struct AlignedAndEmpty;

pub struct Large([u8; 20_000]);

impl Default for Large {
    fn default() -> Self {
        Self([0; 20_000])
    }
}
