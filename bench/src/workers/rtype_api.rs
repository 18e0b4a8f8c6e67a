//! rtype's extractor for axum, its declared rules, and its single operations.
//!
//! It is also the peer `no-rules`, which decodes a type that declares none.

#[path = "../cases/echo.rs"]
mod echo;
#[path = "../cases/order.rs"]
mod order;
#[path = "../cases/rules.rs"]
mod rules;
#[path = "../cases/single.rs"]
mod single;

mod plain {
    crate::order::order!(#[derive(rtype::Reflect)] bounds: any(), patterns: any());
}

mod bounded {
    crate::order::order!(#[derive(rtype::Reflect)] bounds: all(), patterns: any());
}

mod matched {
    crate::order::order!(#[derive(rtype::Reflect)] bounds: all(), patterns: all());
}

fn main() {
    rtype_bench::serve(|name| match name {
        "api/axum/order" => Some(echo::case::<rtype_axum::Json<plain::Order>>()),
        "api/axum/order-with-rules" => Some(echo::case::<rtype_axum::Json<matched::Order>>()),
        _ if std::env::args().nth(2).as_deref() == Some("no-rules") => {
            Some(rules::case::<plain::Order>())
        }
        "api/rules/bounds" => Some(rules::case::<bounded::Order>()),
        "api/rules/bounds-and-pattern" => Some(rules::case::<matched::Order>()),
        _ => single::find(name),
    });
}
