//! The extractor and the response.

use std::ops::{Deref, DerefMut};

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, OptionalFromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use rtype::json::{self, Decoder};
use rtype::{Reflect, Value};

use crate::JsonRejection;

/// axum's body limit is the only limit on size.
pub(crate) const DECODER: Decoder<'static> = Decoder::new().max_size(usize::MAX);

/// A request's body that is read as JSON, or a response's that is written as JSON.
///
/// As an extractor it takes the body, so it is a handler's last argument. `Option<Json<T>>` is
/// `None` for a request that has no `Content-Type`.
///
/// ```
/// use axum::response::IntoResponse;
/// use rtype_axum::Json;
///
/// let response = Json(vec![1, 2]).into_response();
/// assert_eq!(response.headers()["content-type"], "application/json");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Json<T>(pub T);

impl<T: Reflect> Json<T> {
    /// Reads a body that is already at hand.
    ///
    /// # Errors
    ///
    /// With the rejection that the extractor would give for this body.
    ///
    /// ```
    /// use rtype_axum::Json;
    ///
    /// assert_eq!(Json::<u8>::from_bytes(b"7")?, Json(7));
    /// assert_eq!(Json::<u8>::from_bytes(b"700").unwrap_err().status(), 422);
    /// # Ok::<(), rtype_axum::JsonRejection>(())
    /// ```
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, JsonRejection> {
        DECODER.decode(bytes).map(Self).map_err(|first| {
            // Collecting is slower, so only a bad body pays for it.
            let all = DECODER.collect_errors(true).decode::<T>(bytes).err();
            JsonRejection::of_decoding(all.unwrap_or(first), bytes)
        })
    }

    /// The response with this status, or a 500 if the value cannot be written.
    ///
    /// The tuple `(status, Json(value))` works too, but axum then puts `status` on that 500.
    ///
    /// ```
    /// use axum::http::StatusCode;
    /// use rtype_axum::Json;
    ///
    /// assert_eq!(Json(1.5).with_status(StatusCode::CREATED).status(), 201);
    /// assert_eq!(Json(f64::NAN).with_status(StatusCode::CREATED).status(), 500);
    /// ```
    pub fn with_status(self, status: StatusCode) -> Response {
        respond(status, "application/json", Value::of(&self.0))
    }
}

impl<T: Reflect, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = JsonRejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, JsonRejection> {
        if !request.headers().get(CONTENT_TYPE).is_some_and(is_json) {
            return Err(JsonRejection::of_content_type());
        }
        // This keeps to the body limit, and does not copy a body that comes in one piece.
        let body = Bytes::from_request(request, state).await.map_err(JsonRejection::of_body)?;
        Self::from_bytes(&body)
    }
}

impl<T: Reflect, S: Send + Sync> OptionalFromRequest<S> for Json<T> {
    type Rejection = JsonRejection;

    async fn from_request(request: Request, state: &S) -> Result<Option<Self>, JsonRejection> {
        if !request.headers().contains_key(CONTENT_TYPE) {
            return Ok(None);
        }
        <Self as FromRequest<S>>::from_request(request, state).await.map(Some)
    }
}

impl<T: Reflect> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        self.with_status(StatusCode::OK)
    }
}

impl<T> From<T> for Json<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Json<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Json<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Whether it is `application/json` or `application/NAME+json`, with any parameters.
fn is_json(content_type: &HeaderValue) -> bool {
    let essence = content_type.as_bytes().split(|&byte| byte == b';').next().unwrap_or_default();
    let Some((kind, subtype)) = essence.trim_ascii().split_at_checked("application/".len()) else {
        return false;
    };
    let Some((name, suffix)) = subtype.split_last_chunk::<4>() else { return false };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"!#$&-^_.+".contains(byte);
    kind.eq_ignore_ascii_case(b"application/")
        && suffix.eq_ignore_ascii_case(b"json")
        && matches!(name, [] | [_, .., b'+'])
        && name.iter().all(is_in_name)
}

pub(crate) fn respond(status: StatusCode, media_type: &'static str, value: Value<'_>) -> Response {
    match json::to_vec(value) {
        Ok(bytes) => {
            let mut response = Response::new(Body::from(bytes));
            *response.status_mut() = status;
            response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
            response
        }
        Err(error) => JsonRejection::of_server(error).into_response(),
    }
}
