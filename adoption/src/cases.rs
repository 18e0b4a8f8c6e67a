//! The root type of each case. `documents.py` has its documents under the same name.

use crate::{Case, Library, Runner, check};

/// Runs cases, each given as `name: type`, with the named functions to read and to compare.
macro_rules! cases {
    ($runner:ident, $read:ident, $compare:ident, { $($name:literal: $root:ty,)* }) => {$(
        $runner.run::<$root>($name, Case {
            rtype: Library {
                read: |text| Ok(rtype::json::$read(text)?),
                write: |value| Ok(rtype::json::to_string(value)?),
                write_pretty: |value| Ok(rtype::json::to_string_pretty(value)?),
            },
            serde: Library {
                read: |text| Ok(serde_json::from_str(text)?),
                write: |value| Ok(serde_json::to_string(value)?),
                write_pretty: |value| Ok(serde_json::to_string_pretty(value)?),
            },
            compare: check::$compare,
        });
    )*};
}

pub fn run(runner: &mut Runner) {
    #[cfg(feature = "bollard-stubs")]
    cases!(runner, from_str, equal, {
        "bollard-stubs/containers": Vec<bollard_stubs::models::ContainerSummary>,
        "bollard-stubs/images": Vec<bollard_stubs::models::ImageSummary>,
    });
    #[cfg(feature = "cargo_metadata")]
    cases!(runner, from_str, printed, {
        "cargo_metadata/metadata": cargo_metadata::Metadata,
    });
    #[cfg(feature = "docker-compose-types")]
    cases!(runner, from_str, equal, {
        "docker-compose-types/compose": docker_compose_types::ComposeFile,
    });
    #[cfg(feature = "gltf-json")]
    cases!(runner, from_str, printed, {
        "gltf-json/fixtures": gltf_json::Root,
        "gltf-json/scene": gltf_json::Root,
    });
    #[cfg(feature = "lsp-types")]
    cases!(runner, from_str, equal, {
        "lsp-types/initialize": lsp_types::InitializeParams,
        "lsp-types/completion": lsp_types::CompletionResponse,
        "lsp-types/diagnostics": lsp_types::PublishDiagnosticsParams,
        "lsp-types/symbols": lsp_types::DocumentSymbolResponse,
        "lsp-types/edit": lsp_types::WorkspaceEdit,
        "lsp-types/tokens": lsp_types::SemanticTokens,
    });
    #[cfg(feature = "oci-spec")]
    cases!(runner, from_str, equal, {
        "oci-spec/runtime": oci_spec::runtime::Spec,
        "oci-spec/config": oci_spec::image::ImageConfiguration,
        "oci-spec/manifest": oci_spec::image::ImageManifest,
        "oci-spec/index": oci_spec::image::ImageIndex,
    });
    #[cfg(feature = "openapiv3")]
    cases!(runner, from_str, printed, {
        "openapiv3/stripe": openapiv3::OpenAPI,
        "openapiv3/slack": openapiv3::OpenAPI,
        "openapiv3/twilio": openapiv3::OpenAPI,
        "openapiv3/others": openapiv3::OpenAPI,
    });
    #[cfg(feature = "rustdoc-types")]
    cases!(runner, from_str, equal, {
        "rustdoc-types/crate": rustdoc_types::Crate,
    });

    #[cfg(feature = "aws_lambda_events")]
    {
        use aws_lambda_events::event::*;

        /// An argument of the alarm has only serde's traits, so the alarm is not `Reflect` itself.
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, rtype::Reflect)]
        struct Alarm(cloudwatch_alarms::CloudWatchAlarm);

        cases!(runner, from_str, equal, {
            "aws_lambda_events/alarm": Alarm,
            "aws_lambda_events/apigw": apigw::ApiGatewayProxyRequest,
            "aws_lambda_events/cloudformation": cloudformation::CloudFormationCustomResourceRequest,
            "aws_lambda_events/codebuild": codebuild::CodeBuildEvent,
            "aws_lambda_events/documentdb": documentdb::DocumentDbEvent,
            "aws_lambda_events/dynamodb": dynamodb::Event,
            "aws_lambda_events/kinesis": kinesis::KinesisEvent,
            "aws_lambda_events/s3": s3::S3Event,
            "aws_lambda_events/sns": sns::SnsEventObj<serde_json::Value>,
            "aws_lambda_events/sqs": sqs::SqsEvent,
        });
    }
    #[cfg(feature = "jsonrpsee-types")]
    {
        use jsonrpsee_types::{ErrorObject, Request, SubscriptionResponse};
        cases!(runner, from_str_borrowed, printed, {
            "jsonrpsee-types/requests": Vec<Request>,
            "jsonrpsee-types/notifications": Vec<SubscriptionResponse<Vec<String>>>,
            "jsonrpsee-types/errors": Vec<ErrorObject>,
        });
    }
    #[cfg(feature = "sentry-types")]
    cases!(runner, from_str, equal, {
        "sentry-types/events": Vec<sentry_types::protocol::v7::Event>,
    });

    #[cfg(feature = "value")]
    cases!(runner, from_str, equal, {
        "value/canada": serde_json::Value,
        "value/citm_catalog": serde_json::Value,
        "value/golang_source": serde_json::Value,
        "value/synthea_fhir": serde_json::Value,
        "value/twitter": serde_json::Value,
    });
    #[cfg(feature = "rows")]
    cases!(runner, from_str, printed, {
        "rows/under-hook": rows::Page,
        "rows/hook-in-each": Vec<rows::Hooked>,
        "rows/repr": Vec<rows::Coded>,
    });
}

#[cfg(feature = "rows")]
mod rows {
    use rtype::Reflect;
    use serde::{Deserialize, Deserializer, Serialize};
    use serde_repr::{Deserialize_repr, Serialize_repr};

    fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
        input: D,
    ) -> Result<T, D::Error> {
        Ok(Option::deserialize(input)?.unwrap_or_default())
    }

    #[derive(Debug, Serialize, Deserialize, Reflect)]
    pub struct Page {
        #[serde(deserialize_with = "null_as_default")]
        rows: Vec<Row>,
        next: Option<String>,
    }

    #[derive(Debug, Serialize, Deserialize, Reflect)]
    struct Row {
        id: u64,
        name: String,
        active: bool,
        tags: Vec<String>,
    }

    #[derive(Debug, Serialize, Deserialize, Reflect)]
    pub struct Hooked {
        id: u64,
        name: String,
        active: bool,
        #[serde(deserialize_with = "null_as_default")]
        tags: Vec<String>,
    }

    #[derive(Debug, Serialize, Deserialize, Reflect)]
    pub struct Coded {
        id: u64,
        name: String,
        level: Level,
        sign: Sign,
    }

    #[derive(Debug, Serialize_repr, Deserialize_repr, Reflect)]
    #[repr(u8)]
    enum Level {
        Low = 1,
        Middle = 2,
        High = 4,
    }

    #[derive(Debug, Serialize_repr, Deserialize_repr, Reflect)]
    #[repr(i32)]
    enum Sign {
        Minus = -1,
        Plus = 1,
    }
}
