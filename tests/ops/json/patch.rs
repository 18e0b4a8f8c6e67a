use std::collections::{BTreeMap, HashSet};

use rtype::{Any, Error, ErrorKind, Reflect, json};

use super::fault;

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Board {
    pub title: String,
    pub draft: Option<String>,
    #[serde(rename = "open")]
    #[reflect(validate = are_few)]
    pub cards: Vec<Card>,
    #[serde(skip_serializing)]
    pub key: u8,
    #[reflect(secret)]
    pub tokens: BTreeMap<String, u16>,
    ids: Vec<u8>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Card {
    pub id: u8,
    #[serde(skip)]
    pub views: u8,
}

fn are_few(cards: &[Card]) -> Result<(), &'static str> {
    (cards.len() <= 3).then_some(()).ok_or("too many cards")
}

fn board() -> Board {
    Board {
        title: "old".into(),
        draft: Some("new".into()),
        cards: [1, 2, 3].map(|id| Card { id, views: id * 10 }).into(),
        key: 5,
        tokens: [("4711".into(), 4711)].into(),
        ids: vec![1],
    }
}

#[test]
fn a_patch_that_fails_after_a_move_that_overwrote_a_value_changes_nothing() {
    use ErrorKind::{
        Conflict, Invalid, MissingField, NotFound, ReadOnly, TypeMismatch, UnknownField,
    };
    for (third, kind, path, text) in [
        (r#""test", "path": "/title", "value": "old""#, Conflict, "title", r#""/titl"#),
        (r#""remove", "path": "/open/7""#, NotFound, "open", r#""/open"#),
        (r#""test", "path": "/key", "value": 5"#, NotFound, "key", r#""/key""#),
        (r#""remove", "path": "/open/0/id""#, MissingField, "open[0].id", r#""/open"#),
        (
            r#""add", "path": "/open/1", "value": {"id": true}"#,
            TypeMismatch,
            "open[1].id",
            "true}}",
        ),
        (r#""add", "path": "/titel", "value": 1"#, UnknownField, "", r#""/tite"#),
        (r#""add", "path": "/ids/-", "value": 2"#, ReadOnly, "ids", "2}]"),
        (
            r#""add", "path": "/open", "value": [{"id":1},{"id":1},{"id":1},{"id":1}]"#,
            Invalid,
            "open",
            r#"[{"id""#,
        ),
        (r#""add", "path": "/a~2", "value": 1"#, Invalid, "", r#""/a~2""#),
        (r#""mvoe", "path": """#, Invalid, "", r#""mvoe""#),
    ] {
        let patch = format!(
            r#"[{{"op": "move", "from": "/draft", "path": "/title"}},
                {{"op": "remove", "path": "/open/0"}}, {{"op": {third}}}]"#
        );
        let mut target = board();
        assert_eq!(
            fault(json::patch(&mut target, &patch), &patch),
            (kind, path.into(), text.into())
        );
        assert_eq!(target, board());
    }
}

#[test]
fn only_the_result_must_suit_the_type() -> Result<(), Error> {
    let mut target = board();
    let swap = r#"[{"op": "move", "from": "/title", "path": "/spare"},
        {"op": "move", "from": "/draft", "path": "/title"},
        {"op": "move", "from": "/spare", "path": "/draft"},
        {"op": "add", "path": "/key", "value": 6}]"#;
    json::patch(&mut target, swap)?;
    assert_eq!(target, Board { title: "new".into(), draft: Some("old".into()), key: 6, ..board() });
    Ok(())
}

#[test]
fn a_removed_key_reads_as_an_absent_one_and_not_as_null() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Job {
        #[serde(default = "hour")]
        pub timeout: Option<u8>,
        pub done: (),
    }
    fn hour() -> Option<u8> {
        Some(60)
    }
    let mut job = Job { timeout: Some(1), done: () };
    json::patch(&mut job, r#"[{"op": "remove", "path": "/timeout"}]"#)?;
    assert_eq!(job.timeout, Some(60));
    let error = json::patch(&mut job, r#"[{"op": "remove", "path": "/done"}]"#).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingField);
    json::merge(&mut job, r#"{"timeout": null}"#)?;
    assert_eq!(job.timeout, None);
    Ok(())
}

#[test]
fn elements_keep_their_skipped_fields_when_they_shift_or_move() -> Result<(), Error> {
    let mut target = board();
    let patch = r#"[{"op": "test", "path": "/open/2/id", "value": 3.0},
        {"op": "move", "from": "/open/2", "path": "/open/0"},
        {"op": "replace", "path": "/open/2/id", "value": 9}]"#;
    json::patch(&mut target, patch)?;
    let cards: Vec<_> = target.cards.iter().map(|card| (card.id, card.views)).collect();
    assert_eq!(cards, [(3, 30), (1, 10), (9, 20)]);
    Ok(())
}

#[test]
fn errors_show_no_secret_but_a_diff_carries_it() -> Result<(), Error> {
    for operation in [
        r#""test", "path": "/tokens/4711", "value": 1"#,
        r#""remove", "path": "/tokens/47110""#,
        r#""remove", "path": "/tokens/4711/4711""#,
        r#""copy", "from": "/tokens/4711", "path": "/key""#,
        r#""move", "from": "/tokens/4711", "path": "/open/0/id""#,
    ] {
        let patch = format!(r#"[{{"op": {operation}}}]"#);
        let shown = json::patch(&mut board(), &patch).unwrap_err().annotate(&patch);
        assert!(!shown.contains("4711"), "{shown}");
    }
    let emptied = Board { tokens: BTreeMap::new(), ..board() };
    assert_eq!(
        json::diff(&emptied, &board())?,
        r#"[{"op":"add","path":"/tokens/4711","value":4711}]"#
    );
    Ok(())
}

#[test]
fn diffs_of_awkward_keys_and_of_bare_integers_apply() -> Result<(), Error> {
    let map = |n| BTreeMap::from(["a/b", "~", "x.y"].map(|key| (key.to_owned(), n)));
    let (patch, mut target) = (json::diff(&map(1), &map(2))?, map(1));
    assert!(
        [r#""/a~1b""#, r#""/~0""#, r#""/x.y""#].iter().all(|path| patch.contains(path)),
        "{patch}"
    );
    json::patch(&mut target, &patch)?;
    assert_eq!(target, map(2));

    let mut number = 1_u128;
    json::patch(&mut number, &json::diff(&1_u128, &u128::MAX)?)?;
    assert_eq!(number, u128::MAX);
    Ok(())
}

#[test]
fn the_diff_of_a_set_does_not_depend_on_its_order() -> Result<(), Error> {
    let set = |end| (0..end).collect::<HashSet<u8>>();
    assert_eq!(json::diff(&set(50), &set(50))?, "[]");
    let mut target = set(50);
    json::patch(&mut target, &json::diff(&set(50), &set(49))?)?;
    assert_eq!(target, set(49));
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_small_patch_cannot_make_a_huge_or_endless_document() -> Result<(), Error> {
    let repeated = |operations: &str, count| format!("[{}]", vec![operations; count].join(","));
    let mut any: Any = json::from_str(&format!(r#"{{"a": ["{}"]}}"#, "x".repeat(100_000)))?;
    let doubling = repeated(r#"{"op": "copy", "from": "/a", "path": "/a/-"}"#, 60);
    assert_eq!(json::patch(&mut any, &doubling).unwrap_err().kind(), ErrorKind::TooLarge);
    let sinking = r#"{"op": "add", "path": "/b", "value": []},
        {"op": "move", "from": "/a", "path": "/b/0"}, {"op": "move", "from": "/b", "path": "/a"}"#;
    assert_eq!(
        json::patch(&mut any, &repeated(sinking, 5000)).unwrap_err().kind(),
        ErrorKind::TooDeep
    );
    Ok(())
}
