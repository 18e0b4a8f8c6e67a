//! `Uuid`, as text.

use uuid::Uuid;

use crate::descriptor::attr::Attr;

opaque! {
    "uuid" Uuid [Attr::Text, Attr::Format("uuid")];
}
