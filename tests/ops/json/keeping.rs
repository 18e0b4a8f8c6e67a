//! What a merge or patch does not name keeps its value and its sharing, or the edit is refused.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use fastrand::Rng;
use rtype::{Error, ErrorKind, Reflect, json};

use crate::failure;
use crate::support::scaled;

#[derive(Reflect, Clone, Debug, PartialEq)]
struct User {
    pub name: char,
    #[serde(skip)]
    pub hash: u8,
}

/// It cannot be cloned.
#[derive(Reflect)]
struct Closed {
    pub name: char,
    #[serde(skip)]
    hash: u8,
}

fn users<T, C: FromIterator<T>>(make: impl Fn(char, u8) -> T) -> C {
    ['a', 'b', 'c'].into_iter().zip(1..).map(|(name, hash)| make(name, hash)).collect()
}

#[derive(Reflect)]
struct Raw {
    pub port: u16,
    #[serde(default)]
    pub password: String,
}

macro_rules! converted {
    ($name:ident { $($field:tt)* } |$raw:ident| $($init:tt)*) => {
        #[derive(Reflect, Debug)]
        #[serde(from = "Raw")]
        struct $name { $($field)* }

        impl From<Raw> for $name {
            fn from($raw: Raw) -> Self {
                Self { port: $raw.port, $($init)* }
            }
        }
    };
}

#[test]
fn a_converted_value_keeps_what_it_does_not_write() -> Result<(), Error> {
    converted!(Config {
        pub port: u16,
        #[serde(skip_serializing)] pub password: String,
        #[serde(skip)] pub hits: Rc<Cell<u8>>,
        #[serde(skip)] pub next_port: u16,
    } |raw| next_port: raw.port + 1, password: raw.password, hits: Rc::default());

    let hits = Rc::new(Cell::new(5));
    let mut config = Config { port: 1, password: "pw".into(), hits: hits.clone(), next_port: 2 };
    json::merge(&mut config, r#"{"port": 7}"#)?;
    assert_eq!((config.port, &*config.password, config.next_port), (7, "pw", 8));
    assert!(Rc::ptr_eq(&config.hits, &hits) && hits.get() == 5);
    json::merge(&mut config, r#"{"password": ""}"#)?;
    assert_eq!((config.port, &*config.password), (7, ""));

    config.next_port = 99;
    assert_eq!(
        failure(json::merge(&mut config, r#"{"port": 9}"#)),
        (ErrorKind::Conflict, "next_port".into())
    );
    Ok(())
}

#[test]
fn a_conversion_that_would_lose_a_part_is_refused_by_its_name() -> Result<(), Error> {
    converted!(Private { port: u16, #[serde(skip_serializing)] password: String } |raw| password: raw.password);
    converted!(Unseen { pub port: u16, #[reflect(skip)] pub password: String } |raw| password: raw.password);

    let (mut private, expected) =
        (Private { port: 1, password: "pw".into() }, (ErrorKind::Conflict, "password".to_owned()));
    assert_eq!(failure(json::merge(&mut private, r#"{"port": 2}"#)), expected);
    json::merge(&mut private, r#"{"port": 2, "password": "new"}"#)?;
    assert_eq!((private.port, &*private.password), (2, "new"));
    let mut unseen = Unseen { port: 1, password: "pw".into() };
    assert_eq!(failure(json::merge(&mut unseen, r#"{"port": 2}"#)), expected);
    assert_eq!((unseen.port, &*unseen.password), (1, "pw"));
    Ok(())
}

#[test]
fn a_value_that_its_validator_refuses_can_be_mended() -> Result<(), Error> {
    converted!(Config {
        #[reflect(validate = is_set)] pub port: u16,
        #[serde(skip_serializing)] pub password: String,
    } |raw| password: raw.password);
    fn is_set(port: &u16) -> Result<(), &'static str> {
        (*port > 0).then_some(()).ok_or("it is not set")
    }
    let mut config = Config { port: 0, password: "pw".into() };
    json::merge(&mut config, r#"{"port": 2}"#)?;
    assert_eq!((config.port, &*config.password), (2, "pw"));
    Ok(())
}

#[test]
fn another_variant_takes_over_what_both_have() -> Result<(), Error> {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Auth {
        Basic {
            user: User,
            #[serde(skip_serializing)]
            password: String,
            #[serde(skip)]
            tries: u8,
        },
        Digest {
            user: User,
            #[serde(skip_serializing)]
            password: String,
            #[serde(skip)]
            tries: u8,
        },
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "type", content = "user")]
    enum Role {
        Guest(User),
        Admin(Box<User>),
    }
    let user = |name| User { name, hash: 7 };
    let mut auth = Auth::Basic { user: user('a'), password: "pw".into(), tries: 3 };
    json::merge(&mut auth, r#"{"type": "Digest", "user": {"name": "b"}}"#)?;
    assert_eq!(auth, Auth::Digest { user: user('b'), password: "pw".into(), tries: 3 });
    let mut role = Role::Guest(user('a'));
    json::patch(&mut role, r#"[{"op": "replace", "path": "/type", "value": "Admin"}]"#)?;
    assert_eq!(role, Role::Admin(user('a').into()));
    Ok(())
}

#[test]
fn what_cannot_be_cloned_moves_within_its_collection_and_is_refused_elsewhere() -> Result<(), Error>
{
    let list: Vec<_> = users(|name, hash| Closed { name, hash });
    let map: BTreeMap<_, _> = users(|name, hash| (name, Closed { name, hash }));
    let mut both = (list, map);
    json::patch(
        &mut both,
        r#"[{"op": "move", "from": "/0/0", "path": "/0/1"},
        {"op": "replace", "path": "/0/1/name", "value": "A"}, {"op": "move", "from": "/1/a", "path": "/1/z"}]"#,
    )?;
    assert!(both.0.iter().map(|it| (it.name, it.hash)).eq([('b', 2), ('A', 1), ('c', 3)]));
    assert_eq!(both.1[&'z'].hash, 1);
    let across = json::patch(&mut both, r#"[{"op": "move", "from": "/1/z", "path": "/0/0"}]"#);
    assert_eq!(failure(across), (ErrorKind::Conflict, "[0][0].hash".into()));
    assert_eq!((both.0.len(), both.1.len()), (3, 3));
    Ok(())
}

#[test]
fn a_newtype_keeps_its_other_fields_and_a_weak_pointer_its_target() -> Result<(), Error> {
    #[derive(Reflect)]
    #[serde(transparent)]
    struct Counted {
        pub value: u8,
        #[serde(skip)]
        pub reads: u8,
    }
    let target = Rc::new(RefCell::new(1));
    let mut pair: (_, Weak<RefCell<u8>>) =
        (Some(Counted { value: 1, reads: 9 }), Rc::downgrade(&target));
    json::patch(
        &mut pair,
        r#"[{"op": "replace", "path": "/0", "value": 2}, {"op": "replace", "path": "/1", "value": 3}]"#,
    )?;
    assert_eq!(pair.0.map(|it| (it.value, it.reads)), Some((2, 9)));
    assert_eq!(pair.1.upgrade().map(|it| it.take()), Some(3));
    Ok(())
}

#[test]
fn a_shared_value_is_edited_in_a_copy_that_keeps_and_shares_the_rest() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Db {
        pub pool: u8,
        #[reflect(skip)]
        pub connections: Vec<u32>,
        pub hits: Rc<Cell<u8>>,
    }
    #[derive(Reflect)]
    struct Unseen {
        pub pool: u8,
        #[reflect(skip)]
        _connections: Vec<u32>,
    }
    let mut db = Rc::new(Db { pool: 1, connections: vec![1, 2], hits: Rc::default() });
    let worker = db.clone();
    json::merge(&mut db, r#"{"hits": 4}"#)?;
    assert!(Rc::ptr_eq(&db, &worker));
    json::merge(&mut db, r#"{"pool": 3, "hits": 5}"#)?;
    assert_eq!((db.pool, worker.pool, worker.hits.get()), (3, 1, 5));
    assert!(db.connections == [1, 2] && Rc::ptr_eq(&db.hits, &worker.hits));

    let unseen = Rc::new(Unseen { pool: 1, _connections: vec![1] });
    let refused = json::merge(&mut unseen.clone(), r#"{"pool": 3}"#);
    assert_eq!(failure(refused), (ErrorKind::ReadOnly, "_connections".into()));
    Ok(())
}

#[test]
fn nested_untagged_variants_all_change_without_doubling_the_work() -> Result<(), Error> {
    #[derive(Reflect)]
    #[serde(untagged)]
    enum Chain {
        Number { next: Option<Box<Chain>>, value: u8 },
        Flag { next: Option<Box<Chain>>, value: bool },
    }
    let nest = |value| {
        format!("{}null{}", r#"{"next":"#.repeat(40), format!(r#","value":{value}}}"#).repeat(40))
    };
    let mut chain: Chain = json::from_str(&nest("1"))?;
    json::merge(&mut chain, &nest("true"))?;
    assert_eq!(json::to_string(&chain)?, nest("true"));
    Ok(())
}

#[test]
fn wherever_random_moves_take_a_value_it_keeps_its_hidden_state_and_its_cell() -> Result<(), Error>
{
    #[derive(Reflect)]
    struct Guest {
        pub id: u8,
        pub note: u8,
        pub visits: Rc<Cell<u8>>,
        #[serde(skip)]
        pub hash: u8,
    }
    #[derive(Reflect)]
    struct Hotel {
        pub queue: Vec<Guest>,
        pub frozen: Box<[Guest]>,
        pub shared: Rc<Vec<Box<Guest>>>,
        pub rooms: BTreeMap<u8, Vec<Guest>>,
    }
    let lists = ["/queue", "/frozen", "/shared", "/rooms/0", "/rooms/1"];
    let mut applied = 0;
    for seed in 0..scaled(500, 10) {
        let (rng, cells) = (&mut Rng::with_seed(seed), [(); 8].map(|()| Rc::new(Cell::new(0))));
        let guest =
            |id: u8| Guest { id, note: 0, visits: cells[usize::from(id)].clone(), hash: id + 100 };
        let mut hotel = Hotel {
            queue: [0, 1].map(guest).into(),
            frozen: [2, 3].map(guest).into(),
            shared: Rc::new([4, 5].map(guest).map(Box::new).into()),
            rooms: [(0, [6, 7].map(guest).into())].into(),
        };
        let (_outside, before, mut untyped) =
            (hotel.shared.clone(), json::to_string(&hotel)?, json::to_value(&hotel)?);
        let operations = (0..rng.usize(1..5)).map(|_| {
            let [from, path] =
                [(); 2].map(|()| format!("{}/{}", rng.choice(lists).unwrap(), rng.usize(..2)));
            match rng.u8(..6) {
                0 => format!(r#"{{"op": "replace", "path": "{path}/note", "value": 1}}"#),
                1 => format!(r#"{{"op": "replace", "path": "{path}/visits", "value": 1}}"#),
                _ => format!(r#"{{"op": "move", "from": "{from}", "path": "{path}"}}"#),
            }
        });
        let patch = format!(
            r#"[{{"op": "add", "path": "/rooms/1", "value": []}}, {}]"#,
            Vec::from_iter(operations).join(",")
        );
        let is_valid = json::patch(&mut untyped, &patch).is_ok();
        assert_eq!(json::patch(&mut hotel, &patch).is_ok(), is_valid, "{patch}");
        assert_eq!(
            json::to_string(&hotel)?,
            if is_valid { json::to_string(&untyped)? } else { before },
            "{patch}"
        );
        let boxed = hotel.shared.iter().map(|it| &**it);
        for guest in hotel
            .queue
            .iter()
            .chain(&hotel.frozen)
            .chain(boxed)
            .chain(hotel.rooms.values().flatten())
        {
            assert!(
                guest.hash == guest.id + 100
                    && Rc::ptr_eq(&guest.visits, &cells[usize::from(guest.id)]),
                "{patch}"
            );
        }
        applied += usize::from(is_valid);
    }
    assert!(applied > scaled(200, 0), "{applied}");
    Ok(())
}

#[test]
fn the_copy_of_a_shared_target_keeps_a_skipped_field_and_its_sharing() {
    #[derive(Reflect)]
    struct Pool {
        pub size: u8,
        #[reflect(skip)]
        pub sockets: Vec<u32>,
        pub hits: Rc<Cell<u8>>,
    }
    let old = Rc::new(Pool { size: 1, sockets: vec![7], hits: Rc::default() });
    let mut new = old.clone();
    json::merge(&mut new, r#"{"size": 3}"#).unwrap();
    assert_eq!((old.size, new.size, &*new.sockets), (1, 3, &[7][..]));
    assert!(Rc::ptr_eq(&old.hits, &new.hits));
}
