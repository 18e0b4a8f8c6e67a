//! A type that is described in pieces is checked as a small one is.

use rtype::Reflect;

macro_rules! declare {
    ($($name:ident)*) => {
        #[allow(non_snake_case)]
        mod foreign {
            pub struct Boxed { $(pub $name: u8,)* pub last: Box<u8> }
            pub struct Longer { $(pub $name: u8,)* pub last: u8 }
            #[repr(packed)]
            pub struct Packed { $(pub $name: u8,)* pub last: u32 }
            pub enum Shared { $($name,)* Last(&'static [u8]) }
            pub enum More { $($name,)* Last }
        }

        #[derive(Reflect)]
        #[reflect(remote = foreign::Boxed)]
        #[allow(non_snake_case)]
        struct Coerced { $(pub $name: u8,)* pub last: u8 }

        #[derive(Reflect)]
        #[reflect(remote = foreign::Longer)]
        #[allow(non_snake_case)]
        struct Shorter { $(pub $name: u8,)* }

        #[derive(Reflect)]
        #[reflect(remote = foreign::Packed)]
        #[allow(non_snake_case)]
        struct Aligned { $(pub $name: u8,)* pub last: u32 }

        #[derive(Reflect)]
        #[reflect(remote = foreign::Shared)]
        enum Thin { $($name,)* Last(&'static [u8; 1]) }

        #[derive(Reflect)]
        #[reflect(remote = foreign::More)]
        enum Fewer { $($name,)* }
    };
}

declare! {
    A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 C0 C1 C2 C3 C4 C5 C6 C7 C8 C9
    D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 E0 E1 E2 E3 E4 E5 E6 E7 E8 E9 F0 F1 F2 F3 F4 F5 F6 F7 F8 F9
    G0 G1 G2 G3 G4
}

fn main() {}
