//! No route shows what a `secret` field holds.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rtype::{Any, Error, Reflect, Value, Walk, assert_deep_eq, deep_clone, diff};

#[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[reflect(secret)]
struct Token(pub String);

#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Debug)]
struct Login {
    pub user: String,
    #[reflect(secret, validate = is_short)]
    pub password: String,
    #[reflect(secret)]
    pub keys: BTreeMap<String, Vec<String>>,
    pub sessions: BTreeMap<Token, u8>,
    pub spare: Vec<Option<Token>>,
}

fn is_short(password: &str) -> Result<(), String> {
    (password.len() < 9).then_some(()).ok_or(format!("{password} is too long"))
}

fn login(suffix: &str) -> Login {
    let secret = format!("hunter{suffix}");
    Login {
        user: "ada".into(),
        password: secret.clone(),
        keys: [(secret.clone(), vec![secret.clone()])].into(),
        sessions: [(Token(secret.clone()), 1)].into(),
        spare: vec![Some(Token(secret)); suffix.len()],
    }
}

#[track_caller]
fn assert_hidden(text: &str) {
    assert!(!text.contains("hunter") && text.contains("secret"), "{text}");
}

#[test]
fn prints_hide_secrets_however_they_are_reached() -> Result<(), Error> {
    let value = login("1");
    assert_hidden(&format!("{:#?}", Any::new(value.clone())));
    assert_hidden(&format!("{:?}", Value::of(&value).field("password")?.deep_clone()?));
    let mut seen = String::new();
    Value::of(&value).walk(|path, part| {
        seen += &format!("{path} {path:?} {part:?}\n");
        Walk::Continue
    })?;
    assert_hidden(&seen);
    Ok(())
}

#[test]
fn a_copy_of_a_secret_stays_secret_within_another_value() -> Result<(), Error> {
    let held = vec![Value::of(&login("1")).field("password")?.deep_clone()?];
    assert_hidden(&format!("{:?}", Value::of(&deep_clone(&held)?)));
    assert_hidden(&diff(&vec![Any::new(String::new())], &held)?.to_string());
    Ok(())
}

#[test]
fn diffs_hide_secrets_and_still_apply_them() -> Result<(), Error> {
    let (mut old, new) = (login("1"), login("22"));
    let patch = diff(&old, &new)?;
    assert_hidden(&format!("{patch} {patch:?} {}", patch.inverted()));
    for change in patch.changes() {
        let steps: Vec<_> = change.steps().collect();
        assert_hidden(&format!("{} {steps:?} {:?} {change}", change.path(), change.new_value()));
    }
    let panic = catch_unwind(AssertUnwindSafe(|| assert_deep_eq!(old, new))).unwrap_err();
    assert_hidden(panic.downcast_ref::<String>().unwrap());
    patch.apply(&mut old)?;
    assert_eq!(old, new);
    Ok(())
}

#[test]
fn errors_hide_secrets() -> Result<(), Error> {
    let error = diff(&login("1"), &login("333"))?.apply(&mut login("1")).unwrap_err();
    assert_hidden(&format!("{error} {error:?}"));
    let error = diff(&login("1").sessions, &login("2").sessions)?.apply(&mut login("3").sessions);
    assert_hidden(&error.unwrap_err().to_string());
    Ok(())
}

#[cfg(feature = "json")]
#[test]
fn json_errors_hide_a_secret_that_lies_within_an_any() {
    use crate::sample::Shape;
    use rtype::json;

    let held = || (Any::new(login("1")), Shape::Empty);
    let mut shown = Vec::new();
    for patch in [
        r#"{"password": "hunter333"}"#,
        r#"{"password": "hunter3", "user": 1}"#,
        r#"{"spare": ["hunter3", 1]}"#,
    ] {
        shown.push(json::merge(&mut held().0, patch).unwrap_err().annotate(patch));
    }
    for from in ["/0/password", "/0/spare/0"] {
        let patch = format!(r#"[{{"op": "copy", "from": "{from}", "path": "/1"}}]"#);
        shown.push(json::patch(&mut held(), &patch).unwrap_err().annotate(&patch));
    }
    let tokens = vec![Any::new(Token("hunter1".into()))];
    shown.push(json::from_value::<Vec<Shape>>(&tokens).unwrap_err().to_string());
    let copy = r#"[{"op": "copy", "from": "/0", "path": "/1"}]"#;
    shown.push(json::patch(&mut (tokens, [Shape::Empty]), copy).unwrap_err().to_string());
    assert!(!shown.concat().contains("hunter"), "{shown:#?}");
}

#[test]
fn a_secret_behind_a_shared_lock_is_edited_in_place_and_shown_nowhere() -> Result<(), Error> {
    use std::sync::{Arc, Mutex};

    #[derive(Reflect)]
    struct Vault(#[reflect(secret)] pub Arc<Mutex<BTreeMap<String, Vec<String>>>>);

    let vault = |suffix| Vault(Arc::new(Mutex::new(login(suffix).keys)));
    let (mut old, patch) = (vault("1"), diff(&vault("1"), &vault("2"))?);
    let holder = old.0.clone();
    assert_eq!(patch.to_string(), "~ 0: <secret> -> <secret>");
    patch.apply(&mut old)?;
    assert_eq!(*holder.lock().unwrap(), login("2").keys);
    assert_hidden(&patch.apply(&mut old).unwrap_err().to_string());
    Ok(())
}

#[cfg(feature = "json")]
#[test]
fn a_secret_that_a_patch_moves_is_not_quoted_by_the_validator_of_its_new_place() {
    #[derive(Reflect)]
    struct Form {
        pub login: Login,
        #[reflect(validate = is_empty)]
        pub note: String,
    }
    fn is_empty(note: &str) -> Result<(), String> {
        note.is_empty().then_some(()).ok_or(format!("{note} is not empty"))
    }
    let patch = r#"[{"op": "copy", "from": "/login/password", "path": "/note"}]"#;
    let error = rtype::json::patch(&mut Form { login: login("1"), note: String::new() }, patch);
    assert_hidden(&error.unwrap_err().annotate(patch));
}
