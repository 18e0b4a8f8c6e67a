//! `synthea_fhir.json`: many optional fields, and small objects.
//!
//! One wide struct holds every kind of resource, since postcard and zerompk have no internal tags.
//! A `name`, `type`, `role` or `total` is a list in some places only. There the driver gives the
//! key an `s`.

documents! {
    #[serde(rename_all = "camelCase")]
    pub struct Bundle {
        pub resource_type: String,
        pub r#type: String,
        pub entry: Vec<Entry>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Entry {
        pub full_url: String,
        pub resource: Resource,
        pub request: Request,
    }

    pub struct Request {
        pub method: String,
        pub url: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Resource {
        pub resource_type: String,
        pub id: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub text: Option<Narrative>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub contained: Option<Vec<Resource>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub extension: Option<Vec<Extension>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub identifier: Option<Vec<Identifier>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub active: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub status: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub intent: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub lifecycle_status: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub achievement_status: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub clinical_status: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub verification_status: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub class: Option<Coding>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub r#type: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub types: Option<Vec<Concept>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub r#use: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub names: Option<Vec<Name>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub telecom: Option<Vec<Identifier>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gender: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub birth_date: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub deceased_date_time: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub address: Option<Vec<Address>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub marital_status: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub multiple_birth_boolean: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub communication: Option<Vec<Communication>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub category: Option<Vec<Concept>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub code: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub description: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub medication_codeable_concept: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub vaccine_code: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub subject: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub patient: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub encounter: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub participant: Option<Vec<Participant>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub period: Option<Period>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub billable_period: Option<Period>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub performed_period: Option<Period>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub created: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub authored_on: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub started: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub onset_date_time: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub abatement_date_time: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub recorded_date: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub occurrence_date_time: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub effective_date_time: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub issued: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_quantity: Option<Quantity>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_codeable_concept: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub component: Option<Vec<Component>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub result: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub primary_source: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub requester: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub performer: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub beneficiary: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub payor: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub insurer: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub provider: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub referral: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub claim: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub outcome: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub priority: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prescription: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason_code: Option<Vec<Concept>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason_reference: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub service_provider: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub managing_organization: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub care_team: Option<Vec<Participant>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub addresses: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub goal: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub activity: Option<Vec<Activity>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dosage_instruction: Option<Vec<Dosage>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub number_of_series: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub number_of_instances: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub series: Option<Vec<Series>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub supporting_info: Option<Vec<Finding>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub diagnosis: Option<Vec<Finding>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub procedure: Option<Vec<Finding>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub insurance: Option<Vec<Insurance>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub item: Option<Vec<Item>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub total: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub totals: Option<Vec<Amount>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub payment: Option<Amount>,
    }

    pub struct Narrative {
        pub status: String,
        pub div: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Extension {
        pub url: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub extension: Option<Vec<Extension>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_coding: Option<Coding>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_string: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_code: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_address: Option<Address>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_decimal: Option<f64>,
    }

    pub struct Identifier {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub r#type: Option<Concept>,
        pub system: String,
        pub value: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub r#use: Option<String>,
    }

    pub struct Concept {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub coding: Option<Vec<Coding>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub text: Option<String>,
    }

    pub struct Coding {
        pub system: String,
        pub code: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub display: Option<String>,
    }

    pub struct Reference {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reference: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub display: Option<String>,
    }

    pub struct Name {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub r#use: Option<String>,
        pub family: String,
        pub given: Vec<String>,
        pub prefix: Vec<String>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Address {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub extension: Option<Vec<Extension>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub line: Option<Vec<String>>,
        pub city: String,
        pub state: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub postal_code: Option<String>,
        pub country: String,
    }

    pub struct Communication {
        pub language: Concept,
    }

    pub struct Participant {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sequence: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reference: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub individual: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub provider: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub role: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub roles: Option<Vec<Concept>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub member: Option<Reference>,
    }

    pub struct Period {
        pub start: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub end: Option<String>,
    }

    pub struct Quantity {
        pub value: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub unit: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub system: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub code: Option<String>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Component {
        pub code: Concept,
        pub value_quantity: Quantity,
    }

    pub struct Activity {
        pub detail: Detail,
    }

    pub struct Detail {
        pub code: Concept,
        pub status: String,
        pub location: Reference,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Dosage {
        pub sequence: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub timing: Option<Timing>,
        pub as_needed_boolean: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dose_and_rate: Option<Vec<Dose>>,
    }

    pub struct Timing {
        pub repeat: Repeat,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Repeat {
        pub frequency: u32,
        pub period: f64,
        pub period_unit: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Dose {
        pub r#type: Concept,
        pub dose_quantity: Quantity,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Series {
        pub uid: String,
        pub number: u32,
        pub modality: Coding,
        pub number_of_instances: u32,
        pub body_site: Coding,
        pub started: String,
        pub instance: Vec<Instance>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Instance {
        pub uid: String,
        pub sop_class: Coding,
        pub number: u32,
        pub title: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Finding {
        pub sequence: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub category: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub value_reference: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub diagnosis_reference: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub procedure_reference: Option<Reference>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub types: Option<Vec<Concept>>,
    }

    pub struct Insurance {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sequence: Option<u32>,
        pub focal: bool,
        pub coverage: Reference,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Item {
        pub sequence: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub diagnosis_sequence: Option<Vec<u32>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub procedure_sequence: Option<Vec<u32>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub information_sequence: Option<Vec<u32>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub category: Option<Concept>,
        pub product_or_service: Concept,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub serviced_period: Option<Period>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub location_codeable_concept: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub encounter: Option<Vec<Reference>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub net: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub adjudication: Option<Vec<Amount>>,
    }

    pub struct Amount {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub category: Option<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub amount: Option<Money>,
    }

    pub struct Money {
        pub value: f64,
        pub currency: String,
    }
}
