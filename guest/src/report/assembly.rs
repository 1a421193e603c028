//! A run's final report. The writer's reply becomes the narrative and nothing else (DS-33).

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::commands::attempts::report_invocation;
use crate::error::Result;
use crate::io::{FORMAT, Host};
use crate::records::data;
use crate::research::ledger::Reply;
use crate::runs::{Manifest, TaskType};
use crate::session::{Call, Session};
use crate::views;

/// The `discussion` block: a reference, and no content that could drift from the revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "outcome", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Block {
    Revision { revision_id: String, content_digest: String },
    Draft { draft_version: String },
}

data! {
    pub struct FinalReport {
        pub format: u32,
        pub task_type: TaskType,
        pub run_manifest: String,
        pub discussion: Block,
        pub narrative: Option<Narrative>,
    }

    pub struct Narrative {
        pub author: String,
        pub text: String,
    }
}

impl Block {
    /// DS-34: a reopened discussion is a draft again, whatever it published before.
    pub fn of(session: &Session) -> Self {
        match session.state.publications.last().filter(|_| session.state.is_completed()) {
            Some(it) => Self::Revision {
                revision_id: it.revision_id.clone(),
                content_digest: it.content_digest.clone(),
            },
            None => Self::Draft { draft_version: session.log.version() },
        }
    }

    /// What is wrong with the reference, held against the publication and its file.
    pub fn mismatch(&self, session: &Session) -> Option<String> {
        let Self::Revision { revision_id, content_digest } = self else { return None };
        match session.state.publications.iter().find(|it| it.revision_id == *revision_id) {
            None => Some(format!("The report names {revision_id}, which was never published.")),
            Some(it) if it.content_digest != *content_digest => {
                Some(format!("The report's digest is not that of {revision_id}."))
            }
            Some(it) => session.revision_text(it).err().map(|error| {
                format!("The report's digest no longer matches the revision file. {}", error.message)
            }),
        }
    }
}

impl Narrative {
    /// Only one that was written about the records as they are now.
    pub fn of(session: &Session, run: &Manifest) -> Result<Option<Self>> {
        Ok(report_invocation(session, run)?.and_then(|invocation| match invocation.ledger.reply {
            Some(Reply::Text(text)) => Some(Self { author: invocation.ledger.worker.id, text }),
            _ => None,
        }))
    }
}

pub fn report_file(run: &Manifest, extension: &str) -> String {
    format!("runs/{}/reports/final-report-{:03}.{extension}", run.task_type, run.sequence)
}

pub fn finalize(host: &dyn Host, call: &Call) -> Result<String> {
    let session = Session::write(host, call)?;
    let (task, run) = (&session.state.task, session.run()?);
    // Building the page checks the revision file, so a refusal comes before the write.
    let page = super::page::Page::of(&session)?;
    let report = FinalReport {
        format: FORMAT,
        task_type: run.task_type,
        run_manifest: run.path(),
        discussion: Block::of(&session),
        narrative: Narrative::of(&session, &run)?,
    };
    let (data_file, page_file) = (report_file(&run, "data.json"), report_file(&run, "html"));
    session.folder.replace_json(&data_file, &report)?;
    Ok(views::model(&json!({
        "taskKey": task,
        "runManifest": report.run_manifest,
        "discussion": report.discussion,
        "narrativeBy": report.narrative.map(|narrative| narrative.author),
        "dataPath": task.path(&data_file),
        "htmlPath": task.path(&page_file),
        "pageFile": page_file,
        "page": page,
        "next": format!("okstra validate-run {}", task.shell_word()),
    })))
}
