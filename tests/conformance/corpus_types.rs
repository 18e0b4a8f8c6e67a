//! Types that hold every key of the three corpora, shared with the benchmark.
//!
//! The includer defines `documents!`, which puts the derives of its libraries on each struct.

/// `twitter.json`: text, optional keys and a recursive type.
pub mod twitter {
    documents! {
        pub struct Search {
            pub statuses: Vec<Status>,
            pub search_metadata: SearchMetadata,
        }

        pub struct SearchMetadata {
            pub completed_in: f64,
            pub max_id: u64,
            pub max_id_str: String,
            pub next_results: String,
            pub query: String,
            pub refresh_url: String,
            pub count: u32,
            pub since_id: u64,
            pub since_id_str: String,
        }

        #[derive(Hash)]
        pub struct Status {
            pub metadata: Metadata,
            pub created_at: String,
            pub id: u64,
            pub id_str: String,
            pub text: String,
            pub source: String,
            pub truncated: bool,
            pub in_reply_to_status_id: Option<u64>,
            pub in_reply_to_status_id_str: Option<String>,
            pub in_reply_to_user_id: Option<u64>,
            pub in_reply_to_user_id_str: Option<String>,
            pub in_reply_to_screen_name: Option<String>,
            pub user: User,
            pub geo: Option<String>,
            pub coordinates: Option<String>,
            pub place: Option<String>,
            pub contributors: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub retweeted_status: Option<Box<Status>>,
            pub retweet_count: u32,
            pub favorite_count: u32,
            pub entities: Entities,
            pub favorited: bool,
            pub retweeted: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub possibly_sensitive: Option<bool>,
            pub lang: String,
        }

        #[derive(Hash)]
        pub struct Metadata {
            pub result_type: String,
            pub iso_language_code: String,
        }

        #[derive(Hash)]
        pub struct User {
            pub id: u64,
            pub id_str: String,
            pub name: String,
            pub screen_name: String,
            pub location: String,
            pub description: String,
            pub url: Option<String>,
            pub entities: UserEntities,
            pub protected: bool,
            pub followers_count: u32,
            pub friends_count: u32,
            pub listed_count: u32,
            pub created_at: String,
            pub favourites_count: u32,
            pub utc_offset: Option<i32>,
            pub time_zone: Option<String>,
            pub geo_enabled: bool,
            pub verified: bool,
            pub statuses_count: u32,
            pub lang: String,
            pub contributors_enabled: bool,
            pub is_translator: bool,
            pub is_translation_enabled: bool,
            pub profile_background_color: String,
            pub profile_background_image_url: String,
            pub profile_background_image_url_https: String,
            pub profile_background_tile: bool,
            pub profile_image_url: String,
            pub profile_image_url_https: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub profile_banner_url: Option<String>,
            pub profile_link_color: String,
            pub profile_sidebar_border_color: String,
            pub profile_sidebar_fill_color: String,
            pub profile_text_color: String,
            pub profile_use_background_image: bool,
            pub default_profile: bool,
            pub default_profile_image: bool,
            pub following: bool,
            pub follow_request_sent: bool,
            pub notifications: bool,
        }

        #[derive(Hash)]
        pub struct UserEntities {
            #[serde(skip_serializing_if = "Option::is_none")]
            pub url: Option<Urls>,
            pub description: Urls,
        }

        #[derive(Hash)]
        pub struct Urls {
            pub urls: Vec<Url>,
        }

        #[derive(Hash)]
        pub struct Url {
            pub url: String,
            pub expanded_url: String,
            pub display_url: String,
            pub indices: [u16; 2],
        }

        #[derive(Hash)]
        pub struct Entities {
            pub hashtags: Vec<Hashtag>,
            pub symbols: Vec<Hashtag>,
            pub urls: Vec<Url>,
            pub user_mentions: Vec<Mention>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub media: Option<Vec<Media>>,
        }

        #[derive(Hash)]
        pub struct Hashtag {
            pub text: String,
            pub indices: [u16; 2],
        }

        #[derive(Hash)]
        pub struct Mention {
            pub screen_name: String,
            pub name: String,
            pub id: u64,
            pub id_str: String,
            pub indices: [u16; 2],
        }

        #[derive(Hash)]
        pub struct Media {
            pub id: u64,
            pub id_str: String,
            pub indices: [u16; 2],
            pub media_url: String,
            pub media_url_https: String,
            pub url: String,
            pub display_url: String,
            pub expanded_url: String,
            pub r#type: String,
            pub sizes: Sizes,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub source_status_id: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub source_status_id_str: Option<String>,
        }

        #[derive(Hash)]
        pub struct Sizes {
            pub medium: Size,
            pub small: Size,
            pub thumb: Size,
            pub large: Size,
        }

        #[derive(Hash)]
        pub struct Size {
            pub w: u16,
            pub h: u16,
            pub resize: String,
        }
    }
}

/// `citm_catalog.json`: integers, and maps with integer keys.
pub mod citm {
    use std::collections::BTreeMap;

    documents! {
        #[serde(rename_all = "camelCase")]
        pub struct Catalog {
            pub area_names: BTreeMap<u32, String>,
            pub audience_sub_category_names: BTreeMap<u32, String>,
            pub block_names: BTreeMap<u32, String>,
            pub events: BTreeMap<u32, Event>,
            pub performances: Vec<Performance>,
            pub seat_category_names: BTreeMap<u32, String>,
            pub sub_topic_names: BTreeMap<u32, String>,
            pub subject_names: BTreeMap<u32, String>,
            pub topic_names: BTreeMap<u32, String>,
            pub topic_sub_topics: BTreeMap<u32, Vec<u32>>,
            pub venue_names: BTreeMap<String, String>,
        }

        #[serde(rename_all = "camelCase")]
        pub struct Event {
            pub description: Option<String>,
            pub id: u32,
            pub logo: Option<String>,
            pub name: String,
            pub sub_topic_ids: Vec<u32>,
            pub subject_code: Option<String>,
            pub subtitle: Option<String>,
            pub topic_ids: Vec<u32>,
        }

        #[serde(rename_all = "camelCase")]
        pub struct Performance {
            pub event_id: u32,
            pub id: u32,
            pub logo: Option<String>,
            pub name: Option<String>,
            pub prices: Vec<Price>,
            pub seat_categories: Vec<SeatCategory>,
            pub seat_map_image: Option<String>,
            pub start: u64,
            pub venue_code: String,
        }

        #[serde(rename_all = "camelCase")]
        pub struct Price {
            pub amount: u32,
            pub audience_sub_category_id: u32,
            pub seat_category_id: u32,
        }

        #[serde(rename_all = "camelCase")]
        pub struct SeatCategory {
            pub areas: Vec<Area>,
            pub seat_category_id: u32,
        }

        #[serde(rename_all = "camelCase")]
        pub struct Area {
            pub area_id: u32,
            pub block_ids: Vec<u32>,
        }
    }
}

/// `canada.json`: floats.
pub mod canada {
    documents! {
        pub struct FeatureCollection {
            pub r#type: String,
            pub features: Vec<Feature>,
        }

        pub struct Feature {
            pub r#type: String,
            pub properties: Properties,
            pub geometry: Geometry,
        }

        pub struct Properties {
            pub name: String,
        }

        pub struct Geometry {
            pub r#type: String,
            pub coordinates: Vec<Vec<[f64; 2]>>,
        }
    }
}
