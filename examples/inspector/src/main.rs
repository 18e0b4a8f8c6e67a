//! Inspects a sample scene.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use rtype::ValueMut;
use rtype_inspector::{inspect, scene};

fn main() -> ExitCode {
    let (mut scene, registry) = (scene::sample(), scene::registry());
    let (input, output) = (io::stdin().lock(), io::stdout().lock());
    let prompt = if input.is_terminal() { "> " } else { "" };
    match inspect(ValueMut::of_static(&mut scene), &registry, prompt, input, output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
