//! `Url`, as text.

use url::Url;

use crate::raw::attr::Attr;

opaque! {
    "url" Url [Attr::Text, Attr::Format("uri")];
}
