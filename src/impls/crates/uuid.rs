//! `Uuid`, as text.

use uuid::Uuid;

use crate::raw::attr::Attr;

opaque! {
    "uuid" Uuid [Attr::Text, Attr::Format("uuid")];
}
