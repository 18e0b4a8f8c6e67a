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
