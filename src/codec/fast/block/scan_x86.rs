//! The scan of long text on x86-64: in AVX2 where the processor has it, and otherwise in SSE2.

use core::arch::x86_64::*;

use super::Chunk;

/// Finds the quotes, backslashes and control characters of one chunk after another. It works one
/// chunk ahead, so that a mispredicted branch does not then wait for a scan.
///
/// Invariant: if it is wide, the processor has AVX2.
pub(crate) struct Scan {
    is_wide: bool,
    ahead: u64,
}

impl Scan {
    /// Runs `work` with the widest vectors. If it is always inlined, it is compiled once for each
    /// width, and the choice is made here alone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_widest<T>(work: impl FnOnce(Self) -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2")]
        fn wide<T>(work: impl FnOnce(Scan) -> T) -> T {
            work(Scan { is_wide: true, ahead: 0 })
        }

        #[inline(never)]
        fn narrow<T>(work: impl FnOnce(Scan) -> T) -> T {
            work(Scan { is_wide: false, ahead: 0 })
        }

        // SAFETY: the processor has the features that `wide` is compiled for.
        if has_wide_features() { unsafe { wide(work) } } else { narrow(work) }
    }

    /// Takes the chunk that the next call of [`advance`](Self::advance) starts with.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn start(&mut self, chunk: &Chunk) {
        // SAFETY: by the invariant the processor has AVX2.
        self.ahead = if self.is_wide { unsafe { wide_stops(chunk) } } else { super::stops(chunk) };
        // Without this, the compiler carries the bits round a loop as a vector, at a third of the speed.
        #[cfg(not(miri))]
        // SAFETY: it has no instructions.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) self.ahead, options(pure, nomem, nostack, preserves_flags));
        }
    }

    /// A bit for each stop in the first of two chunks, which was the last that it was given.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn advance(&mut self, _: &Chunk, next: &Chunk) -> u64 {
        let stops = self.ahead;
        prefetch_after(next.as_ptr());
        self.start(next);
        stops
    }
}

/// Asks for memory that a loop at `address` will soon reach. The processor's own guess ends at each page.
#[inline(always)]
pub(crate) fn prefetch_after(address: *const u8) {
    // SAFETY: this module is only built where SSE is, and a prefetch of any address has no effect
    // that a program can see.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.wrapping_add(2048).cast()) }
}

#[cfg(feature = "std")]
#[inline(always)]
fn has_wide_features() -> bool {
    use std::arch::is_x86_feature_detected as has;
    has!("avx2") && has!("bmi1") && has!("bmi2")
}

#[cfg(not(feature = "std"))]
fn has_wide_features() -> bool {
    cfg!(all(target_feature = "avx2", target_feature = "bmi1", target_feature = "bmi2"))
}

#[inline]
#[target_feature(enable = "avx2")]
fn wide_stops(chunk: &Chunk) -> u64 {
    let half = |bytes| {
        // Flipping these bits makes the control characters and the quote the lowest values.
        let ranked = _mm256_xor_si256(bytes, _mm256_set1_epi8(0x82u8 as i8));
        let is_low = _mm256_cmpgt_epi8(_mm256_set1_epi8(i8::MIN + 0x21), ranked);
        let is_backslash = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(0x5C));
        u64::from(_mm256_movemask_epi8(_mm256_or_si256(is_low, is_backslash)).cast_unsigned())
    };
    // SAFETY: any 32 bytes are a vector.
    let [low, high] = unsafe { core::mem::transmute::<Chunk, [__m256i; 2]>(*chunk) };
    half(low) | half(high) << 32
}
