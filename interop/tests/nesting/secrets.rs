//! A secret at any position shows in nothing that is meant for people.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use rtype::json::{self, Decoder};
use rtype::serde::{Seed, Serde};
use rtype::{Any, Error, Reflect, Type, schema};
use serde::de::DeserializeSeed;

use crate::through_bridge;
use crate::types::{Point, Sample, Samples, Sibling, Subject, around, one_deep, plain, two_deep};

/// Every secret starts with this, as text or as a number.
const MARK: &str = "73195";

#[derive(Reflect, Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[reflect(secret)]
pub struct Token(pub String);

impl Sibling for Token {
    fn new() -> Self {
        Self(format!("{MARK}x"))
    }
}

#[derive(Reflect, Debug, Clone, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Login {
    #[reflect(secret)]
    #[serde(default = "default_pin")]
    pub pin: u32,
}

fn default_pin() -> u32 {
    731_950
}

impl Default for Login {
    fn default() -> Self {
        Self { pin: default_pin() }
    }
}

impl Samples for Login {
    fn samples() -> Vec<Sample<Self>> {
        plain([Self { pin: 731_951 }, Self { pin: 731_952 }])
    }
}

impl fmt::Display for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pin.fmt(f)
    }
}

/// It quotes what it refuses, as people's code does.
impl FromStr for Login {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(|pin| Self { pin }).map_err(|_| format!("{text} is no pin"))
    }
}

#[derive(Reflect)]
pub struct Unmarked {
    pub pin: u32,
}

impl From<&Login> for Unmarked {
    fn from(login: &Login) -> Self {
        Self { pin: login.pin }
    }
}

impl TryFrom<Unmarked> for Login {
    type Error = String;

    fn try_from(Unmarked { pin }: Unmarked) -> Result<Self, String> {
        if pin < 1_000_000 { Ok(Self { pin }) } else { Err(format!("{pin} is too long")) }
    }
}

/// It is not `Reflect`, and only its proxy tells of the secret.
#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Foreign(u32);

impl From<&Foreign> for Login {
    fn from(foreign: &Foreign) -> Self {
        Self { pin: foreign.0 }
    }
}

impl TryFrom<Login> for Foreign {
    type Error = String;

    fn try_from(login: Login) -> Result<Self, String> {
        Login::try_from(Unmarked::from(&login)).map(|login| Self(login.pin))
    }
}

fn short(login: &Login) -> Result<(), String> {
    Login::try_from(Unmarked::from(login)).map(drop)
}

#[derive(Reflect, Debug, Clone, PartialEq, Hash, Default)]
#[reflect(opaque)]
pub struct Sealed(Login);

/// The ways to a secret, one field each.
#[derive(Reflect, Debug, Clone)]
#[reflect(Debug)]
pub struct Ways {
    #[reflect(text)]
    pub text: Login,
    #[reflect(proxy = Unmarked)]
    pub proxy: Login,
    #[reflect(proxy = Login)]
    pub foreign: Foreign,
    #[reflect(serde)]
    pub serde: Login,
    #[reflect(validate = short)]
    pub checked: Login,
    #[reflect(opaque)]
    #[serde(skip)]
    pub opaque: Login,
    #[serde(skip)]
    pub sealed: Sealed,
    #[reflect(skip)]
    pub skipped: Login,
}

impl Samples for Ways {
    fn samples() -> Vec<Sample<Self>> {
        let ways = |login: Login| Self {
            text: login.clone(),
            proxy: login.clone(),
            foreign: Foreign(login.pin),
            serde: login.clone(),
            checked: login.clone(),
            opaque: login.clone(),
            sealed: Sealed(login.clone()),
            skipped: login,
        };
        around(ways, Vec::new())
    }
}

/// Its keys are secret.
#[derive(Reflect)]
pub struct Sessions {
    #[serde(flatten)]
    pub by_token: BTreeMap<Token, u8>,
}

impl Samples for Sessions {
    fn samples() -> Vec<Sample<Self>> {
        plain([1, 2].map(|n| Self { by_token: BTreeMap::from([(Token(format!("{MARK}{n}")), n)]) }))
    }
}

#[track_caller]
fn assert_hidden(ty: Type, output: impl fmt::Display) {
    let output = output.to_string();
    assert!(!output.contains(MARK), "{ty} shows its secret in: {output}");
}

/// `text` with one token at a time spoilt, in ways that leave each secret where a secret belongs.
fn damaged(text: &str) -> Vec<String> {
    let mut all = Vec::from_iter([text.len() - 1, text.len() / 2].map(|len| text[..len].into()));
    for (at, _) in text.match_indices(MARK) {
        let (before, after) = text.split_at(at + MARK.len());
        all.extend(["99", "99999999999", ".5", "\\q"].map(|junk| format!("{before}{junk}{after}")));
    }
    for (at, _) in text.match_indices(':') {
        let (before, after) = text.split_at(at + 1);
        let mut values = serde_json::Deserializer::from_str(after).into_iter::<serde_json::Value>();
        let end = match values.next() {
            Some(Ok(_)) => values.byte_offset(),
            _ => after.find([',', '}']).unwrap(),
        };
        let (value, after) = after.split_at(end);
        for wrong in [serde_json::to_string(value).unwrap(), format!("[{value}]"), "true".into()] {
            all.push(format!("{before}{wrong}{after}"));
        }
    }
    all.push(serde_json::to_string(text).unwrap());
    all
}

/// Gives how many errors it has seen.
fn check(Subject { ty, samples }: Subject) -> usize {
    let mut errors = 0;
    let mut refused = |outcome: Result<(), Error>, source: &str| {
        let Err(error) = outcome else { return };
        errors += 1;
        assert_hidden(ty, format_args!("{error:?}\n{}", error.annotate(source)));
    };
    schema::for_reading(ty).into_iter().for_each(|schema| assert_hidden(ty, schema));
    let values = Vec::from_iter(samples.into_iter().map(|sample| sample.value));
    for value in &values {
        assert_hidden(ty, format_args!("{value:?} {value:#?}"));
        for other in &values {
            match rtype::diff(value, other) {
                Ok(patch) => assert_hidden(ty, format_args!("{patch} {patch:?}")),
                Err(error) => refused(Err(error), ""),
            }
        }
        let text = match json::to_string(value) {
            Ok(text) => text,
            Err(error) => {
                refused(Err(error), "");
                assert_hidden(ty, serde_json::to_string(&Serde(value)).unwrap_err());
                continue;
            }
        };
        for bad in damaged(&text).iter().filter(|bad| bad.contains(MARK)) {
            let strict = Decoder::new().collect_errors(true).deny_unknown_keys(true);
            refused(json::from_str_as(ty, bad).map(drop), bad);
            refused(strict.decode_as(ty, bad).map(drop), bad);
            let mut target: Any = json::from_str_as(ty, &text).unwrap();
            refused(Decoder::new().merge(target.value_mut(), bad), bad);
            let replace = format!(r#"[{{"op":"replace","path":"","value":{bad}}}]"#);
            refused(Decoder::new().patch(target.value_mut(), &replace), &replace);
            through_bridge(ty, bad).err().into_iter().for_each(|error| assert_hidden(ty, error));
            if let Ok(data) = serde_json::from_str::<serde_json::Value>(bad) {
                let error = Seed::new(ty).deserialize(data).err();
                error.into_iter().for_each(|error| assert_hidden(ty, error));
            }
        }
    }
    errors
}

fn check_all(subjects: Vec<Subject>) {
    let count = subjects.len();
    assert!(subjects.into_iter().map(check).sum::<usize>() > 10 * count);
}

#[test]
fn a_secret_in_the_content_is_hidden() {
    check_all(two_deep::<Login, u8, u8>());
}

#[test]
fn a_secret_beside_the_content_is_hidden_at_either_level() {
    check_all(two_deep::<Point, Token, Token>());
}

#[test]
fn secret_keys_are_hidden() {
    check_all(two_deep::<Sessions, u8, u8>());
}

#[test]
fn a_secret_is_hidden_through_every_stand_in() {
    check_all(one_deep::<Ways, u8>());
    assert_hidden(Type::of::<Login>(), Type::of::<Login>().parse("73195x").unwrap_err());
}

#[test]
fn each_way_alone_tells_of_its_secret() {
    #[derive(Reflect, Debug)]
    #[reflect(Debug)]
    struct Skips(#[reflect(skip)] Login);
    #[derive(Reflect)]
    struct Generic<T: fmt::Debug>(#[reflect(opaque)] T);

    for field in Type::of::<Ways>().fields() {
        assert!(field.ty().reaches_secret(), "{}", field.name());
    }
    let login = Login::default;
    assert_eq!(format!("{:?}", Any::new(Skips(login()))), "Skips(..)");
    assert_eq!(format!("{:?}", Any::new(Sealed(login()))), "Sealed { .. }");
    assert_eq!(format!("{:?}", Any::new(Generic(login()))), "Generic(T { .. })");
}
