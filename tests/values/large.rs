//! Types with so many fields or variants that the derive describes them in pieces.

#![cfg(feature = "json")]

use std::net::Ipv4Addr;

use rtype::{Error, Reflect, Type, Value, ValueMut, json};
use serde::Serialize;

/// Calls a macro with the names of 14 groups of five.
macro_rules! with_names {
    ($make:ident) => {
        $make! {
            A0 A1 A2 A3 A4, B0 B1 B2 B3 B4, C0 C1 C2 C3 C4, D0 D1 D2 D3 D4, E0 E1 E2 E3 E4,
            F0 F1 F2 F3 F4, G0 G1 G2 G3 G4, H0 H1 H2 H3 H4, I0 I1 I2 I3 I4, J0 J1 J2 J3 J4,
            K0 K1 K2 K3 K4, L0 L1 L2 L3 L4, M0 M1 M2 M3 M4, N0 N1 N2 N3 N4
        }
    };
}

macro_rules! declare {
    ($($a:ident $b:ident $c:ident $d:ident $e:ident),*) => {
        #[derive(Reflect, Serialize, Debug, PartialEq)]
        enum Long<'a, T> {
            $($a, $b(T), $c(u8, &'a str), $d { small: u8, wide: u64 }, $e {},)*
        }

        fn longs(text: &str) -> Vec<Long<'_, u16>> {
            vec![$(Long::$a, Long::$b(300), Long::$c(1, text), Long::$d { small: 2, wide: 3 }, Long::$e {},)*]
        }

        #[derive(Serialize, Clone, Copy, Debug, PartialEq)]
        enum Code { $($a, $b, $c, $d, $e,)* }

        #[derive(Reflect)]
        #[reflect(remote = Code)]
        enum CodeDef { $($a, $b, $c, $d, $e,)* }

        const CODES: &[Code] = &[$(Code::$a, Code::$b, Code::$c, Code::$d, Code::$e,)*];

        #[derive(Reflect, Serialize, Debug, PartialEq)]
        #[allow(non_snake_case)]
        struct Wide<T> {$(
            pub $a: T,
            #[reflect(skip)]
            #[serde(skip)]
            pub $b: u8,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub $c: Option<u8>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub $d: Option<String>,
            #[reflect(text)]
            pub $e: Vec<Ipv4Addr>,
        )*}

        fn wide() -> Wide<usize> {
            Wide {$(
                $a: Code::$a as usize,
                $b: 0,
                $c: (Code::$c as u8 % 2 == 1).then_some(Code::$c as u8),
                $d: (Code::$d as u8 % 3 == 1).then(|| stringify!($d).into()),
                $e: vec![Ipv4Addr::from(Code::$e as u32)],
            )*}
        }
    };
}

with_names!(declare);

#[test]
fn each_variant_of_a_long_enum_is_read_written_and_changed() -> Result<(), Error> {
    let owned = String::from("lent");
    for (index, value) in longs(&owned).iter().enumerate() {
        assert_eq!(Value::of(value).variant()?.index(), index);
        let text = json::to_string(value)?;
        assert_eq!(text, serde_json::to_string(value).unwrap());
        assert_eq!(json::from_str_borrowed::<Long<'_, u16>>(&text)?, *value);
    }
    let mut last: Long<'_, u16> = Long::N3 { small: 2, wide: 3 };
    ValueMut::of(&mut last).field("wide")?.set(9u64)?;
    assert_eq!(last, Long::N3 { small: 2, wide: 9 });
    Ok(())
}

#[test]
fn a_long_enum_of_another_crate_is_described() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Codes(#[reflect(with = CodeDef)] pub Vec<Code>);

    let text = json::to_string(&Codes(CODES.into()))?;
    assert_eq!(text, serde_json::to_string(CODES).unwrap());
    assert_eq!(json::from_str::<Codes>(&text)?.0, CODES);
    Ok(())
}

#[test]
fn each_field_of_a_wide_struct_is_found_read_and_written() -> Result<(), Error> {
    let text = json::to_string(&wide())?;
    assert_eq!(text, serde_json::to_string(&wide()).unwrap());
    assert_eq!(json::from_str::<Wide<usize>>(&text)?, wide());
    for (index, code) in CODES.iter().enumerate() {
        let found = Type::of::<Wide<usize>>().field(&*format!("{code:?}")).map(|it| it.index());
        assert_eq!(found.ok(), (index % 5 != 1).then(|| index - (index + 3) / 5));
    }
    Ok(())
}
