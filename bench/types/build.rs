//! Writes the documents' structs with the derives and attributes that each library needs.
//!
//! There is one definition of each struct, with serde's attributes. zerompk has attributes of its
//! own, and wants each key as a literal, which a `macro_rules!` cannot make from a field's name.

use std::path::Path;
use std::{env, fs, io};

const CORPORA: &str = "../../tests/conformance/corpus_types.rs";
const CAMEL_CASE: &str = r#"#[serde(rename_all = "camelCase")]"#;
const OMIT_NONE: &str = r#"#[serde(skip_serializing_if = "Option::is_none")]"#;

struct Struct {
    name: String,
    fields: Vec<Field>,
}

#[derive(Clone)]
struct Field {
    name: String,
    ty: String,
    key: String,
    omits_none: bool,
}

fn main() -> io::Result<()> {
    let read = |path: &str| {
        println!("cargo::rerun-if-changed={path}");
        fs::read_to_string(path)
    };
    let corpora = read(CORPORA)?;
    let corpus = |name: &str| {
        let found = corpora.split("pub mod ").find(|module| module.starts_with(name));
        parse(found.expect("the corpus has a module"))
    };
    let (twitter, fhir) = (corpus("twitter"), parse(&read("definitions/fhir.rs")?));
    let modules = [
        module("twitter_full", &full(&twitter)),
        module("twitter", &twitter),
        module("citm", &corpus("citm")),
        module("canada", &corpus("canada")),
        module("fhir_full", &full(&fhir)),
        module("fhir", &fhir),
        module("golang", &parse(&read("definitions/golang.rs")?)),
        module("message", &parse(&read("../src/cases/message.rs")?)),
    ];
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("types.rs"), modules.concat())
}

/// The structs of a source that has one attribute or field on each line.
fn parse(source: &str) -> Vec<Struct> {
    let mut structs: Vec<Struct> = Vec::new();
    let (mut attribute, mut is_camel_case) = (None, false);
    for line in source.lines().map(str::trim) {
        if line.starts_with("#[serde") {
            assert!([CAMEL_CASE, OMIT_NONE].contains(&line), "unknown attribute `{line}`");
            attribute = Some(line);
        } else if let Some(rest) = line.strip_prefix("pub struct ") {
            is_camel_case = attribute.take() == Some(CAMEL_CASE);
            structs.push(Struct { name: rest.trim_end_matches(" {").into(), fields: Vec::new() });
        } else if let Some((name, ty)) = line.strip_prefix("pub ").and_then(|f| f.split_once(": "))
        {
            let key = name.trim_start_matches("r#");
            structs.last_mut().expect("a field is in a struct").fields.push(Field {
                name: name.into(),
                ty: ty.trim_end_matches(',').replace("BTreeMap", "std::collections::BTreeMap"),
                key: if is_camel_case { camel_case(key) } else { key.into() },
                omits_none: attribute.take() == Some(OMIT_NONE),
            });
        }
    }
    structs
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..])
}

/// The same structs, with no field left out.
fn full(structs: &[Struct]) -> Vec<Struct> {
    let kept = |field: &Field| Field { omits_none: false, ..field.clone() };
    let copy = |Struct { name, fields }: &Struct| Struct {
        name: name.clone(),
        fields: fields.iter().map(kept).collect(),
    };
    structs.iter().map(copy).collect()
}

fn module(name: &str, structs: &[Struct]) -> String {
    let omits = structs.iter().flat_map(|item| &item.fields).any(|field| field.omits_none);
    let mut items: String = structs.iter().map(|item| definition(item, !omits)).collect();
    if !name.ends_with("_full") {
        items.extend(structs.iter().map(by_hand));
    }
    format!("pub mod {name} {{\n{items}}}\n")
}

fn definition(Struct { name, fields }: &Struct, has_zerompk: bool) -> String {
    let for_peers = |attributes: &str| format!("#[cfg_attr(feature = \"peers\", {attributes})]\n");
    let mut source = String::from("#[derive(Clone, PartialEq)]\n");
    source += "#[cfg_attr(feature = \"rtype\", derive(rtype::Reflect))]\n";
    source += &for_peers("derive(serde::Serialize, serde::Deserialize)");
    if has_zerompk {
        source += &for_peers("derive(zerompk::ToMessagePack, zerompk::FromMessagePack)");
        source += &for_peers("msgpack(map)");
    }
    source += &format!("pub struct {name} {{\n");
    for Field { name, ty, key, omits_none } in fields {
        source += &format!("#[serde(rename = {key:?})]\n");
        if has_zerompk {
            source += &for_peers(&format!("msgpack(key = {key:?})"));
        }
        source += &format!("{} pub {name}: {ty},\n", if *omits_none { OMIT_NONE } else { "" });
    }
    source + "}\n"
}

/// What the author of a struct would write for a logger that has no reflection.
fn by_hand(Struct { name, fields }: &Struct) -> String {
    let call = |Field { name, key, omits_none, .. }: &Field| match omits_none {
        true => format!("if let Some(value) = &self.{name} {{ value.append({key:?}, line); }}\n"),
        false => format!("self.{name}.append({key:?}, line);\n"),
    };
    let calls: String = fields.iter().map(call).collect();
    format!(
        "impl crate::by_hand::Object for {name} {{
            fn fields(&self, line: &mut impl crate::by_hand::Line) {{
                use crate::by_hand::Log;
                {calls}
            }}
        }}\n"
    )
}
