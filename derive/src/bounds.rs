//! What the generated impls ask of a type's generic parameters.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{Generics, Ident, Type, TypeParamBound, TypePath, WherePredicate};

use crate::ast::{Field, Half, Item, View};
use crate::attr::{Attrs, Key, Sides};
use crate::expand::probe;
use crate::spelling;

/// The traits that a type can name, to have their code kept and, if generic, required.
pub const NATIVES: [(Key, &str); 7] = [
    (Key::NativeClone, "clone"),
    (Key::NativeDebug, "fmt"),
    (Key::NativeDefault, "default"),
    (Key::NativeDisplay, "fmt"),
    (Key::NativeFromStr, "str"),
    (Key::NativeHash, "hash"),
    (Key::NativePartialEq, "cmp"),
];

/// The trait among [`NATIVES`] that `name` spells.
pub fn native(name: &Type) -> Option<Key> {
    let name = name.to_token_stream().to_string();
    NATIVES.into_iter().map(|(key, _)| key).find(|key| key.name() == name)
}

/// Whether `name` is `Send`, which `without(..)` takes beside those.
pub fn is_send(name: &Type) -> bool {
    spelling::text(name) == "Send"
}

/// The traits that `without(..)` keeps the derive from looking for.
pub fn ignored(attrs: &Attrs) -> Vec<Key> {
    attrs.types(Key::Without).filter_map(native).collect()
}

pub fn is_phantom(ty: &Type) -> bool {
    matches!(ty, Type::Path(ty) if names_phantom(ty))
}

fn names_phantom(ty: &TypePath) -> bool {
    ty.path.segments.last().is_some_and(|last| last.ident == "PhantomData")
}

/// What a type mentions.
#[derive(Default)]
struct Mentions {
    params: Vec<Ident>,
    /// The type parameters and their associated types, outside of `PhantomData`.
    generic_types: Vec<TokenStream>,
    own_lifetime: bool,
    itself: bool,
    /// `'static`, a function pointer or a trait object, none of which can borrow from an input.
    other_lifetime: bool,
}

impl Mentions {
    fn of(ty: &Type, generics: &Generics) -> Self {
        let params = generics.type_params().map(|param| param.ident.clone()).collect();
        let mut mentions = Self { params, ..Self::default() };
        mentions.visit_type(ty);
        mentions
    }

    fn tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.tokens(group.stream()),
                TokenTree::Ident(ident) if self.params.contains(&ident) => {
                    self.generic_types.push(quote!(#ident))
                }
                _ => {}
            }
        }
    }
}

impl<'ast> Visit<'ast> for Mentions {
    fn visit_type(&mut self, ty: &'ast Type) {
        self.other_lifetime |= matches!(ty, Type::FnPtr(_) | Type::TraitObject(_));
        visit::visit_type(self, ty);
    }

    fn visit_type_path(&mut self, ty: &'ast TypePath) {
        let starts_with_param = |ty: &TypePath| {
            ty.path.leading_colon.is_none()
                && ty.path.segments.first().is_some_and(|first| self.params.contains(&first.ident))
        };
        let is_generic = match ty.qself.as_ref().map(|qself| &*qself.ty) {
            Some(Type::Path(subject)) => starts_with_param(subject),
            Some(_) => false,
            None => starts_with_param(ty),
        };
        self.itself |= ty.path.is_ident("Self");
        if is_generic {
            self.generic_types.push(ty.to_token_stream());
        } else if !names_phantom(ty) {
            visit::visit_type_path(self, ty);
        }
    }

    fn visit_type_macro(&mut self, ty: &'ast syn::TypeMacro) {
        self.other_lifetime = true;
        self.tokens(ty.mac.tokens.clone());
    }

    fn visit_lifetime(&mut self, lifetime: &'ast syn::Lifetime) {
        *if lifetime.ident == "static" {
            &mut self.other_lifetime
        } else {
            &mut self.own_lifetime
        } = true;
    }
}

/// The type parameters in `ty` whose values it may hold.
pub fn parameters_in(ty: &Type, generics: &Generics) -> Vec<TokenStream> {
    Mentions::of(ty, generics).generic_types
}

/// The generic types that must be `Reflect`, as serde infers them: those in reflected fields.
pub fn reflected_types(item: &Item<'_>) -> Vec<TokenStream> {
    if item.attrs.has(Key::Bound) {
        return Vec::new();
    }
    let is_collection = item.attrs.has_any(&[Key::List, Key::Map, Key::Set]);
    let fields = (item.fields())
        .filter(|field| is_collection || matches!(field.view, View::Reflected | View::Described));
    let proxies = [Key::From, Key::TryFrom, Key::Into, Key::Proxy]
        .into_iter()
        .filter_map(|key| item.attrs.ty(key));
    let types = fields.map(|field| field.ty).chain(proxies);
    let mut generic_types: Vec<TokenStream> =
        types.flat_map(|ty| Mentions::of(ty, item.generics).generic_types).collect();
    let phantoms = Vec::from_iter(phantoms(item).map(ToString::to_string));
    generic_types.retain(|ty| !phantoms.contains(&ty.to_string()));
    generic_types.sort_by_cached_key(TokenStream::to_string);
    generic_types.dedup_by_key(|ty| ty.to_string());
    generic_types
}

/// The parameters that serde's derive is told to ask nothing of, and so holds no value of.
fn phantoms<'a>(item: &'a Item<'_>) -> impl Iterator<Item = &'a Ident> {
    let declared = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let given = item.attrs.bounds(Key::SerdeBound).chain(declared);
    let (given, is_told) =
        (quote!(#(#given)*), item.derives_serde() && item.attrs.has(Key::SerdeBound));
    let is_held = |ident: &Ident| {
        item.fields()
            .any(|field| *ident == spelling::text(field.ty) || field.attrs.has(Key::SerdeBound))
    };
    let unbounded =
        item.generics.type_params().filter(move |param| is_told && param.bounds.is_empty());
    unbounded
        .map(|param| &param.ident)
        .filter(move |ident| !spelling::mentions(given.clone(), ident) && !is_held(ident))
}

/// What the standard collections in `field` ask of their parameters to be `Reflect`, where serde
/// asks less to write them. Asking `Reflect` of the whole would fail for types that hold each other.
fn collections(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let each = |(last, arguments): (&syn::PathSegment, Vec<&Type>)| {
        let hashed = quote!(::core::hash::Hash + ::core::cmp::Eq);
        let hasher = quote!(::core::hash::BuildHasher + __rtype::Default + 'static);
        let bounds = match last.ident.to_string().as_str() {
            "BTreeMap" | "BTreeSet" | "BinaryHeap" => vec![quote!(::core::cmp::Ord)],
            "HashMap" | "IndexMap" => vec![hashed, quote!(), hasher],
            "HashSet" | "IndexSet" => vec![hashed, hasher],
            "RangeInclusive" => {
                vec![quote!(__rtype::Clone + ::core::fmt::Debug + ::core::cmp::PartialEq)]
            }
            _ => Vec::new(),
        };
        let generic = arguments.into_iter().zip(bounds).filter(|(ty, bound)| {
            !bound.is_empty() && spelling::without_generics(ty, item).is_none()
        });
        TokenStream::from_iter(generic.map(|(ty, bound)| quote!(#ty: #bound,)))
    };
    let is_inferred =
        item.derives_serde() && !item.attrs.has(Key::Bound) && field.view == View::Reflected;
    spelling::parts(field.ty)
        .into_iter()
        .filter(|_| is_inferred)
        .filter_map(spelling::path)
        .map(each)
        .collect()
}

/// The types whose `BorrowFrom` that of the item rests on.
pub fn borrowers(item: &Item<'_>) -> Vec<TokenStream> {
    let mut types = reflected_types(item);
    // A decoder lends nothing to a type without parameters, which may then hold itself.
    if item.generics.params.is_empty() {
        return types;
    }
    if item.attrs.has(Key::List) {
        types.push(quote!(<Self as __rtype::List>::Item));
    } else if item.attrs.has_any(&[Key::Map, Key::Set]) {
        types.push(quote!(<Self as __rtype::Map>::Key));
        types.push(quote!(<Self as __rtype::Map>::Value));
    }
    types
}

/// Whether a decoder may put borrowed text in `field`, which `BorrowFrom` then has to prove.
pub fn lends(item: &Item<'_>, field: &Field<'_>) -> bool {
    let mentions = Mentions::of(field.ty, item.generics);
    let is_generic = !mentions.generic_types.is_empty();
    let is_bounded = !is_generic || !item.attrs.has(Key::Bound);
    let is_recursive = mentions.itself && !item.generics.params.is_empty();
    // In any other field only serde code borrows, and for one of the item's own lifetimes.
    let by_code =
        matches!(field.view, View::Lenient | View::Opaque) && mentions.own_lifetime && !is_generic;
    (field.view == View::Reflected || by_code)
        && (is_generic || is_recursive || mentions.own_lifetime)
        && is_bounded
        && !mentions.other_lifetime
}

/// Whether the declaration itself says that the parameter is `'static`.
pub fn is_static(param: &syn::TypeParam, generics: &Generics) -> bool {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(syn::PredicateType { bounded_ty: Type::Path(ty), bounds, .. }) => {
            (ty.qself.is_none() && ty.path.is_ident(&param.ident)).then_some(bounds)
        }
        _ => None,
    });
    param.bounds.iter().chain(in_clause.flatten()).any(
        |bound| matches!(bound, TypeParamBound::Lifetime(lifetime) if lifetime.ident == "static"),
    )
}

/// The predicates of every generated impl about `this`, each followed by a comma.
pub fn predicates(item: &Item<'_>, this: &TokenStream) -> TokenStream {
    let attrs = &item.attrs;
    let declared = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let mut output = quote!(#(#declared,)*);
    output.extend(named_natives(attrs, this));
    output.extend(
        (item.halves.write == Half::Serde).then(|| quote!(#this: __rtype::serde::Serialize,)),
    );
    output.extend((item.halves.read == Half::Serde).then(|| match probe::own_input(item) {
        Some((input, _)) => quote!(#this: __rtype::serde::Deserialize<#input>,),
        None => quote!(#this: __rtype::serde::DeserializeOwned,),
    }));
    if item.generics.params.is_empty() {
        return output;
    }
    let (reflected, given) = (reflected_types(item), attrs.bounds(Key::Bound));
    output.extend(quote!(#(#reflected: __rtype::Reflect,)* #(#given,)*));

    let variants = item.variants().iter().map(|variant| &variant.attrs);
    let everywhere = variants.chain(item.fields().map(|field| &field.attrs)).chain([attrs]);
    output.extend(
        everywhere.flat_map(|attrs: &Attrs| attrs.bounds(Key::SerdeBound)).map(for_every_input),
    );

    let required = [
        (attrs.has(Key::Into), quote!(__rtype::Clone)),
        (
            attrs.has(Key::Default) && attrs.function(Key::Default).is_none(),
            quote!(__rtype::Default),
        ),
        (attrs.has(Key::List), quote!(__rtype::List<Item: __rtype::Reflect>)),
        (attrs.has(Key::Map), quote!(__rtype::Map<Key: __rtype::Reflect, Value: __rtype::Reflect>)),
        (attrs.has(Key::Set), quote!(__rtype::Map<Key: __rtype::Reflect, Value = ()>)),
    ];
    output.extend(
        required
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, bound)| quote!(#this: #bound,)),
    );
    output.extend(
        item.fields()
            .filter(|field| needs_default(item, field))
            .map(|Field { ty, .. }| quote!(#ty: __rtype::Default,)),
    );
    output.extend(
        item.fields().flat_map(|field| [serde_impls(item, field), collections(item, field)]),
    );
    output
}

/// That `this` has the traits that its attributes name, each followed by a comma.
fn named_natives(attrs: &Attrs, this: &TokenStream) -> TokenStream {
    let predicates = NATIVES.into_iter().filter_map(|(key, module)| {
        let span = attrs.get(key)?.span;
        let (module, name) = (Ident::new(module, span), Ident::new(key.name(), span));
        let error = (key == Key::NativeFromStr).then(|| quote!(<Err: ::core::fmt::Display>));
        Some(quote_spanned!(span=> #this: ::core::#module::#name #error,))
    });
    predicates.collect()
}

/// What `#[reflect(serde)]` on a field asks of the type parameters in it, as serde infers it.
fn serde_impls(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let is_asked = field.attrs.has(Key::Serde);
    let is_used = |half| is_asked && (half == Half::Derived || !item.derives_serde());
    let own = field
        .sides_without_code()
        .only(Sides::when(is_used(item.halves.write), is_used(item.halves.read)));
    let types = Mentions::of(field.ty, item.generics).generic_types;
    let write = own.write.map(|()| quote!(#(#types: __rtype::serde::Serialize,)*));
    let read = own.read.map(|()| quote!(#(#types: __rtype::serde::DeserializeOwned,)*));
    quote!(#write #read)
}

fn needs_default(item: &Item<'_>, field: &Field<'_>) -> bool {
    let generic_types = Mentions::of(field.ty, item.generics).generic_types;
    let is_bare_param = generic_types
        .first()
        .is_some_and(|ty| ty.to_string() == field.ty.to_token_stream().to_string());
    field.attrs.function(Key::Default).is_none()
        && !field.attrs.has(Key::DefaultValue)
        && (field.attrs.has(Key::Default) && !generic_types.is_empty()
            || field.attrs.has(Key::SkipWire) && is_bare_param)
}

/// serde's bounds may mention `'de`, which is not declared here.
fn for_every_input(predicate: &WherePredicate) -> TokenStream {
    match predicate {
        WherePredicate::Type(predicate) if predicate.lifetimes.is_none() => {
            let ty = &predicate.bounded_ty;
            let bounds = predicate.bounds.iter().map(|bound| match bound {
                TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => {
                    quote!(for<'de> #ty: #bound,)
                }
                other => quote!(#ty: #other,),
            });
            bounds.collect()
        }
        // That `'de` outlives the type's lifetimes is what `BorrowFrom` says already.
        WherePredicate::Lifetime(predicate) if predicate.lifetime.ident == "de" => {
            TokenStream::new()
        }
        other => quote!(#other,),
    }
}
