//! A JSON extractor and response for axum, on rtype's engine.
