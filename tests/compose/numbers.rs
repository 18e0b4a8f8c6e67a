//! Checked conversion and casts between numbers.

use std::num::NonZeroU8;

use rtype::{Error, ErrorKind, Reflect, Type, Value};

use crate::failure;
use crate::support::scaled;

fn convert<T: Reflect + 'static>(value: impl Reflect) -> Result<T, ErrorKind> {
    Value::of(&value).convert(Type::of::<T>()).and_then(|any| any.take()).map_err(|e| e.kind())
}

fn cast<T: Reflect + 'static>(value: impl Reflect) -> Result<T, Error> {
    Value::of(&value).cast_as(Type::of::<T>())?.take()
}

#[test]
fn casts_agree_with_as_and_conversions_with_try_from() -> Result<(), Error> {
    macro_rules! check {
        ($source:expr => $($ty:ty)*) => {$(
            assert_eq!(cast::<$ty>($source)?, $source as $ty, "{} as {}", $source, stringify!($ty));
        )*};
        (@checked $source:expr => $($ty:ty)*) => {$(
            assert_eq!(convert::<$ty>($source).ok(), <$ty>::try_from($source).ok());
        )*};
    }
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..scaled(500, 5) {
        let (signed, unsigned) = (rng.i128(..) >> rng.u32(..128), rng.u128(..) >> rng.u32(..128));
        let float = signed as f64 * 2.5;
        check!(signed => i8 u16 i32 u64 isize u128 f32 f64);
        check!(unsigned => u8 i16 u32 i64 usize i128 f32 f64);
        check!(signed as i16 => u8 u64 u128 f32);
        check!(float => i8 u16 i64 u64 i128 u128 f32);
        check!(float as f32 => u8 i32 u128 f64);
        check!(@checked signed => i8 u16 i32 u64 isize u128);
        check!(@checked unsigned => u8 i16 u32 i64 usize i128);
    }
    Ok(())
}

#[test]
fn a_cast_takes_only_what_as_takes() -> Result<(), Error> {
    assert_eq!((cast::<u8>(true)?, cast::<u8>('€')?, cast::<char>(97u8)?), (1, 0xAC, 'a'));
    assert_eq!(cast::<i8>(f64::NAN)?, 0);
    assert_eq!(failure(cast::<char>(97u32)).0, ErrorKind::TypeMismatch);
    assert_eq!(failure(cast::<bool>(1)).0, ErrorKind::TypeMismatch);
    assert_eq!(failure(cast::<f32>(true)).0, ErrorKind::TypeMismatch);
    assert_eq!(failure(cast::<u8>("1")).0, ErrorKind::TypeMismatch);
    assert_eq!(failure(cast::<NonZeroU8>(256)).0, ErrorKind::Overflow);
    Ok(())
}

#[test]
fn a_float_converts_to_an_integer_only_if_it_is_one() {
    assert_eq!(convert(-3.0), Ok(-3i8));
    assert_eq!(convert(-0.0), Ok(0u8));
    assert_eq!(convert(i128::MIN as f64), Ok(i128::MIN));
    for float in [0.5, -1.0, f64::NAN, f64::INFINITY, 2f64.powi(128)] {
        assert_eq!(convert::<u128>(float), Err(ErrorKind::Overflow), "{float}");
    }
    assert_eq!(convert::<i64>(i64::MAX as f64), Err(ErrorKind::Overflow));
}

#[test]
fn an_integer_converts_to_a_float_only_exactly() {
    assert_eq!(convert(0), Ok(0f32));
    assert_eq!(convert(-(1 << 24) + 1), Ok(-16_777_215f32));
    assert_eq!(convert(1u128 << 127), Ok((1u128 << 127) as f32));
    assert_eq!(convert::<f32>((1 << 24) + 1), Err(ErrorKind::Overflow));
    assert_eq!(convert::<f64>((1i64 << 53) + 1), Err(ErrorKind::Overflow));
    assert_eq!(convert::<f32>(u128::MAX), Err(ErrorKind::Overflow));
}

#[test]
fn a_float_narrows_unless_it_is_out_of_range() {
    assert_eq!(convert(0.1f64), Ok(0.1f32));
    assert_eq!(convert(f64::NEG_INFINITY), Ok(f32::NEG_INFINITY));
    assert_eq!(convert::<f32>(1e39), Err(ErrorKind::Overflow));
}

#[test]
fn characters_convert_by_their_codes() {
    assert_eq!((convert('é'), convert(0x20AC)), (Ok(0xE9u8), Ok('€')));
    assert_eq!(convert::<u8>('€'), Err(ErrorKind::Overflow));
    assert_eq!(convert::<char>(0xD800), Err(ErrorKind::Overflow));
    assert_eq!(convert::<NonZeroU8>(0), Err(ErrorKind::Overflow));
    assert_eq!(convert::<u8>(true), Err(ErrorKind::TypeMismatch));
}
