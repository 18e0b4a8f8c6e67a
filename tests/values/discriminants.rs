//! The discriminants of enums, against those that the compiler gives.

use std::cmp::Ordering;
use std::ops::Bound;

use rtype::{Error, ErrorKind, Reflect, Type, Value};

use crate::kind;

fn all<T: Reflect>() -> Vec<i128> {
    Type::of::<T>().variants().map(|variant| variant.discriminant().unwrap()).collect()
}

#[test]
fn implicit_discriminants_count_on_from_the_last_explicit_one() {
    #[derive(Reflect)]
    enum Mixed {
        A,
        B = 1,
        C = -3,
        D,
        #[cfg(any())]
        Absent = 50,
        E,
        F = 6,
        G = 7,
        #[reflect(skip)]
        H,
        I = 2,
    }

    use Mixed::*;
    assert_eq!(all::<Mixed>(), [A, B, C, D, E, F, G, H, I].map(|it| it as i128));
}

#[test]
fn a_discriminant_may_be_any_constant_expression() {
    const fn doubled(number: u8) -> u8 {
        number * 2
    }
    #[derive(Reflect)]
    #[cfg_attr(all(), repr(u8))]
    enum Computed {
        Byte = b'a',
        Next,
        Call = doubled(Self::BASE),
        Sibling = Self::Byte as u8 + 10,
        Branch = if Self::BASE > 1 { 200 / Self::BASE } else { 0 },
        Inverted = !0,
        Zero = 0,
    }
    impl Computed {
        const BASE: u8 = 4;
    }

    assert_eq!(all::<Computed>(), [97, 98, 8, 107, 50, 255, 0]);
}

#[test]
fn every_repr_has_its_whole_range() {
    macro_rules! check {
        ($($repr:ty)*) => {$({
            #[derive(Reflect)]
            #[repr($repr)]
            #[allow(clippy::enum_clike_unportable_variant)]
            enum Ends {
                Least = <$repr>::MIN,
                AlmostMost = !0 ^ <$repr>::MIN ^ 1,
                Most,
            }
            let (least, most) = (<$repr>::MIN as i128, <$repr>::MAX as i128);
            assert_eq!(all::<Ends>(), [least, most - 1, most]);
        })*};
    }
    check!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
}

#[rustversion::since(1.89)]
#[test]
fn discriminants_of_128_bits_keep_their_sign() -> Result<(), Error> {
    #[derive(Reflect)]
    #[repr(i128)]
    enum Signed {
        Least = i128::MIN,
        Next,
    }
    #[derive(Reflect)]
    #[repr(u128)]
    enum Unsigned {
        Middle = i128::MAX as u128,
        Beyond,
        Most = u128::MAX,
    }

    assert_eq!(all::<Signed>(), [i128::MIN, i128::MIN + 1]);
    let variant = |name| Type::of::<Unsigned>().variant(name);
    assert_eq!(variant("Middle")?.discriminant::<i128>()?, i128::MAX);
    assert_eq!(variant("Beyond")?.discriminant::<u128>()?, 1 << 127);
    assert_eq!(variant("Most")?.discriminant::<u128>()?, u128::MAX);
    assert_eq!(kind(variant("Most")?.discriminant::<i128>()), ErrorKind::Overflow);
    Ok(())
}

#[test]
fn a_literal_that_is_allowed_to_overflow_wraps() {
    #[derive(Reflect)]
    #[repr(i8)]
    #[allow(overflowing_literals)]
    enum Wrapped {
        Last = 127,
        First = 128,
    }

    assert_eq!(all::<Wrapped>(), [127, -128]);
}

#[test]
fn enums_with_fields_generics_or_a_destructor_have_discriminants() -> Result<(), Error> {
    #[derive(Reflect)]
    #[repr(align(8))]
    #[repr(C, u16)]
    enum Packet<'a, T> {
        Ping = 0x100,
        Data(T),
        Text { text: &'a str } = 5,
    }
    #[derive(Reflect)]
    enum Guarded {
        Only = 9,
    }
    impl Drop for Guarded {
        fn drop(&mut self) {}
    }

    assert_eq!(all::<Packet<'_, u8>>(), [256, 257, 5]);
    assert_eq!(Value::of(&Packet::Data('x')).variant()?.discriminant::<u16>()?, 257);
    assert_eq!(all::<Guarded>(), [9]);
    assert_eq!(all::<Result<u8, u8>>(), [0, 1]);
    Ok(())
}

#[test]
fn standard_enums_have_their_own_discriminants() -> Result<(), Error> {
    assert_eq!(
        all::<Ordering>(),
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| it as i128)
    );
    for bound in [Bound::Included(1), Bound::Excluded(1), Bound::Unbounded] {
        let number: isize = Value::of(&bound).variant()?.discriminant()?;
        assert_eq!(
            format!("{:?}", std::mem::discriminant(&bound)),
            format!("Discriminant({number})")
        );
    }
    Ok(())
}

#[test]
fn a_discriminant_that_does_not_fit_is_an_error() -> Result<(), Error> {
    let error = Value::of(&Ordering::Less).variant()?.discriminant::<u8>().unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Overflow);
    assert_eq!(error.message(), "the discriminant of `Ordering::Less` does not fit in `u8`");
    Ok(())
}

#[test]
fn a_remote_enum_has_discriminants_only_if_its_stand_in_declares_them() -> Result<(), Error> {
    enum Level {
        Low = 1,
        High,
    }
    #[derive(Reflect)]
    #[reflect(remote = Level)]
    enum Silent {
        High,
        Low,
    }
    #[derive(Reflect)]
    #[reflect(remote = Level)]
    enum Declared {
        Low = 1,
        High,
    }
    #[derive(Reflect)]
    struct Both(#[reflect(with = Silent)] Level, #[reflect(with = Declared)] Level);

    let high = |field| Type::of::<Both>().field(field)?.ty().variant("High")?.discriminant::<u8>();
    assert_eq!(kind(high(0usize)), ErrorKind::Unsupported);
    assert_eq!(high(1)?, Level::High as u8);
    Ok(())
}

#[test]
fn discriminants_are_no_part_of_a_fingerprint() {
    let implicit = {
        #[derive(Reflect)]
        enum Op {
            Add,
        }
        Type::of::<Op>()
    };
    #[derive(Reflect)]
    enum Op {
        Add = 10,
    }

    assert_ne!(implicit, Type::of::<Op>());
    assert_eq!(implicit.fingerprint(), Type::of::<Op>().fingerprint());
}
