//! `with`, `text` and `proxy` inside containers.
