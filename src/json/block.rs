//! Runs of JSON's classes of bytes, found sixteen bytes at a time.

pub(super) use crate::codec::block::*;

/// Whether a string can hold `byte` as it is.
#[inline]
pub(super) fn is_plain(byte: u8) -> bool {
    byte >= b' ' && byte != b'"' && byte != b'\\'
}

#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// Where the run that starts at `at` ends, given its test for a block and for a byte.
#[inline(always)]
pub(super) fn run_end(
    bytes: &[u8],
    mut at: usize,
    prefix: fn(&Block) -> usize,
    test: fn(u8) -> bool,
) -> usize {
    while let Some(block) = block_at(bytes, at) {
        let len = prefix(block);
        if len < LEN {
            return at + len;
        }
        at += LEN;
    }
    while bytes.get(at).copied().is_some_and(test) {
        at += 1;
    }
    at
}

#[inline(always)]
pub(super) fn block_at<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..at.wrapping_add(N))?.first_chunk()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every byte at every position, after each kind of filler, and then seeded noise.
    fn blocks() -> impl Iterator<Item = Block> {
        let planted = [b'a', b' ', b'\t', 0xFF, b'"', b'9'].into_iter().flat_map(|filler| {
            (0..LEN).flat_map(move |at| {
                (0..=u8::MAX)
                    .map(move |byte| core::array::from_fn(|i| if i == at { byte } else { filler }))
            })
        });
        let mut rng = fastrand::Rng::with_seed(7);
        let bytes = *b" \n\r\t\"\\\x00\x1f!a\x7f\x80\xa0\xa2\xdc\xff";
        planted.chain(
            (0..20_000).map(move |_| core::array::from_fn(|_| bytes[rng.usize(..bytes.len())])),
        )
    }

    #[test]
    fn digits_are_those_of_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(8);
        let quads = (0..10_000).map(|quad| quad * 1_0001_0001_0001);
        let random = (0..20_000).map(|_| rng.u64(..10u64.pow(16)) >> rng.u32(..54));
        for value in quads.chain(random) {
            let text = alloc::format!("{value:016}");
            let expected =
                (*text.as_bytes().first_chunk().unwrap(), text.trim_end_matches('0').len());
            assert_eq!([sixteen_digits(value), portable::sixteen_digits(value)], [expected; 2]);
        }
    }

    #[test]
    fn each_width_finds_the_stops_of_a_bytewise_scan() {
        let mut chunk = [b'a'; CHUNK];
        for (turn, block) in blocks().enumerate() {
            chunk[turn % 49..][..LEN].copy_from_slice(&block);
            let expected =
                chunk.iter().rfold(0, |later, &it| later << 1 | u64::from(!is_plain(it)));
            let widest = Scan::with_widest(|mut scan| {
                scan.start(&chunk);
                scan.advance(&chunk, &[0; CHUNK])
            });
            assert_eq!(
                [widest, stops(&chunk), portable::stops(&chunk)],
                [expected; 3],
                "{chunk:?}"
            );
        }
    }

    #[test]
    fn the_scans_in_use_and_their_portable_twins_agree_with_a_bytewise_scan() {
        for block in blocks() {
            let count = |test: fn(u8) -> bool| block.iter().take_while(|&&byte| test(byte)).count();
            assert_eq!(
                [plain_prefix(&block), portable::plain_prefix(&block)],
                [count(is_plain); 2],
                "{block:?}"
            );
            assert_eq!(
                [space_prefix(&block), portable::space_prefix(&block)],
                [count(is_space); 2],
                "{block:?}"
            );
            let (same, a) = (count(|byte| byte == b'a'), [b'a'; LEN]);
            for (window, expected) in [([block, [0; LEN]], same), ([a, block], LEN + same)] {
                let found =
                    [common_prefix, portable::common_prefix].map(|scan| scan(&window, &[a; 2]));
                assert_eq!(found, [expected; 2], "{block:?}");
            }
            let digits = block.iter().take_while(|byte| byte.is_ascii_digit());
            let padded = digits.clone().chain(&[b'0'; LEN]).take(LEN);
            let value = padded.fold(0, |value, digit| 10 * value + u64::from(digit - b'0'));
            let found = [leading_digits(&block), portable::leading_digits(&block)];
            assert_eq!(found, [(value, digits.count()); 2], "{block:?}");
        }
    }
}
