//! The encoder's option that masks secrets.

use std::collections::BTreeMap;
use std::fmt;

use rtype::json::Encoder;
use rtype::{Any, Reflect, Value};

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[reflect(secret)]
struct Token(String);

#[derive(Reflect, Clone)]
struct Login {
    user: u8,
    #[reflect(secret)]
    pin: u16,
}

#[derive(Reflect)]
#[reflect(text)]
struct Url {
    #[reflect(secret)]
    password: u16,
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "db://{}", self.password)
    }
}

impl std::str::FromStr for Url {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_start_matches("db://").parse().map(|password| Self { password })
    }
}

fn pin_of<S: serde::Serializer>(login: &Login, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u16(login.pin)
}

#[derive(Reflect)]
#[serde(tag = "kind")]
enum Auth {
    Basic(#[reflect(secret)] Login),
}

#[derive(Reflect)]
struct Everywhere {
    nested: Vec<Option<Box<Login>>>,
    keys: BTreeMap<Token, u8>,
    untyped: Any,
    url: Url,
    #[serde(serialize_with = "pin_of")]
    by_serde: Login,
    #[reflect(secret)]
    #[tag(json = "quoted,string")]
    quoted: u16,
    auth: Auth,
    #[reflect(secret)]
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

#[test]
fn a_secret_is_masked_wherever_it_stands() {
    let login = || Login { user: 7, pin: 1815 };
    let all = Everywhere {
        nested: vec![Some(login().into())],
        keys: [(Token("1815".into()), 7)].into(),
        untyped: Any::new(login()),
        url: Url { password: 1815 },
        by_serde: login(),
        quoted: 1815,
        auth: Auth::Basic(login()),
        rest: [("1815".into(), 7)].into(),
    };
    let expected = r#"{"nested":[{"user":7,"pin":"*"}],"keys":{"*":7},"untyped":{"user":7,"pin":"*"},
        "url":"*","by_serde":"*","quoted":"*","auth":{"kind":"Basic","*":"*"},"*":"*"}"#;
    let masking = Encoder::new().mask_secrets(true);
    let expected = expected.replace(char::is_whitespace, "").replace('*', "<secret>");
    assert_eq!(masking.to_string(&all).unwrap(), expected);
    assert_eq!(
        masking.to_string(Value::of(&login()).field("pin").unwrap()).unwrap(),
        r#""<secret>""#
    );
    assert_eq!(Encoder::new().to_string(&all).unwrap().matches("1815").count(), 8);
}
