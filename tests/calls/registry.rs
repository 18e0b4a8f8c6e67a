use rtype::{Error, ErrorKind, Reflect, Registry, Type};

use crate::assert_fails;

mod shop {
    #[derive(rtype::Reflect)]
    pub struct Item;
}

#[derive(Reflect)]
struct Item;

#[derive(Reflect)]
#[reflect(register)]
struct Order {
    items: Vec<shop::Item>,
    next: Option<Box<Order>>,
}

#[test]
fn a_short_name_works_while_it_is_unambiguous() -> Result<(), Error> {
    let mut registry = Registry::new();
    registry.add::<Order>().add::<Order>();
    assert_eq!(registry.iter().count(), 5);
    assert_eq!(registry.get("Item")?, Type::of::<shop::Item>());
    assert_fails(registry.get("Ordre"), ErrorKind::NotFound, "did you mean `Order`?");

    registry.add::<Item>();
    assert_fails(registry.get("Item"), ErrorKind::Ambiguous, "calls::registry::shop::Item");
    assert_eq!(registry.get("calls::registry::Item")?, Type::of::<Item>());
    Ok(())
}

#[test]
#[cfg(feature = "inventory")]
fn marked_types_are_collected_at_link_time() {
    let registry = Registry::linked();
    assert!(registry.contains(Type::of::<Order>()) && registry.contains(Type::of::<shop::Item>()));
    assert!(!registry.contains(Type::of::<Item>()));
}

#[test]
fn a_stand_in_never_hides_the_real_type() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Inner(pub u32);

    #[derive(Reflect)]
    #[allow(dead_code)]
    struct Views {
        #[reflect(text)]
        serial: u64,
        #[reflect(opaque)]
        count: u64,
        #[reflect(opaque)]
        hidden: Inner,
        #[reflect(opaque)]
        item: shop::Item,
    }

    let (views, reals) = (Type::of::<Views>(), Type::of::<(u64, Inner, shop::Item)>());
    for registry in [[views, reals], [reals, views]].map(Registry::from_iter) {
        assert_eq!(registry.get("u64")?, Type::of::<u64>());
        assert_eq!(registry.get("Inner")?, Type::of::<Inner>());
        assert_eq!(registry.get(views.field("item")?.ty().name())?, Type::of::<shop::Item>());
    }
    assert!(Registry::from_iter([views]).get("u64")?.is::<u64>());
    Ok(())
}
