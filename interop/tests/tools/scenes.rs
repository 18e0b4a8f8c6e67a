//! Saved scenes.
