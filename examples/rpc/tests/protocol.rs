//! Requests, as a client sends them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use rtype::json::{self, Raw};
use rtype::{Any, ErrorKind, Reflect, ValueMut};
use rtype_rpc::{LONGEST_LINE, serve};

#[derive(Reflect, Default)]
struct Calculator {
    notes: Vec<String>,
}

#[derive(Reflect)]
struct Login {
    #[reflect(secret)]
    pub pin: u8,
}

#[rtype::methods]
impl Calculator {
    /// The first less the second.
    pub fn subtract(&self, from: i8, amount: i8) -> i16 {
        i16::from(from) - i16::from(amount)
    }

    pub fn divide(&self, a: f64, b: Option<f64>) -> f64 {
        a / b.unwrap_or(2.0)
    }

    pub fn note(&mut self, words: &[String]) {
        self.notes.extend_from_slice(words);
    }

    pub fn recall(&self, index: usize) -> &str {
        &self.notes[index]
    }

    pub fn refuse(&self, login: Login) -> Result<(), Login> {
        Err(login)
    }

    pub fn finish(self) {}
}

fn answers(input: impl AsRef<[u8]>) -> String {
    let mut output = Vec::new();
    serve(ValueMut::of(&mut Calculator::default()), input.as_ref(), &mut output).unwrap();
    String::from_utf8(output).unwrap()
}

fn request(method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc": "2.0", "method": "{method}", "params": {params}, "id": 1}}"#)
}

/// For each response in `text`, its id, and its result or else the code of its error.
fn outcomes(text: &str) -> Vec<String> {
    #[derive(Reflect)]
    struct Response {
        #[serde(default)]
        pub result: Raw,
        pub error: Option<Fault>,
        pub id: Raw,
    }
    #[derive(Reflect)]
    struct Fault {
        pub code: i32,
    }
    let read = |line| json::from_str(line).or_else(|_| json::from_str(line).map(|one| vec![one]));
    let brief = |Response { result, error, id }| match error {
        Some(Fault { code }) => format!("{id}: error {code}"),
        None => format!("{id}: {result}"),
    };
    text.lines().flat_map(|line| read(line).unwrap()).map(brief).collect()
}

#[test]
fn the_program_answers_as_the_readme_shows_before_its_input_ends() {
    let expected = include_str!("../README.md").split("```").nth(1).unwrap().lines().skip(2);
    let mut program = Command::new(env!("CARGO_BIN_EXE_rtype-rpc"));
    let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(include_bytes!("../requests.jsonl")).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for line in expected {
        assert_eq!(lines.next().unwrap().unwrap(), line);
    }
    assert!(child.wait().unwrap().success() && lines.next().is_none());
}

#[test]
fn parameters_go_by_position_or_by_name_and_options_may_be_absent() {
    for (method, params, expected) in [
        ("subtract", "[5, 3]", "1: 2"),
        ("subtract", r#"{"amount": 5, "from": 3}"#, "1: -2"),
        ("divide", "[3]", "1: 1.5"),
        ("divide", r#"{"a": 3, "b": null}"#, "1: 1.5"),
    ] {
        assert_eq!(outcomes(&answers(request(method, params))), [expected]);
    }
    let nothing = answers(request("note", "[[]]"));
    assert_eq!(nothing, "{\"jsonrpc\":\"2.0\",\"result\":null,\"id\":1}\n");
}

#[test]
fn an_id_is_echoed_exactly() {
    for id in ["null", "1.50", "123456789012345678901234567890", r#""a\"\n""#] {
        let line =
            format!(r#"{{"jsonrpc": "2.0", "method": "divide", "params": [4], "id": {id}}}"#);
        assert_eq!(outcomes(&answers(line)), [format!("{id}: 2.0")]);
    }
}

#[test]
fn a_notification_runs_and_is_never_answered() {
    let note = r#"{"jsonrpc": "2.0", "method": "note", "params": [["a\n\"b"]]}"#;
    let failing = r#"{"jsonrpc": "2.0", "method": "absent"}"#;
    let output = answers(format!("{note}\n[{note}, {failing}]\n{}", request("recall", "[1]")));
    assert_eq!(output, "{\"jsonrpc\":\"2.0\",\"result\":\"a\\n\\\"b\",\"id\":1}\n");
}

#[test]
fn a_batch_gets_one_array_with_an_answer_for_each_request() {
    let (good, silent) = (request("divide", "[1]"), r#"{"jsonrpc": "2.0", "method": "divide"}"#);
    let output = answers(format!("[{good}, {silent}, 7, [{good}]]"));
    assert!(output.starts_with('[') && output.lines().count() == 1);
    assert_eq!(outcomes(&output), ["1: 0.5", "null: error -32600", "null: error -32600"]);
    assert!(answers(format!("[{good}]")).starts_with('[') && answers("[]").starts_with('{'));
}

#[test]
fn each_fault_has_its_code_and_the_server_goes_on() {
    let with = |members: &str| format!(r#"{{"jsonrpc": "2.0", {members}}}"#);
    for (line, expected, hint) in [
        ("[{".into(), "null: error -32700", "on each line; at column"),
        ("[".repeat(100_000), "null: error -32700", "nested too deep"),
        ("[]".into(), "null: error -32600", "empty"),
        (" ".repeat(LONGEST_LINE) + "[1]", "null: error -32600", "bytes"),
        (r#"{"method": "divide", "id": 1}"#.into(), "1: error -32600", "`jsonrpc`"),
        (with(r#""method": 1"#), "null: error -32600", "`method`"),
        (with(r#""method": "divide", "id": true"#), "null: error -32600", "`id`"),
        (with(r#""method": "divide", "id": 1, "id": 2"#), "null: error -32600", "once"),
        (request("divide", "null"), "1: error -32600", "`params`"),
        (request("divde", "[]"), "1: error -32601", "did you mean `divide`?"),
        (request("finish", "[]"), "1: error -32601", "finish"),
        (request("subtract", "[1]"), "1: error -32602", "`amount` is missing"),
        (request("subtract", "[1, 2, 3]"), "1: error -32602", "too many"),
        (request("subtract", "[1, 200]"), "1: error -32602", "at `amount`: 200 does not fit"),
        (request("divide", r#"{"a": 1, "c": 2}"#), "1: error -32602", "there is no"),
        (request("divide", r#"{"a": 1, "a": 2}"#), "1: error -32602", "twice"),
        (request("note", r#"[["a", 1]]"#), "1: error -32602", "at `words[1]`"),
        (request("divide", "[1, 0]"), "1: error -32603", "inf"),
        (request("recall", "[0]"), "1: error -32603", "panicked"),
    ] {
        let output = answers(format!("{line}\n{}", request("subtract", "[2, 1]")));
        assert_eq!(outcomes(&output), [expected, "1: 1"]);
        assert!(output.contains(hint), "{output}");
    }
}

#[test]
fn no_fault_shows_a_secret() {
    for (pin, expected) in [("47", "1: error -32000"), ("4711", "1: error -32602")] {
        let output = answers(request("refuse", &format!(r#"[{{"pin": {pin}}}]"#)));
        assert_eq!(outcomes(&output), [expected]);
        assert!(!output.contains(pin), "{output}");
    }
}

#[test]
fn lines_may_be_saved_on_windows_but_must_be_utf8() {
    let line = request("subtract", "[2, 1]");
    assert_eq!(outcomes(&answers(format!("\u{feff}{line}\r\n\r\n {line}"))), ["1: 1", "1: 1"]);
    assert_eq!(outcomes(&answers(format!("\u{feff}\r\n{line}"))), ["1: 1"]);
    assert!(answers(b"\"caf\xe9\"").contains("not UTF-8"));
}

#[test]
fn each_method_has_a_schema() -> Result<(), rtype::Error> {
    let answer: Any = json::from_str(&answers(request("rpc.schema", "[]")))?;
    let at = |path: &str| json::to_string(answer.value().at(format!(r#"["result"]{path}"#))?);
    assert_eq!(at(r#"["subtract"]["description"]"#)?, r#""The first less the second.""#);
    assert_eq!(at(r#"["subtract"]["order"]"#)?, r#"["from","amount"]"#);
    assert_eq!(at(r#"["subtract"]["params"]["properties"]["from"]["maximum"]"#)?, "127");
    assert_eq!(at(r#"["subtract"]["result"]["minimum"]"#)?, "-32768");
    assert_eq!(at(r#"["divide"]["params"]["required"]"#)?, r#"["a"]"#);
    assert_eq!(at(r#"["refuse"]["result"]["type"]"#)?, r#""null""#);
    assert!(at(r#"["finish"]"#).is_err());
    Ok(())
}

#[test]
fn a_method_that_cannot_be_served_is_named_at_the_start() {
    #[derive(Reflect)]
    struct Sleeper;

    #[rtype::methods]
    impl Sleeper {
        pub async fn sleep(&self) {}
    }
    let error = serve(ValueMut::of(&mut Sleeper), &b""[..], Vec::new()).unwrap_err();
    assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Unsupported, "sleep".into()));
}
