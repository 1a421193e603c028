//! What a run's final report refers to, and where it is kept.

use crate::base::error::Result;
use crate::discussion::research::invocations::report_invocation;
use crate::discussion::session::Session;
use crate::model::{Manifest, Narrative, ReportedOutcome, TaskType, WorkerReply, data};

data! {
    pub struct FinalReport {
        pub format: u32,
        pub task_type: TaskType,
        pub run_manifest: String,
        pub discussion: ReportedOutcome,
        pub narrative: Option<Narrative>,
    }

}

impl ReportedOutcome {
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

    /// What is wrong with the reference, compared with the publication and its file.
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
    /// Returns the narrative only if it was written for the current draft version.
    pub fn of(session: &Session, run: &Manifest) -> Result<Option<Self>> {
        Ok(report_invocation(session, run)?.and_then(|invocation| match invocation.ledger.reply {
            Some(WorkerReply::Text(text)) => Some(Self { author: invocation.ledger.worker.id, text }),
            _ => None,
        }))
    }
}

pub fn report_file(run: &Manifest, extension: &str) -> String {
    format!("runs/{}/reports/final-report-{:03}.{extension}", run.task_type, run.sequence)
}
