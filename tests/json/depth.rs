//! Nesting is limited, the limit is safe, and trying variants does not blow up.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rtype::json::{self, Decoder, Encoder, Raw};
use rtype::{Any, ErrorKind, Reflect};

#[derive(Reflect)]
struct Chain {
    pub next: Option<Box<Chain>>,
}

#[derive(Reflect)]
struct Tree {
    pub children: Vec<Tree>,
}

#[derive(Reflect)]
struct Lists(pub Vec<Lists>);

#[derive(Reflect)]
struct Maps(pub BTreeMap<String, Maps>);

#[derive(Reflect)]
enum External {
    End,
    Next(Box<External>),
    List(Vec<External>),
    Pair(u8, Box<External>),
    Named { next: Box<External> },
}

#[derive(Reflect)]
#[serde(tag = "t")]
enum Internal {
    End,
    Next { next: Box<Internal> },
}

#[derive(Reflect)]
#[serde(untagged)]
enum Untagged {
    End,
    List(Vec<Untagged>),
    Map(BTreeMap<String, Untagged>),
}

#[derive(Reflect)]
struct Flat {
    #[serde(flatten)]
    pub inner: Inner,
}

#[derive(Reflect)]
struct Inner {
    pub next: Option<Box<Flat>>,
}

#[derive(Reflect)]
struct Ignores {}

/// How much stack a level of some type takes without optimisation.
#[derive(Clone, Copy, PartialEq)]
enum Frames {
    /// The whole limit fits 2 MiB, or three quarters of it in the larger frames of aarch64.
    Small,
    /// A quarter of it does, and more may be refused.
    Large,
}

/// Reads and writes `core` inside `depth` of `open` and `close` on a stack of 2 MiB, and checks
/// that one level more is refused.
#[track_caller]
fn holds_to_the_limit<T: Reflect>(frames: Frames, depth: usize, [open, core, close]: [&str; 3]) {
    let nest = |core: &str, depth| [&open.repeat(depth), core, &close.repeat(depth)].concat();
    // A sanitizer's guard zones make each frame several times larger.
    let (stack, decoder, encoder) = match option_env!("RTYPE_SANITIZED") {
        Some(_) => {
            (32 << 20, Decoder::new().max_stack(28 << 20), Encoder::new().max_stack(28 << 20))
        }
        None => (2 << 20, Decoder::new(), Encoder::new()),
    };
    let check = |decoder: Decoder<'_>, frames| {
        let outcome = |text| {
            let written = decoder.decode::<T>(text).and_then(|value| encoder.to_string(&value));
            written.map(drop).map_err(|error| error.kind())
        };
        let fitting = match frames {
            _ if !cfg!(debug_assertions) => depth,
            Frames::Large => depth / 4,
            Frames::Small if cfg!(target_arch = "aarch64") => depth * 3 / 4,
            Frames::Small => depth,
        };
        assert_eq!(outcome(nest(core, fitting)), Ok(()));
        assert!(matches!(outcome(nest(core, depth)), Ok(()) | Err(ErrorKind::TooDeep)));
        assert_eq!(outcome(nest(core, depth + 1)), Err(ErrorKind::TooDeep));
        assert!(outcome(nest("?", depth)).is_err());
    };
    let both = || {
        check(decoder, frames);
        check(decoder.collect_errors(true), Frames::Large);
    };
    // WebAssembly has no threads, and one stack of half that size.
    if cfg!(target_family = "wasm") {
        return both();
    }
    std::thread::scope(|scope| {
        drop(std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, both).unwrap())
    });
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn structs_and_maps_are_safe_at_the_limit() {
    holds_to_the_limit::<Chain>(Frames::Small, 512, [r#"{"next":"#, "null", "}"]);
    holds_to_the_limit::<Tree>(
        Frames::Small,
        255,
        [r#"{"children":["#, r#"{"children":[]}"#, "]}"],
    );
    holds_to_the_limit::<Lists>(Frames::Small, 512, ["[", "", "]"]);
    holds_to_the_limit::<Maps>(Frames::Small, 511, [r#"{"k":"#, "{}", "}"]);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn untyped_and_skipped_values_are_safe_at_the_limit() {
    holds_to_the_limit::<Any>(Frames::Small, 256, [r#"[{"k":"#, "1", "}]"]);
    holds_to_the_limit::<Any>(Frames::Small, 512, ["[", "1", "]"]);
    holds_to_the_limit::<Raw>(Frames::Small, 512, ["[", "1", "]"]);
    holds_to_the_limit::<Ignores>(Frames::Small, 512, [r#"{"k":"#, "1", "}"]);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn tagged_enums_are_safe_at_the_limit() {
    holds_to_the_limit::<External>(Frames::Small, 512, [r#"{"Next":"#, r#""End""#, "}"]);
    holds_to_the_limit::<External>(Frames::Small, 256, [r#"{"List":["#, r#""End""#, "]}"]);
    holds_to_the_limit::<External>(Frames::Small, 256, [r#"{"Pair":[1,"#, r#""End""#, "]}"]);
    holds_to_the_limit::<External>(Frames::Small, 256, [r#"{"Named":{"next":"#, r#""End""#, "}}"]);
    holds_to_the_limit::<Internal>(
        Frames::Small,
        511,
        [r#"{"t":"Next","next":"#, r#"{"t":"End"}"#, "}"],
    );
    holds_to_the_limit::<Internal>(
        Frames::Large,
        511,
        [r#"{"next":"#, r#"{"t":"End"}"#, r#","t":"Next"}"#],
    );
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn untagged_enums_are_safe_at_the_limit() {
    holds_to_the_limit::<Untagged>(Frames::Large, 512, ["[", "null", "]"]);
    holds_to_the_limit::<Untagged>(Frames::Large, 512, [r#"{"k":"#, "null", "}"]);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn flattened_structs_are_safe_at_the_limit() {
    holds_to_the_limit::<Flat>(Frames::Large, 512, [r#"{"next":"#, "null", "}"]);
}

#[test]
fn types_that_nest_without_brackets_end_too() {
    #[derive(Reflect)]
    #[serde(untagged)]
    enum Loop {
        Again(Box<Loop>),
    }
    #[derive(Reflect)]
    struct Cycle(pub Option<Rc<RefCell<Cycle>>>);

    assert_eq!(json::from_str::<Loop>("1").err().unwrap().kind(), ErrorKind::TooDeep);
    let cycle = Rc::new(RefCell::new(Cycle(None)));
    cycle.borrow_mut().0 = Some(cycle.clone());
    assert_eq!(json::to_string(&cycle).unwrap_err().kind(), ErrorKind::TooDeep);
    cycle.borrow_mut().0 = None;
}

#[test]
fn the_limit_is_adjustable() {
    assert_eq!(
        Encoder::new().max_depth(1).to_string(&[[1]]).unwrap_err().kind(),
        ErrorKind::TooDeep
    );
    assert_eq!(
        Decoder::new().max_depth(1).decode::<[[u8; 1]; 1]>("[[1]]").unwrap_err().kind(),
        ErrorKind::TooDeep
    );
    Decoder::new().max_depth(600).decode::<Any>("[".repeat(600) + &"]".repeat(600)).unwrap();
}

thread_local!(static READS: Cell<usize> = const { Cell::new(0) });

fn count(_: &u8) -> Result<(), &'static str> {
    READS.set(READS.get() + 1);
    Ok(())
}

/// Both variants read the nested value before they can tell which of them fits.
#[derive(Reflect)]
#[serde(untagged)]
enum Fork<T> {
    A {
        #[reflect(validate = count)]
        n: u8,
        next: Option<Box<T>>,
        a: u8,
    },
    B {
        #[reflect(validate = count)]
        n: u8,
        next: Option<Box<T>>,
        b: u8,
    },
}

#[derive(Reflect)]
struct Nested(pub Fork<Nested>);

#[derive(Reflect)]
struct Flattened {
    #[serde(flatten)]
    pub fork: Option<Fork<Flattened>>,
}

#[test]
fn nested_untagged_enums_read_each_value_a_bounded_number_of_times() {
    const DEPTH: usize = 60;
    for (core, is_good) in [("null", true), (r#"{"n":0}"#, false)] {
        let text = [&r#"{"n":0,"next":"#.repeat(DEPTH), core, &r#","b":0}"#.repeat(DEPTH)].concat();
        for decode in [
            |text| json::from_str::<Nested>(text).is_ok(),
            |text| json::from_str::<Flattened>(text).is_ok(),
        ] {
            READS.set(0);
            assert_eq!(decode(&text), is_good);
            assert!(READS.get() <= DEPTH * DEPTH, "{} reads", READS.get());
        }
    }
}

#[test]
fn untagged_enums_that_add_no_bracket_count_towards_the_limit_when_written() {
    #[derive(Reflect)]
    #[serde(untagged)]
    enum Bare<T> {
        Only(T),
    }
    type Four<T> = Bare<Bare<Bare<Bare<T>>>>;
    #[derive(Reflect)]
    struct Level {
        next: Four<Four<Four<Vec<Level>>>>,
    }
    fn four<T>(value: T) -> Four<T> {
        Bare::Only(Bare::Only(Bare::Only(Bare::Only(value))))
    }

    let level = |below| Level { next: four(four(four(below))) };
    let write = |levels| {
        let top = (1..levels).fold(level(Vec::new()), |below, _| level(vec![below]));
        Encoder::new().max_depth(40).to_string(&top).map_err(|error| error.kind())
    };
    assert_eq!(write(2).as_deref(), Ok(r#"{"next":[{"next":[]}]}"#));
    assert_eq!(write(20), Err(ErrorKind::TooDeep));
}
