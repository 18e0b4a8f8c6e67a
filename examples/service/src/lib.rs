//! A service that takes orders. One derive on each type gives its checks, its OpenAPI schema and
//! its TypeScript.

#![forbid(unsafe_code)]

mod contract;
mod orders;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::extract::rejection::PathRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header::CONTENT_TYPE};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{get, post};
use rtype::Error;
use rtype_axum::{Json, Problem};

use orders::{NewOrder, Order};

/// The most bytes in a request's body.
const BODY_LIMIT: usize = 64 << 10;

/// The orders so far. An order's id is its place here.
#[derive(Clone, Default)]
struct Orders(Arc<Mutex<Vec<Order>>>);

impl Orders {
    fn lock(&self) -> MutexGuard<'_, Vec<Order>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The routes of the service, with no orders yet.
///
/// # Errors
///
/// If one of its types cannot be described.
pub fn app() -> Result<Router, Error> {
    let openapi = ([(CONTENT_TYPE, "application/json")], contract::openapi()?);
    Ok(Router::new()
        .route(contract::PLACE_ORDER.path, post(place_order))
        .route(contract::GET_ORDER.path, get(get_order))
        .route("/openapi.json", get(openapi))
        .route("/types.ts", get(contract::typescript()?))
        .layer(DefaultBodyLimit::max(BODY_LIMIT))
        .layer(map_response(log_failure))
        .with_state(Orders::default()))
}

async fn place_order(State(orders): State<Orders>, Json(new): Json<NewOrder>) -> Response {
    let mut orders = orders.lock();
    let order = new.accept(orders.len() as u32);
    orders.push(order.clone());
    Json(order).with_status(StatusCode::CREATED)
}

async fn get_order(
    State(orders): State<Orders>,
    id: Result<Path<usize>, PathRejection>,
) -> Result<Json<Order>, Problem> {
    let order = id.ok().and_then(|Path(id)| orders.lock().get(id).cloned());
    order.map(Json).ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "there is no such order"))
}

/// A 500 tells the client nothing, so its cause goes to the log.
async fn log_failure(response: Response) -> Response {
    if response.status().is_server_error()
        && let Some(error) = response.extensions().get::<Error>()
    {
        eprintln!("{error}");
    }
    response
}
