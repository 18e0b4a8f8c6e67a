//! The same text on every call.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use indexmap::IndexSet;
use rtype::{Reflect, schema};
use serde_json::json;
use uuid::Uuid;

use crate::reading;

fn counter() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

static SECONDS: AtomicU64 = AtomicU64::new(100);

fn seconds() -> u64 {
    SECONDS.load(Relaxed)
}

fn today() -> Option<chrono::NaiveDate> {
    chrono::NaiveDate::from_ymd_opt(2020, 1, 2)
}

fn port() -> u16 {
    80
}

#[test]
fn a_fresh_default_never_changes_the_text() {
    #[derive(Reflect)]
    struct Record {
        #[serde(default = "counter")]
        pub serial: u64,
        #[serde(default = "seconds")]
        pub seconds: u64,
        #[serde(default = "today")]
        pub day: Option<chrono::NaiveDate>,
        #[serde(default = "SystemTime::now")]
        pub time: SystemTime,
        #[reflect(default = Uuid::from_u128(seconds().into()))]
        pub id: Uuid,
        #[reflect(default = const { Uuid::nil() })]
        pub parent: Uuid,
        #[serde(default)]
        pub links: Vec<Uuid>,
        #[serde(default = "port")]
        pub port: u16,
    }
    let first = schema::of::<Record>().unwrap();
    SECONDS.fetch_add(1, Relaxed);
    assert_eq!(schema::of::<Record>().unwrap(), first);

    let properties = &reading::<Record>()["properties"];
    for key in ["serial", "day", "time", "id"] {
        assert_eq!(properties[key].get("default"), None, "{key}");
    }
    assert_eq!(properties["parent"]["default"], Uuid::nil().to_string());
    assert_eq!(properties["links"]["default"], json!([]));
    assert_eq!(properties["port"]["default"], 80);
}

#[test]
fn hashed_sets_and_maps_are_sorted_and_other_orders_are_kept() {
    fn all<C: FromIterator<u8>>() -> C {
        (0..12).rev().collect()
    }
    #[derive(Reflect)]
    enum External {
        Of(HashSet<u8>, Vec<u8>),
    }
    #[derive(Reflect)]
    #[serde(tag = "is")]
    enum Internal {
        Of { set: HashSet<u8> },
    }
    #[derive(Reflect)]
    #[serde(default)]
    struct Lists {
        pub hashed: Option<HashSet<u8>>,
        pub sorted: BTreeSet<u8>,
        pub indexed: IndexSet<u8>,
        pub map: HashMap<char, Vec<HashSet<u8>>>,
        pub external: External,
        pub internal: Internal,
    }
    impl Default for Lists {
        fn default() -> Self {
            Self {
                hashed: Some(all()),
                sorted: all(),
                indexed: all(),
                map: ('a'..='h').map(|key| (key, vec![all()])).collect(),
                external: External::Of(all(), all()),
                internal: Internal::Of { set: all() },
            }
        }
    }
    let (up, down) = (Vec::from_iter(0..12), all::<Vec<u8>>());
    let map = BTreeMap::from_iter(('a'..='h').map(|key| (key, [&up])));
    let text = schema::of::<Lists>().unwrap().to_string();
    assert!(text.contains(&serde_json::to_string(&map).unwrap()), "{text}");
    let properties = &reading::<Lists>()["properties"];
    assert_eq!(
        json!(
            ["hashed", "sorted", "indexed", "external", "internal"]
                .map(|key| &properties[key]["default"])
        ),
        json!([up, up, down, {"Of": [up, down]}, {"is": "Of", "set": up}])
    );
}
