//! One method: what its signature says, and the table entry that calls it.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, Expr, FnArg, Generics, Ident, Lifetime, Pat, Path, ReceiverKind, Result,
    ReturnType, Safety, Signature, Type, parse_quote,
};

use super::describe::{self, bare, local};
use super::gather::{self, Gather};

/// What the `#[reflect(..)]` attributes of a method say.
#[derive(Default)]
pub struct Marks {
    pub is_skipped: bool,
    send: Option<Path>,
    attrs: Vec<Expr>,
}

impl Marks {
    /// Removes those attributes.
    pub fn take(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let ours: Vec<Attribute> =
            attributes.extract_if(.., |attribute| attribute.path().is_ident("reflect")).collect();
        let mut marks = Self::default();
        for attribute in &ours {
            attribute.parse_nested_meta(|meta| {
                match meta.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("skip") => marks.is_skipped = true,
                    Some("send") => marks.send = Some(meta.path),
                    Some("attr") => marks.attrs.push(meta.value()?.parse()?),
                    _ => return Err(meta.error("a method takes `skip`, `send` and `attr = ..`")),
                }
                Ok(())
            })?;
        }
        Ok(marks)
    }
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

impl Passing {
    fn name(self) -> &'static str {
        match self {
            Self::Ref => "Ref",
            Self::Mut => "Mut",
            Self::Value => "Value",
        }
    }
}

struct Input {
    name: String,
    passing: Passing,
    /// Without the reference that `passing` stands for.
    ty: Type,
    gather: Option<Gather>,
    /// Whether `ty` was written with a lifetime that the method declares.
    names_lifetime: bool,
}

/// A method that can be reflected.
pub struct Method {
    ident: Ident,
    conditions: Vec<Attribute>,
    docs: Option<String>,
    marks: Marks,
    inputs: Vec<Input>,
    output: Type,
    is_async: bool,
    /// Whether the result borrows from no argument. The compiler checks that.
    borrows_no_argument: bool,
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
        let (passing, written, is_named) = match bare(ty) {
            Type::Reference(reference) if self.is_per_call(reference.lifetime.as_ref()) => {
                let passing = reference.mutability.map_or(Passing::Ref, |_| Passing::Mut);
                let is_named = reference.lifetime.as_ref().is_some_and(|it| it.ident != "_");
                (passing, &*reference.elem, is_named)
            }
            ty => (Passing::Value, ty, false),
        };
        let ty = self.lift(written);
        // What is gathered behind a reference ends with the call, so the result must not name that.
        let gather = Gather::of(&ty).filter(|_| passing != Passing::Mut && !is_named);
        // Only the gathered references themselves can be as short as the call.
        let gather = gather.filter(|gather| {
            self.borrows = false;
            self.lift(gather.target());
            !self.borrows
        });
        let names_lifetime = gather::names_own_lifetime(self.signature, written);
        Input { name, passing, ty, gather, names_lifetime }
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
        marks: Marks,
        signature: &Signature,
        of_trait: Option<&Path>,
        type_params: &[Ident],
    ) -> Result<Self> {
        if let Safety::Unsafe(token) = &signature.safety {
            return Err(refuse(token, "an `unsafe` method"));
        }
        if let Some(send) = marks.send.as_ref().filter(|_| signature.asyncness.is_none()) {
            let message = "`send` is for an `async` method; a boxed future says `+ Send` itself";
            return Err(Error::new_spanned(send, message));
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
        let mut inputs = inputs.collect::<Result<Vec<Input>>>()?;
        // A named lifetime may be tied to one that is longer than the call.
        if gather::has_outer_bounds(signature)
            || inputs.iter().any(|input| input.names_lifetime && input.gather.is_none())
        {
            inputs.iter_mut().filter(|it| it.names_lifetime).for_each(|it| it.gather = None);
        }
        lifter.error.map_or(Ok(()), Err)?;
        Ok(Self {
            ident: signature.ident.clone(),
            conditions: attributes.iter().filter(|it| it.path().is_ident("cfg")).cloned().collect(),
            docs: crate::attr::docs(attributes),
            marks,
            inputs,
            output,
            is_async: signature.asyncness.is_some(),
            borrows_no_argument: !borrows && may_be_static,
        })
    }

    /// The `MethodDef`, for a function that is reached as `<#owner>::name`.
    pub fn expand(
        &self,
        owner: &TokenStream,
        generics: &Generics,
        all_are_send: bool,
    ) -> TokenStream {
        let Self { ident, conditions, is_async, .. } = self;
        let name = ident.unraw().to_string();
        let docs = self.docs.as_ref().map_or(quote!(None), |docs| quote!(Some(#docs)));
        let attrs = self.marks.attrs.iter().map(crate::expand::attrs::typed);
        let parameters = self.inputs.iter().map(|input| input.parameter(generics));
        let (call, output, described) =
            (local("call"), local("output"), describe::output(&self.output, generics));

        // An argument that has the very type of its parameter is passed as it is.
        let fits = self.inputs.iter().enumerate().filter(|(_, input)| input.gather.is_some());
        let fits = fits.map(|(index, input)| {
            let (by_value, ty) =
                (input.passing == Passing::Value, describe::input(&input.ty, generics));
            quote!(#call.has(#index, #by_value, #ty))
        });
        let is_send = all_are_send || self.marks.send.is_some();
        let body = |gathers| {
            let body = self.body(owner, generics, gathers, is_send);
            quote!({ let #output = #described; #body })
        };
        let body = match &fits.collect::<Vec<_>>()[..] {
            [] => body(false),
            fits => {
                let (plain, gathering) = (body(false), body(true));
                quote!(if #(#fits)&&* #plain else #gathering)
            }
        };
        quote! {
            #(#conditions)*
            __rtype::MethodDef::new::<Self>(
                #name,
                __rtype::#docs,
                __rtype::method_signature(
                    const { &[#(#parameters),*] },
                    || (#described).descriptor(),
                    #is_async,
                ),
                |#call| #body,
            )
            .with_attrs(&[#(__rtype::Attr::#attrs),*])
        }
    }

    /// The statements that take the arguments, call the method and wrap its result.
    fn body(
        &self,
        owner: &TokenStream,
        generics: &Generics,
        gathers: bool,
        is_send: bool,
    ) -> TokenStream {
        let (call, exit, output) = (local("call"), local("exit"), local("output"));
        let (mut list, mut pattern, mut arguments) = (quote!(()), quote!(()), Vec::new());
        // A gathered slice is a local `Vec`.
        let mut lends_a_local = false;
        for (position, input) in self.inputs.iter().enumerate().rev() {
            let binding = local(&position.to_string());
            let gather = input.gather.as_ref().filter(|_| gathers).map(|it| it.expand(generics));
            let borrow = (gather.is_some() && input.passing == Passing::Ref).then(|| quote!(&));
            let parameter = gather
                .map_or_else(|| input.passed(generics), |it| quote!(__rtype::Gathered::new(#it)));
            lends_a_local |= borrow.is_some();
            list = quote!((#parameter, #list));
            pattern = quote!((#binding, #pattern));
            arguments.insert(0, quote!(#borrow #binding));
        }

        let ident = &self.ident;
        let invocation = quote_spanned!(ident.span()=> <#owner>::#ident(#(#arguments),*));
        // A path can hide an elided lifetime, as `Cow<str>` does; then its descriptor decides.
        let lends = gathers || self.inputs.iter().any(|input| input.passing != Passing::Value);
        let is_exact = !lends || self.borrows_no_argument;
        let wrap = if is_exact { quote!(exact_as) } else { quote!(borrowed_as) };
        let (result_borrows, result) = match self.is_async {
            true => {
                let future = local("future");
                let (before, future) = match lends_a_local {
                    true => (quote!(), invocation),
                    false => (quote!(let #future = #invocation;), quote!(#future)),
                };
                let boxed = if is_send { "send_future" } else { "future" };
                let boxed = Ident::new(boxed, ident.span());
                let awaited = quote!(async move { #exit.#wrap(#future.await, #output) });
                (quote!(true), quote!({ #before #exit.#boxed(#awaited) }))
            }
            false => (
                if is_exact { quote!(false) } else { quote!(#output.borrows()) },
                quote!(#exit.#wrap(#invocation, #output)),
            ),
        };
        quote! {
            let (#exit, #pattern) = #call.bind(#list, #result_borrows)?;
            __rtype::Ok(#result)
        }
    }
}

impl Input {
    /// The `Parameter` that describes it.
    fn parameter(&self, generics: &Generics) -> TokenStream {
        let (name, ty, described) = (&self.name, &self.ty, describe::input(&self.ty, generics));
        let passing = format_ident!("{}", self.passing.name());
        let borrower = match (bare(ty), self.gather.is_some()) {
            (Type::Slice(syn::TypeSlice { elem, .. }), true) => Some(quote!(__rtype::Vec<#elem>)),
            (Type::Slice(_), false) => Some(quote!(&#ty)),
            (_, gathers) => gathers.then(|| quote!(#ty)),
        };
        let owner = borrower.map_or(quote!(__rtype::None), |ty| quote!(<__rtype::Ask<#ty>>::OWNER));
        quote! {
            __rtype::method_parameter(#name, __rtype::Passing::#passing, || (#described).descriptor(), #owner)
        }
    }

    /// The value that takes its argument as it is.
    fn passed(&self, generics: &Generics) -> TokenStream {
        let described = describe::input(&self.ty, generics);
        let by = format_ident!("by_{}", self.passing.name().to_lowercase());
        quote!((#described).#by())
    }
}
