//! Structs with Go's `json` tags are written as Go writes them.

use rtype::{ErrorKind, json};

use crate::go_values::{go_type, go_value};
use crate::shared;

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn tagged_structs_are_written_as_go_writes_them_and_read_back() {
    for case in shared::go_cases("json_tags") {
        let (id, ty) = (case["id"].as_str().unwrap(), go_type(&case["type"]));
        let value = go_value(ty, &case["value"]);
        let written = json::to_string(&value).unwrap_or_else(|error| panic!("{id}: {error}"));
        let expected = match id {
            "chosen/quirk-byte-list-is-base64" => as_arrays(&case),
            "chosen/quirk-below-diamond" => "{}".into(),
            _ => unescape_separators(case["json"].as_str().unwrap()),
        };
        assert_eq!(written, expected, "{id}");
        match json::from_str_as(ty, &written) {
            // `omitzero` also sees fields that are not written, and so not read back.
            Ok(_) if case["type"].to_string().contains("omitzero") => {}
            Ok(read) => assert_eq!(json::to_string(&read).unwrap(), written, "{id}"),
            Err(error) => {
                let has_private_field = case["type"].to_string().contains(r#""private":true"#);
                assert!(has_private_field && error.kind() == ErrorKind::ReadOnly, "{id}: {error}");
            }
        }
    }
}

/// Go escapes U+2028 and U+2029, also inside a string that is quoted twice.
fn unescape_separators(go: &str) -> String {
    let escapes = [("u2028", "\u{2028}"), ("u2029", "\u{2029}")];
    escapes.iter().fold(go.into(), |text, (code, plain)| {
        text.replace(&format!(r"\\{code}"), plain).replace(&format!(r"\{code}"), plain)
    })
}

/// The JSON of a struct of untagged byte lists, with each list as an array.
fn as_arrays(case: &serde_json::Value) -> String {
    let fields = case["type"]["struct"].as_array().unwrap().iter();
    let members = fields.zip(case["value"].as_array().unwrap());
    let member = |(field, bytes): (&serde_json::Value, &serde_json::Value)| {
        format!("{}:{}", field["name"], bytes.to_string().replace('"', ""))
    };
    format!("{{{}}}", members.map(member).collect::<Vec<_>>().join(","))
}
