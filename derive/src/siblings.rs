//! Whether serde's derives stand on the same item.
//!
//! A derive is not given the lists that it stands in, and serde's leave no trace in the type. So
//! this reads the lists from the source file, at the place of the call.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::UseTree;

use crate::source::Source;

/// Whether serde derives one trait.
#[derive(Clone, Copy, PartialEq)]
pub enum Sibling {
    Present,
    Absent,
    Unknown,
}

/// What holds of `Serialize` and of `Deserialize` under each condition, of which one is true.
pub fn find() -> Vec<(Vec<TokenStream>, [Sibling; 2])> {
    let lists = Source::of(proc_macro::Span::call_site()).and_then(|(source, offset)| {
        let (attributes, own) = source.attributes_around(offset)?;
        Some((Lists::of(&attributes, own)?, source))
    });
    let Some((lists, source)) = lists else { return vec![(Vec::new(), [Sibling::Unknown; 2])] };
    let [writes, reads] = ["Serialize", "Deserialize"].map(|name| lists.cases(name, &source));
    let both = |(first, write): &(Option<TokenStream>, Sibling),
                (second, read): &(Option<_>, Sibling)| {
        (first.iter().chain(second).cloned().collect(), [*write, *read])
    };
    writes.iter().flat_map(|write| reads.iter().map(move |read| both(write, read))).collect()
}

#[derive(Default)]
struct Lists {
    /// The path of each derive, and the conditions of the `cfg_attr`s that it stands under.
    derives: Vec<(Vec<String>, Vec<TokenStream>)>,
    /// Whether a macro's argument may add more.
    has_gaps: bool,
}

impl Lists {
    fn of(attributes: &[&str], own: usize) -> Option<Self> {
        let mut lists = Self::default();
        for (at, text) in attributes.iter().enumerate() {
            let before = lists.derives.len();
            if text.contains("derive") || text.contains('$') {
                lists.add(&Vec::from_iter(text.parse::<TokenStream>().ok()?), &[]);
            }
            // In a doc test the position is not one in the file.
            if at == own && lists.derives.len() == before {
                return None;
            }
        }
        Some(lists)
    }

    fn add(&mut self, attribute: &[TokenTree], conditions: &[TokenStream]) {
        let [TokenTree::Ident(name), TokenTree::Group(group)] = attribute else {
            self.has_gaps |= attribute.first().is_some_and(is_dollar);
            return;
        };
        let tokens = Vec::from_iter(group.stream());
        let mut parts =
            tokens.split(|token| matches!(token, TokenTree::Punct(it) if it.as_char() == ','));
        if name == "cfg_attr" {
            let condition = parts.next().unwrap_or_default().iter().cloned().collect();
            let conditions = [conditions, &[condition]].concat();
            parts.for_each(|inner| self.add(inner, &conditions));
        } else if name == "derive" {
            for path in parts {
                self.has_gaps |= path.iter().any(is_dollar);
                let words = path.iter().filter(|token| matches!(token, TokenTree::Ident(_)));
                self.derives.push((words.map(ToString::to_string).collect(), conditions.to_vec()));
            }
        }
    }

    /// What holds of the trait `name`, under a condition and its opposite or else always.
    fn cases(&self, name: &str, source: &Source) -> Vec<(Option<TokenStream>, Sibling)> {
        let named = |name| {
            self.derives.iter().filter(move |(path, _)| path.last().is_some_and(|it| it == name))
        };
        let is_serdes = |path: &[String]| match path {
            [_] => !is_imported_from_elsewhere(name, source),
            [.., module, _] => is_serde(module),
            [] => false,
        };
        // The conditions around this very derive are true.
        let given: Vec<_> = named("Reflect")
            .take(usize::from(named("Reflect").count() == 1))
            .flat_map(|(_, conditions)| conditions)
            .map(ToString::to_string)
            .collect();
        let (serdes, others): (Vec<_>, Vec<_>) = named(name).partition(|(path, _)| is_serdes(path));
        let aliases = aliases(name, source);
        let is_unknown = self.has_gaps
            || !others.is_empty()
            || self
                .derives
                .iter()
                .any(|(path, _)| path.last().is_some_and(|it| aliases.contains(it)));
        let otherwise = if is_unknown { Sibling::Unknown } else { Sibling::Absent };
        let mut alternatives = Vec::new();
        for (_, conditions) in serdes {
            let open =
                Vec::from_iter(conditions.iter().filter(|it| !given.contains(&it.to_string())));
            match open.iter().any(|it| it.to_string().contains('$')) {
                true => return vec![(None, Sibling::Unknown)],
                false if open.is_empty() => return vec![(None, Sibling::Present)],
                false => alternatives.push(quote!(all(#(#open),*))),
            }
        }
        let any = quote!(any(#(#alternatives),*));
        match alternatives.is_empty() {
            true => vec![(None, otherwise)],
            false => vec![(Some(quote!(not(#any))), otherwise), (Some(any), Sibling::Present)],
        }
    }
}

fn is_dollar(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == '$')
}

fn is_serde(module: &str) -> bool {
    module == "serde" || module == "serde_derive"
}

/// Whether the file may give `name` to another crate's derive, as `use rkyv::Serialize` does, or
/// `use rkyv::*` where nothing imports that very name.
fn is_imported_from_elsewhere(name: &str, source: &Source) -> bool {
    fn imports(tree: &UseTree, name: Option<&str>) -> bool {
        match tree {
            UseTree::Path(path) => imports(&path.tree, name),
            UseTree::Name(item) => name.is_some_and(|name| item.ident == name),
            UseTree::Rename(item) => name.is_some_and(|name| item.rename == name),
            UseTree::Group(group) => group.items.iter().any(|tree| imports(tree, name)),
            UseTree::Glob(_) => name.is_none(),
        }
    }
    // What the crate itself passes on under this name is taken to be serde's.
    let is_foreign = |tree: &UseTree| {
        let UseTree::Path(path) = tree else { return true };
        let root = path.ident.to_string();
        let is_known = ["crate", "self", "super", "serde_core", "std", "core"].contains(&&*root);
        !is_known && !is_serde(&root) && !root.starts_with(char::is_uppercase)
    };
    let trees = |text, name| {
        let roots = declarations(text, source).flat_map(|declaration| match declaration.tree {
            UseTree::Group(group) => Vec::from_iter(group.items),
            tree => vec![tree],
        });
        Vec::from_iter(roots.filter(|tree| imports(tree, name)))
    };
    let named = trees(name, Some(name));
    if named.is_empty() { trees("*", None) } else { named }.iter().any(is_foreign)
}

/// The other names that the file gives to `name`, as in `use serde::Serialize as Write`.
fn aliases(name: &str, source: &Source) -> Vec<String> {
    fn within(tree: &UseTree, name: &str) -> Vec<String> {
        match tree {
            UseTree::Path(path) => within(&path.tree, name),
            UseTree::Rename(item) if item.ident == name => vec![item.rename.to_string()],
            UseTree::Group(group) => group.items.iter().flat_map(|it| within(it, name)).collect(),
            _ => Vec::new(),
        }
    }
    declarations(name, source).flat_map(|declaration| within(&declaration.tree, name)).collect()
}

/// The file's `use` declarations that mention `name`.
fn declarations(name: &str, source: &Source) -> impl Iterator<Item = syn::ItemUse> {
    let texts = source.uses().filter(move |text| text.contains(name));
    texts.filter_map(|text| syn::parse_str(text).ok())
}
