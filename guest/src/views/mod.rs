//! Read models, derived from the records alone.

pub mod draft;
pub mod draft_text;
pub mod memory_summary;
pub mod models;

use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Versioned<T> {
    schema_version: u32,
    #[serde(flatten)]
    body: T,
}

/// The JSON that crosses to a host.
pub fn model(body: &impl Serialize) -> String {
    crate::io::compact(&Versioned { schema_version: 1, body })
}
