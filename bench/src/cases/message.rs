//! The small message.

documents! {
    pub struct Message {
        pub id: u64,
        pub user: String,
        pub action: String,
        pub amount: f64,
        pub quantity: u32,
        pub urgent: bool,
        pub tags: Vec<String>,
        pub note: Option<String>,
    }
}
