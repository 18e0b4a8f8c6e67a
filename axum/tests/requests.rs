//! Requests to a router, with no socket.

use std::collections::BTreeMap;
use std::error::Error as _;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{DefaultBodyLimit, Request};
use axum::routing::post;
use rtype::{Error, ErrorKind, Reflect, json};
use rtype_axum::{Json, Problem};
use tower::ServiceExt;

const JSON: Option<&str> = Some("application/json");

struct Reply {
    status: u16,
    content_type: String,
    body: String,
    cause: Option<Error>,
}

impl Reply {
    #[track_caller]
    fn problem(&self, status: u16) -> Problem {
        assert_eq!(self.status, status, "{}", self.body);
        assert_eq!(self.content_type, "application/problem+json");
        for advice in ["#[", "Cow", "max_", "registry", "`pub`"] {
            assert!(!self.body.contains(advice), "{}", self.body);
        }
        let problem: Problem = json::from_str(&self.body).unwrap();
        assert_eq!((problem.status, &*problem.kind), (status, "about:blank"));
        problem
    }

    #[track_caller]
    fn pointers(&self, status: u16) -> Vec<String> {
        self.problem(status).errors.into_iter().map(|fault| fault.pointer).collect()
    }

    #[track_caller]
    fn assert_hides(&self, kind: ErrorKind) {
        self.problem(500);
        let nothing = r#"{"type":"about:blank","title":"Internal Server Error","status":500,"detail":"the server has failed","errors":[]}"#;
        assert_eq!(self.body, nothing);
        let cause = self.cause.as_ref().unwrap();
        assert!(
            [cause].into_iter().chain(cause.related()).any(|it| it.kind() == kind),
            "{cause:?}"
        );
    }
}

fn send(app: Router, content_type: Option<&str>, body: impl Into<Body>) -> Reply {
    let mut request = Request::post("/");
    if let Some(content_type) = content_type {
        request = request.header("content-type", content_type);
    }
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let response = app.oneshot(request.body(body.into()).unwrap()).await.unwrap();
        let (mut parts, body) = response.into_parts();
        Reply {
            status: parts.status.as_u16(),
            content_type: parts.headers["content-type"].to_str().unwrap().into(),
            body: String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap(),
            cause: parts.extensions.remove(),
        }
    })
}

fn echo<T: Reflect + Send + 'static>() -> Router {
    Router::new().route("/", post(|body: Json<T>| async { body }))
}

fn read<T: Reflect + Send + 'static>(body: impl Into<Body>) -> Reply {
    send(echo::<T>(), JSON, body)
}

#[derive(Reflect)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Line {
    pub product_name: String,
    pub quantity: u8,
}

#[test]
fn a_good_body_comes_back() {
    let reply = read::<Line>(r#" {"quantity": 2, "productName": "é"} "#);
    assert_eq!((reply.status, &*reply.content_type), (200, "application/json"));
    assert_eq!(reply.body, r#"{"productName":"é","quantity":2}"#);
    assert!(reply.cause.is_none());
}

#[test]
fn only_json_content_types_pass() {
    let good = ["application/json", "Application/JSON", "application/vnd.api+json"];
    let bad = ["", "text/json", "application/", "application/jsonp", "application/xjson"];
    let odd = ["application/+json", "application/json-seq", "application/x, b/c+json"];
    for parameters in ["", ";charset=utf-8", " ; a=\"b;c\"", "; a=application/b+json"] {
        let reply = |name| send(echo::<u8>(), Some(&format!("{name}{parameters}")), "1");
        good.into_iter().for_each(|name| assert_eq!(reply(name).body, "1"));
        bad.into_iter().chain(odd).for_each(|name| assert!(reply(name).pointers(415).is_empty()));
    }
    send(echo::<u8>(), None, "1").problem(415);
}

#[test]
fn an_optional_body_is_absent_only_without_a_content_type() {
    let handler = |body: Option<Json<u8>>| async move { Json(body.map(|it| *it)) };
    let reply =
        |content_type, body| send(Router::new().route("/", post(handler)), content_type, body);
    assert_eq!(reply(None, "").body, "null");
    assert_eq!(reply(JSON, "1").body, "1");
    reply(JSON, "").problem(400);
    reply(JSON, "-1").problem(422);
    reply(Some("text/plain"), "1").problem(415);
}

#[test]
fn what_is_not_json_gets_400() {
    for body in [&b""[..], b"[1,]", b"[1] 2", b"[1", b"[\"\xff\"]", b"[true, 1 2]"] {
        assert!(!read::<Vec<u8>>(body).pointers(400).is_empty());
    }
    assert!(read::<Vec<u8>>("[1,\n ?]").body.contains("line 2, column 2"));
}

#[test]
fn deep_nesting_gets_400() {
    #[derive(Reflect)]
    struct Tree(pub Vec<Tree>);

    let problem = read::<Tree>("[".repeat(5000) + &"]".repeat(5000)).problem(400);
    assert_eq!(problem.errors[0].detail, "the value is nested too deep");
}

#[test]
fn the_body_limit_holds() {
    let body = |len: usize| " ".repeat(len - 1) + "1";
    let limited = |limit| echo::<u8>().layer(DefaultBodyLimit::max(limit));
    assert_eq!(send(limited(10), JSON, body(10)).body, "1");
    send(limited(10), JSON, body(11)).problem(413);
    read::<u8>(body((2 << 20) + 1)).problem(413);
    assert_eq!(send(limited(3 << 20), JSON, body((2 << 20) + 1)).body, "1");
}

#[test]
fn every_fault_is_listed() {
    let reply = read::<Vec<Line>>(r#"[{"productName": 1, "quantity": 256, "colour": 0}, {}]"#);
    assert_eq!(reply.pointers(422), ["/0/productName", "/0/quantity", "/0", "/1", "/1"]);
    let faults = reply.problem(422).errors;
    for (fault, key) in faults[2..].iter().zip(["colour", "productName", "quantity"]) {
        assert!(fault.detail.contains(key), "{fault:?}");
    }
    assert_eq!(read::<Vec<u8>>(format!("[{}1]", "-1,".repeat(500))).pointers(422).len(), 100);
}

#[test]
fn pointers_follow_the_document() {
    #[derive(Reflect)]
    enum External {
        A { n: u8 },
        B(u8, u8),
    }
    #[derive(Reflect)]
    #[serde(tag = "t")]
    enum Internal {
        A { n: u8, m: u8 },
    }
    #[derive(Reflect)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        A { n: u8 },
    }
    #[derive(Reflect)]
    struct Id(pub u8);
    #[derive(Reflect)]
    struct All {
        pub e: Vec<External>,
        pub i: Internal,
        pub a: Adjacent,
        pub id: Option<Box<Id>>,
        #[serde(flatten)]
        pub rest: BTreeMap<String, u8>,
    }

    let reply = read::<All>(
        r#"{"e": [{"A": {"n": -1}}, {"B": [0, -1]}], "i": {"n": -1, "t": "A", "m": -1},
            "a": {"t": "A", "c": {"n": -1}}, "id": -1, "a/~1\"": -1, "": -1}"#,
    );
    let expected = ["/e/0/A/n", "/e/1/B/1", "/i/n", "/i/m", "/a/c/n", "/id", "/a~1~01\"", "/"];
    assert_eq!(reply.pointers(422), expected);
}

#[test]
fn no_refusal_quotes_a_secret() {
    fn refuse(text: &impl std::fmt::Display) -> Result<(), String> {
        Err(format!("{text} is weak"))
    }
    #[derive(Reflect)]
    enum Level {
        Low,
    }
    #[derive(Reflect)]
    struct Login {
        #[reflect(secret, validate = refuse)]
        pub password: String,
        #[reflect(secret)]
        pub level: Level,
        #[reflect(secret)]
        pub keys: BTreeMap<String, u8>,
    }

    for key in ["password", "level", "keys"] {
        for value in [r#""hunter2""#, "hunter2", r#"{"hunter2": -1}"#, r#""hunter2\q""#] {
            let reply = read::<Login>(format!(r#"{{"{key}": {value}}}"#));
            assert!(matches!(reply.status, 400 | 422));
            assert!(
                !format!("{} {:?}", reply.body, reply.cause).contains("hunter"),
                "{}",
                reply.body
            );
        }
    }
}

#[test]
fn a_type_that_cannot_be_read_gets_500() {
    #[derive(Reflect, Debug)]
    struct Closed {
        private: u8,
    }

    for body in [r#"{"private": 1}"#, "{}", "{"] {
        read::<Closed>(body).assert_hides(ErrorKind::ReadOnly);
    }
    read::<&'static str>(r#""a\n""#).assert_hides(ErrorKind::Lifetime);
    read::<fn()>("1").assert_hides(ErrorKind::Unsupported);

    let rejection = Json::<Closed>::from_bytes(b"{}").unwrap_err();
    assert_eq!(rejection.body_text(), "the server has failed");
    assert!(rejection.source().unwrap().to_string().contains("#[reflect(open)]"));
}

#[test]
fn a_trait_object_gets_500_wherever_it_lies() {
    #[rtype::interface]
    trait Shape: Send {}
    #[derive(Reflect)]
    #[serde(untagged)]
    enum Either {
        Number(u8),
        Shape(Box<dyn Shape>),
    }

    read::<Box<dyn Shape>>(r#"{"Circle": 1}"#).assert_hides(ErrorKind::Unsupported);
    read::<(u8, Box<dyn Shape>)>(r#"[-1, {"Circle": 1}]"#).assert_hides(ErrorKind::Unsupported);
    read::<Either>(r#"{"Circle": 1}"#).assert_hides(ErrorKind::Unsupported);
}

#[test]
fn a_response_that_cannot_be_written_gets_500() {
    let app = Router::new().route("/", post(|| async { Json(("private", f64::NAN)) }));
    send(app, None, "").assert_hides(ErrorKind::Invalid);
}

#[test]
fn a_client_is_not_told_to_allow_comments() {
    for body in ["[1,]", "[/* one */ 1]"] {
        let problem = read::<Vec<u8>>(String::from(body)).problem(400);
        assert!(problem.errors[0].detail.contains("; remove it (line 1"), "{problem:?}");
    }
}
