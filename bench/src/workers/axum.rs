//! axum's own extractor, which checks no rules.

#[path = "../cases/echo.rs"]
mod echo;
#[path = "../cases/order.rs"]
mod order;

order::order!(#[derive(serde::Serialize, serde::Deserialize)] bounds: any(), patterns: any());

fn main() {
    rtype_bench::serve(|name| name.starts_with("api/axum/").then(echo::case::<axum::Json<Order>>));
}
