//! How generated code names the `rtype` crate.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::manifest;

/// Brings the hidden support module into scope as `__rtype`, under whatever name the user's
/// manifest gives the crate, or from the path of a `crate = ..` attribute.
pub fn import(given: Option<&syn::Path>) -> TokenStream {
    let root = given.map_or_else(from_manifest, |path| quote!(#path));
    quote! {
        use #root::__private as __rtype;
        #[allow(unused_imports)]
        use __rtype::Absent as _;
    }
}

fn from_manifest() -> TokenStream {
    // There is none inside rtype itself, or in a build without Cargo.
    let name = std::env::var_os("CARGO_MANIFEST_DIR").and_then(|it| cached_name(it.as_ref()));
    let name = format_ident!("{}", name.as_deref().unwrap_or("rtype"));
    quote!(::#name)
}

/// An editor keeps the macro loaded while it goes from crate to crate, and while manifests change.
fn cached_name(folder: &Path) -> Option<String> {
    type Stamp = (PathBuf, Option<SystemTime>);
    thread_local!(static LAST: RefCell<(Stamp, Option<String>)> = RefCell::default());
    let changed = folder.join("Cargo.toml").metadata().and_then(|file| file.modified());
    let stamp = (folder.to_owned(), changed.ok());
    LAST.with_borrow_mut(|last| {
        if last.0 != stamp {
            *last = (stamp, manifest::name_of_rtype(folder));
        }
        last.1.clone()
    })
}
