//! The body of a web request.

/// Defines `Order`. Each condition is `all()` or `any()`, to turn its rules on or off.
macro_rules! order {
    (#[$derive:meta] bounds: $bounds:meta, patterns: $patterns:meta) => {
        #[$derive]
        pub struct Order {
            #[cfg_attr($bounds, reflect(range = 1..))]
            pub id: u64,
            #[cfg_attr($bounds, reflect(len = 1..=80))]
            pub customer: String,
            #[cfg_attr($bounds, reflect(len = 1..=500))]
            pub lines: Vec<Line>,
        }

        #[$derive]
        pub struct Line {
            #[cfg_attr($patterns, reflect(pattern = "^[A-Z]{3}-[0-9]{4}$"))]
            pub sku: String,
            #[cfg_attr($bounds, reflect(len = 1..=120))]
            pub title: String,
            #[cfg_attr($bounds, reflect(range = 1..=99))]
            pub quantity: u32,
            #[cfg_attr($bounds, reflect(range = 0.0..=10000.0))]
            pub price: f64,
            pub gift: bool,
            pub tags: Vec<String>,
            #[cfg_attr($bounds, reflect(len = ..=200))]
            pub note: Option<String>,
        }
    };
}

pub(crate) use order;
