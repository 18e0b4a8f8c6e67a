//! A week of earthquakes, as GeoJSON points with many properties.

documents! {
    pub struct FeatureCollection {
        pub r#type: String,
        pub metadata: Metadata,
        pub features: Vec<Feature>,
        pub bbox: Vec<f64>,
    }

    pub struct Metadata {
        pub generated: u64,
        pub url: String,
        pub title: String,
        pub status: u32,
        pub api: String,
        pub count: u32,
    }

    pub struct Feature {
        pub r#type: String,
        pub properties: Properties,
        pub geometry: Geometry,
        pub id: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Properties {
        pub mag: f64,
        pub place: String,
        pub time: u64,
        pub updated: u64,
        pub tz: i32,
        pub url: String,
        pub detail: String,
        pub felt: Option<u32>,
        pub cdi: Option<f64>,
        pub mmi: Option<f64>,
        pub alert: Option<String>,
        pub status: String,
        pub tsunami: u32,
        pub sig: u32,
        pub net: String,
        pub code: String,
        pub ids: String,
        pub sources: String,
        pub types: String,
        pub nst: Option<u32>,
        pub dmin: Option<f64>,
        pub rms: Option<f64>,
        pub gap: Option<f64>,
        pub mag_type: String,
        pub r#type: String,
        pub title: String,
    }

    pub struct Geometry {
        pub r#type: String,
        pub coordinates: [f64; 3],
    }
}
