//! The reply to `options`.

use serde::Deserialize;

use crate::engine::reply::{self, List, Unusable, Words, stored_text, stored_texts};
use crate::model::lifecycle::{Direction, RejectedDirection, Reply};

pub const EXAMPLE: &str = r#"{
  "options": [{
    "title": "Stream invoice pages to the export file",
    "summary": "Write each invoice page as it is rendered, so that no export is held in memory",
    "covers": ["N-0000"],
    "beyond": [],
    "risks": ["A failed invoice export leaves half a file"]
  }],
  "rejected": [{"title": "Render invoices in a separate service", "reason": "It adds a deployment for one invoice job"}]
}"#;

const MOST_OPTIONS: usize = 3;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Options"))]
pub(crate) struct RawOptions {
    options: List<RawOption>,
    #[serde(default)]
    rejected: List<RawRejected>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Option"))]
#[serde(expecting = "an option with a title, a summary and covers")]
struct RawOption {
    title: Words,
    summary: Option<Words>,
    #[serde(default)]
    covers: List<Words>,
    #[serde(default)]
    beyond: List<Words>,
    #[serde(default)]
    risks: List<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Rejected"))]
#[serde(expecting = "a rejected option with a title and a reason")]
struct RawRejected {
    title: Words,
    reason: Option<Words>,
}

pub fn read(printed: &str, root: &str) -> Result<Reply, Unusable> {
    let raw: RawOptions = reply::the_object(printed, &["options"], EXAMPLE)?;
    let real_ones = |list| stored_texts(list, root).into_iter().filter(|it| !super::is_nothing(it)).collect();
    let option = |raw: RawOption| {
        Ok(Direction {
            title: stored_text(Some(raw.title), root).ok_or("an option has an empty title")?,
            summary: stored_text(raw.summary, root).unwrap_or_default(),
            covers: stored_texts(raw.covers, root),
            beyond: real_ones(raw.beyond),
            risks: real_ones(raw.risks),
        })
    };
    let mut options = raw.options.into_iter().map(option).collect::<Result<Vec<_>, Unusable>>()?;
    let ranked_lower = options.split_off(options.len().min(MOST_OPTIONS)).into_iter();
    let ranked_lower = ranked_lower
        .map(|it| RejectedDirection { title: it.title, reason: "It was ranked below three others.".into() });
    let rejected = raw.rejected.into_iter().filter_map(|raw| {
        let (title, reason) =
            (stored_text(Some(raw.title), root)?, stored_text(raw.reason, root).unwrap_or_default());
        Some(RejectedDirection { title, reason })
    });
    Ok(Reply::Options { options, rejected: ranked_lower.chain(rejected).collect() })
}
