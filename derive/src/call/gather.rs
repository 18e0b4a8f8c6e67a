//! Parameters such as `Option<&str>` and `&[&str]`, whose references can be taken from the parts of
//! an argument.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::Visit;
use syn::{GenericParam, Generics, Lifetime, Signature, Type, WherePredicate};

use super::describe::{self, bare, parts};

/// Where the references are.
pub enum Gather {
    /// A reference to this type.
    Ref(Box<Type>),
    Option(Box<Gather>),
    List(Box<Gather>),
}

impl Gather {
    /// For a `ty` whose lifetimes for one call are all elided or `'_`.
    pub fn of(ty: &Type) -> Option<Self> {
        Self::part(ty).filter(|gather| !matches!(gather, Self::Ref(_)))
    }

    fn part(ty: &Type) -> Option<Self> {
        let [inner] = parts(ty)[..] else { return None };
        match bare(ty) {
            Type::Reference(it) if it.mutability.is_none() => {
                let is_per_call = it.lifetime.as_ref().is_none_or(|it| it.ident == "_");
                is_per_call.then(|| Self::Ref(Box::new(inner.clone())))
            }
            Type::Slice(_) => Some(Self::List(Self::part(inner)?.into())),
            Type::Path(it) if is_standard(it, "Vec") => Some(Self::List(Self::part(inner)?.into())),
            Type::Path(it) if is_standard(it, "Option") => {
                Some(Self::Option(Self::part(inner)?.into()))
            }
            _ => None,
        }
    }

    /// The type behind the references.
    pub fn target(&self) -> &Type {
        match self {
            Self::Ref(target) => target,
            Self::Option(inner) | Self::List(inner) => inner.target(),
        }
    }

    /// The value that gathers them.
    pub fn expand(&self, generics: &Generics) -> TokenStream {
        let (wrapper, inner) = match self {
            Self::Ref(target) => {
                let described = describe::input(target, generics);
                return quote!((#described).by_ref());
            }
            Self::Option(inner) => (quote!(Optional), inner.expand(generics)),
            Self::List(inner) => (quote!(Listed), inner.expand(generics)),
        };
        quote!(__rtype::#wrapper(#inner))
    }
}

fn is_standard(ty: &syn::TypePath, name: &str) -> bool {
    let names: Vec<_> = ty.path.segments.iter().map(|segment| &segment.ident).collect();
    let is_rooted = names.len() == 1 || ["std", "core", "alloc"].iter().any(|it| names[0] == it);
    let has_more = |arguments: &syn::AngleBracketedGenericArguments| arguments.args.len() > 1;
    let last = ty.path.segments.last().filter(|last| last.ident == name && is_rooted);
    matches!(last.map(|it| &it.arguments), Some(syn::PathArguments::AngleBracketed(it)) if !has_more(it))
}

/// The lifetimes that `ty` names.
fn lifetimes(ty: &Type) -> Vec<&Lifetime> {
    struct Search<'t>(Vec<&'t Lifetime>);

    impl<'t> Visit<'t> for Search<'t> {
        fn visit_lifetime(&mut self, lifetime: &'t Lifetime) {
            self.0.push(lifetime);
        }
    }

    let mut search = Search(Vec::new());
    search.visit_type(ty);
    search.0
}

fn is_own(signature: &Signature, lifetime: &Lifetime) -> bool {
    signature.generics.lifetimes().any(|own| own.lifetime == *lifetime)
}

/// Whether `ty` names a lifetime that the method declares.
pub fn names_own_lifetime(signature: &Signature, ty: &Type) -> bool {
    lifetimes(ty).into_iter().any(|lifetime| is_own(signature, lifetime))
}

/// Whether a bound may make one of the method's lifetimes outlive the call.
pub fn has_outer_bounds(signature: &Signature) -> bool {
    let is_outer = |lifetime| !is_own(signature, lifetime);
    let mut predicates = signature.generics.where_clause.iter().flat_map(|it| &it.predicates);
    let mut params = signature.generics.params.iter();
    params.any(|it| matches!(it, GenericParam::Lifetime(it) if it.bounds.iter().any(is_outer)))
        || predicates.any(|predicate| match predicate {
            WherePredicate::Lifetime(it) => it.bounds.iter().any(is_outer),
            WherePredicate::Type(it) => names_own_lifetime(signature, &it.bounded_ty),
            _ => true,
        })
}
