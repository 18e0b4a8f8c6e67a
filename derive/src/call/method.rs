//! One method: what its signature says, and the table entry that calls it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, FnArg, Ident, Lifetime, Pat, Path, ReceiverKind, Result, ReturnType, Safety,
    Signature, Type, parse_quote,
};

/// Removes the `#[reflect(..)]` attributes, and says whether the method is skipped.
pub fn take_skip(attributes: &mut Vec<Attribute>) -> Result<bool> {
    let ours: Vec<Attribute> =
        attributes.extract_if(.., |attribute| attribute.path().is_ident("reflect")).collect();
    for attribute in &ours {
        attribute.parse_nested_meta(|meta| match meta.path.is_ident("skip") {
            true => Ok(()),
            false => Err(meta.error("a method takes only `#[reflect(skip)]`")),
        })?;
    }
    Ok(!ours.is_empty())
}

fn refuse(tokens: impl ToTokens, what: &str) -> Error {
    Error::new_spanned(
        tokens,
        format!("{what} cannot be reflected; mark the method `#[reflect(skip)]`"),
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Ref,
    Mut,
    Value,
}

struct Input {
    name: String,
    passing: Passing,
    /// Without the reference that `passing` stands for.
    ty: Type,
}

/// A method that can be reflected.
pub struct Method {
    ident: Ident,
    conditions: Vec<Attribute>,
    docs: Option<String>,
    inputs: Vec<Input>,
    output: Type,
    is_async: bool,
    /// Whether the result borrows from no argument. The compiler checks that.
    is_exact: bool,
}

/// Rewrites the types of a signature so that they can stand outside it, and notes what they mention.
struct Lifter<'a> {
    signature: &'a Signature,
    of_trait: Option<&'a Path>,
    type_params: &'a [Ident],
    /// Inside `fn(..)` and `Fn(..)`, elided lifetimes are that function's own.
    binders: usize,
    borrows: bool,
    /// Something that a descriptor cannot tell from a borrow, though it may be `'static`.
    may_be_static: bool,
    error: Option<Error>,
}

impl Lifter<'_> {
    /// Whether the caller chooses this lifetime for each call.
    fn is_per_call(&self, lifetime: Option<&Lifetime>) -> bool {
        match lifetime.filter(|lifetime| lifetime.ident != "_") {
            None => self.binders == 0,
            Some(named) => self.signature.generics.lifetimes().any(|own| own.lifetime == *named),
        }
    }

    fn lift(&mut self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        self.visit_type_mut(&mut ty);
        ty
    }

    fn input(&mut self, name: String, ty: &Type) -> Input {
        match ty {
            Type::Group(group) => self.input(name, &group.elem),
            Type::Paren(paren) => self.input(name, &paren.elem),
            Type::Reference(reference) if self.is_per_call(reference.lifetime.as_ref()) => {
                let passing = reference.mutability.map_or(Passing::Ref, |_| Passing::Mut);
                Input { name, passing, ty: self.lift(&reference.elem) }
            }
            _ => Input { name, passing: Passing::Value, ty: self.lift(ty) },
        }
    }

    fn argument(&mut self, argument: &FnArg) -> Result<Input> {
        let receiver = match argument {
            FnArg::Receiver(receiver) => receiver,
            FnArg::Typed(typed) => {
                if let Some(condition) = typed.attrs.iter().find(|it| it.path().is_ident("cfg")) {
                    return Err(refuse(condition, "a conditional parameter"));
                }
                let name = match &*typed.pat {
                    Pat::Ident(binding) => binding.ident.unraw().to_string(),
                    _ => String::new(),
                };
                return Ok(self.input(name, &typed.ty));
            }
        };
        let ty: Type = match &receiver.kind {
            ReceiverKind::Value => parse_quote!(Self),
            ReceiverKind::Reference(_, lifetime, mutability) => {
                parse_quote!(&#lifetime #mutability Self)
            }
            ReceiverKind::Typed(_, ty) => (**ty).clone(),
            _ => return Err(refuse(receiver, "this receiver")),
        };
        let input = self.input("self".into(), &ty);
        match &input.ty {
            Type::Path(ty) if ty.path.is_ident("Self") => Ok(input),
            _ => Err(refuse(receiver, "a receiver other than `self`, `&self` and `&mut self`")),
        }
    }
}

impl VisitMut for Lifter<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(_) => self.error = Some(refuse(&ty, "`impl Trait`")),
            Type::Never(_) => self.error = Some(refuse(&ty, "`!`")),
            Type::Reference(reference) => {
                self.borrows |= self.is_per_call(reference.lifetime.as_ref());
            }
            Type::TraitObject(_) => self.may_be_static = true,
            Type::Path(path) if path.qself.is_none() => {
                let mut segments = path.path.segments.iter();
                let first = segments.next().map(|first| &first.ident);
                let is_self = first.is_some_and(|first| first == "Self");
                self.may_be_static |=
                    is_self || first.is_some_and(|it| self.type_params.contains(it));
                if let Some(of_trait) = self.of_trait.filter(|_| is_self && segments.len() > 0) {
                    *ty = parse_quote!(<Self as #of_trait>#(::#segments)*);
                }
            }
            _ => {}
        }
        let is_binder = usize::from(matches!(ty, Type::FnPtr(_)));
        self.binders += is_binder;
        visit_mut::visit_type_mut(self, ty);
        self.binders -= is_binder;
    }

    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        arguments: &mut syn::ParenthesizedGenericArguments,
    ) {
        self.binders += 1;
        visit_mut::visit_parenthesized_generic_arguments_mut(self, arguments);
        self.binders -= 1;
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.is_per_call(Some(lifetime)) {
            self.borrows = true;
            *lifetime = Lifetime::new("'_", lifetime.span());
        } else {
            self.may_be_static = true;
        }
    }
}

impl Method {
    pub fn parse(
        attributes: &[Attribute],
        signature: &Signature,
        of_trait: Option<&Path>,
        type_params: &[Ident],
    ) -> Result<Self> {
        if let Safety::Unsafe(token) = &signature.safety {
            return Err(refuse(token, "an `unsafe` method"));
        }
        let mut generics = signature.generics.params.iter();
        if let Some(param) = generics.find(|it| !matches!(it, syn::GenericParam::Lifetime(_))) {
            return Err(refuse(param, "a generic method"));
        }
        let mut lifter = Lifter {
            signature,
            of_trait,
            type_params,
            binders: 0,
            borrows: false,
            may_be_static: false,
            error: None,
        };
        let output = match &signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => lifter.lift(ty),
        };
        let (borrows, may_be_static) = (lifter.borrows, lifter.may_be_static);
        let inputs = signature.inputs.iter().map(|argument| lifter.argument(argument));
        let inputs = inputs.collect::<Result<Vec<Input>>>()?;
        // A path can hide an elided lifetime, as `Cow<str>` does; then its descriptor decides.
        let lends = inputs.iter().any(|input| input.passing != Passing::Value);
        lifter.error.map_or(Ok(()), Err)?;
        Ok(Self {
            ident: signature.ident.clone(),
            conditions: attributes.iter().filter(|it| it.path().is_ident("cfg")).cloned().collect(),
            docs: crate::attr::docs(attributes),
            inputs,
            output,
            is_async: signature.asyncness.is_some(),
            is_exact: !lends || !borrows && may_be_static,
        })
    }

    /// The `MethodDef`, for a function that is reached as `<#owner>::name`.
    pub fn expand(&self, owner: &TokenStream) -> TokenStream {
        let Self { ident, conditions, output, is_async, .. } = self;
        let name = ident.unraw().to_string();
        let docs = self.docs.as_ref().map_or(quote!(None), |docs| quote!(Some(#docs)));
        let local = |name: &str| Ident::new(&format!("__rtype_{name}"), Span::mixed_site());
        let (call, exit, future) = (local("call"), local("exit"), local("future"));

        let (mut parameters, mut bindings) = (Vec::new(), Vec::new());
        let (mut list, mut pattern) = (quote!(()), quote!(()));
        for (position, Input { name, passing, ty }) in self.inputs.iter().enumerate().rev() {
            let passing = match passing {
                Passing::Ref => format_ident!("Ref"),
                Passing::Mut => format_ident!("Mut"),
                Passing::Value => format_ident!("Value"),
            };
            let (marker, binding) = (format_ident!("By{passing}"), local(&position.to_string()));
            let describe = match ty {
                Type::Slice(syn::TypeSlice { elem, .. }) => quote!(slice_parameter::<#elem>),
                _ => quote!(parameter::<#ty>),
            };
            parameters.insert(0, quote!(__rtype::#describe(#name, __rtype::Passing::#passing)));
            list = quote!((__rtype::#marker<#ty>, #list));
            pattern = quote!((#binding, #pattern));
            bindings.insert(0, binding);
        }

        let invocation = quote_spanned!(ident.span()=> <#owner>::#ident(#(#bindings),*));
        let wrap = if self.is_exact { quote!(exact) } else { quote!(borrowed) };
        let (result_borrows, result) = match is_async {
            true => (
                quote!(true),
                quote!({ let #future = #invocation; #exit.future(async move { #exit.#wrap(#future.await) }) }),
            ),
            false if self.is_exact => (quote!(false), quote!(#exit.#wrap(#invocation))),
            false => (quote!(<__rtype::Probe<#output>>::BORROWS), quote!(#exit.#wrap(#invocation))),
        };
        quote! {
            #(#conditions)*
            __rtype::MethodDef::new::<Self>(
                #name,
                __rtype::#docs,
                __rtype::signature::<#output>(const { &[#(#parameters),*] }, #is_async),
                |#call| {
                    let (#exit, #pattern) = #call.arguments::<#list>(#result_borrows)?;
                    __rtype::Ok(#result)
                },
            )
        }
    }
}
