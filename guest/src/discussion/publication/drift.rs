//! Whether the latest revision's evidence is still true of the source.

use crate::base::error::Result;
use crate::base::wit::{Call, FileHistory};
use crate::discussion::session::Session;
use crate::engine::citation::{Source, Tracer};
use crate::model::{Drift, DriftReport, RecheckedCitation};
use crate::store::io::{Folder, Host};

pub fn without_history(host: &dyn Host, call: &Call) -> Result<DriftReport> {
    with_history(host, call, FileHistory { renamed: Vec::new(), removed: Vec::new(), added: Vec::new() })
}

/// Only citations that were found when they were made can drift.
pub fn with_history(host: &dyn Host, call: &Call, history: FileHistory) -> Result<DriftReport> {
    let session = Session::read(host, call)?;
    let revision = session.revision(session.state.publication(None)?)?;
    let mut tracer = Tracer::new(Source::new(Folder::source(host)?), &history);
    let mut evidence = Vec::new();
    for claim in &revision.claims {
        for citation in claim.evidence.iter().filter(|citation| citation.grounds()) {
            let path = citation.path.as_deref().unwrap_or_default();
            let now = tracer.trace(path, citation)?;
            evidence.push(RecheckedCitation {
                claim: claim.id,
                summary: claim.summary.clone(),
                path: path.into(),
                line: citation.found_line.or(citation.line),
                current_path: now.path,
                current_line: now.line,
                quote: citation.quote.clone(),
                state: now.state,
            });
        }
    }
    tracer.finish()?;
    let ok = evidence.iter().all(|it| matches!(it.state, Drift::Intact | Drift::Moved));
    Ok(DriftReport { revision_id: revision.revision_id, ok, evidence })
}
