//! The commands that read one file, and need no task.

use std::fs::File;
use std::path::PathBuf;

use clap::Args;

use super::arguments::Context;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::pure;
use crate::fronts::terminal::output::Output;
use crate::model::AnyReplayed;

const LOG_LIMIT: u64 = 256 << 20;

#[derive(Args)]
#[command(after_help = "Example:\n  okstra validate-brief .okstra/briefs/main/limits-api.md")]
pub struct ValidateBrief {
    path: PathBuf,
}

impl ValidateBrief {
    pub fn run(self, context: &Context) -> Result<Output> {
        let brief = text::read_argument(&context.project()?.locate(&self.path), text::LIMIT)?;
        let (validation, path) = (pure::validate_brief(&brief)?, self.path.display());
        let text = if !validation.ok {
            format!("{path} is not a valid brief.\n  {}", validation.problems.join("\n  "))
        } else if validation.pending {
            format!("{path} is a valid brief. It is pending until its intent-check rows are confirmed.")
        } else {
            format!("{path} is a valid brief.")
        };
        Ok(Output::of(&validation, text).failing_if(!validation.ok))
    }
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  okstra replay .okstra/tasks/main/limits/discussion/records.jsonl --until V-0001 --json"
)]
pub struct Replay {
    records: PathBuf,
    /// Stop after this record
    #[arg(long, value_name = "ID")]
    until: Option<String>,
}

impl Replay {
    pub fn run(self, context: &Context) -> Result<Output> {
        let path = context.project()?.locate(&self.records);
        let file = File::open(&path).map_err(Error::io("read", &path))?;
        if file.metadata().is_ok_and(|file| file.len() > LOG_LIMIT) {
            return Err(text::over_limit(&path, LOG_LIMIT));
        }
        // A torn tail may end inside a character, and the component must be the one to judge it.
        let bytes = text::bytes_up_to(file, &path, LOG_LIMIT)?;
        let whole_lines = &bytes[..bytes.iter().rposition(|byte| *byte == b'\n').unwrap_or(0)];
        if let Err(cause) = str::from_utf8(whole_lines) {
            let line = bytes[..cause.valid_up_to()].split(|byte| *byte == b'\n').count();
            return Err(Error::damaged(format!(
                "{}, line {line}, is damaged: it is not UTF-8.",
                path.display()
            )));
        }
        let records = String::from_utf8_lossy(&bytes);
        let replayed = pure::replay(&records, self.until.as_deref())?;
        let (summary, problems) = match &replayed {
            AnyReplayed::Discussion(it) => {
                let (draft, revisions) = (&it.draft, text::count(it.revisions.len(), "revision"));
                let summary = format!(
                    "{}: {}, {revisions}. Add --json for their content.",
                    draft.task_key, draft.phase
                );
                (summary, &it.problems)
            }
            AnyReplayed::Lifecycle(it) => {
                let standing = &it.status.workflow.next_recommended_phase.rationale;
                (format!("{}: {standing} Add --json for its status.", it.status.task_key), &it.problems)
            }
        };
        let text = text::join([&summary].into_iter().chain(problems), "\n");
        Ok(Output::of(&replayed, text).failing_if(!problems.is_empty()))
    }
}
