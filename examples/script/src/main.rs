//! Runs the script in the given file on a small game.

#![forbid(unsafe_code)]

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use rtype::Reflect;
use rtype_script::{Handle, Script};

#[derive(Reflect)]
struct World {
    pub units: Vec<Unit>,
}

#[derive(Reflect)]
struct Unit {
    pub name: String,
    pub hp: u8,
    pub power: u8,
}

#[rtype::methods]
impl World {
    pub fn find_mut(&mut self, name: &str) -> Option<&mut Unit> {
        self.units.iter_mut().find(|unit| unit.name == name)
    }

    pub fn each(&self, visit: &dyn Fn(&Unit)) {
        self.units.iter().for_each(visit);
    }
}

#[rtype::methods]
impl Unit {
    pub fn attack(&self, target: &mut Self) -> Result<u8, String> {
        if target.hp == 0 {
            return Err(format!("{} is down", target.name));
        }
        target.hp = target.hp.saturating_sub(self.power);
        Ok(target.hp)
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let file = env::args().nth(1).ok_or("usage: rtype-script FILE")?;
    let unit = |name: &str, power| Unit { name: name.into(), hp: 10, power };
    let world = Handle::new(World { units: vec![unit("a", 4), unit("b", 2)] });
    let _ = Script::compile(&fs::read_to_string(file)?)?.run(&[("world", &world)])?;
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
