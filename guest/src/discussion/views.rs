//! The commands that only read a discussion.

use super::draft_text::{self, Audience};
use super::publication::memory;
use super::session::{DRAFT_FILE, Session};
use super::{cautions, readiness};
use crate::base::error::Result;
use crate::base::wit::Call;
use crate::model::{Content, ShownDraft, Status, Versioned};
use crate::store::io::{self, Host, STORED_LIMIT};

pub fn status(host: &dyn Host, call: &Call) -> Result<Status> {
    let session = Session::read(host, call)?;
    let Session { state, log, folder, .. } = &session;
    let (draft_version, needs) = (log.version(), readiness::needs(state));
    Ok(Status {
        task_key: state.task.clone(),
        name: state.task.name().clone(),
        discarded: session.is_discarded()?,
        phase: state.phase(),
        subject: state.subjects.last().map(|subject| subject.subject.clone()),
        next_question: state.user_questions().next().cloned(),
        open_questions: state.user_questions().count(),
        completion_errors: readiness::sentences(&needs),
        needs,
        cautions: cautions::of(state),
        latest_revision_id: state.publications.last().map(|latest| latest.revision_id.clone()),
        memory_registration: state
            .publications
            .iter()
            .map(|it| memory::shown_registration(folder, it))
            .collect(),
        next: readiness::next(state, &draft_version),
        draft_version,
    })
}

fn shown(session: &Session, with_results: bool) -> ShownDraft {
    let draft = session.draft();
    // DS-12: a stale `draft.json` is renewed. That fails where the host granted no write, which is no error.
    let current = io::compact(&Versioned::new(&draft));
    if session.log.count() > 0
        && session.folder.bytes(DRAFT_FILE, STORED_LIMIT).ok().flatten().as_deref()
            != Some(current.as_bytes())
    {
        let _ = session.folder.cache(DRAFT_FILE, &current);
    }
    let text = draft_text::render(&session.state, &draft.content, Audience::Person, usize::MAX);
    ShownDraft { draft, text, results: with_results.then(|| session.state.results.to_vec()) }
}

pub fn draft(host: &dyn Host, call: &Call) -> Result<ShownDraft> {
    Ok(shown(&Session::read(host, call)?, false))
}

pub fn record(host: &dyn Host, call: &Call) -> Result<ShownDraft> {
    Ok(shown(&Session::read(host, call)?, true))
}

pub fn short_draft(host: &dyn Host, call: &Call, characters: u32) -> Result<String> {
    let state = Session::read(host, call)?.state;
    Ok(draft_text::render(&state, &Content::of(&state), Audience::Person, characters as usize))
}
