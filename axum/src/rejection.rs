//! Whose fault a failure is, and what the client may learn of it.

use std::{fmt, iter};

use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use rtype::{Any, Error, ErrorKind};

use crate::json::DECODER;
use crate::{Fault, Problem};

/// A body with no more levels than this is not to blame for going past a limit on depth.
const SHALLOW: usize = 8;

/// Why [`Json`](crate::Json) has refused a request.
///
/// Its [`Problem`] and its text are fit for the client. The real error is for the server: it is
/// the [`source`](std::error::Error::source), and an [`rtype::Error`] among the extensions of
/// the response.
///
/// ```
/// use axum::response::IntoResponse;
/// use rtype::{Error, ErrorKind, Reflect};
///
/// #[derive(Reflect, Debug)]
/// struct Closed { private: u8 }
///
/// let rejection = rtype_axum::Json::<Closed>::from_bytes(b"{}").unwrap_err();
/// assert_eq!(rejection.to_string(), "the server has failed");
/// let response = rejection.into_response();
/// assert_eq!(response.extensions().get().map(Error::kind), Some(ErrorKind::ReadOnly));
/// ```
#[derive(Clone, Debug)]
pub struct JsonRejection {
    problem: Box<Problem>,
    cause: Error,
}

impl JsonRejection {
    /// The status of the response.
    ///
    /// ```
    /// assert_eq!(rtype_axum::Json::<u8>::from_bytes(b"").unwrap_err().status(), 400);
    /// ```
    pub fn status(&self) -> StatusCode {
        self.problem.status_code()
    }

    /// The body of the response.
    ///
    /// ```
    /// let rejection = rtype_axum::Json::<Vec<u8>>::from_bytes(b"[-1, -2]").unwrap_err();
    /// assert_eq!(rejection.problem().errors.len(), 2);
    /// ```
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The problem and its faults as plain text, which is also what `Display` gives.
    ///
    /// ```
    /// let rejection = rtype_axum::Json::<Vec<u8>>::from_bytes(b"[true]").unwrap_err();
    /// assert!(rejection.body_text().contains(r#"at "/0": expected"#));
    /// ```
    pub fn body_text(&self) -> String {
        self.to_string()
    }

    fn new(status: StatusCode, detail: &str, cause: Error) -> Self {
        Self { problem: Box::new(Problem::new(status, detail)), cause }
    }

    #[cold]
    pub(crate) fn of_server(cause: Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server has failed", cause)
    }

    #[cold]
    pub(crate) fn of_content_type() -> Self {
        let detail = "expected the header `Content-Type: application/json`";
        let cause = Error::new(ErrorKind::TypeMismatch, "the content type is not JSON");
        Self::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail, cause)
    }

    #[cold]
    pub(crate) fn of_body(cause: BytesRejection) -> Self {
        let (kind, detail) = match cause.status() {
            StatusCode::PAYLOAD_TOO_LARGE => (ErrorKind::TooLarge, "the body is too large"),
            _ => (ErrorKind::Io, "the body could not be received"),
        };
        Self::new(cause.status(), detail, Error::new(kind, &cause).caused_by(cause))
    }

    #[cold]
    pub(crate) fn of_decoding(cause: Error, body: &[u8]) -> Self {
        let errors = || iter::once(&cause).chain(cause.related());
        let (status, detail) = match errors().map(|error| Blame::of(error, body)).max() {
            Some(Blame::Content) => {
                (StatusCode::UNPROCESSABLE_ENTITY, "the body has values that are not acceptable")
            }
            Some(Blame::Text) => (StatusCode::BAD_REQUEST, "the body cannot be read as JSON"),
            Some(Blame::Server) | None => return Self::of_server(cause),
        };
        let faults = errors().map(fault).collect();
        let mut rejection = Self::new(status, detail, cause);
        rejection.problem.errors = faults;
        rejection
    }
}

/// What is at fault. Among several errors the greatest decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Blame {
    Content,
    Text,
    Server,
}

impl Blame {
    fn of(error: &Error, body: &[u8]) -> Self {
        use ErrorKind::*;
        match error.kind() {
            TypeMismatch | Overflow | MissingField | UnknownField | Duplicate | NotFound
            | Invalid => Self::Content,
            // The type itself goes too deep, as with a default that never ends.
            TooDeep if DECODER.max_depth(SHALLOW).decode::<Any>(body).is_ok() => Self::Server,
            Syntax | TooDeep | TooLarge => Self::Text,
            // A kind that is not known to be the client's doing tells the client nothing.
            _ => Self::Server,
        }
    }
}

fn fault(error: &Error) -> Fault {
    let message = error.message_without_advice();
    let detail = match (error.kind(), error.position()) {
        (ErrorKind::Syntax, Some(position)) => format!("{message} ({position})"),
        _ => message.into(),
    };
    Fault::new(error.path(), detail)
}

impl IntoResponse for JsonRejection {
    fn into_response(self) -> Response {
        let mut response = (*self.problem).into_response();
        response.extensions_mut().insert(self.cause);
        response
    }
}

impl fmt::Display for JsonRejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem.detail)?;
        let mut faults = self.problem.errors.iter();
        faults.try_for_each(|fault| write!(f, "\nat {:?}: {}", fault.pointer, fault.detail))
    }
}

impl std::error::Error for JsonRejection {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}
