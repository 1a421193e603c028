//! Publishes a revision and ends its run, in the same way whichever front the user confirmed in.

use std::path::PathBuf;

use serde::Serialize;

use super::{report, runs};
use crate::base::error::{Result, Warn};
use crate::base::git::{self, IgnoreRule};
use crate::client::Confirmation;
use crate::client::task::Task;
use crate::model::{Event, Kinds, Phase, Published, Registration};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Concluded {
    #[serde(flatten)]
    pub published: Published,
    pub memory_registration: Vec<Registration>,
}

/// The revision is safe once it is published, so whatever fails after that is a warning (DS-45). A resend does what
/// is left.
pub fn confirm(
    task: &Task,
    confirmation: &Confirmation,
    okstra_cli: Option<PathBuf>,
    warn: Warn,
) -> Result<Concluded> {
    let published = task.confirm_completion(confirmation)?;
    let records = task.key.path(Event::FILE);
    if let Some(rule) = git::rule_that_ignores(&task.project.root, &[&published.more.path, &records]) {
        warn(&will_not_be_committed(&rule));
    }
    // A confirmation can be resent after a reopening, and then the run that is under way must not be ended.
    if published.phase == Phase::Completed
        && let Err(error) = end_run(task, warn)
    {
        warn(&format!("The run's final report was not written. {error}"));
    }
    Ok(Concluded { published, memory_registration: register_pending(task, okstra_cli, warn) })
}

pub fn will_not_be_committed(IgnoreRule { place, pattern }: &IgnoreRule) -> String {
    format!(
        "git ignores what okstra keeps in .okstra/, because of the rule {pattern} at {place}. \
         What is new there will not be committed, so neither your colleagues nor CI will see it."
    )
}

/// Without this the run would have no final report, and the run index would in time call it aborted.
fn end_run(task: &Task, warn: Warn) -> Result<()> {
    report::assemble(task)?;
    runs::note_publication(task, &report::validate(task, warn)?.run, warn);
    Ok(())
}

pub fn register_pending(task: &Task, okstra_cli: Option<PathBuf>, warn: Warn) -> Vec<Registration> {
    let synced = task.sync_memory(None, None, okstra_cli);
    let synced = synced.inspect_err(|error| warn(&format!("The Memory Book was not updated. {error}")));
    synced.map(|synced| synced.memory_registration).unwrap_or_default()
}
