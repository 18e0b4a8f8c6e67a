//! A JSON-RPC 2.0 server for any value with methods.

#![forbid(unsafe_code)]

mod message;
mod procedure;

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Write};

use rtype::json::{self, Raw};
use rtype::{Error, Segment, ValueMut};

use message::{Code, Fault, Request, Response};
use procedure::Procedure;

/// The most bytes in one line of input.
pub const LONGEST_LINE: usize = 1 << 20;

/// Serves the methods of `value` until `input` ends. Each line is a request or a batch.
///
/// ```
/// #[derive(rtype::Reflect)]
/// struct Counter(u32);
///
/// #[rtype::methods]
/// impl Counter {
///     pub fn add(&mut self, step: u32) -> u32 {
///         self.0 += step;
///         self.0
///     }
/// }
///
/// let request = r#"{"jsonrpc": "2.0", "method": "add", "params": [2], "id": 1}"#;
/// let mut output = Vec::new();
/// rtype_rpc::serve(rtype::ValueMut::of(&mut Counter(5)), request.as_bytes(), &mut output)?;
/// assert_eq!(output, b"{\"jsonrpc\":\"2.0\",\"result\":7,\"id\":1}\n");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// At once if a method is `async` or has a type without a JSON form, and later only if reading or
/// writing fails.
pub fn serve(
    value: ValueMut<'_>,
    mut input: impl BufRead,
    mut output: impl Write,
) -> Result<(), Error> {
    let describe = |method: rtype::Method| match Procedure::of(method) {
        Ok(procedure) => Ok((method.name(), procedure)),
        Err(error) => Err(error.within(Segment::field(method.name()))),
    };
    let procedures = value.methods().map(describe).collect::<Result<_, _>>()?;
    let (mut server, mut line) = (Server { value, procedures }, Vec::new());
    while input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        let answer = if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            refusal(Code::InvalidRequest.because(format!("the line is over {LONGEST_LINE} bytes")))?
        } else {
            server.answer_line(&line)?
        };
        if let Some(answer) = answer {
            writeln!(output, "{answer}")?;
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}

struct Server<'a> {
    value: ValueMut<'a>,
    procedures: BTreeMap<&'static str, Procedure>,
}

impl Server<'_> {
    fn answer_line(&mut self, line: &[u8]) -> Result<Option<String>, Error> {
        if line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty() {
            return Ok(None);
        }
        let message: Raw = match json::from_slice(line.trim_ascii_end()) {
            Ok(message) => message,
            Err(error) => {
                let column = error.position().map_or(1, |position| position.column());
                let reason = format!("expected one whole message on each line; at column {column}");
                return refusal(Code::Parse.because(format!("{reason}: {}", error.message())));
            }
        };
        match json::from_str::<Vec<Raw>>(message.as_str()) {
            Err(_) => self.answer(&message).as_ref().map(json::to_string).transpose(),
            Ok(batch) if batch.is_empty() => {
                refusal(Code::InvalidRequest.because("the batch is empty"))
            }
            Ok(batch) => {
                let answers: Vec<_> = batch.iter().filter_map(|it| self.answer(it)).collect();
                (!answers.is_empty()).then(|| json::to_string(&answers)).transpose()
            }
        }
    }

    /// A notification gets no answer, even if it fails.
    fn answer(&mut self, message: &Raw) -> Option<Response> {
        match Request::read(message) {
            Ok(request) => {
                let outcome = self.call(&request);
                Some(Response::new(request.id?, outcome))
            }
            Err((id, fault)) => Some(Response::new(id, Err(fault))),
        }
    }

    fn call(&mut self, Request { method, params, .. }: &Request) -> Result<Raw, Fault> {
        if method == "rpc.schema" {
            return message::encode(&self.procedures);
        }
        let bound = self.value.reborrow().method(method);
        let bound = bound.map_err(|error| Code::MethodNotFound.because(error))?;
        procedure::call(bound, params.as_ref())
    }
}

/// The answer to a line in which no request can be found.
fn refusal(fault: Fault) -> Result<Option<String>, Error> {
    json::to_string(&Response::new(Raw::default(), Err(fault))).map(Some)
}
