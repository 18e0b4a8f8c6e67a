//! Requests and responses.

use std::collections::BTreeMap;
use std::fmt::Display;

use rtype::json::{self, Decoder, Raw};
use rtype::{Error, Reflect, Value};

/// The members of an object, none of which is given twice.
pub fn members(object: &Raw) -> Result<BTreeMap<String, Raw>, Error> {
    Decoder::new().deny_repeated_keys(true).decode(object.as_str())
}

pub fn encode<'v>(value: impl Into<Value<'v>>) -> Result<Raw, Fault> {
    json::to_string(value).and_then(|it| Raw::new(&it)).map_err(|it| Code::Internal.because(it))
}

pub struct Request {
    pub method: String,
    /// An array or an object.
    pub params: Option<Raw>,
    /// Kept as text, so that it is echoed exactly. `null` is an id; a notification has none.
    pub id: Option<Raw>,
}

impl Request {
    /// A fault comes with the id, or with `null` if that cannot be told.
    pub fn read(message: &Raw) -> Result<Self, (Raw, Fault)> {
        let invalid = |id: Option<Raw>, reason: &str| {
            (id.unwrap_or_default(), Code::InvalidRequest.because(reason))
        };
        let mut members = members(message)
            .map_err(|_| invalid(None, "expected an object, with each of its keys once"))?;
        let (id, params) = (members.remove("id"), members.remove("params"));
        let text = |key| json::from_str::<String>(members.get(key)?.as_str()).ok();
        if id.as_ref().is_some_and(|id| id.as_str().starts_with(['[', '{', 't', 'f'])) {
            return Err(invalid(None, "`id` must be a string, a number or null"));
        }
        if text("jsonrpc").as_deref() != Some("2.0") {
            return Err(invalid(id, r#"`jsonrpc` must be "2.0""#));
        }
        if params.as_ref().is_some_and(|params| !params.as_str().starts_with(['[', '{'])) {
            return Err(invalid(id, "`params` must be an array or an object"));
        }
        match text("method") {
            Some(method) => Ok(Self { method, params, id }),
            None => Err(invalid(id, "`method` must be a string")),
        }
    }
}

#[derive(Reflect)]
pub struct Response {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Fault>,
    id: Raw,
}

impl Response {
    pub fn new(id: Raw, outcome: Result<Raw, Fault>) -> Self {
        match outcome {
            Ok(result) => Self { jsonrpc: "2.0", result: Some(result), error: None, id },
            Err(fault) => Self { jsonrpc: "2.0", result: None, error: Some(fault), id },
        }
    }
}

#[derive(Reflect)]
pub struct Fault {
    code: i32,
    message: String,
}

#[derive(Clone, Copy)]
pub enum Code {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    /// The method returned `Err`. This is the first of the codes that are left to servers.
    Failed = -32000,
}

impl Code {
    pub fn because(self, reason: impl Display) -> Fault {
        Fault { code: self as i32, message: reason.to_string() }
    }
}
