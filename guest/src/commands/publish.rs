//! Publishing, reopening and reading revisions.

use serde_json::json;

use crate::bindings::exports::okstra::discussion::revisions::Confirmation as Request;
use crate::error::{Error, Result};
use crate::io::{Folder, Host, STORED_LIMIT};
use crate::records::{Confirmation, Event, Publication, USER};
use crate::research::citation::{Drift, Source};
use crate::revision::Revision;
use crate::rules::completion::{self, Completion};
use crate::runs::Manifest;
use crate::session::{Call, Session};
use crate::views::models::{DriftReport, RecheckedCitation, RevisionList};
use crate::{text, views};

pub fn confirm(host: &dyn Host, call: &Call, request: Request) -> Result<String> {
    let mut session = Session::write(host, call)?;
    let (run, Request { draft_version, direction, risk_confirmation, channel }) = (session.run()?, request);
    let confirmation =
        Confirmation { draft_version, direction, risk_confirmation, channel: channel.parse()? };
    let (publication, created) =
        match completion::confirm(&session.state, &session.log.version(), confirmation)? {
            Completion::Published(publication) => (publication.body.clone(), false),
            Completion::Interrupted => (publish(&mut session, &run)?, true),
            Completion::Confirm(confirmation) => {
                if let Some(problem) = session.orphaned_revision()? {
                    return Err(
                        Error::damaged(problem).hint("Restore records.jsonl from git. Nothing was changed.")
                    );
                }
                session.commit(&run, vec![(USER.into(), Event::Confirmed(confirmation))])?;
                (publish(&mut session, &run)?, true)
            }
        };
    let revision = session.revision(&publication)?;
    let label =
        revision.labels().first().map_or("implementation".into(), |label| text::shell_word(label.as_str()));
    let next = (publication.sequence == 1)
        .then(|| session.state.task.command("follow-up-brief", format!("--follow-up {label}")));
    let Publication { revision_id, content_digest, path, .. } = publication;
    let more =
        json!({"revisionId": revision_id, "contentDigest": content_digest, "path": path, "next": next});
    Ok(session.answer::<Event>(None, created, more))
}

/// DS-31: the file comes between the confirmation and the publication, which alone makes it a revision.
fn publish(session: &mut Session, run: &Manifest) -> Result<Publication> {
    let revision =
        Revision::of(&session.state).ok_or_else(|| Error::damaged("The confirmation is missing."))?;
    let (folder, file, text) = (&session.folder, Revision::file(revision.sequence), revision.to_text());
    if !folder.create(&file, text.as_bytes())? {
        let found = folder.bytes(&file, STORED_LIMIT)?.unwrap_or_default();
        if found != text.as_bytes() {
            // An earlier confirmation was cut off here, and records came after it. Its file was never published.
            folder.rename(
                &file,
                &format!("{file}.unpublished-{}", text::short_digest(&text::digest(found), 12)),
            )?;
            folder.create(&file, text.as_bytes())?;
        }
    }
    let publication = Publication {
        confirmation: revision.confirmation.id,
        revision_id: revision.revision_id,
        sequence: revision.sequence,
        path: session.state.task.path(&file),
        content_digest: text::digest(text),
    };
    session.commit(run, vec![(USER.into(), Event::Published(publication.clone()))])?;
    Ok(publication)
}

pub fn reopen(host: &dyn Host, call: &Call, revision: Option<String>, reason: String) -> Result<String> {
    let mut session = Session::write(host, call)?;
    let (run, outcome) = (session.run()?, completion::reopen(&session.state, revision.as_deref(), reason)?);
    session.enact(&run, outcome)
}

pub fn list(host: &dyn Host, call: &Call) -> Result<String> {
    let state = Session::read(host, call)?.state;
    Ok(views::model(&RevisionList { revisions: state.publications.to_vec(), task_key: state.task }))
}

pub fn show(host: &dyn Host, call: &Call, revision: Option<String>) -> Result<String> {
    let session = Session::read(host, call)?;
    session.revision_text(completion::publication(&session.state, revision.as_deref())?)
}

/// Only citations that were found when they were made can drift.
pub fn drift(host: &dyn Host, call: &Call) -> Result<String> {
    let session = Session::read(host, call)?;
    let revision = session.revision(completion::publication(&session.state, None)?)?;
    let (mut source, mut evidence, mut ok) = (Source::new(Folder::source(host)?), Vec::new(), true);
    for claim in &revision.claims {
        for citation in claim.evidence.iter().filter(|citation| citation.grounds()) {
            let path = citation.path.as_deref().unwrap_or_default();
            let (state, current_line) = source.drift(path, citation);
            ok &= matches!(state, Drift::Intact | Drift::Moved);
            evidence.push(RecheckedCitation {
                claim: claim.id,
                summary: claim.summary.clone(),
                path: path.into(),
                line: citation.found_line.or(citation.line),
                current_line,
                quote: citation.quote.clone(),
                state,
            });
        }
    }
    source.finish()?;
    Ok(views::model(&DriftReport { revision_id: revision.revision_id, ok, evidence }))
}
