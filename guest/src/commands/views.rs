//! The commands that only read a discussion.

use serde::Serialize;
use serde_json::json;

use super::{links, memory};
use crate::error::Result;
use crate::followup::standing::Standing;
use crate::io::{Host, STORED_LIMIT};
use crate::records::{Question, Research, USER};
use crate::revision;
use crate::rules::completion;
use crate::session::{Call, DRAFT_FILE, Session};
use crate::table::Entry;
use crate::views::draft::{Draft, next_command};
use crate::views::draft_text::{self, Audience};
use crate::views::model;

pub fn status(host: &dyn Host, call: &Call) -> Result<String> {
    let Session { state, log, folder, .. } = Session::read(host, call)?;
    let draft_version = log.version();
    let registrations: Vec<_> =
        state.publications.iter().map(|publication| memory::registration(&folder, publication)).collect();
    Ok(model(&json!({
        "taskKey": state.task,
        "phase": state.phase(),
        "subject": state.subjects.last().map(|subject| &subject.subject),
        "nextQuestion": state.user_questions().next(),
        "openQuestions": state.user_questions().count(),
        "completionErrors": completion::errors(&state),
        "latestRevisionId": state.publications.last().map(|latest| &latest.revision_id),
        "memoryRegistration": registrations,
        "next": next_command(&state, &draft_version),
        "draftVersion": draft_version,
    })))
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    draft: Draft,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<&'a [Entry<'W', Research>]>,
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
    model(&Shown { draft, text, results: with_results.then_some(&session.state.results) })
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
        revisions.push(json!({"revisionId": publication.revision_id, "contentDigest": publication.content_digest, "changeReason": reason}));
    }
    let pending = |question: &Entry<'Q', Question>| json!({"id": question.id, "text": question.text, "to": question.addressee.as_ref().map_or(USER, |member| &member.id)});
    let links: Vec<_> = links::standings(&session)?
        .into_iter()
        .map(|standing| Standing { changes: None, ..standing })
        .collect();
    Ok(model(&json!({
        "taskKey": state.task,
        "state": if state.is_completed() { "completed" } else { "draft" },
        "phase": state.phase(),
        "draftVersion": session.log.version(),
        "pendingQuestions": state.user_questions().chain(state.direct_questions()).map(pending).collect::<Vec<_>>(),
        "reopened": revision::previous_revision(state).filter(|_| !state.is_completed()),
        "revisions": revisions,
        "links": links,
    })))
}
