//! Typed attributes.

use std::ops::RangeInclusive;

use rtype::{Error, Reflect, Type};

#[derive(Reflect, PartialEq, Debug)]
struct Tooltip(String);

#[derive(Reflect, PartialEq, Debug)]
#[reflect(attr = Tooltip("a light".into()), attr = Self::Off)]
enum Light {
    #[reflect(attr = 'x')]
    Off,
    On {
        #[reflect(attr = 0.0..=1.0, attr = Tooltip("first".into()))]
        #[reflect(attr = Tooltip(format!("{}nd", 2)))]
        power: f32,
    },
}

#[test]
fn a_type_a_variant_and_a_field_have_their_own() -> Result<(), Error> {
    let ty = Type::of::<Light>();
    assert_eq!(ty.attr(), Some(&Tooltip("a light".into())));
    assert_eq!(ty.attr(), Some(&Light::Off));
    assert_eq!(ty.variant("Off")?.attr(), Some(&'x'));
    assert_eq!(ty.variant("On")?.attr::<char>(), None);
    let power = ty.variant("On")?.field("power")?;
    assert_eq!(power.attr::<RangeInclusive<f64>>(), Some(&(0.0..=1.0)));
    assert_eq!(power.attr::<RangeInclusive<f32>>(), None);
    Ok(())
}

#[test]
fn all_are_listed_in_order_and_the_first_of_a_type_is_found() -> Result<(), Error> {
    let power = Type::of::<Light>().variant("On")?.field("power")?;
    let shown = Vec::from_iter(power.attrs().map(|value| format!("{value:?}")));
    assert_eq!(shown, ["0.0..=1.0", r#"Tooltip("first")"#, r#"Tooltip("2nd")"#]);
    assert_eq!(power.attr(), Some(&Tooltip("first".into())));
    assert!(std::ptr::eq(power.attr::<Tooltip>().unwrap(), power.attr().unwrap()));
    Ok(())
}

#[test]
fn each_instance_of_a_generic_type_has_its_own() {
    #[derive(Reflect)]
    #[reflect(attr = N * size_of::<T>())]
    struct Block<T, const N: usize>([T; N]);

    assert_eq!(Type::of::<Block<u16, 3>>().attr(), Some(&6usize));
    assert_eq!(Type::of::<Block<u64, 2>>().attr(), Some(&16usize));
}
