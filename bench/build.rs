//! Writes the types of the `mix` cases.

use std::path::Path;
use std::{env, fs, io};

#[path = "src/driver/structs.rs"]
mod structs;

const TYPES: usize = 48;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/driver/structs.rs");
    let (mut items, mut fields) = (String::new(), String::new());
    for structs::Struct { name, source, json } in structs::generate(TYPES) {
        items += &source;
        fields += &format!("{}: {name} = {json:?},\n", name.to_lowercase());
    }
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let source = format!("documents! {{\n{items}}}\nmix! {{\n{TYPES}:\n{fields}}}\n");
    fs::write(Path::new(&folder).join("mix.rs"), source)
}
