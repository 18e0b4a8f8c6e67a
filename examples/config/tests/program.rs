//! The program, as a user runs it.

use std::process::{Command, Output};

/// Runs a command line of the README, from the root of the repository.
fn run(line: &str) -> Output {
    let (variables, arguments) = line.split_once("cargo run -q -p rtype-config").unwrap();
    Command::new(env!("CARGO_BIN_EXE_rtype-config"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .env_clear()
        .envs(variables.split_whitespace().filter_map(|variable| variable.split_once('=')))
        .args(arguments.split_whitespace().skip(1))
        .output()
        .unwrap()
}

#[test]
fn the_program_answers_as_the_readme_shows_for_either_file() {
    let transcript = include_str!("../README.md").split("```").nth(1).unwrap();
    for transcript in [transcript, &transcript.replace("app.toml", "app.json")] {
        let runs: Vec<_> = transcript.split("$ ").filter_map(|it| it.split_once('\n')).collect();
        assert_eq!(runs.len(), 4);
        for (line, expected) in &runs[1..] {
            let Output { status, stdout, stderr } = run(line);
            let shown = if status.success() { stdout } else { stderr };
            assert_eq!(String::from_utf8(shown).unwrap(), *expected);
        }
    }
}

#[test]
fn a_mistake_fails_with_a_message_and_no_output() {
    for (arguments, expected) in [
        ("absent.toml", "file absent.toml: "),
        ("--set db.pool_size=0", "--set: at `db.pool_size`: it must be at least 1"),
        ("--set", "usage: "),
        ("--sett log=info", "usage: "),
        ("a.toml b.toml", "usage: "),
    ] {
        let output = run(&format!("cargo run -q -p rtype-config -- {arguments}"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(message.starts_with(expected), "{message}");
    }
}
