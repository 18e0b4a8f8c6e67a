//! The full texts of licences: strings of several KB, with line breaks and quotes.

documents! {
    #[serde(rename_all = "camelCase")]
    pub struct License {
        pub name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        pub osi_approved: bool,
        pub license_text: String,
    }
}
