//! The name that a crate's manifest gives to its dependency on rtype.

use std::fs;
use std::path::Path;

use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

/// The name for the crate in `folder`, if its manifest can be read and lists rtype.
pub fn name_of_rtype(folder: &Path) -> Option<String> {
    let own = Manifest::read(folder)?;
    let workspace = || match own.get(&["package", "workspace"]) {
        Some(root) => Manifest::read(&folder.join(root)),
        None => folder.ancestors().filter_map(Manifest::read).find(Manifest::is_workspace),
    };
    own.name_of_rtype(workspace).map(|name| name.replace('-', "_"))
}

/// Each value that is no table or array, with all the keys that lead to it.
///
/// `[a]` and then `b = { c = "d" }` gives `(["a", "b", "c"], "d")`.
struct Manifest(Vec<(Vec<String>, String)>);

impl Manifest {
    fn read(folder: &Path) -> Option<Self> {
        Some(Self::parse(&fs::read_to_string(folder.join("Cargo.toml")).ok()?))
    }

    /// Cargo has refused a manifest with errors, so none are looked for.
    fn parse(text: &str) -> Self {
        let source = Source::new(text);
        let (mut entries, mut keys) = (Vec::new(), Vec::new());
        // How many of the keys belong to the header, and to each open inline table or array.
        let mut open = vec![0];
        let mut receive = |event: Event| {
            let (mut text, raw) = (String::new(), source.get(event));
            match (event.kind(), raw) {
                (EventKind::StdTableOpen | EventKind::ArrayTableOpen, _) => keys.clear(),
                (EventKind::StdTableClose | EventKind::ArrayTableClose, _) => {
                    open = vec![keys.len()];
                }
                (EventKind::InlineTableOpen | EventKind::ArrayOpen, _) => open.push(keys.len()),
                (EventKind::InlineTableClose | EventKind::ArrayClose, _) => {
                    open.pop();
                    keys.truncate(open.last().copied().unwrap_or(0));
                }
                (EventKind::SimpleKey, Some(raw)) => {
                    raw.decode_key(&mut text, &mut ());
                    keys.push(text);
                }
                (EventKind::Scalar, Some(raw)) => {
                    let _ = raw.decode_scalar(&mut text, &mut ());
                    entries.push((keys.clone(), text));
                    keys.truncate(open.last().copied().unwrap_or(0));
                }
                _ => {}
            }
        };
        parse_document(&source.lex().into_vec(), &mut receive, &mut ());
        Self(entries)
    }

    fn get(&self, keys: &[&str]) -> Option<&str> {
        self.0.iter().find(|(found, _)| found == keys).map(|(_, value)| &**value)
    }

    fn is_workspace(&self) -> bool {
        self.0.iter().any(|(keys, _)| keys.first().is_some_and(|first| first == "workspace"))
    }

    /// The last dependency that is rtype. Only a build script has the build dependencies.
    fn name_of_rtype(&self, workspace: impl Fn() -> Option<Self>) -> Option<&str> {
        let workspace = std::cell::LazyCell::new(workspace);
        let among = |tables: &[&str]| {
            self.0.iter().rev().find_map(|(keys, _)| {
                let keys = Vec::from_iter(keys.iter().map(String::as_str));
                let (["target", _, table, name, ..] | [table, name, ..]) = keys[..] else {
                    return None;
                };
                let dependency = keys.get(..if keys[0] == "target" { 4 } else { 2 })?;
                let option = |key| self.get(&[dependency, &[key]].concat());
                let package = match tables.contains(&table).then(|| option("workspace"))? {
                    Some(_) => {
                        workspace.as_ref()?.get(&["workspace", "dependencies", name, "package"])
                    }
                    None => option("package"),
                };
                (package.unwrap_or(name) == "rtype").then_some(name)
            })
        };
        let for_script = || among(&["build-dependencies"]);
        let is_script =
            std::env::var("CARGO_CRATE_NAME").is_ok_and(|it| it.starts_with("build_script_"));
        is_script
            .then(for_script)
            .flatten()
            .or_else(|| among(&["dependencies", "dev-dependencies"]))
    }
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[test]
    fn a_renamed_dependency_is_found_however_it_is_written() {
        let workspace = || {
            Some(Manifest::parse(
                "[workspace.dependencies]\nmirror.package = 'rtype'\nrtype = { package = 'other' }",
            ))
        };
        let decoys = [
            "",
            "[package]\nname = 'a' # rtype = '1'\ndescription = '''\n[dependencies]\nrtype = '1'\n'''",
            "[[bin]]\nname = 'rtype'\n[features]\nrtype = ['a', 'b']",
            "[build-dependencies]\nscript = { package = 'rtype' }",
            "[target.x.dependencies]\nrtype = { features = [], package = 'other' }",
            "[target.y.dependencies]\nrtype.workspace = true",
        ];
        let tables = ["dependencies", "dev-dependencies", "target.'cfg(a = \"b.c\")'.dependencies"];
        let entries = [
            "]\nmirror = { features = ['a', 'b'], package = \"rtype\" }",
            "]\na = '1'\n\"mirror\" = {\n version = '1', # Over lines.\n package = 'rtype',\n}",
            "]\nmirror.package = \"\\u0072type\"\nmirror.version = '1'",
            ".mirror]\npackage = 'rtype'",
            "]\nmirror = { workspace = true, optional = true }",
        ];
        for decoy in decoys {
            assert_eq!(Manifest::parse(decoy).name_of_rtype(workspace), None, "{decoy}");
            for table in tables.iter().flat_map(|table| entries.map(|it| format!("[{table}{it}"))) {
                for text in [format!("{decoy}\n{table}"), format!("{table}\n{decoy}")] {
                    let manifest = Manifest::parse(&text);
                    assert_eq!(manifest.name_of_rtype(workspace), Some("mirror"), "{text}");
                }
            }
        }
    }
}
