//! Builds the draft from the records.

use std::collections::BTreeSet;

use super::editor::freshness;
use super::state::Discussion;
use super::{cautions, proposals, readiness, revision};
use crate::base::text;
use crate::engine::citation;
use crate::model::{Content, Draft, Duty, EditorState, PendingFailure};

impl Draft {
    pub fn of(state: &Discussion, draft_version: String) -> Self {
        let asked: BTreeSet<_> = state.questions.iter().map(|question| text::gist(&question.text)).collect();
        let unasked = state.closes.last().into_iter().flat_map(|close| &close.unasked_questions);
        let unasked =
            unasked.chain(freshness::current_list(state).into_iter().flat_map(|list| &list.reply.questions));
        let (content, needs) = (Content::of(state), readiness::needs(state));
        Self {
            task_key: state.task.clone(),
            phase: state.phase(),
            proposals: proposals::of(state),
            editor: editor(state),
            cautions: cautions::of(state),
            unasked_questions: unasked
                .filter(|question| !asked.contains(&text::gist(&question.text)))
                .cloned()
                .collect(),
            pending_failures: (state.undecided_failures())
                .map(|it| PendingFailure {
                    id: it.id,
                    failure: it.body.clone(),
                    choices: state.recovery_choices(it),
                })
                .collect(),
            completion_errors: readiness::sentences(&needs),
            revisions: state.publications.iter().map(|publication| publication.body.clone()).collect(),
            confirmed_direction: state
                .confirmations
                .last()
                .map(|confirmation| confirmation.direction.clone()),
            reopened: revision::previous_revision(state).filter(|_| !state.is_completed()),
            needs,
            grounded_claims: content
                .claims
                .iter()
                .filter(|it| citation::is_grounded(&it.evidence))
                .map(|it| it.id)
                .collect(),
            risk_confirmation: risk_confirmation(&content),
            next: readiness::next(state, &draft_version),
            content,
            draft_version,
        }
    }
}

fn risk_confirmation(content: &Content) -> String {
    let disagreements = text::count(content.disagreements.len(), "disagreement");
    let unverified = text::count(content.unverified_scope.len(), "unverified point");
    format!("Shown and accepted: {disagreements} and {unverified}.")
}

fn editor(state: &Discussion) -> Option<EditorState> {
    let worker = state.cycles.last().and_then(|cycle| cycle.editor.clone());
    let failures = [Duty::Merge, Duty::Draft].map(|duty| freshness::standing_failure(state, duty).cloned());
    let failures: Vec<_> = failures.into_iter().flatten().collect();
    (worker.is_some() || !failures.is_empty()).then_some(EditorState { worker, failures })
}
