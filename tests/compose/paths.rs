//! Prepared paths.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use rtype::{Any, Error, ErrorKind, Path, PreparedPath, Reflect, Segment, Type, Value, ValueMut};

use crate::allocator::allocations_made_by;
use crate::failure;
use crate::support::scaled;

#[derive(Reflect)]
struct Site {
    pub servers: Vec<Server>,
    pub labels: HashMap<String, u16>,
    pub codes: BTreeMap<i8, u16>,
    pub grid: [(u8, u16); 2],
    pub shape: Shape,
    pub extra: Any,
    pub shared: Rc<Server>,
    pub backup: Option<Box<Server>>,
    #[reflect(embed)]
    main: Server,
    hidden: Server,
}

#[derive(Reflect)]
struct Server {
    pub port: u16,
}

#[derive(Reflect)]
enum Shape {
    Circle { size: u16, centre: Server },
    Square { size: f32 },
}

const SITE: Type = Type::of::<Site>();

fn site() -> Site {
    Site {
        servers: vec![Server { port: 0 }],
        labels: [("a.b".into(), 1)].into(),
        codes: [(-3, 2), (3, 3)].into(),
        grid: [(0, 0), (0, 4)],
        shape: Shape::Circle { size: 5, centre: Server { port: 6 } },
        extra: Any::new(Server { port: 7 }),
        backup: Some(Box::new(Server { port: 8 })),
        main: Server { port: 9 },
        shared: Rc::new(Server { port: 10 }),
        hidden: Server { port: 11 },
    }
}

#[test]
fn every_kind_of_step_is_taken_without_allocating() -> Result<(), Error> {
    let paths = r#"servers[0].port labels["a.b"] codes[-3] codes[3] grid[1].1 shape.size
        shape.centre.port extra.port backup.port port"#;
    let mut site = site();
    for (expected, path) in (0..).zip(paths.split_whitespace()) {
        let prepared = SITE.prepare(path)?;
        let allocations = allocations_made_by(|| {
            assert_eq!(prepared.get(Value::of(&site)).unwrap().to_u64().unwrap(), expected);
            prepared.get_mut(ValueMut::of(&mut site)).unwrap().set_int(99).unwrap();
        });
        assert_eq!((allocations, Value::of(&site).at(path)?.to_u64()?), (0, 99), "{path}");
    }
    Ok(())
}

#[test]
fn private_and_shared_parts_stay_read_only() -> Result<(), Error> {
    let mut site = site();
    for path in ["hidden.port", "shared.port", "main"] {
        let _other_owner = site.shared.clone();
        let part = SITE.prepare(path)?.get_mut(ValueMut::of(&mut site));
        assert_eq!(failure(part.and_then(|mut part| part.set_default())).0, ErrorKind::ReadOnly);
    }
    Ok(())
}

#[test]
fn a_step_that_no_value_has_is_refused_at_once() {
    for (path, kind, at) in [
        ("servers[0].prot", ErrorKind::NotFound, "servers[0]"),
        ("grid[2]", ErrorKind::NotFound, "grid"),
        ("shape.corner", ErrorKind::NotFound, "shape"),
        ("codes[300]", ErrorKind::Overflow, "codes"),
        ("port[0]", ErrorKind::TypeMismatch, "port"),
        ("servers[", ErrorKind::Syntax, ""),
    ] {
        assert_eq!(failure(SITE.prepare(path)), (kind, at.into()), "{path}");
    }
}

#[test]
fn a_step_that_one_value_lacks_is_named_by_the_error() -> Result<(), Error> {
    let site = Site { backup: None, shape: Shape::Square { size: 1.0 }, ..site() };
    for (path, at) in
        [("servers[1].port", "servers"), ("backup.port", "backup"), ("shape.centre.port", "shape")]
    {
        let found = SITE.prepare(path)?.get(Value::of(&site));
        assert_eq!(failure(found), (ErrorKind::NotFound, at.into()));
    }
    Ok(())
}

#[test]
fn the_target_is_known_unless_it_depends_on_the_value() -> Result<(), Error> {
    assert_eq!(SITE.prepare("shape.centre.port")?.target(), Some(Type::of::<u16>()));
    assert_eq!(SITE.prepare("shape.size")?.target(), None);
    assert_eq!(SITE.prepare("extra.port")?.target(), None);
    Ok(())
}

#[test]
fn it_starts_only_at_its_root_or_a_pointer_to_that() -> Result<(), Error> {
    static PORT: LazyLock<PreparedPath> = LazyLock::new(|| SITE.prepare("port").unwrap());

    assert_eq!(PORT.get(Value::of(&Any::new(Box::new(site()))))?.to_u64()?, 9);
    assert_eq!(failure(PORT.get(Value::of(&Server { port: 1 }))).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn an_unsized_root_keeps_its_length() -> Result<(), Error> {
    let (ty, slice) = (Type::of::<[u8]>(), Value::of(&[4u8, 2][..]));
    assert_eq!(ty.prepare("")?.get(slice)?.as_bytes()?, [4, 2]);
    assert_eq!(ty.prepare("[1]")?.get(slice)?.to_u64()?, 2);
    Ok(())
}

#[test]
fn any_path_parses_back_from_its_text() -> Result<(), Error> {
    let alphabet: Vec<char> = "a0-_.[]\"'\\ \n\0é\u{301}\u{200b}😀".chars().collect();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..scaled(3000, 30) {
        let segments = (0..rng.u8(..4)).map(|_| {
            let text: String = (0..rng.u8(..4)).filter_map(|_| rng.choice(&alphabet)).collect();
            match rng.u8(..3) {
                0 => Segment::Index(rng.usize(..)),
                1 => Segment::field(text),
                _ => Segment::key(text),
            }
        });
        let path: Path = segments.collect();
        assert_eq!(path.to_string().parse::<Path>()?, path);
    }
    Ok(())
}
