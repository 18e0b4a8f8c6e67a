//! A web service whose checks, OpenAPI document and TypeScript come from one derive.
