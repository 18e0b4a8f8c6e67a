//! `Url`, as text.

use url::Url;

use crate::descriptor::attr::Attr;

opaque! {
    "url" Url [Attr::Text, Attr::Format("uri")];
}
