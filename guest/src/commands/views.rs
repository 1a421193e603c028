//! The commands that only read a discussion.

use super::{links, memory};
use crate::error::Result;
use crate::followup::standing::Standing;
use crate::io::{Host, STORED_LIMIT};
use crate::records::{Question, USER};
use crate::revision;
use crate::rules::completion;
use crate::session::{Call, DRAFT_FILE, Session};
use crate::table::Entry;
use crate::views::draft::next_command;
use crate::views::draft_text::{self, Audience};
use crate::views::model;
use crate::views::models::{DraftState, Overview, PendingQuestion, RevisionReference, ShownDraft, Status};

pub fn status(host: &dyn Host, call: &Call) -> Result<String> {
    let Session { state, log, folder, .. } = Session::read(host, call)?;
    let draft_version = log.version();
    Ok(model(&Status {
        task_key: state.task.clone(),
        phase: state.phase(),
        subject: state.subjects.last().map(|subject| subject.subject.clone()),
        next_question: state.user_questions().next().cloned(),
        open_questions: state.user_questions().count(),
        completion_errors: completion::errors(&state),
        latest_revision_id: state.publications.last().map(|latest| latest.revision_id.clone()),
        memory_registration: state
            .publications
            .iter()
            .map(|it| memory::shown_registration(&folder, it))
            .collect(),
        next: next_command(&state, &draft_version),
        draft_version,
    }))
}

fn shown(session: &Session, with_results: bool) -> String {
    let draft = session.draft();
    // DS-12. A host that granted no write has chosen to keep the stale file.
    let current = model(&draft);
    if session.log.count() > 0
        && session.folder.bytes(DRAFT_FILE, STORED_LIMIT).ok().flatten().as_deref()
            != Some(current.as_bytes())
    {
        let _ = session.folder.cache(DRAFT_FILE, &current);
    }
    let text = draft_text::render(&session.state, &draft.content, Audience::Person);
    model(&ShownDraft { draft, text, results: with_results.then(|| session.state.results.to_vec()) })
}

pub fn draft(host: &dyn Host, call: &Call) -> Result<String> {
    Ok(shown(&Session::read(host, call)?, false))
}

pub fn record(host: &dyn Host, call: &Call) -> Result<String> {
    Ok(shown(&Session::read(host, call)?, true))
}

/// DS-48.
pub fn overview(host: &dyn Host, call: &Call) -> Result<String> {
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
    let pending = |question: &Entry<'Q', Question>| PendingQuestion {
        id: question.id,
        text: question.text.clone(),
        to: question.addressee.as_ref().map_or(USER, |member| &member.id).into(),
    };
    let links: Vec<_> = links::standings(&session)?
        .into_iter()
        .map(|standing| Standing { changes: None, ..standing })
        .collect();
    Ok(model(&Overview {
        task_key: state.task.clone(),
        state: if state.is_completed() { DraftState::Completed } else { DraftState::Draft },
        phase: state.phase(),
        draft_version: session.log.version(),
        pending_questions: state.user_questions().chain(state.direct_questions()).map(pending).collect(),
        reopened: revision::previous_revision(state).filter(|_| !state.is_completed()),
        revisions,
        links,
    }))
}
