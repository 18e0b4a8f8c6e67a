//! Numbers as they are printed. A ratio is taken of these, so that a reader can check it.

use std::fmt;

/// An amount, rounded to three digits.
#[derive(Clone, Copy)]
pub struct Figure {
    digits: f64,
    unit: &'static str,
    /// How many of the smallest unit one `unit` is.
    scale: f64,
}

impl Figure {
    pub fn nanoseconds(amount: f64) -> Self {
        Self::new(amount, &[" ns", " µs", " ms", " s"])
    }

    pub fn bytes(amount: f64) -> Self {
        Self::new(amount, &[" B", " KB", " MB"])
    }

    pub fn multiple(amount: f64) -> Self {
        Self::new(amount, &["×"])
    }

    /// Each unit is a thousand of the one before.
    fn new(amount: f64, units: &[&'static str]) -> Self {
        let rounded: f64 = format!("{amount:.2e}").parse().expect("a float reads back");
        let scale = |power: usize| 1e3f64.powi(power as i32);
        let power = (1..units.len()).take_while(|&power| rounded >= scale(power)).count();
        Self { digits: rounded / scale(power), unit: units[power], scale: scale(power) }
    }

    pub fn amount(self) -> f64 {
        self.digits * self.scale
    }

    pub fn over(self, other: Self) -> Self {
        Self::multiple(self.amount() / other.amount())
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limits = [100.0, 10.0, 1.0, 0.1, 0.01];
        let decimals = limits.iter().filter(|&&limit| self.digits < limit).count();
        write!(out, "{:.decimals$}{}", self.digits, self.unit)
    }
}

pub fn geometric_mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    (numbers.map(f64::ln).sum::<f64>() / count).exp()
}
