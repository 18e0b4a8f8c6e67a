//! Commands, as a user types them.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use rtype::{Reflect, Registry, ValueMut, assert_deep_eq};
use rtype_inspector::scene::{self, Scene};

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Desk {
    pub notes: BTreeMap<String, u8>,
    pub drawer: Option<Box<(u8, String)>>,
    #[reflect(secret)]
    pub keys: BTreeMap<String, String>,
    #[reflect(secret, validate = is_odd)]
    pub pin: u8,
    tidied: u32,
}

fn is_odd(pin: &u8) -> Result<(), &'static str> {
    (pin % 2 == 1).then_some(()).ok_or("it is even")
}

#[rtype::methods]
impl Desk {
    pub fn tidy(&mut self, keep: &[String]) -> Result<(), String> {
        self.tidied += 1;
        self.notes.retain(|note, _| keep.contains(note));
        if self.notes.is_empty() { Err("all gone".into()) } else { Ok(()) }
    }
}

fn desk() -> Desk {
    Desk {
        notes: [("a = \"b\" (c)".into(), 1), ("d".into(), 2)].into(),
        drawer: Some(Box::new((3, "pen".into()))),
        keys: [("hunter1".into(), "hunter2".into())].into(),
        pin: 1,
        tidied: 0,
    }
}

fn run(commands: &str) -> (Desk, String) {
    let (mut desk, mut output) = (desk(), Vec::new());
    rtype_inspector::inspect(
        ValueMut::of(&mut desk),
        &Registry::new(),
        "",
        commands.as_bytes(),
        &mut output,
    )
    .unwrap();
    (desk, String::from_utf8(output).unwrap())
}

#[test]
fn the_program_answers_as_the_readme_shows() {
    let transcript = include_str!("../README.md").split("```").nth(1).unwrap().lines().skip(2);
    let (commands, answers): (Vec<_>, Vec<_>) = transcript.partition(|line| line.starts_with("> "));
    let mut program = Command::new(env!("CARGO_BIN_EXE_rtype-inspector"));
    let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    for command in commands {
        writeln!(child.stdin.as_ref().unwrap(), "{}", &command[2..]).unwrap();
    }
    drop(child.stdin.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), answers.join("\n") + "\n");
}

#[test]
fn a_key_may_contain_what_ends_a_path() {
    let (desk, _) = run(r#"set notes["a = \"b\" (c)"]=9"#);
    assert_eq!(desk.notes["a = \"b\" (c)"], 9);
}

#[test]
fn a_new_key_is_added_to_its_map() {
    let (desk, output) = run(r#"set notes["e"] = 5"#);
    assert_eq!((desk.notes["e"], &*output), (5, "+ notes[\"e\"]: 5\n"));
}

#[test]
fn a_list_looks_through_options_and_pointers() {
    assert_eq!(run("list drawer").1, "0: u8 = 3\n1: String = \"pen\"\n");
}

#[test]
fn undo_takes_back_each_change_even_of_a_method_that_failed() {
    let changes = "set drawer = null\nget\ncall tidy([\"d\"])\ncall tidy([])\n";
    let (changed, _) = run(changes);
    assert_eq!((changed.drawer, changed.notes.len(), changed.tidied), (None, 0, 2));
    let (once, _) = run(&format!("{changes}undo"));
    assert_eq!((once.notes.len(), once.tidied), (1, 1));
    let (restored, output) = run(&format!("{changes}undo\nundo\nundo\ndiff\nundo"));
    assert_eq!(restored, desk());
    assert!(output.ends_with("no changes\nerror: there is nothing to undo\n"), "{output}");
}

#[test]
fn no_command_shows_a_secret() {
    let (desk, output) =
        run("get\nlist\nlist keys\nget keys\nget keys[\"hunter\"]\nset keys = {}\ndiff\nundo");
    assert_eq!(desk.keys.len(), 1);
    assert!(output.contains("~ keys") && !output.contains("hunter"), "{output}");
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    for (command, expected) in [
        ("get ntoes", "did you mean `notes`?"),
        ("set tidied = 1", "private"),
        ("set notes[\"d\"] = 300", "300 does not fit in `u8`"),
        ("set pin = 2", "at `pin`"),
        ("set pin = 300", "expected the JSON of a secret `u8`"),
        ("set notes 3", "expected `set PATH = JSON`"),
        ("call tidy", "expected `call PATH.METHOD(JSON, ..)`"),
        ("call tidy()", "wrong number of arguments for `fn tidy("),
        ("call tidy(1)", "`keep: &[String]`"),
        ("call tidey([])", "did you mean `tidy`?"),
        ("undo all", "try `help`"),
    ] {
        let (after, output) = run(command);
        assert!(output.starts_with("error: ") && output.contains(expected), "{output}");
        assert_eq!(after, desk());
    }
}

#[test]
fn a_line_that_is_not_utf8_does_not_end_the_run() {
    let (input, mut output) = (&b"get caf\xe9\nget"[..], Vec::new());
    rtype_inspector::inspect(ValueMut::of(&mut 7), &Registry::new(), "", input, &mut output)
        .unwrap();
    assert_eq!(output, b"error: the line is not UTF-8\n7\n");
}

#[test]
fn nothing_runs_after_quit() {
    assert_eq!(run("\u{feff}quit\r\nset drawer = null"), (desk(), String::new()));
}

fn edit(scene: &mut Scene, commands: &str) -> String {
    let (value, mut output) = (ValueMut::of_static(scene), Vec::new());
    rtype_inspector::inspect(value, &scene::registry(), "", commands.as_bytes(), &mut output)
        .unwrap();
    String::from_utf8(output).unwrap()
}

const EDITS: &str = r#"set entities[0].components[0].points[1] = {"x": 4, "y": 5, "z": 6}
set entities[0].components[0].material.roughness = 1
remove entities[1]
add entities[0].components = Light
call entities[0].components[0].scale(2)
load old-scene.json
"#;

#[test]
fn edits_of_a_scene_are_undone_and_redone() {
    let [mut edited, mut undone, mut redone] = [(); 3].map(|()| scene::sample());
    let undo = "undo\n".repeat(6);
    let output = edit(&mut edited, EDITS)
        + &edit(&mut undone, &format!("{EDITS}{undo}"))
        + &edit(&mut redone, &format!("{EDITS}{undo}{}", "redo\n".repeat(6)));
    assert!(!output.contains("error") && !output.contains("no changes"), "{output}");
    assert_deep_eq!(undone, scene::sample());
    assert_deep_eq!(redone, edited);

    // The two meshes still share their material.
    let commands = "set entities[0].components[0].material.roughness = 0
        get entities[1].components[0].material.roughness";
    assert!(edit(&mut undone, commands).ends_with("\n0.0\n"));
}

#[test]
fn a_new_change_leaves_nothing_to_redo() {
    assert!(run("set pin = 3\nundo\nset pin = 5\nredo").1.ends_with("there is nothing to redo\n"));
}

#[test]
fn no_command_gets_past_the_limits() {
    for command in [
        "set entities[2].components[0].power = 101",
        r#"set entities[2]["components"][0]["power"] = -1"#,
        r#"set entities[0].components[0].material = {"roughness": 2}"#,
        "call entities[2].components[0].brighten(10)",
    ] {
        let mut scene = scene::sample();
        let output = edit(&mut scene, command);
        assert!(output.contains("is out of its limits"), "{command}: {output}");
        assert_deep_eq!(scene, scene::sample());
    }
}

#[test]
fn an_old_file_is_saved_with_new_names_and_its_unknown_component() {
    let file = format!("{}/scene.json", env!("CARGO_TARGET_TMPDIR"));
    let (mut scene, mut again) = (scene::sample(), scene::sample());
    assert_eq!(edit(&mut scene, &format!("load old-scene.json\nsave {file}")), "loaded\nsaved\n");
    let saved = std::fs::read_to_string(&file).unwrap();
    assert!(saved.contains(r#"{"Light":"#) && !saved.contains("Lamp"), "{saved}");
    assert!(saved.contains(r#"{"Fog":{"density":0.25}}"#), "{saved}");
    assert_eq!(edit(&mut again, &format!("load {file}")), "loaded\n");
    assert_deep_eq!(again, scene);
}
