//! The names and keywords of emoji in Russian: short strings that are not Latin.

documents! {
    pub struct Emoji {
        pub label: String,
        pub hexcode: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tags: Option<Vec<String>>,
        pub emoji: String,
        pub text: String,
        pub r#type: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub order: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub group: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub subgroup: Option<u32>,
        pub version: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gender: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skins: Option<Vec<Skin>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub emoticon: Option<Emoticon>,
    }

    pub struct Skin {
        pub label: String,
        pub hexcode: String,
        pub emoji: String,
        pub text: String,
        pub r#type: u32,
        pub order: u32,
        pub group: u32,
        pub subgroup: u32,
        pub version: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gender: Option<u32>,
        pub tone: Tone,
    }

    #[serde(untagged)]
    pub enum Emoticon {
        One(String),
        Several(Vec<String>),
    }

    #[serde(untagged)]
    pub enum Tone {
        One(u32),
        Several(Vec<u32>),
    }
}
