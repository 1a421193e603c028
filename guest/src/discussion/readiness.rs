//! What a draft still needs before it can be published, and which step comes next.

use super::editor::freshness;
use super::proposals;
use super::state::Discussion;
use crate::model::{Need, Next, Phase, ScopeKind, Step};

/// DS-28. A disagreement does not stand in the way, and neither does a later cycle that is still open.
pub fn needs(state: &Discussion) -> Vec<Need> {
    let lacks_scope = |kind| !state.standing_scope().any(|entry| entry.scope_kind == kind);
    let parts = [
        (state.subjects.is_empty(), Need::Subject),
        (state.standing_requirements().next().is_none(), Need::Requirement),
        (lacks_scope(ScopeKind::InScope), Need::Scope { scope_kind: ScopeKind::InScope }),
        (lacks_scope(ScopeKind::Excluded), Need::Scope { scope_kind: ScopeKind::Excluded }),
        (state.closes.is_empty(), Need::Research),
    ];
    (parts.into_iter().filter_map(|(is_missing, need)| is_missing.then_some(need)))
        .chain(state.user_questions().map(|question| Need::UserAnswer { question: question.id }))
        .chain(state.direct_questions().map(|question| Need::ParticipantAnswer { question: question.id }))
        .chain(state.undecided_failures().map(|failure| Need::Recovery { failure: failure.id }))
        .collect()
}

pub fn sentences(needs: &[Need]) -> Vec<String> {
    let sentence = |need: &Need| match need {
        Need::Subject => "The subject is not confirmed.".into(),
        Need::Requirement => "There is no requirement.".into(),
        Need::Scope { scope_kind } => format!("There is no {scope_kind} entry."),
        Need::Research => "No research cycle has been closed.".into(),
        Need::UserAnswer { question } => format!("{question} waits for the user's answer."),
        Need::ParticipantAnswer { question } => format!("{question} waits for a participant's answer."),
        Need::Recovery { failure } => format!("Failure {failure} waits for a choice."),
    };
    needs.iter().map(sentence).collect()
}

/// The step that moves the discussion on.
pub fn next(state: &Discussion, draft_version: &str) -> Next {
    let waiting = match state.phase() {
        Phase::Completed => Some(Step::ShowLinks),
        Phase::Framing => Some(Step::ConfirmSubject),
        Phase::AwaitingRecovery => {
            state.undecided_failures().next().map(|it| Step::Recover { failure: it.id })
        }
        Phase::AwaitingNewRun => Some(Step::NameWorkers),
        Phase::AwaitingUser => state
            .user_questions()
            .next()
            .map(|it| Step::Answer { question: it.id, has_options: !it.options.is_empty() }),
        Phase::Researching | Phase::AwaitingParticipant => Some(Step::Research),
        Phase::ReadyForResearch | Phase::AwaitingChoice => editors_step(state),
    };
    waiting.unwrap_or_else(|| towards_publication(&needs(state), draft_version)).of(&state.task).into()
}

fn editors_step(state: &Discussion) -> Option<Step> {
    let has_editor = state.cycles.last().is_some_and(|cycle| cycle.editor.is_some());
    if !has_editor && freshness::current_list(state).is_none() {
        None
    } else if freshness::editor_is_due(state) {
        Some(Step::Propose)
    } else {
        proposals::of(state).wait_for_the_user().then_some(Step::Accept)
    }
}

/// Research comes first, because its workers propose the requirements and the scope.
fn towards_publication(needs: &[Need], draft_version: &str) -> Step {
    if needs.contains(&Need::Research) {
        Step::Research
    } else if needs.contains(&Need::Requirement) {
        Step::AddRequirement
    } else if let Some(&Need::Scope { scope_kind }) = needs.first() {
        Step::AddScope { scope_kind }
    } else {
        Step::Confirm { draft_version: draft_version.into() }
    }
}
