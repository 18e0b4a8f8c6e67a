#[macro_use]
mod shared;

program!(serde_json);
