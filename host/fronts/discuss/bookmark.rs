//! Where one person stands among the prompts that record nothing, such as a dropped proposal. It is no part of
//! the discussion: without it, those prompts are only asked again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::items::Kind;
use crate::base::error::Result;
use crate::client::json::Model;
use crate::client::task::Task;

const FILE: &str = "discussion/bookmark.json";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Labels,
    Review,
    Add(Kind),
    Cycle,
    Direction,
    Confirmation,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bookmark {
    /// How many revisions came before the draft that this is about, and how many cycles it has seen.
    revisions_before: usize,
    cycles: usize,
    /// How many materials and answers there were, so that a new one brings the offer of a cycle back.
    inputs: usize,
    pub stage: Stage,
    pub subject: Option<String>,
    pub labels: Vec<String>,
    /// The texts of the proposals that have had their answer.
    pub answered_proposals: Vec<(Kind, String)>,
    /// The ids of the draft's items that are still to be shown for keeping, editing or dropping.
    pub to_review: Vec<String>,
    /// `PB` or `EO` by requirement id, where the user chose another end state than `EB`.
    pub end_states: BTreeMap<String, String>,
    pub direction: Option<String>,
    /// What was shown and what was replied, in a step that has not reached its end.
    pub begun: Vec<(String, String)>,
    /// The worker that takes a failed one's place, by the failure's id.
    pub replacements: BTreeMap<String, String>,
}

pub fn item_ids(draft: &Value) -> Vec<String> {
    draft.list("requirements").iter().chain(draft.list("scope")).map(|item| item.text("id").into()).collect()
}

impl Bookmark {
    pub fn load(task: &Task, draft: &Value) -> Self {
        let bytes = task.files().and_then(|files| files.read(FILE, 0, u32::MAX)).ok().flatten();
        let stored: Option<Self> = bytes.and_then(|(bytes, _)| serde_json::from_slice(&bytes).ok());
        // A published draft keeps its bookmark, which names the briefs to write.
        let revisions_before =
            draft.list("revisions").len().saturating_sub((draft["phase"] == "completed").into());
        let to_review = if draft["reopened"].is_null() { Vec::new() } else { item_ids(draft) };
        let own = stored.filter(|stored| stored.revisions_before == revisions_before);
        let mut bookmark = own.unwrap_or(Self { revisions_before, to_review, ..Self::default() });
        if bookmark.cycles != draft.list("cycles").len() {
            bookmark.cycles = draft.list("cycles").len();
            bookmark.stage = if bookmark.labels.is_empty() { Stage::Labels } else { Stage::Review };
        }
        let answers = draft.list("questions").iter().filter(|question| question["state"] == "answered");
        let inputs = draft.list("materials").len() + answers.count();
        if std::mem::replace(&mut bookmark.inputs, inputs) != inputs
            && matches!(bookmark.stage, Stage::Direction | Stage::Confirmation)
        {
            bookmark.stage = Stage::Cycle;
        }
        bookmark
    }

    pub fn save(&self, task: &Task) -> Result<()> {
        task.files()?.replace(
            FILE,
            &serde_json::to_vec(self).expect("a bookmark has only string keys"),
            false,
        )
    }
}
