use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rtype::json::{self, Decoder};
use rtype::{Any, Error, ErrorKind, Reflect};

use super::fault;
use crate::support::scaled;

#[derive(Reflect, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Config {
    pub on: Option<bool>,
    #[serde(alias = "db")]
    pub main_pool: Pool,
    pub labels: BTreeMap<String, u8>,
    #[serde(default = "three")]
    pub retries: u8,
    #[serde(skip_serializing)]
    #[reflect(secret)]
    pub pin: u8,
    #[reflect(secret)]
    pub tokens: BTreeMap<String, u8>,
    pub ratio: f64,
    serial: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(validate = Pool::is_ordered)]
struct Pool {
    pub min: u8,
    pub max: u8,
    #[serde(skip)]
    pub open: u8,
}

impl Pool {
    fn is_ordered(&self) -> Result<(), &'static str> {
        (self.min <= self.max).then_some(()).ok_or("min is above max")
    }
}

const POOL: Pool = Pool { min: 1, max: 4, open: 2 };

fn three() -> u8 {
    3
}

fn config() -> Config {
    let (labels, tokens) = ([("Env".into(), 1)].into(), BTreeMap::new());
    Config {
        on: Some(true),
        main_pool: POOL,
        labels,
        retries: 9,
        pin: 1,
        tokens,
        ratio: f64::INFINITY,
        serial: 7,
    }
}

#[track_caller]
fn merged<T: Reflect + 'static>(mut target: T, patch: &str) -> T {
    json::merge(&mut target, patch).unwrap();
    target
}

#[test]
fn false_absent_and_null_are_three_things() {
    let off = merged(config(), r#"{"on": false}"#);
    assert_eq!(off, Config { on: Some(false), ..config() });
    assert_eq!(merged(off.clone(), "{}"), off);
    assert_eq!(merged(off, r#"{"on": null}"#).on, None);
}

#[test]
fn what_the_patch_does_not_name_stays_even_if_json_cannot_hold_it() {
    let main_pool = Pool { max: 8, ..POOL };
    assert_eq!(merged(config(), r#"{"mainPool": {"max": 8}}"#), Config { main_pool, ..config() });
}

#[test]
fn keys_are_those_that_the_decoder_reads() {
    let changed = merged(
        config(),
        "\u{FEFF} {\"db\": {\"min\": 2, \"open\": 9}, \"p\\u0069n\": 5, \"x\": 1}\r\n",
    );
    assert_eq!(changed, Config { main_pool: Pool { min: 2, ..POOL }, pin: 5, ..config() });
}

#[test]
fn null_removes_an_entry_and_gives_a_field_its_default() {
    let changed =
        merged(config(), r#"{"labels": {"Env": null, "env": 2, "x": null}, "retries": null}"#);
    assert_eq!(changed, Config { labels: [("env".into(), 2)].into(), retries: 3, ..config() });

    #[derive(Reflect)]
    #[serde(default)]
    struct Limits {
        pub low: u8,
        pub high: u8,
    }
    impl Default for Limits {
        fn default() -> Self {
            Self { low: 1, high: 2 }
        }
    }
    let limits = merged(Limits { low: 5, high: 6 }, r#"{"high": null}"#);
    assert_eq!((limits.low, limits.high), (5, 2));
}

#[test]
fn an_error_has_a_path_and_a_position_and_changes_nothing() {
    use ErrorKind::{Duplicate, Invalid, MissingField, Overflow, ReadOnly, Syntax, TypeMismatch};
    for (rest, kind, path, text) in [
        (r#""mainPool": {"max": 300}}"#, Overflow, "mainPool.max", "300}}"),
        (r#""mainPool": {"max": null}}"#, MissingField, "mainPool.max", r#""max":"#),
        (r#""mainPool": {"min": 200}}"#, Invalid, "mainPool", "200}}"),
        (r#""mainPool": [1, true]}"#, TypeMismatch, "mainPool.max", "true]}"),
        (r#""labels": {"a": "b"}}"#, TypeMismatch, r#"labels["a"]"#, r#""b"}}"#),
        (r#""serial": 12}"#, ReadOnly, "serial", "12}"),
        (r#""on": true}"#, Duplicate, "", r#""on": "#),
        (r#""retries": 1,}"#, Syntax, "", ",}"),
    ] {
        let (patch, mut target) = (format!("{{\"on\": null,\n{rest}"), config());
        assert_eq!(
            fault(json::merge(&mut target, &patch), &patch),
            (kind, path.into(), text.into())
        );
        assert_eq!(target, config());
    }
}

#[test]
fn unknown_keys_are_refused_if_the_decoder_or_the_type_says_so() {
    let patch = r#"{"mainPool": {"mxa": 1}}"#;
    let error = Decoder::new().deny_unknown_keys(true).merge(&mut config(), patch).unwrap_err();
    assert!(error.to_string().starts_with("at `mainPool` (line 1, column 15)"), "{error}");
    assert!(error.to_string().ends_with("did you mean `max`?"), "{error}");
    assert_eq!(
        json::merge(&mut (1..2), r#"{"x": 1}"#).unwrap_err().kind(),
        ErrorKind::UnknownField
    );
}

#[test]
fn errors_show_no_secret() {
    for patch in [
        r#"{"pin": 4711}"#,
        r#"{"tokens": {"4711": 4711}}"#,
        r#"{"tokens": {"4711": {"a": 1, "a": 2}}}"#,
    ] {
        let shown = json::merge(&mut config(), patch).unwrap_err().annotate(patch);
        assert!(!shown.contains("4711"), "{shown}");
    }
}

#[test]
fn a_variant_merges_in_place_and_another_keeps_only_the_keys_that_it_has() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "kind", deny_unknown_fields)]
    enum Store {
        Disk { name: char, path: char },
        Cloud { name: char, zone: char },
    }
    let disk = || Store::Disk { name: 'n', path: 'p' };
    assert_eq!(
        merged(disk(), r#"{"kind": "Disk", "path": "q"}"#),
        Store::Disk { name: 'n', path: 'q' }
    );
    assert_eq!(
        merged(disk(), r#"{"kind": "Cloud", "zone": "z"}"#),
        Store::Cloud { name: 'n', zone: 'z' }
    );
    assert_eq!(
        json::merge(&mut disk(), r#"{"kind": "Tape"}"#).unwrap_err().kind(),
        ErrorKind::NotFound
    );
    assert_eq!(
        json::merge(&mut disk(), r#"{"zone": "z"}"#).unwrap_err().kind(),
        ErrorKind::UnknownField
    );

    let ok = || Ok::<Pool, u8>(POOL);
    assert_eq!(merged(ok(), r#"{"Ok": {"min": 0}}"#), Ok(Pool { min: 0, ..POOL }));
    assert_eq!(merged(ok(), r#"{"Err": 1}"#), Err(1));
    assert!(json::merge(&mut ok(), r#"{"Oops": 1}"#).is_err());
    assert!(json::merge(&mut ok(), r#"{"Ok": null}"#).is_err());
    assert_eq!(merged(Ok::<_, u8>(Some(1)), r#"{"Ok": null}"#), Ok(None));
}

#[test]
fn a_checked_conversion_is_not_bypassed() {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    #[serde(try_from = "std::ops::Range<u8>")]
    struct Span {
        start: u8,
        end: u8,
    }
    impl TryFrom<std::ops::Range<u8>> for Span {
        type Error = &'static str;
        fn try_from(range: std::ops::Range<u8>) -> Result<Self, Self::Error> {
            (!range.is_empty())
                .then_some(Self { start: range.start, end: range.end })
                .ok_or("empty")
        }
    }
    let mut span = merged(Span { start: 1, end: 2 }, r#"{"end": 5}"#);
    assert_eq!(json::merge(&mut span, r#"{"start": 9}"#).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(span, Span { start: 1, end: 5 });
}

#[test]
fn a_counted_pointer_is_changed_in_place_unless_others_hold_it_without_a_lock() {
    let alone = Arc::new(POOL);
    let address = Arc::as_ptr(&alone);
    let first = merged(alone, r#"{"max": 5}"#);
    let second = merged(first.clone(), r#"{"max": 6}"#);
    assert_eq!((Arc::as_ptr(&first), first.max), (address, 5));
    assert_eq!(*second, Pool { max: 6, ..POOL });

    let locked = Arc::new(Mutex::new(POOL));
    assert!(Arc::ptr_eq(&locked, &merged(locked.clone(), r#"{"max": 6}"#)));
    assert_eq!(*locked.lock().unwrap(), Pool { max: 6, ..POOL });
}

#[test]
fn null_gives_a_field_its_default_though_the_default_struct_is_not_valid() {
    #[derive(Reflect)]
    #[serde(default)]
    #[reflect(validate = Job::has_name)]
    struct Job {
        pub name: String,
        pub n: u8,
    }
    impl Default for Job {
        fn default() -> Self {
            Self { name: String::new(), n: 4 }
        }
    }
    impl Job {
        fn has_name(&self) -> Result<(), &'static str> {
            if self.name.is_empty() { Err("it has no name") } else { Ok(()) }
        }
    }
    let mut job = merged(Job { name: "a".into(), n: 9 }, r#"{"n": null}"#);
    assert_eq!((&*job.name, job.n), ("a", 4));
    assert_eq!(json::merge(&mut job, r#"{"name": null}"#).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn null_removes_a_key_whose_type_can_also_say_null() -> Result<(), Error> {
    #[derive(Reflect, Default, PartialEq)]
    #[serde(untagged)]
    enum Limit {
        Null,
        Of(u8),
        #[default]
        #[serde(skip)]
        Absent,
    }
    #[derive(Reflect)]
    struct Update {
        #[serde(default, skip_serializing_if = "is_absent")]
        pub limit: Limit,
    }
    fn is_absent(limit: &Limit) -> bool {
        *limit == Limit::Absent
    }
    assert_eq!(
        json::to_string(&merged(Update { limit: Limit::Of(1) }, r#"{"limit": null}"#))?,
        "{}"
    );
    Ok(())
}

#[test]
fn a_quoted_member_is_edited_as_it_is_read_and_written() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    struct Quoted {
        #[tag(json = "c,string")]
        pub c: char,
        #[tag(json = "o,string")]
        pub o: Option<char>,
        #[tag(json = "n,string")]
        pub n: Option<u8>,
    }
    let (old, new) =
        (Quoted { c: 'a', o: None, n: None }, Quoted { c: 'b', o: Some('"'), n: Some(1) });
    assert_eq!(merged(old.clone(), &json::to_string(&new)?), new);
    assert_eq!(
        json::diff(&old, &Quoted { c: 'b', ..old })?,
        r#"[{"op":"replace","path":"/c","value":"b"}]"#
    );
    for refused in [r#"{"c":"a","n":" 1"}"#, r#"{"c":"a","n":"null"}"#, r#"{"c":"\"a\""}"#] {
        assert!(
            json::from_str::<Quoted>(refused).is_err()
                && json::merge(&mut old.clone(), refused).is_err()
        );
    }
    Ok(())
}

#[test]
fn a_key_is_found_in_every_spelling() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    enum Key {
        #[serde(alias = "old")]
        New,
    }
    #[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(untagged)]
    enum Overlapping {
        Text(String),
        Number(u8),
    }
    let map = BTreeMap::from([(Key::New, 1)]);
    assert_eq!(merged(map.clone(), r#"{"old": null}"#), [].into());
    assert_eq!(merged(map, r#"{"old": 2}"#), [(Key::New, 2)].into());
    let map = BTreeMap::from([(Overlapping::Number(1), 1)]);
    assert_eq!(merged(map, r#"{"1": 2}"#), [(Overlapping::Number(1), 2)].into());
    assert_eq!(merged(BTreeMap::from([("a", 1)]), r#"{"a": 2}"#), [("a", 2)].into());
    Ok(())
}

#[test]
fn untyped_data_merges_as_the_rfc_says() -> Result<(), Error> {
    for (old, patch, new) in [
        (
            r#"{"z":1,"a":{"b":2,"c":3}}"#,
            r#"{"a":{"b":null},"y":[null],"x":{"w":null}}"#,
            r#"{"z":1,"a":{"c":3},"y":[null],"x":{}}"#,
        ),
        (r#"{"a":null}"#, r#"{"b":1}"#, r#"{"a":null,"b":1}"#),
        ("[1]", r#"{"a":1,"b":null}"#, r#"{"a":1}"#),
        (r#"{"a":1}"#, "null", "null"),
        ("1", "{}", "{}"),
    ] {
        assert_eq!(json::to_string(&merged(json::from_str::<Any>(old)?, patch))?, new);
    }
    assert_eq!(merged(Any::new(POOL), r#"{"min": 0}"#).take::<Pool>()?, Pool { min: 0, ..POOL });
    Ok(())
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() -> Result<(), Error> {
    let nested = |depth, leaf| format!("{}{leaf}{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    let mut any = merged(json::from_str::<Any>(&nested(128, 1))?, &nested(128, 2));
    assert_eq!(json::to_string(&any)?, nested(128, 2));
    for depth in [129, scaled(100_000, 1000)] {
        assert_eq!(
            json::merge(&mut any, &nested(depth, 3)).unwrap_err().kind(),
            ErrorKind::TooDeep
        );
    }
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_field_with_serde_code_is_read_by_that_code() {
    fn doubled<'de, D: serde::Deserializer<'de>>(source: D) -> Result<u8, D::Error> {
        <u8 as serde::Deserialize>::deserialize(source).map(|number| number * 2)
    }
    #[derive(Reflect)]
    struct Scaled {
        #[serde(deserialize_with = "doubled")]
        pub size: u8,
    }
    assert_eq!(merged(Scaled { size: 0 }, r#"{"size": 4}"#).size, 8);
}
