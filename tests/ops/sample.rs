//! Types that several tests share, and random values of them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::time::Duration;

use fastrand::Rng;
use rtype::Reflect;

/// Has a field of nearly every kind.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Sample {
    pub flag: bool,
    pub small: u8,
    pub wide: i128,
    pub ratio: f32,
    pub name: String,
    pub note: Option<String>,
    pub pair: (u16, char),
    pub grid: [[u8; 2]; 2],
    pub numbers: Vec<u32>,
    pub queue: VecDeque<i8>,
    pub frozen: Box<[u8]>,
    pub label: Rc<str>,
    pub shared: Rc<Vec<u8>>,
    pub shapes: Vec<Shape>,
    pub scores: BTreeMap<String, Vec<u8>>,
    pub places: BTreeMap<(u8, bool), Shape>,
    pub set: BTreeSet<u8>,
    pub hashed: HashMap<u8, Option<u8>>,
    pub cell: Cell<u8>,
    pub borrowed: RefCell<Vec<u8>>,
    pub wait: Duration,
    pub closed: Closed,
    pub next: Option<Box<Sample>>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub enum Shape {
    Empty,
    Dot(i8, f64),
    Group { name: String, members: Vec<Shape> },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Closed {
    pub open: u8,
    hidden: Vec<u8>,
}

fn several<C: FromIterator<T>, T>(rng: &mut Rng, mut item: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..6)).map(|_| item(rng)).collect()
}

fn byte(rng: &mut Rng) -> u8 {
    rng.u8(..4)
}

fn text(rng: &mut Rng) -> String {
    ["", "a", "a/b", "~", "x.y", "naïve \"text\"", "a text of more than thirty-two bytes"]
        [rng.usize(..7)]
    .into()
}

fn shape(rng: &mut Rng, depth: u8) -> Shape {
    match rng.u8(..=depth.min(2)) {
        0 => Shape::Dot(rng.i8(-1..2), f64::from(byte(rng)) / 2.0),
        1 => Shape::Empty,
        _ => Shape::Group { name: text(rng), members: several(rng, |rng| shape(rng, depth - 1)) },
    }
}

impl Sample {
    pub fn random(rng: &mut Rng) -> Self {
        Self {
            flag: rng.bool(),
            small: byte(rng),
            wide: i128::from(byte(rng)) << 100,
            ratio: byte(rng).into(),
            name: text(rng),
            note: rng.bool().then(|| text(rng)),
            pair: (byte(rng).into(), rng.char('a'..'c')),
            grid: [[byte(rng), byte(rng)], [byte(rng), 0]],
            numbers: (0..rng.usize(..20)).map(|_| rng.u32(..6)).collect(),
            queue: several(rng, |rng| rng.i8(-2..2)),
            frozen: several(rng, byte),
            label: text(rng).into(),
            shared: Rc::new(several(rng, byte)),
            shapes: several(rng, |rng| shape(rng, 3)),
            scores: several(rng, |rng| (text(rng), several(rng, byte))),
            places: several(rng, |rng| ((byte(rng), rng.bool()), shape(rng, 2))),
            set: several(rng, byte),
            hashed: rng.bool().then(|| (byte(rng), rng.bool().then_some(1))).into_iter().collect(),
            cell: byte(rng).into(),
            borrowed: RefCell::new(several(rng, byte)),
            wait: Duration::from_millis(byte(rng).into()),
            closed: Closed { open: byte(rng), hidden: several(rng, byte) },
            next: (rng.u8(..3) == 0).then(|| Box::new(Self::random(rng))),
        }
    }

    /// A copy that differs from this in one field at most.
    pub fn nudged(&self, rng: &mut Rng) -> Self {
        let (mut copy, mut other) = (self.clone(), Self::random(rng));
        let index = rng.usize(..rtype::Type::of::<Self>().fields().len());
        let from = rtype::ValueMut::of(&mut other).field(index).unwrap();
        rtype::ValueMut::of(&mut copy).field(index).unwrap().swap(from).unwrap();
        copy
    }
}

#[derive(Reflect, Default)]
pub struct Node {
    pub id: u32,
    pub parent: RefCell<Weak<Node>>,
    pub links: RefCell<Vec<Rc<Node>>>,
}

impl Node {
    pub fn new(id: u32) -> Rc<Self> {
        Rc::new(Self { id, ..Self::default() })
    }

    pub fn next(&self) -> Rc<Self> {
        self.links.borrow()[0].clone()
    }
}

/// Nodes in a cycle, which it breaks when it drops.
pub struct Ring(pub Rc<Node>);

impl Ring {
    pub fn of(ids: &[u32]) -> Self {
        let nodes: Vec<_> = ids.iter().copied().map(Node::new).collect();
        for (node, next) in nodes.iter().zip(nodes.iter().cycle().skip(1)) {
            node.links.borrow_mut().push(next.clone());
        }
        Self(nodes[0].clone())
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.0.links.take();
    }
}

/// Has no trait that reflection could call.
#[derive(Reflect)]
#[reflect(opaque)]
pub struct Handle;
