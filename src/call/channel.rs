//! Channels.

pub(crate) struct End;
