//! The reply to `implement`. Its `done` decides nothing: it only lets the gates begin.

use serde::Deserialize;

use crate::base::text;
use crate::engine::reply::{self, Unusable, Words, stored_text};
use crate::model::lifecycle::{ExecutorReply, Reply};

pub const EXAMPLE: &str = r#"{
  "status": "done",
  "summary": "render_invoice now writes each invoice page as it goes, and a test exports three pages",
  "reason": null
}"#;

const MOST_CHARACTERS: usize = 4000;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Implement"))]
pub(crate) struct RawImplementation {
    /// `done` or `blocked`.
    status: Words,
    summary: Option<Words>,
    reason: Option<Words>,
}

pub fn read(printed: &str, root: &str) -> Result<Reply, Unusable> {
    let raw: RawImplementation = reply::the_object(printed, &["status"], EXAMPLE)?;
    let stored = |words| stored_text(words, root).map(|words| text::shorten(&words, MOST_CHARACTERS));
    let is_blocked = match text::gist(&stored(Some(raw.status)).unwrap_or_default()).as_str() {
        "done" | "complete" | "completed" | "success" => false,
        "blocked" => true,
        other => {
            return Err(format!("its status {:?} is neither done nor blocked", text::shorten(other, 40)));
        }
    };
    let (summary, reason) = (stored(raw.summary).unwrap_or_default(), stored(raw.reason));
    Ok(Reply::Implementation(ExecutorReply {
        is_blocked,
        summary,
        reason: reason.filter(|it| !super::is_nothing(it)),
    }))
}
