//! `#[interface]`: reflection for `dyn Trait`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, ItemTrait, Result, Signature, TraitItem, TypeParamBound, WherePredicate};

use super::method::{Marks, Method};
use super::{Options, allowances};
use crate::root;

pub fn expand(options: TokenStream, mut item: ItemTrait) -> TokenStream {
    let impls = parse(&mut item).and_then(|methods| {
        let options = Options::parse(options)?;
        if let Some(number) = &options.number {
            return Err(Error::new(number.span(), "an interface has no number"));
        }
        let support = support_path(&options);
        item.colon_token.get_or_insert_default();
        item.supertraits.push(syn::parse_quote!(#support::Concrete));
        Ok(impls(&item, &methods, &options))
    });
    let impls = impls.unwrap_or_else(Error::into_compile_error);
    quote!(#item #impls)
}

fn parse(item: &mut ItemTrait) -> Result<Vec<Method>> {
    let mut methods = Vec::new();
    if let Some(param) = item.generics.params.first() {
        methods.push(Err(Error::new_spanned(param, "an interface cannot be generic")));
    }
    for member in &mut item.items {
        match member {
            TraitItem::Fn(function) => match Marks::take(&mut function.attrs) {
                Ok(marks) if !marks.is_skipped && !needs_sized_self(&function.sig) => {
                    methods.push(Method::parse(&function.attrs, marks, &function.sig, None, &[]));
                }
                Ok(_) => {}
                Err(error) => methods.push(Err(error)),
            },
            TraitItem::Type(ty) => {
                let message = "an interface cannot have an associated type";
                methods.push(Err(Error::new_spanned(&ty.ident, message)));
            }
            _ => {}
        }
    }
    super::all(methods)
}

/// Whether a `dyn Trait` lacks the method.
fn needs_sized_self(signature: &Signature) -> bool {
    let is_sized = |bound: &TypeParamBound| {
        matches!(bound, TypeParamBound::Trait(bound)
            if bound.path.segments.last().is_some_and(|last| last.ident == "Sized"))
    };
    let mut predicates = signature.generics.where_clause.iter().flat_map(|it| &it.predicates);
    signature.receiver().is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Value))
        || predicates
            .any(|it| matches!(it, WherePredicate::Type(it) if it.bounds.iter().any(is_sized)))
}

fn impls(item: &ItemTrait, methods: &[Method], options: &Options) -> TokenStream {
    let (import, allowances) = (super::import(options), allowances());
    let ident = &item.ident;
    let defs: Vec<_> = methods
        .iter()
        .map(|method| {
            method.expand(&quote!(Self as #ident), &syn::Generics::default(), options.is_send)
        })
        .collect();
    let docs = crate::attr::docs(&item.attrs).into_iter();
    let attrs = quote!(&[#(__rtype::Attr::Doc(#docs)),*]);
    let forms = [
        ("", quote!()),
        (" + Send", quote!(+ __rtype::Send)),
        (" + Send + Sync", quote!(+ __rtype::Send + __rtype::Sync)),
    ];
    let impls = forms.iter().map(|(suffix, markers)| {
        let (name, has_markers) = (format!("dyn {}{suffix}", ident.unraw()), !suffix.is_empty());
        let object = quote!(dyn #ident #markers + '__object);
        quote! {
            unsafe impl<'__object> __rtype::Reflect for #object {
                const DESCRIPTOR: &'static __rtype::Descriptor =
                    &__rtype::Descriptor::interface::<Self, #has_markers>(
                        __rtype::Name::new(__rtype::module_path!(), #name, &[]),
                    )
                    .with_natives(__rtype::natives!(Self))
                    .with_threads(__rtype::threads!(Self))
                    .with_attrs(#attrs)
                    .with_behaviour(&__rtype::Behaviour::new(&[&[#(#defs),*]], &[]));
                const BORROWS: __rtype::bool = true;
                type Sizing = __rtype::Wide;
            }

            unsafe impl<'__object> __rtype::BorrowFrom<'_> for #object {}

            unsafe impl<'__object> __rtype::Interface for #object {
                const __KEY: &'static __rtype::InterfaceKey = {
                    static __KEY: __rtype::InterfaceKey = __rtype::InterfaceKey::of::<dyn #ident #markers>();
                    &__KEY
                };
            }

            unsafe impl<'__object, __T: #ident #markers + '__object> __rtype::ImplementedBy<__T> for #object {
                const __NULL: *const Self = __rtype::ptr::null::<__T>();
            }
        }
    });
    let conditions = item.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote! {
        #(#conditions)*
        #allowances
        const _: () = {
            #import
            #(#impls)*
        };
    }
}

/// The path of the hidden support module, for use outside the block that imports it.
fn support_path(options: &Options) -> TokenStream {
    let import = root::import(options.root.as_ref()).into_iter().skip(1);
    import.take_while(|token| token.to_string() != "as").collect()
}
