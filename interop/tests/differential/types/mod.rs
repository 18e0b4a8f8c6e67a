//! The types under test.

/// Derives everything for each item.
macro_rules! both {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, rtype::Reflect)]
        #[reflect(open)]
        $item
    )*};
}

/// Defines `subjects`, with the types that come back from JSON as they were, and the others.
macro_rules! subjects {
    (lossless: $($lossless:ty),*; lossy: $($lossy:ty),*;) => {
        pub fn subjects() -> Vec<crate::Subject> {
            vec![$(crate::Subject::of::<$lossless>(true),)* $(crate::Subject::of::<$lossy>(false),)*]
        }
    };
}

mod enums;
mod flattened;
pub mod foreign;
mod library;
mod structs;

pub fn all() -> Vec<crate::Subject> {
    let groups = [
        library::subjects,
        structs::subjects,
        enums::subjects,
        flattened::subjects,
        foreign::subjects,
    ];
    groups.iter().flat_map(|subjects| subjects()).collect()
}
