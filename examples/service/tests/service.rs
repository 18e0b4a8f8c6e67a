//! The real program, over loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rtype::json;
use rtype_axum::Problem;

struct Service {
    child: Child,
    address: String,
}

impl Service {
    /// Starts it on a port that the system picks.
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rtype-service"));
        let child = command.arg("127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
        let (mut service, mut line) = (Self { child, address: String::new() }, String::new());
        BufReader::new(service.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        service.address = line.trim().strip_prefix("listening on http://").unwrap().into();
        service
    }

    /// The status and the body of the reply.
    fn send(&self, target: &str, content_type: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let request = format!(
            "{target} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\r\n{body}",
            self.address,
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        assert_eq!(head.contains("application/problem+json"), status >= 400, "{head}");
        (status, body.into())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET {path}"), "text/plain", "")
    }

    fn place(&self, order: &str) -> (u16, String) {
        self.send("POST /orders", "application/json", order)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

const GOOD: &str = r#"{"email": "ada@example.com", "lines": [{"sku": "TEA-0042"}],
    "payment": {"method": "card", "number": "4000123412349876"}}"#;

#[test]
fn a_good_order_is_kept_with_its_defaults() {
    let service = Service::start();
    let kept = r#"{"id":0,"email":"ada@example.com","lines":[{"sku":"TEA-0042","quantity":1}],"payment":"card ending in 9876","shipping":"standard"}"#;
    assert_eq!(service.place(GOOD), (201, kept.into()));
    assert_eq!(service.get("/orders/0"), (200, kept.into()));
    assert_eq!([service.get("/orders/1").0, service.get("/orders/x").0], [404, 404]);
}

#[test]
fn a_bad_order_gets_every_fault_and_no_secret() {
    let service = Service::start();
    let (status, body) = service.place(
        r#"{"email": "ada", "lines": [{"sku": "tea", "quantity": 0}, {}],
            "payment": {"method": "card", "number": "4000-1234"}, "shipping": "owl"}"#,
    );
    let faults = json::from_str::<Problem>(&body).unwrap().errors;
    assert_eq!(status, 422);
    assert_eq!(
        Vec::from_iter(faults.iter().map(|fault| &fault.pointer)),
        ["/email", "/lines/0/sku", "/lines/0/quantity", "/lines/1", "/payment/number", "/shipping"]
    );
    assert!(!body.contains("4000"), "{body}");
    assert_eq!(service.place(&GOOD.replace(r#"{"sku": "TEA-0042"}"#, "")).0, 422);
    assert_eq!(service.place(&GOOD[..40]).0, 400);
    assert_eq!(service.send("POST /orders", "text/plain", GOOD).0, 415);
    assert_eq!(service.get("/orders/0").0, 404);
}

#[test]
fn a_body_over_the_limit_is_refused() {
    let service = Service::start();
    let padded = |len: usize| " ".repeat(len - GOOD.len()) + GOOD;
    assert_eq!(service.place(&padded(64 << 10)).0, 201);
    assert_eq!(service.place(&padded((64 << 10) + 1)).0, 413);
}

#[test]
fn the_contract_is_served() {
    let service = Service::start();
    let (openapi, typescript) = (service.get("/openapi.json"), service.get("/types.ts"));
    assert_eq!([openapi.0, typescript.0], [200, 200]);
    for part in [r#""maximum": 99"#, r#""maxItems": 50"#, "^[A-Z]{3}-[0-9]{4}$", r#""default": 30"#]
    {
        assert!(openapi.1.contains(part), "{part} is not in {}", openapi.1);
    }
    for part in ["NewOrder", "Problem", r#""card""#, "quantity?: number", "Where the receipt goes."]
    {
        assert!(typescript.1.contains(part), "{part} is not in {}", typescript.1);
    }
    assert!(!openapi.1.contains("```") && !typescript.1.contains("```"));
}

#[test]
#[ignore = "needs RTYPE_PYTHON"]
fn a_published_validator_accepts_the_document() {
    let (_, document) = Service::start().get("/openapi.json");
    let documents = [
        document.clone(),
        document.replace(r#""maxItems": 50"#, r#""maxItems": "50""#),
        document.replace("{id}", "{number}"),
        document.replace(r#""description": "Success""#, r#""summary": "Success""#),
    ];
    let script = "
import json, sys
from openapi_spec_validator import OpenAPIV31SpecValidator
for document in json.load(sys.stdin):
    print(OpenAPIV31SpecValidator(json.loads(document)).is_valid())";
    let python = std::env::var_os("RTYPE_PYTHON").expect("RTYPE_PYTHON names an interpreter");
    let mut command = Command::new(python);
    command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    json::to_writer(child.stdin.take().unwrap(), &documents).unwrap();
    let verdicts = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(Vec::from_iter(verdicts.lines()), ["True", "False", "False", "False"]);
}
