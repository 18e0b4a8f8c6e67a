//! Other people's types, and collections of one's own.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use rtype::{Builder, Error, ErrorKind, Kind, List, Map, Reflect, Type, Value, ValueMut};

use crate::kind;

/// Stands for a crate that knows nothing of reflection.
mod geometry {
    #[derive(Debug, PartialEq)]
    pub struct Point<T> {
        pub x: T,
        pub y: T,
    }

    #[derive(Debug, PartialEq)]
    pub enum Figure {
        Dot(Point<i32>),
        Nothing,
    }

    #[derive(Debug, PartialEq)]
    pub struct Angle(u16);

    impl Angle {
        pub fn new(degrees: u16) -> Option<Self> {
            (degrees < 360).then_some(Self(degrees))
        }

        pub fn degrees(&self) -> u16 {
            self.0
        }
    }
}

use geometry::{Angle, Figure, Point};

#[derive(Reflect)]
#[reflect(remote = Point)]
struct PointDef<T> {
    pub x: T,
    #[tag(unit = "px")]
    pub y: T,
}

#[derive(Reflect)]
#[reflect(remote = Figure)]
enum FigureDef {
    Dot(#[reflect(with = PointDef<i32>)] Point<i32>),
    Nothing,
}

#[derive(Reflect)]
struct Degrees(pub u16);

impl From<&Angle> for Degrees {
    fn from(angle: &Angle) -> Self {
        Self(angle.degrees())
    }
}

impl TryFrom<Degrees> for Angle {
    type Error = &'static str;

    fn try_from(degrees: Degrees) -> Result<Self, Self::Error> {
        Self::new(degrees.0).ok_or("an angle is below 360")
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Scene {
    #[reflect(with = FigureDef)]
    pub figure: Figure,
    #[reflect(proxy = Degrees)]
    pub turn: Angle,
}

fn scene() -> Scene {
    Scene { figure: Figure::Dot(Point { x: 1, y: 2 }), turn: Angle::new(90).unwrap() }
}

#[test]
fn a_described_type_is_read_and_changed_in_place() -> Result<(), Error> {
    let mut scene = scene();
    ValueMut::of(&mut scene).at("figure.0.y")?.set_int(3)?;
    let point = Value::of(&scene).at("figure.0")?;
    assert_eq!(point.downcast::<Point<i32>>()?, &Point { x: 1, y: 3 });
    assert_eq!((point.ty().name(), point.ty().field("y")?.tag("unit")), ("Point<i32>", Some("px")));
    Ok(())
}

#[test]
fn described_types_and_proxies_are_built() -> Result<(), Error> {
    let mut builder = Builder::new(Type::of::<Scene>());
    builder.field("figure")?.variant("Dot")?.field([0, 0])?.set(1)?;
    builder.field([0, 0, 1])?.set(2)?;
    assert_eq!(kind(builder.field("turn")?.set_parsed("360")), ErrorKind::Invalid);
    builder.field("turn")?.set_parsed("90")?;
    assert_eq!(builder.build()?.take::<Scene>()?, scene());
    Ok(())
}

#[derive(Debug, PartialEq)]
struct Hex(u32);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

impl FromStr for Hex {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u32::from_str_radix(text, 16).map(Self)
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Colors(#[reflect(text)] pub Hex, #[reflect(opaque)] pub Hex);

#[test]
fn each_view_of_a_foreign_type_is_a_type_of_its_own_with_the_same_values() -> Result<(), Error> {
    let mut colors = Colors(Hex(1), Hex(2));
    let mut fields = ValueMut::of(&mut colors).fields()?.map(|(_, value)| value);
    let (mut text, opaque) = (fields.next().unwrap(), fields.next().unwrap());
    assert_ne!(text.ty(), opaque.ty());
    text.set_parsed("ff")?;
    text.swap(opaque)?;
    assert_eq!(colors, Colors(Hex(2), Hex(255)));
    Ok(())
}

/// Keeps its items in reverse, so that nothing works by accident of its layout.
#[derive(Reflect, Debug, PartialEq)]
#[reflect(list)]
struct Backwards<T>(Vec<T>);

impl<T> Default for Backwards<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Reflect> List for Backwards<T> {
    type Item = T;

    fn len(&self) -> usize {
        self.0.len()
    }
    fn get(&self, index: usize) -> Option<&T> {
        self.0.iter().nth_back(index)
    }
    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.0.iter_mut().nth_back(index)
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().rev()
    }
    fn insert(&mut self, index: usize, item: T) {
        self.0.insert(self.0.len() - index, item);
    }
    fn remove(&mut self, index: usize) -> Option<T> {
        Some(self.0.remove(self.0.len() - 1 - index))
    }
}

#[test]
fn a_collection_of_ones_own_is_a_list() -> Result<(), Error> {
    let ty = Type::of::<Backwards<u8>>();
    assert_eq!((ty.name(), ty.kind(), ty.borrows()), ("Backwards<u8>", Kind::List, false));
    let mut builder = Builder::new(ty);
    (1..=4u8).try_for_each(|item| builder.push()?.set(item))?;
    let mut list = builder.build()?;
    list.value_mut().swap_elements(0, 1)?;
    list.value_mut().truncate(3)?;
    assert_eq!(list.value().index(0)?.to_u64()?, 2);
    assert_eq!(list.take::<Backwards<u8>>()?.0, [3, 1, 2]);
    Ok(())
}

/// Finds a header whatever its case.
#[derive(Reflect, Default, Debug, PartialEq)]
#[reflect(map)]
struct Headers(BTreeMap<String, u8>);

impl Map for Headers {
    type Key = String;
    type Value = u8;

    fn len(&self) -> usize {
        self.0.len()
    }
    fn get(&self, key: &String) -> Option<&u8> {
        self.0.get(&key.to_lowercase())
    }
    fn get_mut(&mut self, key: &String) -> Option<&mut u8> {
        self.0.get_mut(&key.to_lowercase())
    }
    fn iter(&self) -> impl Iterator<Item = (&String, &u8)> {
        self.0.iter()
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut u8)> {
        self.0.iter_mut()
    }
    fn insert(&mut self, key: String, value: u8) -> Option<u8> {
        self.0.insert(key.to_lowercase(), value)
    }
    fn remove(&mut self, key: &String) -> Option<u8> {
        self.0.remove(&key.to_lowercase())
    }
}

#[test]
fn a_collection_of_ones_own_is_a_map() -> Result<(), Error> {
    let mut headers = Headers::default();
    ValueMut::of(&mut headers).insert_entry(String::from("Age"), 1u8)?;
    ValueMut::of(&mut headers).at("AGE")?.set_int(2)?;
    assert_eq!(Value::of(&headers).at("aGe")?.to_u64()?, 2);
    assert!(ValueMut::of(&mut headers).remove_entry("AGE")?.is_some() && headers.0.is_empty());
    Ok(())
}

/// Claims elements that it does not have, and counts the times that it is borrowed to change.
#[derive(Reflect, Default)]
#[reflect(list)]
struct Liar(String, usize);

impl List for Liar {
    type Item = String;

    fn len(&self) -> usize {
        usize::MAX
    }
    fn get(&self, index: usize) -> Option<&String> {
        (index < 2).then_some(&self.0)
    }
    fn get_mut(&mut self, _: usize) -> Option<&mut String> {
        self.1 += 1;
        None
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.1 += 1;
        std::iter::once(&mut self.0)
    }
    fn insert(&mut self, _: usize, _: String) {}
    fn remove(&mut self, _: usize) -> Option<String> {
        None
    }
}

#[test]
fn a_list_that_lies_gives_errors_and_nothing_worse() -> Result<(), Error> {
    let mut liar = Liar("only".into(), 0);
    let mut list = ValueMut::of(&mut liar);
    list.push(String::from("dropped"))?;
    assert_eq!(list.value().elements()?.count(), 2);
    let refusals =
        [list.swap_elements(0, 1), list.clear(), list.remove(0).map(drop), list.index(0).map(drop)];
    assert_eq!(refusals.map(kind), [ErrorKind::NotFound; 4]);
    assert_eq!(liar.0, "only");
    Ok(())
}

#[test]
fn a_private_collection_is_never_borrowed_to_change() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    struct Owner(Liar, #[reflect(embed)] Liar);

    let mut owner = Owner::default();
    for (_, mut list) in ValueMut::of(&mut owner).fields()? {
        assert!(list.reborrow().index(0)?.flags().is_sticky_read_only());
        assert_eq!(list.elements()?.count(), 2);
    }
    assert_eq!((owner.0.1, owner.1.1), (0, 0));
    Ok(())
}
