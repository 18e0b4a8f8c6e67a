//! `#[methods]`: the table of an `impl` block.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Ident, ImplItem, ItemImpl, LitInt, Result, Visibility, parse_quote};

use super::method::{Marks, Method};
use super::{Options, allowances};

/// The highest number that a block can have.
const LAST_BLOCK: usize = 15;

/// The block is kept even if it is refused, so that its users get no errors of their own.
pub fn expand(options: TokenStream, mut block: ItemImpl) -> TokenStream {
    let table =
        parse(&mut block).and_then(|methods| table(&block, &methods, Options::parse(options)?));
    let table = table.unwrap_or_else(Error::into_compile_error);
    quote!(#block #table)
}

fn type_params(block: &ItemImpl) -> Vec<Ident> {
    block.generics.type_params().map(|param| param.ident.clone()).collect()
}

fn parse(block: &mut ItemImpl) -> Result<Vec<Method>> {
    let type_params = type_params(block);
    let of_trait = block.trait_.as_ref().map(|(path, _)| path);
    let mut methods = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let is_exported = of_trait.is_some() || matches!(function.vis, Visibility::Public(_));
        match Marks::take(&mut function.attrs) {
            Ok(marks) if is_exported && !marks.is_skipped => {
                let (attributes, signature) = (&function.attrs, &function.sig);
                methods.push(Method::parse(attributes, marks, signature, of_trait, &type_params));
            }
            Ok(_) => {}
            Err(error) => methods.push(Err(error)),
        }
    }
    super::all(methods)
}

fn block_name(number: &LitInt) -> Result<Ident> {
    match number.base10_parse()? {
        number @ 1..=LAST_BLOCK => Ok(format_ident!("__RTYPE_BLOCK_{number}")),
        _ => Err(Error::new(number.span(), format!("expected a number from 1 to {LAST_BLOCK}"))),
    }
}

fn table(block: &ItemImpl, methods: &[Method], options: Options) -> Result<TokenStream> {
    let (import, allowances) = (super::import(&options), allowances());
    let ty = &block.self_ty;
    let mut generics = block.generics.clone();
    for param in type_params(block) {
        generics.make_where_clause().predicates.push(parse_quote!(#param: __rtype::Reflect));
    }
    let (impl_generics, _, where_clause) = generics.split_for_impl();

    let owner = match &block.trait_ {
        Some((path, _)) => quote!(Self as #path),
        None => quote!(Self),
    };
    let defs = methods.iter().map(|method| method.expand(&owner, &block.generics, options.is_send));
    let defs = quote!(&[#(#defs),*]);
    // Without the request, bounds that the derive does not know would hide the block in silence.
    let request = is_generic(ty).then(|| quote_spanned!(ty.span()=> wants_methods::<#ty>()));
    let request = request.map(|request| quote!(__rtype::#request;));

    let items = match &options.number {
        None => {
            let others = (1..=LAST_BLOCK).map(|number| format_ident!("__RTYPE_BLOCK_{number}"));
            quote! {
                impl #impl_generics __rtype::HasMethods for #ty #where_clause {
                    const BLOCKS: &'static [&'static [__rtype::MethodDef]] = {
                        use __rtype::NoMethods as _;
                        #request
                        &[#defs, #(Self::#others),*]
                    };
                }

                impl #impl_generics #ty #where_clause {
                    #[doc(hidden)]
                    pub const __ONE_METHODS_BLOCK_HAS_NO_NUMBER__NUMBER_THE_OTHERS_FROM_1:
                        &'static [&'static [__rtype::MethodDef]] =
                        <Self as __rtype::HasMethods>::BLOCKS;
                }
            }
        }
        Some(number) => {
            let name = block_name(number)?;
            quote! {
                impl #impl_generics #ty #where_clause {
                    #[doc(hidden)]
                    pub const #name: &'static [__rtype::MethodDef] = {
                        __rtype::has_methods::<#ty>();
                        #defs
                    };
                }
            }
        }
    };
    let conditions = block.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Ok(quote! {
        #(#conditions)*
        #allowances
        const _: () = {
            #import
            #items
        };
    })
}

/// Whether the type is written with an argument that is no lifetime.
fn is_generic(ty: &syn::Type) -> bool {
    let syn::Type::Path(ty) = ty else { return false };
    ty.path.segments.iter().any(|segment| match &segment.arguments {
        syn::PathArguments::AngleBracketed(arguments) => {
            arguments.args.iter().any(|it| !matches!(it, syn::GenericArgument::Lifetime(_)))
        }
        _ => false,
    })
}
