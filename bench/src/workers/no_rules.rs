//! rtype on a type that has no rules.

#[path = "../cases/order.rs"]
mod order;
#[path = "../cases/rules.rs"]
mod rules;

order::order!(#[derive(rtype::Reflect)] bounds: any(), patterns: any());

fn main() {
    rtype_bench::serve(|name| name.starts_with("api/rules/").then(rules::case::<Order>));
}
