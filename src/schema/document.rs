//! A schema that stands alone, with the definitions that its parts refer to.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::generator::Definition;
use super::names::Names;
use super::strict;
use crate::json::Object;
use crate::wire::Side;
use crate::{Any, Error, Segment, Type};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

/// A definition, and where it is first needed: in that earlier one, under these keys.
struct Needed {
    definition: Definition,
    name: String,
    parent: usize,
    path: Vec<&'static str>,
}

pub(super) fn document(ty: Type, side: Side, is_strict: bool) -> Result<Object, Error> {
    let root = Definition::of(if is_strict { strict::root(ty) } else { ty }, side);
    let mut references = BTreeMap::from([(root.identity(), String::from("#"))]);
    let mut needed =
        alloc::vec![Needed { definition: root, name: String::new(), parent: 0, path: Vec::new() }];
    let (mut names, mut definitions) = (Names::default(), Object::new());
    let mut document = object! { "$schema": DIALECT, "title": ty.name() };
    if is_strict {
        document.remove("$schema");
    }
    let mut at = 0;
    while let Some(&Needed { definition: current, .. }) = needed.get(at) {
        let mut refer = |definition: Definition, path: &[&'static str]| {
            let define = || {
                let name = names.take(definition.model.ty(), "");
                let reference = format!("#/$defs/{name}");
                needed.push(Needed { definition, name, parent: at, path: path.into() });
                reference
            };
            references.entry(definition.identity()).or_insert_with(define).clone()
        };
        let mut generator = current.generator(&mut refer);
        generator.is_strict = is_strict;
        let schema = generator.spelled_out(current.model);
        let schema = schema.map_err(|error| from_root(error, &needed, at))?;
        match at {
            0 if is_strict => document.extend(strict::as_root(ty, schema)?),
            0 => document.extend(schema),
            _ => _ = definitions.insert(needed[at].name.clone(), Any::new(schema)),
        }
        at += 1;
    }
    document.extend((!definitions.is_empty()).then(|| ("$defs", Any::new(definitions))));
    Ok(document)
}

/// Completes the path of an error that lies in the definition `at`.
fn from_root(mut error: Error, needed: &[Needed], mut at: usize) -> Error {
    while at > 0 {
        let keys = needed[at].path.iter().rev();
        error = keys.fold(error, |error, &key| error.within(Segment::field(key)));
        at = needed[at].parent;
    }
    error
}
