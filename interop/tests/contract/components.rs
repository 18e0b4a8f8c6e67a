//! One set of definitions for several types.

use rtype::schema::Components;
use rtype::{ErrorKind, Reflect, Type};
use serde_json::json;

use crate::{keys, tree, validator};

#[derive(Reflect)]
struct Point {
    pub x: u8,
}

#[derive(Reflect)]
struct Note {
    pub text: Option<String>,
}

/// Its own keys are the same on both sides.
#[derive(Reflect)]
struct Folder {
    pub at: Point,
    pub shelves: Vec<Shelf>,
}

#[derive(Reflect)]
struct Shelf {
    pub folders: Vec<Folder>,
    pub note: Note,
}

#[derive(Reflect)]
struct Tree {
    pub children: Vec<Tree>,
}

mod other {
    #[derive(rtype::Reflect)]
    pub struct Point {
        pub name: String,
    }
}

#[test]
fn a_type_is_split_only_if_its_sides_differ_in_any_order_of_calls() {
    let types = [Type::of::<Folder>(), Type::of::<Shelf>(), Type::of::<Tree>(), Type::of::<Note>()];
    let mut calls = Vec::from_iter(types.iter().flat_map(|&ty| [(ty, true), (ty, false)]));
    let (mut random, mut first) = (fastrand::Rng::with_seed(1), None);
    for _ in 0..40 {
        random.shuffle(&mut calls);
        let mut components = Components::new();
        for &(ty, reads) in &calls {
            if reads { components.for_reading(ty) } else { components.for_writing(ty) }.unwrap();
        }
        let all = components.finish().unwrap();
        assert_eq!(first.get_or_insert_with(|| all.clone()), &all);
    }
    assert_eq!(
        keys(&tree(&first.unwrap())).join(" "),
        "FolderInput FolderOutput NoteInput NoteOutput Point ShelfInput ShelfOutput Tree"
    );
}

#[test]
fn references_lead_to_the_right_side_and_the_right_namesake() {
    type Both = (Folder, other::Point);
    let mut components = Components::new();
    let read = components.for_reading(Type::of::<Both>()).unwrap();
    let written = components.for_writing(Type::of::<Both>()).unwrap();
    let [read, written] = [read, written].map(|schema| {
        let schemas = tree(&components.finish().unwrap());
        validator(&json!({"allOf": [tree(&schema)], "components": {"schemas": schemas}}))
    });
    let document =
        |note, point| json!([{"at": {"x": 1}, "shelves": [{"folders": [], "note": note}]}, point]);
    let short = document(json!({}), json!({"name": ""}));
    assert!(read.is_valid(&short) && !written.is_valid(&short));
    assert!(written.is_valid(&document(json!({"text": null}), json!({"name": ""}))));
    assert!(!read.is_valid(&document(json!({}), json!({"x": 1}))));
}

#[test]
fn a_failed_call_takes_no_name_and_adds_nothing() {
    #[derive(Reflect)]
    struct Half {
        #[serde(skip_serializing)]
        pub pointer: *const u8,
    }
    #[derive(Reflect)]
    struct Outer {
        pub point: other::Point,
        pub half: Half,
    }
    let mut components = Components::new();
    for _ in 0..2 {
        let error = components.for_reading(Type::of::<Outer>()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_eq!(components.finish().unwrap().to_string(), "{}");
    }
    let point = components.for_reading(Type::of::<Point>()).unwrap();
    assert_eq!(tree(&point), json!({"$ref": "#/components/schemas/Point"}));
    components.for_writing(Type::of::<Outer>()).unwrap();
    assert_eq!(keys(&tree(&components.finish().unwrap())), ["Half", "Outer", "Point", "Point_2"]);
    assert!(components.for_reading(Type::of::<Outer>()).is_err());
}
