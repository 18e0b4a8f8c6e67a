//! The standard library's types.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, SocketAddr};
use std::num::{NonZero, Wrapping};
use std::ops::{Bound, Range, RangeInclusive};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

both! {
    struct Integers { a: i8, b: i16, c: i32, d: i64, e: isize, f: u8, g: u16, h: u32, i: u64, j: usize }
    struct Wide { signed: i128, unsigned: u128 }
    struct Scalars { flag: bool, letter: char, single: f32, double: f64, text: String }
    struct Numbers { small: NonZero<u8>, signed: NonZero<i32>, wrapping: Wrapping<u16>, reverse: Reverse<i8> }
    struct Lists { bytes: Vec<u8>, texts: Vec<String>, deque: VecDeque<i16>, set: BTreeSet<u8> }
    struct Fixed { none: [u8; 0], three: [i8; 3], nested: [[bool; 2]; 2], one: (u8,), many: (u8, String, Option<bool>) }
    struct Pointers { boxed: Box<u8>, text: Box<str>, slice: Arc<[u16]>, counted: Rc<String>, cow: Cow<'static, str> }
    struct Cells { cell: Cell<u8>, shared: RefCell<Vec<bool>> }
    struct Nothing { unit: (), marker: PhantomData<u8> }
    struct Maps { hashed: HashMap<String, u8>, numbers: BTreeMap<i16, String>, flags: BTreeMap<bool, u8>, letters: BTreeMap<char, u8> }
    struct TypedKeys { by_id: BTreeMap<Id, bool>, by_side: BTreeMap<Side, u8> }
    #[derive(Eq, PartialOrd, Ord)]
    struct Id(u32);
    #[derive(Eq, PartialOrd, Ord)]
    enum Side { Left, #[serde(rename = "r")] Right }
    struct Times { span: Duration, moment: SystemTime }
    struct Places { address: IpAddr, socket: SocketAddr, path: PathBuf }
    struct Ranges { open: Range<u8>, closed: RangeInclusive<u8>, bound: Bound<i8>, outcome: Result<u8, String> }
    struct Rows { points: Vec<[f64; 2]>, names: Vec<[String; 2]>, empty: Vec<[u8; 0]>, nested: Vec<Vec<Option<(u8, String)>>>, wide: Vec<NonZero<u8>> }
    struct Doubt { maybe: Option<Option<u8>>, unit: Option<()> }
}

subjects! {
    lossless: Integers, Wide, Scalars, Numbers, Lists, Fixed, Pointers, Cells, Nothing, Maps, TypedKeys, Times, Places, Ranges, Rows;
    lossy: Doubt;
}
