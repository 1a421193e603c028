//! Publishing, reopening and reading revisions.

use super::completion::{self, Completion};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{Call, ConfirmationRequest};
use crate::discussion::revision;
use crate::discussion::session::Session;
use crate::model::{
    Confirmation, ConfirmationPreview, DEFAULT_LABEL, Event, Manifest, Name, NewRevision, Publication,
    Published, Recorded, Revision, RevisionList, Selector, Step, USER,
};
use crate::store::io::{Host, STORED_LIMIT};

pub fn confirm(host: &dyn Host, call: &Call, request: ConfirmationRequest) -> Result<Published> {
    let mut session = Session::write(host, call)?;
    let (run, ConfirmationRequest { draft_version, direction, risk_confirmation, channel }) =
        (session.run()?, request);
    let confirmation = Confirmation {
        draft_version,
        direction,
        risk_confirmation,
        channel: channel.parse()?,
        revision_format: Some(revision::NEWEST_FORMAT),
    };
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
        revision.labels().first().map_or_else(|| Name::parse(DEFAULT_LABEL), |label| Ok((*label).clone()))?;
    let Publication { revision_id, content_digest, path, sequence, .. } = publication;
    let published = session.answer((), created, NewRevision { revision_id, content_digest, path });
    // After a later revision the briefs exist, and what matters is which of them it affects.
    Ok(if sequence == 1 {
        published.leading_to(Step::WriteBrief { which: Selector::label(&label) })
    } else {
        published
    })
}

pub fn preview(host: &dyn Host, call: &Call, direction: String) -> Result<ConfirmationPreview> {
    let session = Session::read(host, call)?;
    Ok(ConfirmationPreview {
        direction: completion::preview(&session.state, &direction)?,
        draft: session.draft(),
    })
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

pub fn reopen(host: &dyn Host, call: &Call, revision: Option<String>, reason: String) -> Result<Recorded> {
    let mut session = Session::write(host, call)?;
    let (run, outcome) = (session.run()?, completion::reopen(&session.state, revision.as_deref(), reason)?);
    session.carry_out(&run, outcome)
}

pub fn list(host: &dyn Host, call: &Call) -> Result<RevisionList> {
    let state = Session::read(host, call)?.state;
    Ok(RevisionList { revisions: state.publications.to_vec(), task_key: state.task })
}

pub fn show(host: &dyn Host, call: &Call, revision: Option<String>) -> Result<String> {
    let session = Session::read(host, call)?;
    session.revision_text(session.state.publication(revision.as_deref())?)
}
