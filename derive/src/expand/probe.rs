//! Asking the compiler what a type implements, without a lifetime error where it does not.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericParam, Ident, Lifetime, Type};

use crate::ast::{Field, Half, Item, View};
use crate::attr::{Key, Sides};
use crate::{bounds, spelling};

/// The probes of one field's type.
pub struct FieldProbe<'a> {
    item: &'a Item<'a>,
    field: &'a Field<'a>,
    /// The type without generics, if it has none but lifetimes. Only that can have a gate.
    plain: Option<TokenStream>,
    /// Whether the gate is used. It is not where the field is opaque in any case.
    is_gated: bool,
}

impl<'a> FieldProbe<'a> {
    pub fn new(item: &'a Item<'a>, field: &'a Field<'a>) -> Self {
        let plain = spelling::without_generics(field.ty, item);
        let is_gated = plain.is_some() && matches!(field.view, View::Reflected | View::Lenient);
        Self { item, field, plain, is_gated }
    }

    /// The arguments of a `Probe` that finds only what the type's descriptor lacks.
    pub fn arguments(&self) -> TokenStream {
        let (ty, gate) = (self.field.ty, self.gate());
        quote!(#ty #gate)
    }

    fn gate(&self) -> Option<TokenStream> {
        self.is_gated.then(|| quote!(, __RTYPE_GATE))
    }

    /// The statements that define the gate, and refuse a type that nothing can write or read.
    pub fn prelude(&self) -> TokenStream {
        let Some(plain) = self.plain.as_ref().filter(|_| self.is_gated) else { return quote!() };
        let gate = quote!(const __RTYPE_GATE: __rtype::u8 = <__rtype::Probe<#plain>>::GATE;);
        if self.field.view == View::Lenient || self.item.may_go_by_serde() {
            return gate;
        }
        let owner = spelling::without_generics(&syn::parse_quote!(Self), self.item).into_iter();
        let ty = self.field.ty;
        let require = quote_spanned!(ty.span()=> require_describable::<#ty, __RTYPE_HAS_CODE>);
        quote! {
            #gate
            const __RTYPE_HAS_CODE: __rtype::bool = __RTYPE_GATE != 0
                || <__rtype::Probe<#plain, __RTYPE_GATE>>::SERIALIZES
                || <__rtype::Probe<#plain, __RTYPE_GATE>>::DESERIALIZES
                #(|| <__rtype::Probe<#owner>>::SERIALIZES || <__rtype::Probe<#owner>>::DESERIALIZES)*;
            __rtype::serde::#require();
        }
    }

    /// The attributes with the type's own serde code, where it is held as opaque.
    pub fn code(&self) -> Sides<TokenStream> {
        self.code_behind(self.gate())
    }

    /// The same whether or not the type is `Reflect`.
    pub fn all_code(&self) -> Sides<TokenStream> {
        self.code_behind(None)
    }

    fn code_behind(&self, gate: Option<TokenStream>) -> Sides<TokenStream> {
        let (ty, used) = (self.field.ty, self.field.sides_without_code());
        let read = match self.input() {
            None => quote!(<__rtype::Probe<#ty #gate>>),
            Some((input, lends)) => {
                quote!(<__rtype::serde::BorrowingProbe<#input, #ty, #lends #gate>>)
            }
        };
        Sides {
            write: used.write.map(|()| quote!(<__rtype::Probe<#ty #gate>>::SERIALIZE)),
            read: used.read.map(|()| quote!(#read::DESERIALIZE)),
        }
    }

    /// The attributes with serde code that a reflected generic type could not find for itself.
    pub fn late_code(&self) -> Vec<TokenStream> {
        let (ty, used) = (self.field.ty, self.field.sides_without_code());
        let gate = self.gate().unwrap_or_else(|| quote!(, { __rtype::serde::ALL_UNSETTLED }));
        let write = used.write.map(|()| quote!(<__rtype::Probe<#ty #gate>>::LATE_SERIALIZE));
        let read = used.read.filter(|()| self.input().is_none());
        write
            .into_iter()
            .chain(read.map(|()| quote!(<__rtype::Probe<#ty #gate>>::LATE_DESERIALIZE)))
            .collect()
    }

    /// The directions in which a field with type parameters has neither a descriptor nor code.
    pub fn unsettled(&self) -> Option<TokenStream> {
        let (ty, Sides { write, read }) = (self.field.ty, self.code());
        let lacking = unless_found(Sides { write, read });
        (self.plain.is_none() && self.field.view == View::Reflected)
            .then(|| quote!(if <__rtype::Probe<#ty>>::GATE == 0 { #lacking } else { 0 }))
    }

    /// The lifetime of the input, if the type's code may need one, and whether it is the item's.
    fn input(&self) -> Option<(Lifetime, bool)> {
        // serde has compiled it for any input.
        let is_owned = self.item.halves.read == Half::Derived && !self.item.borrows;
        input_of(self.item, self.field.ty)
            .filter(|_| !is_owned || spelling::has_reference(self.field.ty))
    }
}

/// The lifetime that an input needs for a `ty`, if it mentions any, and whether it is the item's.
pub fn input_of(item: &Item<'_>, ty: &Type) -> Option<(Lifetime, bool)> {
    choose_input(spelling::lifetimes(ty, item))
}

fn choose_input(lifetimes: Vec<Lifetime>) -> Option<(Lifetime, bool)> {
    match &lifetimes[..] {
        [] => None,
        [only] if only.ident != "static" => Some((only.clone(), true)),
        _ => Some((syn::parse_quote!('static), false)),
    }
}

/// The same for the item itself.
pub fn own_input(item: &Item<'_>) -> Option<(Lifetime, bool)> {
    choose_input(item.generics.lifetimes().map(|param| param.lifetime.clone()).collect())
}

/// The attributes with the item's own serde code.
pub fn own_code(item: &Item<'_>) -> Sides<TokenStream> {
    let read = match own_input(item) {
        None => quote!(<__rtype::Probe<Self>>),
        Some((input, lends)) => quote!(<__rtype::serde::BorrowingProbe<#input, Self, #lends>>),
    };
    Sides {
        write: Some(quote!(<__rtype::Probe<Self>>::SERIALIZE)),
        read: Some(quote!(#read::DESERIALIZE)),
    }
}

/// The bits of the directions whose probes find nothing.
fn unless_found(Sides { write, read }: Sides<TokenStream>) -> TokenStream {
    let (write, read) = (write.into_iter(), read.into_iter());
    quote!(0
        #(| if #write.is_found() { 0 } else { __rtype::serde::UNSETTLED_WRITE })*
        #(| if #read.is_found() { 0 } else { __rtype::serde::UNSETTLED_READ })*)
}

/// The item's `UNSETTLED`, if it has type parameters.
pub fn unsettled(item: &Item<'_>) -> Option<TokenStream> {
    let params = Vec::from_iter(item.generics.type_params().map(|param| &param.ident));
    let own = unless_found(own_code(item).only(item.probed_sides()));
    let fields = item.fields().filter(|field| field.is_probed(item));
    let fields = fields.filter_map(|field| FieldProbe::new(item, field).unsettled());
    (!params.is_empty()).then(|| {
        quote!(const UNSETTLED: __rtype::u8 = #own #(| #fields)* #(| <__rtype::Probe<#params>>::UNSETTLED)*;)
    })
}

/// Compiles only if a generic item has no serde impl that its descriptor would miss.
///
/// The descriptor is made where the parameters are only `Reflect`, and there an
/// `impl<T: Serialize> Serialize for Masked<T>` does not hold. So this probes the item twice, with
/// more assumed of its parameters and with a copy of them as they are.
pub fn require_reached(item: &Item<'_>) -> Option<TokenStream> {
    let (ident, sides) = (item.ident, item.probed_sides());
    let params = Vec::from_iter(item.generics.type_params().map(|param| &param.ident));
    if params.is_empty() || sides.write.or(sides.read).is_none() {
        return None;
    }
    let copied = |tokens: TokenStream| {
        spelling::replace(tokens, &|word: &Ident, is_lifetime| {
            let copy = TokenTree::from(format_ident!("__Plain{}", word));
            (!is_lifetime && params.contains(&word)).then(|| copy.into())
        })
    };
    let (generics, arguments, _) = item.generics.split_for_impl();
    let generics: syn::Generics = syn::parse2(generics.into_token_stream()).ok()?;
    let own = generics.params.iter();
    let copies = generics.params.iter().filter(|param| matches!(param, GenericParam::Type(_)));
    let copies = copies.map(|param| copied(param.to_token_stream()));
    let lifetimes = generics.lifetimes().map(|param| &param.lifetime);

    let usual = quote!(#ident #arguments);
    let declared = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let assumed = params.iter().map(ToTokens::to_token_stream).chain(bounds::reflected_types(item));
    let predicates = spelling::replace(bounds::predicates(item, &usual), &|word: &Ident, _| {
        (word == "Self").then(|| usual.clone())
    });
    let (plain, plain_predicates) = (copied(usual.clone()), copied(predicates));
    let check = |side: Option<()>, check: &str, mark: &str| {
        let (check, mark) = (Ident::new(check, ident.span()), Ident::new(mark, ident.span()));
        side.map(|()| quote_spanned!(ident.span()=> __rtype::serde::#check((<__rtype::Probe<#usual>>::#mark, <__rtype::Probe<#plain>>::#mark));))
    };
    let write = check(sides.write, "require_write_reached", "WRITE_MARK");
    let read = check(sides.read, "require_read_reached", "READ_MARK");
    let declared = spelling::replace(quote!(#(#declared,)*), &|word: &Ident, _| {
        (word == "Self").then(|| usual.clone())
    });
    Some(quote! {
        #[allow(dead_code)]
        fn __rtype_reached<#(#own,)* #(#copies),*>()
        where
            #declared #plain_predicates #(#assumed: __rtype::serde::Usual,)* #(#lifetimes: 'static,)*
        {
            #write #read
        }
    })
}

/// The attributes with the item's own serde code, for the directions that go by that.
pub fn of_type(item: &Item<'_>) -> Vec<TokenStream> {
    let Sides { write, read } = own_code(item);
    let side = |half, code: Option<TokenStream>, proxies: &[Key]| {
        let has_proxy = item.attrs.has_any(proxies);
        match half {
            Half::Structure => None,
            Half::Derived => code.filter(|_| item.is_opaque() && !has_proxy),
            Half::Unknown if item.has_own_wire_attrs() => code.map(|code| quote!(#code.refused(
                "rtype cannot tell whether serde derives this type's code, which ignores rtype's own attributes; add `#[reflect(by_structure)]` to follow them, or `#[reflect(by_serde)]` to run that code"
            ))),
            Half::Probed | Half::Unknown | Half::Serde => code,
        }
    };
    let write = side(item.halves.write, write, &[Key::Into]);
    write.into_iter().chain(side(item.halves.read, read, &[Key::From, Key::TryFrom])).collect()
}
