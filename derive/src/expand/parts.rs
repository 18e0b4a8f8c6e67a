//! `with`, `text` and `proxy` inside containers. rtype's `descriptor/parts.rs` has an example.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::{Subject, attrs, threads};
use crate::ast::{Field, Item, View};
use crate::attr::Key;
use crate::{bounds, spelling};

/// The attribute of a field that may be about a part of its type.
#[derive(Clone, Copy)]
enum Rule<'a> {
    With(&'a Type),
    Text,
    Proxy(&'a Type),
}

impl<'a> Rule<'a> {
    fn of(field: &'a Field<'_>) -> Option<Self> {
        let attrs = &field.attrs;
        let rule = (attrs.ty(Key::DescribedBy).map(Self::With))
            .or(attrs.ty(Key::Proxy).map(Self::Proxy))
            .or(attrs.has(Key::Text).then_some(Self::Text));
        let may_reach = field.view != View::Skipped && !attrs.has(Key::Opaque);
        rule.filter(|_| may_reach && !spelling::arguments(field.ty).is_empty())
    }

    /// Whether it is about `ty`. Inside a container, what is text or the proxy already stays so.
    fn matches(self, ty: &Type, is_whole: bool) -> TokenStream {
        let (has_form, form) = match self {
            Self::With(describer) => {
                return quote!(<__rtype::Probe<(*const #ty, #describer)>>::IS_DESCRIBED);
            }
            Self::Text => (quote!(<__rtype::Probe<#ty>>::TEXT.is_found()), quote!(__rtype::String)),
            Self::Proxy(proxy) => {
                (quote!(<__rtype::Probe<(*const #ty, #proxy)>>::HAS_PROXY), quote!(#proxy))
            }
        };
        quote!(#has_form && (#is_whole || !<__rtype::Probe<(*const #ty, #form)>>::IS_SAME))
    }

    fn describer(self) -> TokenStream {
        match self {
            Self::With(describer) => quote!(#describer),
            Self::Text => quote!(__rtype::bool),
            Self::Proxy(proxy) => quote!((#proxy,)),
        }
    }

    fn unreached(self, field: &Field<'_>) -> String {
        let need = match self {
            _ if field.attrs.has(Key::Base64) => "is bytes, such as `Vec<u8>` or `[u8; N]`".into(),
            Self::With(describer) => format!("`{}` describes", spelling::text(describer)),
            Self::Text => "has `Display` and `FromStr`, and is no `String`".into(),
            Self::Proxy(proxy) => format!("converts to and from `{}`", spelling::text(proxy)),
        };
        format!(
            "this field has no type that {need}; the attribute reaches into options, lists, maps, pointers, locks and tuples, but not into an alias, a struct, a `Cell` or a `Weak`"
        )
    }
}

/// Whether an attribute of `field` may be about parts of its type.
pub fn has_rule(field: &Field<'_>) -> bool {
    Rule::of(field).is_some()
}

/// The `FieldDef` of a field whose attribute may be about parts of its type.
pub fn field(item: &Item<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let (rule, number) = (Rule::of(field)?, field.first_part);
    let (name, ty, why) = (field.name(), field.ty, rule.unreached(field));
    let part = quote!(<Self as __rtype::Part<#number, #ty>>);
    // `BorrowFrom` has not checked the other parts, which only the whole would hide.
    let lends = bounds::lends(item, field);
    Some(quote! {
        __rtype::FieldDef::new(#name, 0, <__rtype::PartOf<Self, #number> as __rtype::Sees<#ty>>::DESCRIPTOR)
            .borrowing_if(#lends & #part::MATCHES)
            .refused_unless(#part::IS_REACHED, #why)
    })
}

/// The `Part` impls of all such fields.
pub fn items(subject: &Subject<'_>) -> TokenStream {
    let item = subject.item;
    let each = item.fields().filter_map(|field| {
        let (rule, number) = (Rule::of(field)?, field.first_part);
        let (ident, ty, why) = (item.ident, field.ty, rule.unreached(field));
        // Otherwise it would pass `cargo check`, and fail only where the descriptor is used.
        let check = spelling::without_generics(ty, item).filter(|_| item.generics.params.is_empty()).map(|plain| {
            quote_spanned!(ty.span()=> const _: () = ::core::assert!(<#ident as __rtype::Part<#number, #plain>>::IS_REACHED, "{}", #why);)
        });
        let impls = part(subject, field, rule, ty, number);
        Some(quote!(#impls #check))
    });
    each.collect()
}

/// The impls for `ty`, which has this `number`, and for the types in it.
fn part(
    subject: &Subject<'_>,
    field: &Field<'_>,
    rule: Rule<'_>,
    ty: &Type,
    number: usize,
) -> TokenStream {
    let item = subject.item;
    let arguments =
        Vec::from_iter(spelling::arguments(ty).into_iter().scan(number + 1, |next, ty| {
            Some((ty, std::mem::replace(next, *next + spelling::parts(ty).len())))
        }));
    let list = arguments
        .iter()
        .rev()
        .fold(quote!(()), |rest, (_, number)| quote!((__rtype::PartOf<Self, #number>, #rest)));
    let container = quote!(<__rtype::Probe<(*const #ty, #list)>>);
    let reached = arguments
        .iter()
        .map(|(ty, number)| quote!(<Self as __rtype::Part<#number, #ty>>::IS_REACHED));
    let this = quote!(<Self as __rtype::Part<#number, #ty>>);

    let is_whole = std::ptr::eq(ty, field.ty);
    let (describer, matches) = (rule.describer(), rule.matches(ty, is_whole));
    let opaque = |attrs: Vec<TokenStream>, describer: &TokenStream| {
        let (name, attrs) = (spelling::text(ty), [attrs, attrs::hides(item, ty)].concat());
        let natives = super::natives(&field.attrs, &quote!(#ty));
        let threads = threads::of_field(item, field, &quote!(#ty));
        quote! {
            __rtype::Descriptor::opaque_part::<#ty>(<__rtype::Probe<#ty>>::OPAQUE, __rtype::Name::new("", #name, &[]), #natives)
                .described_by::<#describer>()
                #threads
                .with_attrs(&[#(#attrs),*])
        }
    };
    let if_matched = |attrs| {
        let opaque = opaque(attrs, &describer);
        quote!(__rtype::Descriptor::only_if(__rtype::Some(#opaque), #this::MATCHES))
    };
    let matched = match rule {
        Rule::With(_) => quote!(<__rtype::Probe<(*const #ty, #describer)>>::DESCRIBED),
        Rule::Text => if_matched(vec![quote!(__rtype::Attr::Text)]),
        Rule::Proxy(proxy) => {
            let probe = quote!(<__rtype::Probe<(*const #ty, #proxy)>>);
            if_matched(vec![quote!(#probe::FROM_PROXY), quote!(#probe::TO_PROXY)])
        }
    };
    let probe = quote!(<__rtype::Probe<#ty>>);
    // Asking for an impl that holds only for some lifetimes could be an error.
    let may_need_code =
        !is_whole && !spelling::is_basic(ty) && spelling::lifetimes(ty, item).is_empty();
    let code = spelling::without_generics(ty, item).filter(|_| may_need_code).map_or(
        Vec::new(),
        |plain| {
            let gated = quote!(<__rtype::Probe<#ty, { <__rtype::Probe<#plain>>::GATE }>>);
            vec![quote!(#gated::SERIALIZE), quote!(#gated::DESERIALIZE)]
        },
    );
    let unreflected = opaque(code, &quote!(()));

    let (generics, own_arguments, _) = item.generics.split_for_impl();
    let (ident, predicates) = (item.ident, bounds::predicates(item, &subject.ty));
    let inner = arguments.iter().map(|&(ty, number)| part(subject, field, rule, ty, number));
    quote! {
        #[automatically_derived]
        unsafe impl #generics __rtype::Part<#number, #ty> for #ident #own_arguments where #predicates {
            const MATCHES: __rtype::bool = #matches;
            const IS_REACHED: __rtype::bool = #this::MATCHES || #container::IS_CONTAINER && (false #(|| #reached)*);
            const DESCRIPTOR: __rtype::Descriptor = __rtype::Descriptor::of_part::<#describer>(
                #matched,
                __rtype::Descriptor::only_if(#container::CONTAINER, #this::IS_REACHED),
                #probe::DESCRIPTOR,
                #unreflected,
            );
            const WHEN_SIZED: __rtype::WhenSized = #probe::WHEN_SIZED;
        }
        #(#inner)*
    }
}
