//! What the service reads and writes.

use rtype::Reflect;

/// An order as a client places it.
#[derive(Reflect)]
#[serde(deny_unknown_fields)]
pub struct NewOrder {
    /// Where the receipt goes.
    #[reflect(len = ..=254, pattern = "^[^@ ]+@[^@ ]+$")]
    pub email: String,
    #[reflect(len = 1..=50)]
    pub lines: Vec<Line>,
    pub payment: Payment,
    #[reflect(default = Shipping::Standard)]
    pub shipping: Shipping,
}

/// So many of one product.
#[derive(Reflect, Clone)]
#[serde(deny_unknown_fields)]
pub struct Line {
    /// The product's code, such as `TEA-0042`.
    #[reflect(pattern = "^[A-Z]{3}-[0-9]{4}$")]
    pub sku: String,
    #[reflect(range = 1..=99, default = 1)]
    pub quantity: u8,
}

/// How an order is paid for.
#[derive(Reflect)]
#[serde(tag = "method", rename_all = "lowercase")]
pub enum Payment {
    Card {
        #[reflect(secret, pattern = "^[0-9]{12,19}$")]
        number: String,
    },
    Invoice {
        /// The days until it is due.
        #[reflect(range = 7..=90, default = 30)]
        days: u8,
    },
}

/// How an order travels.
#[derive(Reflect, Clone, Copy)]
#[serde(rename_all = "lowercase")]
pub enum Shipping {
    Standard,
    Express,
}

/// An order that the service has taken.
#[derive(Reflect, Clone)]
pub struct Order {
    pub id: u32,
    pub email: String,
    pub lines: Vec<Line>,
    /// How it is paid for, in words.
    pub payment: String,
    pub shipping: Shipping,
}

impl NewOrder {
    /// The order that is kept. It has no more of a card than its last digits.
    pub fn accept(self, id: u32) -> Order {
        let payment = match self.payment {
            // By its rule, the number has at least twelve ASCII digits.
            Payment::Card { number } => format!("card ending in {}", &number[number.len() - 4..]),
            Payment::Invoice { days } => format!("invoice due in {days} days"),
        };
        Order { id, email: self.email, lines: self.lines, payment, shipping: self.shipping }
    }
}
