//! What particular formats need.

use rtype::Reflect;
use rtype::serde::{Borrowed, Serde};

#[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Size {
    Small,
    Large,
}

#[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
struct Row {
    #[serde(alias = "zip")]
    pub code: String,
    pub size: Size,
    pub weight: Option<f32>,
    #[serde(default)]
    pub count: u8,
}

#[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
struct OpenRow {
    pub code: String,
    #[serde(flatten)]
    pub rest: std::collections::BTreeMap<String, u8>,
}

/// The rows that the bridge reads, which must be those that the derive reads.
#[track_caller]
fn rows<T>(text: &str, has_headers: bool) -> Vec<Option<T>>
where
    T: Reflect + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
{
    let reader = || csv::ReaderBuilder::new().has_headers(has_headers).from_reader(text.as_bytes());
    let rows = Vec::from_iter(reader().deserialize().map(|row| row.ok().map(|Serde(row)| row)));
    assert_eq!(rows, Vec::from_iter(reader().deserialize::<T>().map(Result::ok)));
    rows
}

#[test]
fn csv_is_read_by_header_or_by_position() {
    let row = |count| Some(Row { code: "007".into(), size: Size::Large, weight: None, count });
    let saved = "\u{feff}size,zip,other,weight\r\nlarge,007,x,\r\n\r\nhuge,1,x,2\r\n";
    assert_eq!(rows(saved, true), [row(0), None]);
    assert_eq!(rows("007,large,,3\n007,large,,300\n", false), [row(3), None]);
    let open = OpenRow { code: "007".into(), rest: [("a".into(), 1)].into() };
    assert_eq!(rows("a,code\n1,007\n", true), [Some(open)]);
}

#[test]
fn a_yaml_tag_that_looks_like_a_number_is_a_name() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "version")]
    enum Config {
        #[serde(rename = "1")]
        Old,
        #[serde(rename = "2")]
        New,
    }
    assert_eq!(serde_norway::from_str::<Serde<Config>>("version: 1").unwrap().0, Config::Old);
}

#[test]
fn an_error_has_the_formats_own_position() {
    let error = toml::from_str::<Serde<Row>>("code = 'a'\nsize = 'larg'").unwrap_err().to_string();
    assert!(
        error.contains("line 2")
            && error.contains("unknown variant `larg`, expected `small` or `large`"),
        "{error}"
    );
}

#[test]
fn text_is_borrowed_from_a_format_that_lends_it() {
    #[derive(Reflect)]
    struct Names<'a> {
        pub all: Vec<&'a str>,
        #[serde(borrow)]
        pub first: std::borrow::Cow<'a, str>,
    }
    let bytes = b"\x01\x02ab\x01c".to_vec();
    let Borrowed(Names { all, first }) = postcard::from_bytes(&bytes).unwrap();
    assert_eq!((all[0].as_ptr(), first.as_ptr()), (&raw const bytes[2], &raw const bytes[5]));
    assert!(postcard::from_bytes::<Serde<Names<'_>>>(&bytes).is_err());
}
