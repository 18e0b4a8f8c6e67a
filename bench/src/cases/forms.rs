//! The types of the further documents, which `driver/documents.rs` writes.

documents! {
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Tagged {
        Click { x: i32, y: i32, target: String },
        Purchase { order: u64, total: f64, items: Vec<String> },
        Rename { from: String, to: String },
        Heartbeat,
    }

    #[serde(tag = "type", content = "data", rename_all = "snake_case")]
    pub enum Adjacent {
        Click { x: i32, y: i32, target: String },
        Purchase { order: u64, total: f64, items: Vec<String> },
        Rename { from: String, to: String },
        Heartbeat,
    }

    #[serde(untagged)]
    pub enum Untagged {
        Click { x: i32, y: i32, target: String },
        Purchase { order: u64, total: f64, items: Vec<String> },
        Rename { from: String, to: String },
        Word(String),
    }

    pub struct Flattened {
        pub id: u64,
        #[serde(flatten)]
        pub audit: Audit,
        pub title: String,
        #[serde(flatten)]
        pub page: Page,
    }

    pub struct Audit {
        pub author: String,
        pub revision: u32,
        pub approved: bool,
    }

    pub struct Page {
        pub offset: u32,
        pub limit: u32,
    }

    pub struct LogLine {
        pub path: String,
        pub text: String,
    }

    pub struct Lists {
        pub ids: Vec<u64>,
        pub deltas: Vec<i32>,
        pub prices: Vec<f64>,
        pub flags: Vec<bool>,
        pub words: Vec<String>,
    }
}
