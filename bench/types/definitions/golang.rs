//! `golang_source.json`: a deep tree of one type.

documents! {
    pub struct Source {
        pub tree: Node,
        pub username: String,
    }

    pub struct Node {
        pub name: String,
        pub kids: Vec<Node>,
        pub cl_weight: f64,
        pub touches: u32,
        pub min_t: i64,
        pub max_t: i64,
        pub mean_t: i64,
    }
}
