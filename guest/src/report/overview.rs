//! What a manager reads of a discussion: references, and no content (DS-48).

use crate::base::error::Result;
use crate::base::wit::Call;
use crate::discussion::revision;
use crate::discussion::session::Session;
use crate::followup::views;
use crate::model::{
    DraftState, Entry, Overview, PendingQuestion, Question, RevisionReference, Standing, USER,
};
use crate::store::io::Host;

pub fn overview(host: &dyn Host, call: &Call) -> Result<Overview> {
    let session = Session::read(host, call)?;
    let state = &session.state;
    let mut revisions = Vec::new();
    for publication in state.publications.iter() {
        let reason = session.revision(publication)?.previous_revision.map(|previous| previous.reason);
        revisions.push(RevisionReference {
            revision_id: publication.revision_id.clone(),
            content_digest: publication.content_digest.clone(),
            change_reason: reason,
        });
    }
    let pending = |question: &Entry<Question>| PendingQuestion {
        id: question.id,
        text: question.text.clone(),
        to: question.addressee.as_ref().map_or(USER, |member| &member.id).into(),
    };
    let links: Vec<_> = views::of_briefs(&session)?
        .into_iter()
        .map(|standing| Standing { changes: None, ..standing })
        .collect();
    Ok(Overview {
        task_key: state.task.clone(),
        state: if state.is_completed() { DraftState::Completed } else { DraftState::Draft },
        discarded: session.is_discarded()?,
        phase: state.phase(),
        draft_version: session.log.version(),
        pending_questions: state.user_questions().chain(state.direct_questions()).map(pending).collect(),
        reopened: revision::previous_revision(state).filter(|_| !state.is_completed()),
        revisions,
        links,
    })
}
