//! What the way that a type is written tells about it.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, GenericParam, Ident, Lifetime, PathArguments, PathSegment, Type};

use crate::ast::Item;

/// The type as it is written, with spaces that do not depend on the compiler.
pub fn text(ty: &Type) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut spelled = String::new();
    for piece in ty.to_token_stream().to_string().split_whitespace() {
        if spelled.ends_with(is_word) && piece.starts_with(is_word) {
            spelled.push(' ');
        }
        spelled.push_str(piece);
    }
    spelled.replace(',', ", ").replace(';', "; ").replace('+', " + ").replace("->", " -> ")
}

/// `tokens` with what `change` gives for a word, which it is told to be a lifetime or not.
pub fn replace(
    tokens: TokenStream,
    change: &dyn Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let mut is_lifetime = false;
    let each = |token: TokenTree| {
        let is_tick = matches!(&token, TokenTree::Punct(tick) if tick.as_char() == '\'');
        let changed = match (&token, std::mem::replace(&mut is_lifetime, is_tick)) {
            (TokenTree::Ident(word), is_lifetime) => change(word, is_lifetime),
            (TokenTree::Group(group), _) => Some(
                Group::new(group.delimiter(), replace(group.stream(), change)).into_token_stream(),
            ),
            _ => None,
        };
        changed.unwrap_or_else(|| token.into())
    };
    tokens.into_iter().flat_map(each).collect()
}

/// The words in `tokens`, and whether each is a lifetime.
fn words(tokens: TokenStream) -> Vec<(Ident, bool)> {
    let found = std::cell::RefCell::new(Vec::new());
    replace(tokens, &|word, is_lifetime| {
        found.borrow_mut().push((word.clone(), is_lifetime));
        None
    });
    found.into_inner()
}

fn is_own_lifetime(word: &Ident, item: &Item<'_>) -> bool {
    item.generics.lifetimes().any(|param| param.lifetime.ident == *word)
}

/// `ty` with `'static` for the item's lifetimes, unless it has other generics of the item. So it
/// can stand outside the impl, and asking for an impl that holds only for `'static` is no error.
pub fn without_generics(ty: &Type, item: &Item<'_>) -> Option<TokenStream> {
    let (ident, arguments) = (item.ident, item.generics.split_for_impl().1);
    let ty = replace(ty.to_token_stream(), &|word, _| {
        (word == "Self").then(|| quote!(#ident #arguments))
    });
    let is_param = |(word, is_lifetime): &(Ident, bool)| {
        item.generics.params.iter().any(|param| match param {
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => ident == word && !is_lifetime,
            GenericParam::Lifetime(_) => false,
        })
    };
    let made_static = |word: &Ident, is_lifetime| {
        let new = Ident::new("static", word.span());
        (is_lifetime && is_own_lifetime(word, item)).then(|| new.into_token_stream())
    };
    (!words(ty.clone()).iter().any(is_param)).then(|| replace(ty, &made_static))
}

/// The item's lifetimes and `'static`, as far as `ty` mentions them, each once.
pub fn lifetimes(ty: &Type, item: &Item<'_>) -> Vec<Lifetime> {
    let words = words(ty.to_token_stream());
    let own = item.generics.lifetimes().map(|param| (param.lifetime.clone(), true));
    let is_mentioned = |(lifetime, is_own): &(Lifetime, bool)| {
        words.iter().any(|(word, is_lifetime)| {
            *is_lifetime && *word == lifetime.ident || *is_own && word == "Self"
        })
    };
    own.chain([(syn::parse_quote!('static), false)]).filter(is_mentioned).map(|it| it.0).collect()
}

/// Whether `word` stands anywhere in `tokens`.
pub fn mentions(tokens: TokenStream, word: &Ident) -> bool {
    words(tokens).iter().any(|(found, is_lifetime)| found == word && !is_lifetime)
}

/// The last segment of a type that is a path, and its type arguments.
pub fn path(ty: &Type) -> Option<(&PathSegment, Vec<&Type>)> {
    let last = match ty {
        Type::Group(group) => return path(&group.elem),
        Type::Path(ty) => ty.path.segments.last()?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(list) = &last.arguments else {
        return Some((last, Vec::new()));
    };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((last, types.collect()))
}

/// `ty` without any parentheses around it.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
            bare(elem)
        }
        _ => ty,
    }
}

/// The types that stand directly in `ty`.
pub fn arguments(ty: &Type) -> Vec<&Type> {
    match bare(ty) {
        Type::Array(syn::TypeArray { elem, .. })
        | Type::Slice(syn::TypeSlice { elem, .. })
        | Type::Reference(syn::TypeReference { elem, .. }) => vec![&**elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        ty => path(ty).map(|(_, arguments)| arguments).unwrap_or_default(),
    }
}

/// `ty`, and then the types that it is written with.
pub fn parts(ty: &Type) -> Vec<&Type> {
    [bare(ty)].into_iter().chain(arguments(ty).into_iter().flat_map(parts)).collect()
}

pub fn has_reference(ty: &Type) -> bool {
    parts(ty).iter().any(|part| matches!(part, Type::Reference(_)))
}

/// Whether it is a reference that is not `'static`, or an option of one, which serde borrows.
pub fn is_borrowed(ty: &Type) -> bool {
    match (parts(ty)[0], path(ty)) {
        (Type::Reference(ty), _) => ty.lifetime.as_ref().is_some_and(|it| it.ident != "static"),
        (_, Some((last, arguments))) => {
            last.ident == "Option" && arguments.into_iter().any(is_borrowed)
        }
        _ => false,
    }
}

/// Whether it has nothing but the prelude's names in it, so that probing it would waste time.
pub fn is_basic(ty: &Type) -> bool {
    const NAMES: [&str; 21] = [
        "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
        "u32", "u64", "u128", "usize", "str", "String", "Option", "Vec", "Box",
    ];
    let is_basic = |part: &&Type| match part {
        Type::Path(ty) => match ty.path.segments.first().filter(|_| ty.path.segments.len() == 1) {
            // A number or a lifetime among the arguments shows a namesake.
            Some(PathSegment { ident, arguments: PathArguments::AngleBracketed(list) }) => {
                list.args.len() == 1 && ident != "String" && NAMES.iter().any(|name| ident == name)
            }
            only => only.is_some_and(|only| NAMES.iter().any(|name| only.ident == name)),
        },
        _ => matches!(part, Type::Reference(_) | Type::Tuple(_) | Type::Array(_) | Type::Slice(_)),
    };
    parts(ty).iter().all(is_basic)
}

/// `expr` without the parentheses or the invisible group of a macro around it.
pub fn ungrouped(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Group(syn::ExprGroup { expr, .. })
        | syn::Expr::Paren(syn::ExprParen { expr, .. }) => ungrouped(expr),
        _ => expr,
    }
}

/// What lies inside the options and pointers that `ty` is written with.
pub fn innermost(ty: &Type) -> &Type {
    const WRAPPERS: [&str; 6] = ["Option", "Box", "Rc", "Arc", "Cow", "Pin"];
    let is_wrapper = match bare(ty) {
        Type::Path(ty) => ty
            .path
            .segments
            .last()
            .is_some_and(|last| WRAPPERS.iter().any(|name| last.ident == name)),
        other => matches!(other, Type::Reference(_)),
    };
    match arguments(ty)[..] {
        [inner] if is_wrapper => innermost(inner),
        _ => ty,
    }
}
