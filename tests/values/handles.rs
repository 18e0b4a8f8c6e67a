//! Handles to parts.
