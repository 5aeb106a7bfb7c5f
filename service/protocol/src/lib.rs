//! Requests, results and routes. The doc comments on these types are the descriptions in `openapi.yaml`.

pub mod action;
pub mod args;
pub mod cluster;
mod feature;
pub mod history;
mod limits;
pub mod live;
pub mod notes;
pub mod openapi;
pub mod people;
pub mod report;
mod report_texts;
mod request;
pub mod resources;
mod route;
pub mod schema;
pub mod secrets;
pub mod tokens;
pub mod tools;
mod validate;
pub mod vendors;
pub mod vocabulary;

pub use action::{Access, Action};
pub use feature::{Caller, Feature, LeaseRole};
pub use limits::Limits;
pub use report::{Envelope, Report};
pub use report_texts::texts_of_error;
pub use request::{Request, in_step};
pub use route::{Guard, Route};
pub use schema::{parse_body, query_as_body};
pub use schemars::JsonSchema;
