//! The types of the real documents and of the small message.
//!
//! The worker supplies `documents!`.

#[path = "../../../tests/conformance/corpus_types.rs"]
pub mod corpus;
#[path = "../../types/definitions/emoji.rs"]
pub mod emoji;
#[path = "../../types/definitions/fhir.rs"]
pub mod fhir;
#[path = "../../types/definitions/github.rs"]
pub mod github;
#[path = "../../types/definitions/golang.rs"]
pub mod golang;
#[path = "message.rs"]
pub mod message;
#[path = "../../types/definitions/prose.rs"]
pub mod prose;
#[path = "../../types/definitions/quakes.rs"]
pub mod quakes;

/// Calls `case::<T>(work, name)`, where `T` is the type of the document of that name.
macro_rules! find {
    ($case:ident, $work:expr, $name:expr) => {
        match $name {
            "twitter" => $case::<real::corpus::twitter::Search>($work, $name),
            "citm" => $case::<real::corpus::citm::Catalog>($work, $name),
            "canada" => $case::<real::corpus::canada::FeatureCollection>($work, $name),
            "fhir" => $case::<real::fhir::Bundle>($work, $name),
            "golang" => $case::<real::golang::Source>($work, $name),
            "github" => $case::<Vec<real::github::Event>>($work, $name),
            "quakes" => $case::<real::quakes::FeatureCollection>($work, $name),
            "prose" => {
                $case::<std::collections::BTreeMap<String, real::prose::License>>($work, $name)
            }
            "emoji" => $case::<Vec<real::emoji::Emoji>>($work, $name),
            "message" => $case::<real::message::Message>($work, $name),
            _ => None,
        }
    };
}

pub(crate) use find;
