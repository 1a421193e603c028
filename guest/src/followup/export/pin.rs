//! The comment by which an exported file names its revision.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{ExportTarget, Name, RecordId, TaskKey, data};
use crate::store::io::{self, Folder};
use crate::store::merge::markers;

const OPENING: &str = "<!-- okstra-pin ";
const CLOSING: &str = " -->";

data! {
    #[derive(PartialEq)]
    pub struct ExportPin {
        pub task: TaskKey,
        pub revision_id: String,
        pub content_digest: String,
        pub follow_up: Option<Name>,
        pub requirement_ids: Vec<RecordId>,
    }
}

impl ExportPin {
    /// No name holds a `>`, so nothing in it can end the comment.
    pub fn line(&self) -> String {
        format!("{OPENING}{}{CLOSING}", io::compact(self))
    }

    pub fn read(source: &Folder, path: &str) -> Result<Self> {
        let broken = |what: &str| Error::new("pin-mismatch", format!("{path} {what}."));
        let text = source.text(path, text::LIMIT)?.ok_or_else(|| broken("is missing"))?;
        if markers::has_conflict(&text) {
            return Err(broken("holds the conflict markers of a git merge"));
        }
        let mut pins =
            text.lines().filter_map(|line| line.trim().strip_prefix(OPENING)?.strip_suffix(CLOSING));
        let only = pins.next().filter(|_| pins.next().is_none());
        only.and_then(|pin| serde_json::from_str(pin).ok()).ok_or_else(|| broken("has no readable pin"))
    }

    pub fn is_of(&self, task: &TaskKey, target: &ExportTarget) -> bool {
        self.task == *task && self.follow_up == target.follow_up
    }
}
