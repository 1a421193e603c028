//! One record, as a repair names it to a person.

use serde_json::json;

use super::rows::Mergeable;
use crate::base::text;
use crate::model::{CarryOutcome, RecordId};
use crate::store::log::Record;

/// The keys that say what a record is about, the most telling first.
const TELLING_KEYS: [&str; 7] =
    ["text", "subject", "summary", "direction", "followUp", "reason", "revisionId"];

impl CarryOutcome {
    /// `new_id` is the id that the record has from now on, if it is in the log.
    pub fn of<E: Mergeable>(record: &Record<E>, new_id: Option<RecordId>) -> Self {
        let text = record.event.summary().unwrap_or_else(|| {
            let body = json!(record.event);
            TELLING_KEYS.iter().find_map(|key| body[key].as_str()).unwrap_or_default().into()
        });
        Self {
            id: record.id,
            new_id,
            kind: record.event.kind().into(),
            author: record.origin.author_name.as_ref().unwrap_or(&record.origin.author).clone(),
            text: text::shorten(&text::one_line(&text), 200),
            reason: None,
            hints: Vec::new(),
        }
    }

    pub(super) fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }
}
