//! How many calls a task still needs, up to a plan that nobody objects to and with no retry.

use crate::lifecycle::state::Lifecycle;
use crate::model::TaskType;
use crate::model::lifecycle::Settings;

pub fn remaining_calls(state: &Lifecycle) -> u32 {
    let Some(settings) = state.settings.as_ref().filter(|_| state.current_plan().is_none()) else { return 0 };
    let planning = 1 + settings.roster.plan_verifiers(&settings.roster.editor).len() as u32;
    // Only discovery can tell whether an error must be analysed, so that phase counts once it is due.
    let (own, later) = match state.phase {
        TaskType::Discovery | TaskType::ErrorAnalysis => (analysis_calls(state, settings) + 1, 1 + planning),
        TaskType::OptionSelection if state.awaits_selection() => (0, planning),
        TaskType::OptionSelection => (analysis_calls(state, settings) + 1, planning),
        _ => (planning, 0),
    };
    // The run's calls so far may include an analysis that is recorded by now, so at least one is taken to remain.
    let made = state.open_run().map_or(0, |run| run.invocations.len() as u32);
    own.saturating_sub(made).max(own.min(1)) + later
}

fn analysis_calls(state: &Lifecycle, settings: &Settings) -> u32 {
    let roster = &settings.roster;
    let models = roster.models().count() as u32;
    let critique = if roster.critic.is_some() { 1 + models } else { 0 };
    if state.needs_research() && roster.analysers.len() > 1 {
        models + u32::from(settings.merges) + models + critique
    } else if state.needs_research() {
        models + critique
    } else if state.analysis.is_none() {
        critique
    } else {
        0
    }
}
