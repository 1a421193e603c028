//! Where one person stands among the prompts that record nothing, such as a dropped proposal. It is no part of
//! the discussion: without it, those prompts are only asked again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::client::task::Task;
use crate::model::{Draft, EndStateKind, FailureId, ItemKind, Phase, QuestionState, RecordId, Wording};

const FILE: &str = "discussion/bookmark.json";

/// How far the user has come with the draft. Bookmarks store the names of these variants.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Position {
    #[default]
    Labels,
    Review,
    Add(ItemKind),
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
    #[serde(rename = "stage")]
    pub position: Position,
    pub subject: Option<String>,
    pub labels: Vec<String>,
    /// The texts of the proposals that have had their answer.
    pub answered_proposals: Vec<(ItemKind, String)>,
    /// On the review screen: the proposals that the user has dropped, and those that they have changed with what they
    /// made of each. Nothing of it is recorded until they accept the list.
    pub dropped: Vec<Wording>,
    pub changed: Vec<(Wording, Wording)>,
    /// The draft's items that the user keeps although the editor would withdraw them.
    pub kept: Vec<RecordId>,
    /// The user has accepted a list, so what is proposed after it is marked as new.
    pub has_accepted: bool,
    /// The answers that the user leaves as they are although they conflict.
    pub tolerated_conflicts: Vec<Vec<RecordId>>,
    /// The user has asked for another cycle, which waits until no question is open.
    pub wants_research: bool,
    /// The ids of the draft's items that are still to be shown for keeping, editing or dropping.
    pub to_review: Vec<RecordId>,
    /// `PB` or `EO` by requirement id, where the user chose another end state than `EB`.
    pub end_states: BTreeMap<RecordId, EndStateKind>,
    pub direction: Option<String>,
    /// What was shown and what was replied, in a turn that has not reached its end.
    pub begun: Vec<(String, String)>,
    /// The worker that takes a failed one's place, by the failure's id.
    pub replacements: BTreeMap<FailureId, String>,
}

pub fn item_ids(draft: &Draft) -> Vec<RecordId> {
    draft.content.items().map(|item| item.id).collect()
}

impl Bookmark {
    pub fn load(task: &Task, draft: &Draft) -> Self {
        let bytes = task.files().and_then(|files| files.read(FILE, 0, u32::MAX)).ok().flatten();
        let stored: Option<Self> = bytes.and_then(|(bytes, _)| serde_json::from_slice(&bytes).ok());
        // A published draft keeps its bookmark, which names the briefs to write.
        let revisions_before = draft.revisions.len().saturating_sub((draft.phase == Phase::Completed).into());
        let to_review = if draft.reopened.is_none() { Vec::new() } else { item_ids(draft) };
        let own = stored.filter(|stored| stored.revisions_before == revisions_before);
        let mut bookmark = own.unwrap_or(Self { revisions_before, to_review, ..Self::default() });
        if bookmark.cycles != draft.content.cycles.len() {
            bookmark.cycles = draft.content.cycles.len();
            bookmark.wants_research = false;
            bookmark.position = if bookmark.labels.is_empty() { Position::Labels } else { Position::Review };
        }
        let answers =
            draft.content.questions.iter().filter(|question| question.state == QuestionState::Answered);
        let inputs = draft.content.materials.len() + answers.count();
        if std::mem::replace(&mut bookmark.inputs, inputs) != inputs
            && matches!(bookmark.position, Position::Direction | Position::Confirmation)
        {
            bookmark.position = Position::Cycle;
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
