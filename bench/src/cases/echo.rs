//! A request that is extracted and sent back, with no socket and no executor.

use std::fmt::Debug;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderValue, Method, header};
use axum::response::IntoResponse;
use rtype_bench::{Case, document, text};

fn ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("a body in memory does not wait"),
    }
}

pub fn case<J: FromRequest<(), Rejection: Debug> + IntoResponse>() -> Case {
    let body = Bytes::from(document("order"));
    let work = move || {
        let mut request = Request::new(Body::from(black_box(body.clone())));
        *request.method_mut() = Method::POST;
        let content_type = HeaderValue::from_static("application/json");
        request.headers_mut().insert(header::CONTENT_TYPE, content_type);
        let extracted = black_box(ready(J::from_request(request, &())).unwrap());
        ready(to_bytes(extracted.into_response().into_body(), usize::MAX)).unwrap()
    };
    Case::new(work, |bytes| text(bytes.into()))
}
