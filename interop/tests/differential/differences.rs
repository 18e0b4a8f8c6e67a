//! Where rtype parts from serde on purpose. `docs/from-serde.md` lists these, and `pinned.rs` has
//! the exact results of each.

use rtype::{Any, Error, ErrorKind, Type};

use crate::formats::Format;
use crate::subject::{Outcome, Subject};

/// An input that the two read differently.
pub struct Disagreement<'a> {
    pub subject: &'a Subject,
    pub format: &'a Format,
    pub input: &'a [u8],
    pub serde: &'a Outcome,
    pub rtype: &'a Outcome,
}

impl Disagreement<'_> {
    pub fn is_meant(&self) -> bool {
        self.serde_loses_a_type_in_its_buffer()
            || self.serde_repeats_keys_in_a_flattened_map()
            || self.serde_denies_a_key_of_a_flattened_enum()
            || self.serde_denies_the_tag_of_a_struct()
            || self.serde_hides_the_error_of_a_flattened_option()
            || self.serde_takes_a_number_for_a_buffered_tag()
            || self.serde_takes_brackets_for_a_buffered_unit()
            || self.serde_refuses_the_content_of_an_unknown_variant()
            || self.serde_misreads_what_it_writes_by_position()
    }

    fn is_in(&self, types: &[&str]) -> bool {
        types.contains(&self.subject.ty.name())
    }

    fn only_serde_refuses(&self, reason: &str) -> bool {
        self.rtype.is_ok() && self.serde.as_ref().is_err_and(|error| error.contains(reason))
    }

    fn only_rtype_refuses(&self, reason: &[&str]) -> bool {
        let is_reason = |error: &String| reason.iter().all(|words| error.contains(words));
        self.serde.is_ok() && self.rtype.as_ref().is_err_and(is_reason)
    }

    fn serde_loses_a_type_in_its_buffer(&self) -> bool {
        self.is_in(&["InternalNumbers", "FlatNumberKeys"])
            && self.only_serde_refuses("\", expected u8")
            || self.is_in(&["FlatWide"])
                && ["i128", "u128"].iter().any(|ty| self.only_serde_refuses(ty))
            || self.format.name == "YAML" && self.only_serde_refuses("do not support enum input")
            || self.format.name == "URL query" && self.only_serde_refuses("invalid type: string")
    }

    /// The two values are the same but for those repeats.
    fn serde_repeats_keys_in_a_flattened_map(&self) -> bool {
        let tree =
            |read: &Outcome| serde_json::to_value((self.subject.derived)(read.as_ref().ok()?)).ok();
        self.is_in(&["FlatMapFirst", "FlatEnumAndMap"]) && tree(self.serde) == tree(self.rtype)
    }

    fn serde_denies_a_key_of_a_flattened_enum(&self) -> bool {
        let denies = |key: &&str| self.only_serde_refuses(&format!("unknown field `{key}`"));
        self.is_in(&["StrictFlattening"])
            && ["radius", "width", "height", "x", "y"].iter().any(denies)
    }

    fn serde_denies_the_tag_of_a_struct(&self) -> bool {
        self.is_in(&["StrictStamped"]) && self.only_serde_refuses("unknown field `kind`")
    }

    fn serde_hides_the_error_of_a_flattened_option(&self) -> bool {
        self.is_in(&["FlatOption", "FlatOptionalEnum", "FlatOptionOfOptions", "FlatOwnOption"])
            && (self.rtype.is_err() || self.format.name == "URL query")
            && self.serde.as_ref().is_ok_and(|value| format!("{value:?}").contains("None"))
    }

    fn serde_takes_a_number_for_a_buffered_tag(&self) -> bool {
        let text = String::from_utf8_lossy(self.input);
        let is_first = |read: &Outcome| {
            ["Ok(Known", "Ok(Internal("].iter().any(|first| format!("{read:?}").starts_with(first))
        };
        // There a later variant may fit instead.
        if self.is_in(&["InternalPartlyUntagged", "UntaggedEnums"]) {
            let has_index =
                ["[0", "[1", r#""type":0"#, r#""type":1"#].iter().any(|it| text.contains(it));
            if has_index && is_first(self.serde) && !is_first(self.rtype) {
                return !self.format.is_binary;
            }
        }
        let is_for_a_tag = |ty| {
            self.only_rtype_refuses(&[
                &format!("expected a string for `{ty}"),
                "`, found an integer",
            ]) || self
                .only_rtype_refuses(&["invalid type: integer", &format!("a variant of `{ty}")])
        };
        !self.format.is_binary && (is_for_a_tag("Internal") || is_for_a_tag("Adjacent"))
    }

    fn serde_takes_brackets_for_a_buffered_unit(&self) -> bool {
        let has = |brackets: &[u8]| self.input.windows(2).any(|pair| pair == brackets);
        let is_for_a_unit = |found| {
            self.only_rtype_refuses(&["expected `null` for", found])
                || self.only_rtype_refuses(&[found, "expected unit"])
        };
        has(b"{}") && (is_for_a_unit("found an object") || is_for_a_unit("invalid type: map"))
            || has(b"[]") && is_for_a_unit("found an array")
    }

    fn serde_refuses_the_content_of_an_unknown_variant(&self) -> bool {
        let is_other = |value: &Any| {
            let shown = format!("{value:?}");
            shown == "Unknown" || shown == "Other" || shown.ends_with(": Other }")
        };
        let types = ["WithOther", "InternalStrict", "AdjacentStrict", "FlatAdjacentStrict"];
        self.is_in(&types) && self.serde.is_err() && self.rtype.as_ref().is_ok_and(is_other)
    }

    /// Without names, the derive reads no tag of a struct, no adjacent tag in postcard, no
    /// adjacent unit or struct variant, and no variant that follows a skipped one.
    fn serde_misreads_what_it_writes_by_position(&self) -> bool {
        let is_misread = |read: &Outcome| read.as_ref().is_ok_and(|value| self.is_misread(value));
        let adjacent = ["Adjacent", "AdjacentStrict", "AdjacentWith", "HoldsEnums"];
        match self.format.name {
            "postcard" | "bincode" | "MessagePack" if self.is_in(&["Stamped", "StrictStamped"]) => {
                true
            }
            "postcard" | "bincode" if self.is_in(&["SkipsEarly", "Skipping"]) => {
                is_misread(self.serde) || is_misread(self.rtype)
            }
            "postcard" | "bincode" => {
                self.is_in(&adjacent) && self.serde.is_err() && is_misread(self.rtype)
            }
            "MessagePack" | "MessagePack with names" => {
                self.only_serde_refuses("invalid length 1, expected adjacently tagged enum")
                    || self.only_serde_refuses("sequence, expected struct variant Adjacent")
                    || self.is_in(&["UntaggedEnums"])
                        && self.serde.is_err()
                        && format!("{:?}", self.rtype).starts_with("Ok(Adjacent(")
            }
            _ => false,
        }
    }

    /// Whether the derive fails to read back what it writes for `value`.
    fn is_misread(&self, value: &Any) -> bool {
        let Self { subject, format, .. } = self;
        let write = |value: &Any| (format.write)((subject.derived)(value));
        let (Ok(bytes), Some(read)) = (write(value), format.read) else { return true };
        read(&bytes, subject.read_derived).map_or(true, |copy| write(&copy) != Ok(bytes))
    }
}

/// Whether the bridge keeps to serde where `json` does not: it takes empty brackets for a buffered
/// unit, which TOML needs, and a format gives its buffer a wide integer as a float.
pub fn bridge_sides_with_serde(text: &str, json: &Outcome, bridge: &Outcome) -> bool {
    match (json, bridge) {
        (Err(error), Ok(_)) => {
            (text.contains("{}") || text.contains("[]"))
                && (error.contains("expected `null`") || error.contains("expected unit"))
        }
        (Ok(_), Err(error)) => error.contains("floating point") && error.contains("i128"),
        _ => false,
    }
}

/// Whether `error` refuses `text` for a reason that a schema cannot state.
pub fn is_beyond_schemas(ty: Type, text: &str, error: &Error) -> bool {
    let is_in = |types: &[&str]| types.contains(&ty.name());
    let says = |words| error.message().contains(words);
    let runs_code = [
        "Places",
        "Times",
        "HoldsConverted",
        "With",
        "Halves",
        "WithElements",
        "WithTransparent",
        "WithGeneric<u8>",
        "Remote",
        "OwnImpls",
        "OwnOption",
        "FlatOwnImpls",
        "FlatOwnOption",
        "HoldsOwn",
        "InternalOwnImpls",
        "VariantsWith",
        "AdjacentWith",
        "UntaggedWith",
    ];
    let variant_keys = ["Unit", "Newtype", "Tuple", "Struct", "NoElements", "NoFields"]
        .map(|name| text.matches(&format!("\"{name}\":")).count());
    let rest = error.position().map_or("", |at| &text[at.offset()..]);
    let number = rest.split([',', ']', '}']).next().and_then(|it| it.parse::<f64>().ok());
    let is_whole_number = number.is_some_and(|number| number.fract() == 0.0);
    match error.kind() {
        // A field under its name and an alias.
        ErrorKind::Duplicate if text.contains("\"old") || text.contains("\"Old") => true,
        // A parser, a conversion or serde code.
        ErrorKind::Invalid if is_in(&runs_code) => true,
        // Serde code too, which unlike the engine names no type.
        ErrorKind::TypeMismatch | ErrorKind::MissingField | ErrorKind::NotFound
            if is_in(&runs_code) && !says(" for `") && !error.message().starts_with('`') =>
        {
            true
        }
        // The range of a number in a key.
        ErrorKind::Overflow
            if is_in(&["Maps", "TypedKeys", "InternalNumbers", "FlatNumberKeys"]) =>
        {
            rest.starts_with('"')
        }
        // To a schema `1e30` is an integer.
        ErrorKind::TypeMismatch if says("fraction or exponent") && is_whole_number => true,
        ErrorKind::Invalid if says("fraction or exponent") && text.contains("-0.0") => true,
        // Two untagged variants fit, and the first leaves keys of the second over.
        ErrorKind::UnknownField if is_in(&["StrictFlattening"]) => says("another variant"),
        // Of two keys that name variants, the first counts.
        _ => {
            variant_keys.iter().sum::<usize>() > 1
                && is_in(&[
                    "FlatExternal",
                    "FlatOptionalEnum",
                    "InternalWrappers",
                    "FlatInternalWrappers",
                ])
        }
    }
}
