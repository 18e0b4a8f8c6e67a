//! Numbers are read and written exactly.

use rtype::{ErrorKind, json};

use crate::support::scaled;
use crate::{fault, read, round_trip};

#[test]
fn integers_of_every_length_round_trip() {
    let edges = (0..64).map(|bit| 1u64 << bit).chain((0..20).map(|power| 10u64.pow(power)));
    for value in edges.flat_map(|edge| [edge - 1, edge, edge + 1]).chain([u64::MAX]) {
        let signed = (value as i64).wrapping_neg();
        round_trip(
            (value, signed, value as u32, signed as i16),
            &format!("[{value},{signed},{},{}]", value as u32, signed as i16),
        );
    }
    round_trip(i128::MIN, &i128::MIN.to_string());
}

#[test]
fn a_number_that_does_not_fit_is_refused() {
    assert_eq!(fault::<u64>("18446744073709551616").0, ErrorKind::Overflow);
    assert_eq!(fault::<i8>("-129").0, ErrorKind::Overflow);
    assert_eq!(fault::<u8>("-1").0, ErrorKind::Overflow);
    assert_eq!(fault::<u128>(&"9".repeat(60)).0, ErrorKind::Overflow);
    assert_eq!(fault::<f32>("1e39").0, ErrorKind::Overflow);
    assert_eq!(fault::<f64>("1e309").0, ErrorKind::Overflow);
    assert_eq!(fault::<u8>("1.0").0, ErrorKind::TypeMismatch);
    assert_eq!(fault::<u8>("01").0, ErrorKind::Syntax);
    assert_eq!(fault::<f64>(&"1".repeat(100_000)).0, ErrorKind::TooLarge);
}

#[track_caller]
fn reads_as_core_does(text: &str) {
    let wide = text.parse::<f64>().ok().filter(|value| value.is_finite());
    assert_eq!(
        json::from_str::<f64>(text).ok().map(f64::to_bits),
        wide.map(f64::to_bits),
        "{text}"
    );
    let narrow = text.parse::<f32>().ok().filter(|value| value.is_finite());
    assert_eq!(
        json::from_str::<f32>(text).ok().map(f32::to_bits),
        narrow.map(f32::to_bits),
        "{text}"
    );
}

#[test]
fn decimals_give_the_nearest_float() {
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..scaled(30_000, 30) {
        let whole = rng.u64(..) >> rng.u32(..64);
        let fraction: String = (0..rng.usize(1..22)).map(|_| rng.digit(10)).collect();
        reads_as_core_does(&format!("-{}.{fraction}", whole % 1000));
        reads_as_core_does(&format!("{}.{fraction}", whole % 1_000_000_000));
        reads_as_core_does(&format!("0.{}{fraction}", "0".repeat(rng.usize(..12))));
        reads_as_core_does(&format!("{}.{fraction}e1", whole % 10));
        reads_as_core_does(&format!("-{whole}"));
        reads_as_core_does(&format!("{whole}e{}", rng.i32(-60..60)));
        // Halfway between two floats of each width.
        reads_as_core_does(&format!("{}", (rng.u64(1 << 53..1 << 54) | 1) << rng.u32(..10)));
        reads_as_core_does(&format!(
            "{}.{}",
            rng.u32(1 << 24..1 << 25) | 1,
            ["0", "0000000001"][rng.usize(..2)]
        ));
    }
    let edges = [
        "-0",
        "0e999999999999",
        "5e-324",
        "1.7976931348623157e308",
        "0.000000000000000000000000000001",
    ];
    edges.into_iter().for_each(reads_as_core_does);
}

#[test]
fn floats_are_written_as_serde_json_writes_them() {
    let mut rng = fastrand::Rng::with_seed(12);
    for _ in 0..scaled(10_000, 30) {
        let pair = (f64::from_bits(rng.u64(..)), f32::from_bits(rng.u32(..)));
        if pair.0.is_finite() && pair.1.is_finite() {
            let text = serde_json::to_string(&pair).unwrap();
            assert_eq!((json::to_string(&pair).unwrap(), read(&text).unwrap()), (text, pair));
        }
    }
}

/// `RTYPE_FLOAT_ROUNDS` makes this longer.
#[test]
fn floats_of_everyday_size_are_written_as_serde_json_writes_them() {
    let rounds = std::env::var("RTYPE_FLOAT_ROUNDS")
        .map_or(scaled(150, 1), |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(13);
    for exponent in (0..rounds).flat_map(|_| 1000..1080u64) {
        let (first, bits) = (exponent << 52, rng.u64(..1 << 52));
        // Few bits make ties, and few digits make short results.
        let few_bits = f64::from_bits(first | bits & u64::MAX << rng.u32(..52));
        let few_digits: f64 = format!("{few_bits:.*e}", rng.usize(..16)).parse().unwrap();
        let any = [first - 1, first, first + 1, first | bits].map(f64::from_bits);
        let floats = (any, -few_bits, few_digits, few_digits.next_up(), few_digits.next_down());
        let text = serde_json::to_string(&floats).unwrap();
        assert_eq!((json::to_string(&floats).unwrap(), read(&text).unwrap()), (text, floats));
    }
}
