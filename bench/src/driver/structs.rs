//! Made-up structs, for the mix of many types and for the cost of a build.

const WORDS: [&str; 24] = [
    "account", "batch", "cache", "client", "cursor", "device", "event", "group", "host", "item",
    "job", "label", "limit", "member", "node", "order", "owner", "plan", "queue", "region",
    "route", "source", "status", "zone",
];

/// A field's last word, its type, and a value of that type.
const FIELD_KINDS: [(&str, &str, &str); 10] = [
    ("name", "String", r#""north gate""#),
    ("url", "String", r#""https://example.com/a/b""#),
    ("id", "u64", "90210443817"),
    ("count", "u32", "1204"),
    ("delta", "i32", "-37"),
    ("ratio", "f64", "0.625"),
    ("enabled", "bool", "true"),
    ("note", "Option<String>", "null"),
    ("tags", "Vec<String>", r#"["red","new"]"#),
    ("ports", "Vec<u32>", "[80,443]"),
];

const FIELDS: usize = 8;

pub struct Struct {
    pub name: String,
    /// The item, without derives.
    pub source: String,
    /// A document that it decodes from.
    pub json: String,
}

/// Structs of eight fields each, the same ones on every call.
pub fn generate(count: usize) -> Vec<Struct> {
    let mut random = fastrand::Rng::with_seed(6);
    let generate = |index| {
        let mut words = WORDS;
        random.shuffle(&mut words);
        let (mut fields, mut members) = (String::new(), Vec::new());
        for word in &words[..FIELDS] {
            let (suffix, ty, value) = FIELD_KINDS[random.usize(..FIELD_KINDS.len())];
            fields += &format!("    pub {word}_{suffix}: {ty},\n");
            members.push(format!(r#""{word}_{suffix}":{value}"#));
        }
        let name = format!("Record{index}");
        let source = format!("pub struct {name} {{\n{fields}}}\n");
        Struct { name, source, json: format!("{{{}}}", members.join(",")) }
    };
    (0..count).map(generate).collect()
}
