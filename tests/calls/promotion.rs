use rtype::{Error, ErrorKind, Reflect, Type, Value, ValueMut};

use crate::{assert_fails, names};

#[derive(Reflect, Default)]
struct Engine(u32);

#[rtype::methods]
impl Engine {
    pub fn run(&self) -> u32 {
        self.0
    }

    pub fn power(&self) -> u32 {
        self.0
    }

    pub fn scrap(self) {}
}

#[derive(Reflect, Default)]
struct Radio(u32);

#[rtype::methods]
impl Radio {
    pub fn run(&self, _station: &str) {}

    pub fn louder(&mut self, step: u32) -> u32 {
        self.0 += step;
        self.0
    }
}

#[derive(Reflect, Default)]
struct Car {
    pub power: u8,
    #[reflect(embed)]
    pub engine: Engine,
    #[reflect(embed)]
    pub radio: Option<Box<Radio>>,
}

#[test]
fn fields_hide_deeper_methods_and_ties_are_ambiguous() {
    let ty = Type::of::<Car>();
    assert_eq!(names(ty.methods()), ["louder"]);
    assert_fails(ty.method("power"), ErrorKind::NotFound, "hides the method `engine.power`");
    assert_fails(ty.method("run"), ErrorKind::Ambiguous, "`engine.run` or `radio.run`");
    assert_fails(ty.method("scrap"), ErrorKind::Unsupported, "cannot be moved out");
}

#[test]
fn the_receiver_of_a_promoted_method_is_the_embedded_struct() -> Result<(), Error> {
    let mut car = Car { engine: Engine(100), ..Car::default() };
    assert_fails(ValueMut::of(&mut car).call("louder", (1u32,)), ErrorKind::NotFound, "at `radio`");

    car.radio = Some(Box::new(Radio(5)));
    assert_eq!(ValueMut::of(&mut car).call("louder", (1u32,))?.take::<u32>()?, 6);
    assert_eq!(Type::of::<Car>().call("louder", (&mut car, 2u32))?.take::<u32>()?, 8);
    assert_eq!(car.engine.0, 100);
    Ok(())
}

#[test]
fn a_private_embedded_field_promotes_no_method() {
    #[derive(Reflect, Default)]
    struct Sealed {
        #[reflect(embed)]
        engine: Engine,
    }

    assert_eq!(Type::of::<Sealed>().methods().count(), 0);
    assert_fails(Value::of(&Sealed::default()).call("run", ()), ErrorKind::ReadOnly, "engine.run");
}

#[test]
fn a_field_that_hides_a_method_is_named() -> Result<(), rtype::Error> {
    #[derive(Reflect)]
    struct Report;

    #[rtype::methods]
    impl Report {
        pub fn report(&self) -> u8 {
            1
        }
    }

    #[derive(Reflect)]
    struct Outer {
        #[reflect(embed)]
        pub report: Report,
    }

    let outer = Value::of(&Outer { report: Report });
    let text = "field `report` of `Outer` hides the method `report.report`; step to `report`";
    assert_fails(outer.method("report"), ErrorKind::NotFound, text);
    assert_fails(outer.ty().method("report"), ErrorKind::NotFound, text);
    assert_eq!(outer.at("report")?.call("report", ())?.take::<u8>()?, 1);
    Ok(())
}
