//! Read models, derived from the records alone.

pub mod draft;
pub mod draft_text;
pub mod memory_summary;

use serde::Serialize;

/// The JSON that crosses to a host.
pub fn model(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Versioned<'a, T> {
        schema_version: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    crate::io::compact(&Versioned { schema_version: 1, body })
}
