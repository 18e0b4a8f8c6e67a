//! `Uuid`, as text, or as 16 bytes in a binary format.

use uuid::Uuid;

use crate::descriptor::attr::Attr;

opaque! {
    "uuid" Uuid [
        Attr::Text,
        Attr::Format("uuid"),
        Attr::IdOrTime,
        Attr::Bytes,
        Attr::write_as(|id: &Self| Ok(id.into_bytes())),
        Attr::read_as(|bytes: [u8; 16]| Ok(Self::from_bytes(bytes))),
    ];
}
