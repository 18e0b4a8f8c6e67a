//! The is-zero test.

use std::cell::Cell;
use std::collections::HashMap;
use std::num::NonZeroU8;
use std::rc::Weak;
use std::time::Duration;

use rtype::{Any, Reflect, Value};

#[derive(Reflect, Default)]
enum Mode {
    On,
    #[default]
    Off,
}

#[derive(Reflect)]
struct Private(u8, String);

macro_rules! assert_zero {
    ($is_zero:literal: $($value:expr),* $(,)?) => {$(
        assert_eq!(Value::of(&$value).is_zero(), $is_zero, stringify!($value));
    )*};
}

#[test]
fn zero_values_are_zero() {
    assert_zero!(true: 0u128, -0.0, false, '\0', "", (), None::<u8>, [0; 3], Vec::<u8>::with_capacity(1));
    assert_zero!(true: HashMap::<u8, u8>::new(), Any::empty(), Cell::new(0), Weak::<u8>::new());
    assert_zero!(true: std::ptr::null::<u8>(), Duration::ZERO, Mode::Off, Private(0, String::new()));
}

#[test]
fn all_others_are_not() {
    assert_zero!(false: -1, f64::NAN, true, "a", Some(0), [0, 1], vec![0], NonZeroU8::MIN);
    assert_zero!(false: Box::new(0), Box::new(String::new()), Any::new(0), Cell::new(1));
    assert_zero!(false: Duration::MAX, Mode::On, Ok::<u8, u8>(0), Private(1, String::new()));
}

#[test]
#[cfg(feature = "json")]
fn omitzero_leaves_out_a_struct_of_zero_values() -> Result<(), rtype::Error> {
    #[derive(Reflect)]
    struct Shape {
        #[tag(json = "origin,omitzero")]
        origin: (u8, u8),
    }

    assert_eq!(rtype::json::to_string(&Shape { origin: (0, 0) })?, "{}");
    assert_eq!(rtype::json::to_string(&Shape { origin: (0, 1) })?, r#"{"origin":[0,1]}"#);
    Ok(())
}
