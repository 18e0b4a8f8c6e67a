//! One list of operations, as an OpenAPI document and as TypeScript.

use std::collections::BTreeMap;

use rtype::schema::{Components, Schema};
use rtype::{Error, Reflect, Type, json};
use rtype_axum::Problem;
use rtype_typescript::Declarations;

use crate::orders::{NewOrder, Order};

pub struct Endpoint {
    name: &'static str,
    method: &'static str,
    /// Each `{name}` in it stands for an id.
    pub path: &'static str,
    request: Option<Type>,
    status: u16,
    response: Type,
}

pub const PLACE_ORDER: Endpoint = Endpoint {
    name: "placeOrder",
    method: "post",
    path: "/orders",
    request: Some(Type::of::<NewOrder>()),
    status: 201,
    response: Type::of::<Order>(),
};

pub const GET_ORDER: Endpoint = Endpoint {
    name: "getOrder",
    method: "get",
    path: "/orders/{id}",
    request: None,
    status: 200,
    response: Type::of::<Order>(),
};

const ENDPOINTS: [Endpoint; 2] = [PLACE_ORDER, GET_ORDER];

pub fn typescript() -> Result<String, Error> {
    let mut declarations = Declarations::new();
    for endpoint in ENDPOINTS {
        if let Some(request) = endpoint.request {
            declarations.for_reading(request)?;
        }
        declarations.for_writing(endpoint.response)?;
    }
    declarations.for_writing(Type::of::<Problem>())?;
    Ok(declarations.to_string())
}

pub fn openapi() -> Result<String, Error> {
    let mut components = Components::new();
    let mut paths = Map::<Map<_>>::new();
    for endpoint in ENDPOINTS {
        let operation = endpoint.operation(&mut components)?;
        paths.entry(endpoint.path).or_default().insert(endpoint.method, operation);
    }
    json::to_string_pretty(&Document {
        openapi: "3.1.0",
        info: [("title", "Orders"), ("version", env!("CARGO_PKG_VERSION"))].into(),
        paths,
        components: [("schemas", components.finish()?)].into(),
    })
}

impl Endpoint {
    fn operation(&self, components: &mut Components) -> Result<Operation, Error> {
        let names = self.path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| {
            let schema = components.for_reading(Type::of::<u32>())?;
            Ok(Parameter { name, r#in: "path", required: true, schema })
        };
        let parameters = names.map(parameter).collect::<Result<_, Error>>()?;
        let request = self.request.map(|ty| components.for_reading(ty)).transpose()?;
        let success = components.for_writing(self.response)?;
        let failure = components.for_writing(Type::of::<Problem>())?;
        let response = |description, media_type, schema| Response {
            description,
            content: content(media_type, schema),
        };
        Ok(Operation {
            operation_id: self.name,
            parameters,
            request_body: request.map(|schema| RequestBody {
                required: true,
                content: content("application/json", schema),
            }),
            responses: BTreeMap::from([
                (self.status.to_string(), response("Success", "application/json", success)),
                ("default".into(), response("Failure", "application/problem+json", failure)),
            ]),
        })
    }
}

fn content(media_type: &'static str, schema: Schema) -> Map<Map<Schema>> {
    [(media_type, [("schema", schema)].into())].into()
}

// The parts of OpenAPI that this service needs.

type Map<T> = BTreeMap<&'static str, T>;

#[derive(Reflect)]
struct Document {
    pub openapi: &'static str,
    pub info: Map<&'static str>,
    pub paths: Map<Map<Operation>>,
    pub components: Map<Schema>,
}

#[derive(Reflect)]
#[serde(rename_all = "camelCase")]
struct Operation {
    pub operation_id: &'static str,
    pub parameters: Vec<Parameter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<RequestBody>,
    pub responses: BTreeMap<String, Response>,
}

#[derive(Reflect)]
struct Parameter {
    pub name: &'static str,
    pub r#in: &'static str,
    pub required: bool,
    pub schema: Schema,
}

#[derive(Reflect)]
struct RequestBody {
    pub required: bool,
    pub content: Map<Map<Schema>>,
}

#[derive(Reflect)]
struct Response {
    pub description: &'static str,
    pub content: Map<Map<Schema>>,
}
