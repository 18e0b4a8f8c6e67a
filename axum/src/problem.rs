//! The body of a refusal.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use rtype::{Path, Reflect, Segment, Value};

use crate::json::respond;

/// Why a request has failed, as RFC 9457 gives it. It is sent as `application/problem+json`.
// The example stays out of schemas.
#[cfg_attr(
    any(doc, doctest),
    doc = r#"

 ```
 use axum::{http::StatusCode, response::IntoResponse};
 use rtype_axum::Problem;

 let response = Problem::new(StatusCode::NOT_FOUND, "there is no such order").into_response();
 assert_eq!(response.status(), 404);
 assert_eq!(response.headers()["content-type"], "application/problem+json");
 ```
"#
)]
#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(open)]
#[non_exhaustive]
pub struct Problem {
    /// A URI that names the kind of problem, or `about:blank` where the status says it all.
    #[serde(rename = "type")]
    pub kind: String,
    /// A short name for the kind of problem.
    pub title: String,
    /// The HTTP status.
    pub status: u16,
    /// What is wrong with this request.
    pub detail: String,
    /// The faults in the request's body.
    #[serde(default)]
    pub errors: Vec<Fault>,
}

/// One thing that is wrong in a request's body.
// The example stays out of schemas.
#[cfg_attr(
    any(doc, doctest),
    doc = r#"

 ```
 let rejection = rtype_axum::Json::<Vec<u8>>::from_bytes(b"[1, true]").unwrap_err();
 assert_eq!(rejection.problem().errors[0].pointer, "/1");
 ```
"#
)]
#[derive(Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(open)]
#[non_exhaustive]
pub struct Fault {
    /// The JSON Pointer of the value. For a missing or unknown key it is that of the object.
    pub pointer: String,
    /// What is wrong there.
    pub detail: String,
}

impl Problem {
    /// A problem that has the status's own title, and no faults.
    ///
    /// ```
    /// use axum::http::StatusCode;
    /// use rtype_axum::Problem;
    ///
    /// assert_eq!(Problem::new(StatusCode::CONFLICT, "the name is taken").title, "Conflict");
    /// ```
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self {
            kind: "about:blank".into(),
            title: status.canonical_reason().unwrap_or("Error").into(),
            status: status.as_u16(),
            detail: detail.into(),
            errors: Vec::new(),
        }
    }

    pub(crate) fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        respond(self.status_code(), "application/problem+json", Value::of(&self))
    }
}

impl Fault {
    /// The fault of the value at `path`.
    ///
    /// ```
    /// use rtype_axum::Fault;
    ///
    /// let fault = Fault::new(&r#"lines[0].sizes["S/M"]"#.parse()?, "sold out");
    /// assert_eq!(fault.pointer, "/lines/0/sizes/S~1M");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new(path: &Path, detail: impl Into<String>) -> Self {
        let step = |segment: &Segment| match segment {
            Segment::Field(key) | Segment::Key(key) => {
                Some(format!("/{}", key.replace('~', "~0").replace('/', "~1")))
            }
            Segment::Index(index) => Some(format!("/{index}")),
            _ => None,
        };
        Self { pointer: path.segments().map_while(step).collect(), detail: detail.into() }
    }
}
