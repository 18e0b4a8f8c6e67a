#![forbid(unsafe_code)]

use std::fmt::{self, Debug, Display};
use std::rc::Rc;

use rtype::{Any, Error, ErrorKind, Kind, Reflect, Type, Value, ValueMut};

use crate::{assert_fails, names};

#[rtype::interface]
pub trait Shape {
    fn area(&self) -> u32;
    fn grow(&mut self, by: u32);

    fn beats(&self, other: &dyn Shape) -> bool {
        self.area() > other.area()
    }

    fn unit() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

#[derive(Reflect, Debug)]
#[reflect(implements(Shape, Debug, Display, std::error::Error))]
struct Square {
    pub side: u32,
}

impl Shape for Square {
    fn area(&self) -> u32 {
        self.side * self.side
    }

    fn grow(&mut self, by: u32) {
        self.side += by;
    }
}

impl Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0}x{0}", self.side)
    }
}

impl std::error::Error for Square {}

#[derive(Reflect)]
#[reflect(implements(Shape))]
#[expect(clippy::redundant_allocation, reason = "it must both borrow and not be `Send`")]
struct Local<'a>(Rc<&'a u32>);

impl Shape for Local<'_> {
    fn area(&self) -> u32 {
        **self.0
    }

    fn grow(&mut self, _: u32) {}
}

#[derive(Reflect)]
struct Scene {
    pub shape: Box<dyn Shape + Send>,
    hidden: Box<dyn Shape>,
}

#[test]
fn a_type_tells_its_interfaces() {
    assert!(Square::unit().is_none());
    let interfaces: Vec<_> = Type::of::<Square>().interfaces().map(Type::name).collect();
    assert_eq!(interfaces, ["dyn Shape", "dyn Debug", "dyn Display", "dyn Error"]);
    assert!(Type::of::<Square>().implements(Type::of::<dyn Shape + Send + Sync>()));
    assert!(Type::of::<Local>().implements(Type::of::<dyn Shape>()));
    assert!(!Type::of::<Local>().implements(Type::of::<dyn Shape + Send>()));
}

#[test]
fn values_cast_to_each_kind_of_pointer() -> Result<(), Error> {
    let mut square = Square { side: 2 };
    ValueMut::of(&mut square).cast::<dyn Shape>()?.grow(1);
    assert_eq!(Value::of(&square).cast::<dyn Shape>()?.area(), 9);
    assert_eq!(Value::of(&square).cast::<dyn std::error::Error>()?.to_string(), "3x3");
    assert_eq!(Any::new(square).cast::<dyn Shape + Send>()?.area(), 9);
    assert_fails(Value::of(&1u8).cast::<dyn Shape>(), ErrorKind::TypeMismatch, "implements(..)");
    assert_fails(Value::of(&1u8).cast::<u8>(), ErrorKind::TypeMismatch, "a `dyn Trait`");
    Ok(())
}

#[test]
fn an_object_leads_to_its_value_and_other_interfaces() -> Result<(), Error> {
    let square = |side| Box::new(Square { side });
    let mut scene = Scene { shape: square(2), hidden: square(1) };
    ValueMut::of(&mut scene).field("shape")?.call("grow", (1u32,))?;
    let object = Value::of(&scene).field("shape")?.deref()?;
    assert_eq!(object.kind(), Kind::Interface);
    assert_eq!(names(object.ty().methods()), ["area", "beats", "grow"]);
    assert_eq!(object.deref()?.downcast::<Square>()?.side, 3);
    assert_eq!(object.cast::<dyn Display>()?.to_string(), "3x3");
    assert!(object.call("beats", (&Square { side: 1 },))?.take::<bool>()?);
    assert!(object.call("beats", (&*scene.hidden,))?.take::<bool>()?);
    let hidden = Value::of(&scene).field("hidden")?;
    assert_fails(hidden.cast::<dyn Shape>(), ErrorKind::ReadOnly, "private");
    Ok(())
}

#[test]
fn a_cast_never_changes_a_lifetime() -> Result<(), Error> {
    let area = 4;
    let local = Local(Rc::new(&area));
    assert_fails(Value::of(&local).cast::<dyn Shape>(), ErrorKind::Lifetime, "may borrow");
    let object: &dyn Shape = &local;
    assert_fails(Value::of(object).cast::<dyn Shape>(), ErrorKind::Lifetime, "may borrow");
    assert_fails(Value::of(object).call("area", ()), ErrorKind::Lifetime, "may borrow");
    assert_eq!(Value::of_static(&Local(Rc::new(&7))).cast::<dyn Shape>()?.area(), 7);
    Ok(())
}

#[test]
fn a_standard_object_casts_to_itself() -> Result<(), Error> {
    let error: Box<dyn std::error::Error> = "broken".into();
    assert_eq!(Value::of_static(&error).cast::<dyn std::error::Error>()?.to_string(), "broken");
    assert_eq!(Value::of(&error).deref()?.native_display()?.to_string(), "broken");
    Ok(())
}

impl Shape for (u32, u32) {
    fn area(&self) -> u32 {
        self.0 * self.1
    }

    fn grow(&mut self, _: u32) {}
}

#[test]
fn a_trait_is_added_to_a_foreign_type_after_a_failed_cast() -> Result<(), Error> {
    let value = Value::of(&(2u32, 3u32));
    assert!(value.cast::<dyn Shape>().is_err());
    rtype::implement::<(u32, u32), dyn Shape>();
    rtype::implement::<(u32, u32), dyn Debug>();
    rtype::implement::<(u32, u32), dyn Shape>();
    assert_eq!(value.cast::<dyn Shape>()?.area(), 6);
    assert_eq!(value.ty().interfaces().count(), 2);
    Ok(())
}

#[test]
fn a_generic_type_implements_a_trait_under_bounds_of_its_own() -> Result<(), Error> {
    #[derive(Reflect, Debug)]
    #[reflect(implements(Shape, Debug))]
    struct Twice<T>(T);

    impl<T: Shape + Reflect + Debug> Shape for Twice<T> {
        fn area(&self) -> u32 {
            self.0.area() * 2
        }

        fn grow(&mut self, by: u32) {
            self.0.grow(by);
        }
    }

    assert_eq!(Value::of(&Twice(Square { side: 3 })).cast::<dyn Shape>()?.area(), 18);
    Ok(())
}

#[test]
fn a_value_goes_behind_any_owning_pointer_by_its_run_time_type() -> Result<(), Error> {
    fn check<P: Reflect + std::ops::Deref<Target: Shape> + 'static>() -> Result<(), Error> {
        let (ty, square) = (Type::of::<P>(), |side| Any::new(Square { side }));
        assert!(Type::of::<Square>().is_assignable_to(ty));
        let mut builder = rtype::Builder::new(ty);
        builder.set(square(1))?;
        let mut list: Vec<P> =
            vec![builder.build()?.take()?, square(2).value().convert(ty)?.take()?];
        ValueMut::of(&mut list).push(square(9))?;
        ValueMut::of(&mut list).index(2)?.set(square(3))?;

        assert!(!Type::of::<u8>().is_convertible_to(ty));
        assert_fails(Value::of(&1u8).convert(ty), ErrorKind::TypeMismatch, "implements(..)");
        assert_fails(ValueMut::of(&mut list).push(1u8), ErrorKind::TypeMismatch, "implements(..)");
        let boxed = ValueMut::of(&mut list).push(Box::new(Square { side: 9 }));
        assert_fails(boxed, ErrorKind::TypeMismatch, "a value whose own type implements");
        assert!(list.iter().map(|shape| shape.area()).eq([1, 4, 9]));
        Ok(())
    }
    check::<Box<dyn Shape>>()?;
    check::<Box<dyn Shape + Send>>()?;
    check::<Rc<dyn Shape>>()?;
    check::<std::sync::Arc<dyn Shape + Send + Sync>>()
}

#[test]
fn a_value_that_is_not_send_stays_out_of_a_box_that_is() -> Result<(), Error> {
    #[derive(Reflect, Debug)]
    #[reflect(implements(Debug))]
    struct Local(pub Rc<u8>);

    let (mut sent, mut kept) = (Vec::<Box<dyn Debug + Send>>::new(), Vec::<Box<dyn Debug>>::new());
    let shared = Rc::new(1);
    let pushed = ValueMut::of(&mut sent).push(Any::new(Local(shared.clone())));
    assert_fails(pushed, ErrorKind::TypeMismatch, "dyn Debug + Send");
    ValueMut::of(&mut kept).push(Any::new(Local(shared.clone())))?;
    assert_eq!((sent.len(), kept.len(), Rc::strong_count(&shared)), (0, 1, 2));
    Ok(())
}

#[test]
fn pushing_a_trait_object_names_a_fix_that_works() -> Result<(), Error> {
    let (mut scene, square) = (Vec::<Box<dyn Shape>>::new(), || Box::new(Square { side: 2 }));
    let pushed = ValueMut::of(&mut scene).push::<Box<dyn Shape>>(square());
    assert_fails(pushed, ErrorKind::Lifetime, "`of_static`");
    ValueMut::of_static(&mut scene).push::<Box<dyn Shape>>(square())?;
    assert!(scene.iter().map(|shape| shape.area()).eq([4]));
    Ok(())
}

#[test]
fn a_boxed_trait_object_is_send_only_if_its_type_says_so() {
    let square = || Box::new(Square { side: 2 });
    assert!(Any::new(square() as Box<dyn Shape + Send>).into_send().is_ok());
    assert!(Any::new(square() as Box<dyn Debug + Send + Sync>).into_send().is_ok());
    assert!(Type::of::<std::sync::Arc<dyn Shape + Send + Sync>>().is_send());
    assert!(Any::new(square() as Box<dyn Shape>).into_send().is_err());
    assert!(Any::new(square() as Box<dyn Debug>).into_send().is_err());
    assert!(!Type::of::<std::sync::Arc<dyn Shape + Send>>().is_send());
}
