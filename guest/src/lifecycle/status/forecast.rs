//! How many calls a task still needs, with no retry: up to a plan that nobody objects to, and once that is approved,
//! up to the verdict.

use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::slots::Slot;
use crate::lifecycle::verifying;
use crate::lifecycle::view::View;
use crate::model::TaskType;
use crate::model::lifecycle::{Focus, Settings};

pub fn remaining_calls(view: View) -> u32 {
    let Some(settings) = &view.state.settings else { return 0 };
    let is_verified = verifying::shown(view).is_some_and(|verification| verification.has_ended);
    let final_reviews = if is_verified { 0 } else { settings.roster.models().count() as u32 };
    match view.state.current_plan() {
        _ if matches!(view.focus(), Some(Focus::Review(_))) => final_reviews,
        Some(planned) if planned.approval.is_some() => {
            view.state.slots().iter().map(for_a_stage).sum::<u32>() + final_reviews
        }
        Some(_) => 0,
        None if view.state.mending.is_some() => 0,
        None => up_to_a_plan(view.state, settings),
    }
}

fn for_a_stage(slot: &Slot) -> u32 {
    let Some(build) = slot.build else { return 2 };
    let is_reviewed = build.trees().is_some_and(|trees| build.review_of(&trees.new).is_some());
    if build.done.is_some() { 0 } else { u32::from(build.reply.is_none()) + u32::from(!is_reviewed) }
}

fn up_to_a_plan(state: &Lifecycle, settings: &Settings) -> u32 {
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
