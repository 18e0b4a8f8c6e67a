//! Reading the outside data.

use std::path::PathBuf;

pub fn path(relative: &str) -> PathBuf {
    let root = std::env::var_os("RTYPE_SHARED").expect("RTYPE_SHARED names the shared folder");
    PathBuf::from(root).join(relative)
}

pub fn text(relative: &str) -> String {
    std::fs::read_to_string(path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
}

/// Every case of one of the files that were recorded from Go.
pub fn go_cases(name: &str) -> Vec<serde_json::Value> {
    let lines = text(&format!("conformance/go/{name}.jsonl"));
    let cases: Vec<_> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty(), "{name}.jsonl has no cases");
    cases
}
