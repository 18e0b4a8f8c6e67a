//! The value that the single operations work on, and what they ask of it.

documents! {
    pub struct Server {
        pub id: u64,
        pub name: String,
        pub region: String,
        pub enabled: bool,
        pub timeout_ms: u32,
        pub retries: u32,
        pub weight: f64,
        pub listeners: Vec<Listener>,
    }

    pub struct Listener {
        pub host: String,
        pub port: u16,
        pub limits: Limits,
    }

    pub struct Limits {
        pub rate: u32,
        pub burst: u32,
    }
}

pub const FIELD_INDEX: usize = 4;
pub const FIELD_NAME: &str = "timeout_ms";
pub const NEW_TIMEOUT: u32 = 750;

/// A server that lives as long as the worker.
pub fn leaked() -> &'static mut Server {
    let listener = |port, burst| Listener {
        host: "localhost".into(),
        port,
        limits: Limits { rate: 100, burst },
    };
    Box::leak(Box::new(Server {
        id: 7,
        name: "gateway".into(),
        region: "north".into(),
        enabled: true,
        timeout_ms: 250,
        retries: 3,
        weight: 0.5,
        listeners: vec![listener(80, 20), listener(443, 40)],
    }))
}
