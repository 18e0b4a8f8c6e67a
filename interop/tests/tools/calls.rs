//! Methods with the types of anyhow and tokio.
