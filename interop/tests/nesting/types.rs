//! Every way of nesting, crossed with every shape of content, two deep.

use std::collections::BTreeMap;

use rtype::{Any, Reflect, Type};
use serde_json::{Value, json};

pub struct Sample<T> {
    pub value: T,
    /// Whether it has a key on purpose that another part has too.
    pub may_clash: bool,
}

pub trait Samples: Reflect + Sized + 'static {
    fn samples() -> Vec<Sample<Self>>;
}

pub fn plain<T>(values: impl IntoIterator<Item = T>) -> Vec<Sample<T>> {
    values.into_iter().map(|value| Sample { value, may_clash: false }).collect()
}

/// What `wrap` makes of each sample of `T`, and then the `others`.
pub fn around<T: Samples, U>(wrap: impl Fn(T) -> U, others: Vec<U>) -> Vec<Sample<U>> {
    let wrapped = T::samples().into_iter();
    let wrapped = wrapped.map(|it| Sample { value: wrap(it.value), may_clash: it.may_clash });
    wrapped.chain(plain(others)).collect()
}

/// The field that stands beside the content at each level.
pub trait Sibling: Reflect + 'static {
    fn new() -> Self;
}

impl Sibling for u8 {
    fn new() -> Self {
        7
    }
}

/// The ways of nesting a `T`, with the keys of one level.
macro_rules! ways {
    ($module:ident: $own:ident $content:ident $tag:literal $adjacent:literal $first:ident $second:ident) => {
        pub mod $module {
            use super::*;

            #[derive(Reflect)]
            pub struct Field<T, S> { pub $own: S, pub $content: T }
            #[derive(Reflect)]
            pub struct Optional<T, S> { pub $own: S, pub $content: Option<T> }
            #[derive(Reflect)]
            pub struct Flatten<T, S> { #[serde(flatten)] pub $content: T, pub $own: S }
            #[derive(Reflect)]
            pub struct FlattenOptional<T, S> { pub $own: S, #[serde(flatten)] pub $content: Option<T> }
            #[derive(Reflect)]
            pub struct Embed<T, S> { pub $own: S, #[reflect(embed)] pub $content: T }
            #[derive(Reflect)]
            pub struct EmbedOptional<T, S> { pub $own: S, #[reflect(embed)] pub $content: Option<Box<T>> }
            #[derive(Reflect)]
            pub enum External<T, S> { $first(T), $second { $own: S } }
            #[derive(Reflect)]
            #[serde(tag = $tag)]
            pub enum Internal<T, S> { $first(T), $second { $own: S } }
            #[derive(Reflect)]
            #[serde(tag = $tag, content = $adjacent)]
            pub enum Adjacent<T, S> { $first(T), $second { $own: S } }
            #[derive(Reflect)]
            #[serde(untagged)]
            pub enum Untagged<T, S> { Nothing, $second { $own: S }, $first(T) }

            samples! {
                Field: |$content| Self { $own: S::new(), $content }, [];
                Optional: |it| Self { $own: S::new(), $content: Some(it) }, [Self { $own: S::new(), $content: None }];
                Flatten: |$content| Self { $own: S::new(), $content }, [];
                FlattenOptional: |it| Self { $own: S::new(), $content: Some(it) }, [Self { $own: S::new(), $content: None }];
                Embed: |$content| Self { $own: S::new(), $content }, [];
                EmbedOptional: |it| Self { $own: S::new(), $content: Some(Box::new(it)) }, [Self { $own: S::new(), $content: None }];
                External: Self::$first, [Self::$second { $own: S::new() }];
                Internal: Self::$first, [Self::$second { $own: S::new() }];
                Adjacent: Self::$first, [Self::$second { $own: S::new() }];
                Untagged: Self::$first, [Self::Nothing, Self::$second { $own: S::new() }];
            }
        }
    };
}

macro_rules! samples {
    ($($way:ident: $wrap:expr, [$($other:expr),*];)*) => {$(
        impl<T: Samples, S: Sibling> Samples for $way<T, S> {
            fn samples() -> Vec<Sample<Self>> {
                around::<T, Self>($wrap, vec![$($other),*])
            }
        }
    )*};
}

ways!(outer: own content "tag" "value" A B);
ways!(inner: mine inside "kind" "data" C D);

/// A type, and values of it.
pub struct Subject {
    pub ty: Type,
    pub samples: Vec<Sample<Any>>,
}

/// The samples are made on first use, and by one function for all types, to keep the build short.
fn subject<T: Samples>() -> Subject {
    Subject { ty: Type::of::<T>(), samples: around::<T, Any>(Any::new, Vec::new()) }
}

macro_rules! each_way {
    ($module:ident, $each:ident) => {
        [
            $each!($module::Field),
            $each!($module::Optional),
            $each!($module::Flatten),
            $each!($module::FlattenOptional),
            $each!($module::Embed),
            $each!($module::EmbedOptional),
            $each!($module::External),
            $each!($module::Internal),
            $each!($module::Adjacent),
            $each!($module::Untagged),
        ]
    };
}

/// `T` in each outer way, beside an `S`.
pub fn one_deep<T: Samples, S: Sibling>() -> Vec<Subject> {
    macro_rules! each {
        ($module:ident::$way:ident) => {
            subject::<$module::$way<T, S>>()
        };
    }
    each_way!(outer, each).into()
}

/// `T` in each inner way, in each outer way.
pub fn two_deep<T: Samples, Outer: Sibling, Inner: Sibling>() -> Vec<Subject> {
    macro_rules! each {
        ($module:ident::$way:ident) => {
            one_deep::<$module::$way<T, Inner>, Outer>()
        };
    }
    each_way!(inner, each).into_iter().flatten().collect()
}

#[derive(Reflect)]
pub struct Unit;

#[derive(Reflect)]
pub struct Point {
    pub x: u8,
}

/// It may have no keys at all, or those of the levels around it.
#[derive(Reflect, Default)]
#[serde(default)]
pub struct Sparse {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "kind")]
    pub named_as_tag: Option<u8>,
}

impl Samples for Unit {
    fn samples() -> Vec<Sample<Self>> {
        plain([Self])
    }
}

impl Samples for Point {
    fn samples() -> Vec<Sample<Self>> {
        plain([Self { x: 1 }, Self { x: 2 }])
    }
}

impl Samples for Sparse {
    fn samples() -> Vec<Sample<Self>> {
        let mut samples = plain([Self::default(), Self { y: Some(1), ..Self::default() }]);
        samples.push(Sample { value: Self { y: None, named_as_tag: Some(1) }, may_clash: true });
        samples
    }
}

impl Samples for Vec<u8> {
    fn samples() -> Vec<Sample<Self>> {
        plain([vec![], vec![1, 2]])
    }
}

const TAKEN_KEYS: [&str; 6] = ["own", "tag", "mine", "kind", "value", "D"];

impl Samples for BTreeMap<String, u8> {
    fn samples() -> Vec<Sample<Self>> {
        let map = |key: &str| Self::from([(key.into(), 3)]);
        let clashing = TAKEN_KEYS.map(|key| Sample { value: map(key), may_clash: true });
        plain([Self::new(), map("k")]).into_iter().chain(clashing).collect()
    }
}

impl Samples for Value {
    fn samples() -> Vec<Sample<Self>> {
        let mut samples =
            plain([json!(null), json!("s"), json!({}), json!({"k": [1, {"z": null}]})]);
        samples
            .extend(["own", "kind"].map(|key| Sample { value: json!({key: 3}), may_clash: true }));
        samples
    }
}
