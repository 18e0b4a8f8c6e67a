//! The expression that describes a type in a signature, whether or not it is `Reflect`.
//!
//! Only the compiler can see through an alias, so the expression asks it what the type is. The
//! way that the type is written says how deep to ask: one level for each `<..>` or `&`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, Ident, Lifetime, PathArguments, Type, TypeParamBound};

/// The names of types that need no question.
const PLAIN: &[&str] = &[
    "Self", "String", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize",
    "str", "u8", "u16", "u32", "u64", "u128", "usize",
];

/// The methods of a `Leaf`.
const OPERATIONS: &[&str] =
    &["default", "clone", "eq", "hash", "parse", "send", "sync", "error", "debug", "display"];

/// The `Described` of an input.
pub fn input(ty: &Type, generics: &Generics) -> TokenStream {
    root(ty, false, generics)
}

/// The `Described` of an output, which may be an alias of a `Result` with no arguments.
pub fn output(ty: &Type, generics: &Generics) -> TokenStream {
    root(ty, true, generics)
}

fn root(ty: &Type, has_parts: bool, generics: &Generics) -> TokenStream {
    match is_plain(ty) {
        true => quote!(__rtype::reflected::<#ty>()),
        false => node(&quote!(__rtype::Ask::<#ty>::NEW), Some(ty), has_parts, generics),
    }
}

/// `ask` is about a type that is probably `written`.
fn node(
    ask: &TokenStream,
    written: Option<&Type>,
    has_parts: bool,
    generics: &Generics,
) -> TokenStream {
    let span = written.map_or_else(Span::call_site, Spanned::span);
    let (form, leaf) = (local("form"), local("leaf"));
    let parts = written.map(parts).unwrap_or_default();
    let borrowing = written.filter(|ty| borrows(ty)).map(|_| quote_spanned!(span=> .borrowing()));
    let operations = OPERATIONS.iter().map(|name| format_ident!("__{name}"));
    let inner = parts.iter().flat_map(|part| within(part)).filter(|ty| !is_scalar(ty));
    let inner = inner.filter_map(|ty| hides(ty, generics));
    let find = quote! {
        |#leaf| {
            #(#leaf.#operations();)*
            (#(#inner,)*)
        }
    };
    if parts.is_empty() && !has_parts {
        return quote_spanned!(span=> #ask.__whole() #borrowing .describe_whole(#find));
    }
    let first = node(&quote!(#form.first), parts.first().copied(), false, generics);
    let second = node(&quote!(#form.second), parts.get(1).copied(), false, generics);
    quote_spanned!(span=> {
        let #form = #ask.__form() #borrowing;
        match (#first, #second) { (__first, __second) => #form.describe(__first, __second, #find) }
    })
}

pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__rtype_{name}"), Span::mixed_site())
}

/// The type without parentheses, and without the group that a macro leaves.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

fn is_plain(ty: &Type) -> bool {
    match bare(ty) {
        Type::Path(ty) => PLAIN.iter().any(|name| ty.path.is_ident(name)),
        Type::Reference(_) | Type::Slice(_) | Type::Tuple(_) => parts(ty).into_iter().all(is_plain),
        _ => false,
    }
}

fn is_scalar(ty: &Type) -> bool {
    matches!(bare(ty), Type::Path(it) if is_plain(ty) && !it.path.is_ident("Self"))
}

fn arguments(path: &syn::Path) -> impl Iterator<Item = &GenericArgument> {
    let arguments = path.segments.last().and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(arguments) => Some(&arguments.args),
        _ => None,
    });
    arguments.into_iter().flatten()
}

/// The types that are written directly inside `ty`. That of a boxed future is its output.
pub fn parts(ty: &Type) -> Vec<&Type> {
    match bare(ty) {
        Type::Reference(reference) => vec![&reference.elem],
        Type::Slice(slice) => vec![&slice.elem],
        Type::Array(array) => vec![&array.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(ty) => arguments(&ty.path)
            .filter_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(boxed_output(ty).unwrap_or(ty)),
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The `T` of `Box<dyn Future<Output = T>>`.
fn boxed_output(ty: &Type) -> Option<&Type> {
    let Type::Path(boxed) = bare(ty) else { return None };
    let GenericArgument::Type(Type::TraitObject(object)) = arguments(&boxed.path).next()? else {
        return None;
    };
    let mut traits = object.bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    });
    traits.find_map(|path| match arguments(path).next()? {
        GenericArgument::AssocType(it) if it.ident == "Output" => Some(&it.ty),
        _ => None,
    })
}

/// `ty`, and the types inside it at any depth. A bare name among them may be a constant.
fn within(ty: &Type) -> Vec<&Type> {
    [ty].into_iter().chain(parts(ty).into_iter().flat_map(within)).collect()
}

/// The call that tells the `Leaf` of `ty`, unless that is a const parameter.
fn hides(ty: &Type, generics: &Generics) -> Option<TokenStream> {
    let leaf = local("leaf");
    let call = |ty| quote!(#leaf.hides::<#ty>(<__rtype::Probe<#ty>>::ARGUMENT));
    let by_import = call(quote!(__RtypeNamed));
    let name = match bare(ty) {
        Type::Path(it) if it.qself.is_none() => it.path.get_ident(),
        _ => None,
    };
    let may_be_constant = |name: &&Ident| {
        !name.to_string().contains(char::is_lowercase)
            && generics.type_params().all(|param| param.ident != **name)
    };
    match name.filter(may_be_constant) {
        None => Some(call(quote!(#ty))),
        Some(name) if generics.const_params().any(|param| param.ident == *name) => None,
        // The import hides the alias only if the name is that of a type.
        Some(name) => Some(quote!({
            #[allow(dead_code)]
            type __RtypeNamed = ();
            {
                #[allow(unused_imports)]
                use #name as __RtypeNamed;
                #by_import
            }
        })),
    }
}

/// Whether `ty` is written with a lifetime that is not `'static` or a function type's own.
fn borrows(ty: &Type) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_type(&mut self, ty: &Type) {
            self.0 |= matches!(ty, Type::Reference(reference) if reference.lifetime.is_none());
            if !matches!(ty, Type::FnPtr(_)) {
                visit::visit_type(self, ty);
            }
        }

        fn visit_trait_bound(&mut self, _: &syn::TraitBound) {}

        fn visit_lifetime(&mut self, lifetime: &Lifetime) {
            self.0 |= lifetime.ident != "static";
        }
    }

    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}
