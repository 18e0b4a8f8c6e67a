//! `Complex`: a struct of `re` and `im`, which is written as a pair.

use num_complex::Complex;

use crate::Reflect;

#[derive(Reflect)]
#[serde(transparent)]
struct Pair<T>(pub (T, T));

impl<T: Clone> From<&Complex<T>> for Pair<T> {
    fn from(number: &Complex<T>) -> Self {
        Self((number.re.clone(), number.im.clone()))
    }
}

impl<T> From<Pair<T>> for Complex<T> {
    fn from(Pair((re, im)): Pair<T>) -> Self {
        Self { re, im }
    }
}

rtype_derive::reflect_foreign! {
    "num_complex" #[reflect(proxy = Pair<T>)] struct Complex<T: Clone> { pub re: T, pub im: T }
}
