//! Commands, as a user types them.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use rtype::{Reflect, ValueMut};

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
    rtype_inspector::inspect(ValueMut::of(&mut desk), "", commands.as_bytes(), &mut output)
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
    rtype_inspector::inspect(ValueMut::of(&mut 7), "", input, &mut output).unwrap();
    assert_eq!(output, b"error: the line is not UTF-8\n7\n");
}

#[test]
fn nothing_runs_after_quit() {
    assert_eq!(run("\u{feff}quit\r\nset drawer = null"), (desk(), String::new()));
}
