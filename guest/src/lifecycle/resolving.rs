//! `task resolve` for a blocked stage, a merge that failed, and a rejected verdict.

use super::building::schedule;
use super::state::Lifecycle;
use super::state::build::Build;
use super::verifying;
use super::view::View;
use crate::base::error::{Error, Result};
use crate::base::text::join;
use crate::model::lifecycle::{Gate, Resolution, ResolveChoice, Verdict};

fn refusal(message: impl Into<String>) -> Error {
    Error::new("nothing-to-resolve", message)
}

impl Lifecycle {
    pub(super) fn was_last_resolved_with(&self, choice: ResolveChoice, text: &Option<String>) -> bool {
        self.last_resolution.as_ref().is_some_and(|last| last.choice == choice && last.text == *text)
    }

    /// Under every plan so far. The count then never repeats, and so tells one block of the stage from any other.
    pub(super) fn failures_of_stage(&self, id: u32) -> usize {
        self.builds.iter().filter(|build| build.stage.id == id).map(|build| build.failures.len()).sum()
    }
}

impl Build {
    /// A stage with too many files lists none that could be allowed.
    pub fn can_be_allowed(&self) -> bool {
        self.block().is_some_and(|it| {
            it.gate.can_be_allowed() && !(it.gate == Gate::OutOfPlan && it.items.is_empty())
        })
    }
}

/// None where nothing that is built waits for a decision.
pub fn what_is_built(
    view: View,
    choice: ResolveChoice,
    text: Option<String>,
    stage: Option<u32>,
) -> Result<Option<Resolution>> {
    let slots = view.state.slots();
    stage.map(|id| schedule::find(&slots, id)).transpose()?;
    let is_resent = view.state.was_last_resolved_with(choice, &text);
    let about = |of: Option<String>| Ok(Some(Resolution { choice, text, allowed: Vec::new(), of }));
    let (blocked, others): (Vec<_>, Vec<_>) = (slots.iter().filter_map(|slot| slot.build))
        .filter(|build| build.is_blocked)
        .partition(|build| stage.is_none_or(|id| build.stage.id == id));
    let shown_failures = view.machine.and_then(|machine| machine.shown.failures);
    let mut failures = blocked.iter().map(|build| view.state.failures_of_stage(build.stage.id));
    if shown_failures.is_some_and(|shown| failures.any(|count| count != shown)) {
        return Err(Error::new("stale-decision", "What blocks the task is no longer what was shown.")
            .hint(format!("Look at it again: {}", view.state.task.lifecycle_command("task status", ""))));
    }
    match (&blocked[..], choice) {
        (_, ResolveChoice::Replan) => Ok(None),
        ([build], ResolveChoice::Allow) if !build.can_be_allowed() => {
            let gate = build.block().map(|failure| failure.gate.to_string()).unwrap_or_default();
            Err(Error::new(
                "cannot-allow",
                format!(
                    "Stage {} is blocked at `{gate}`, which cannot be allowed. Only files outside the plan, changed old tests, \
                 a proof that passes on the old code and a reviewer's objection can.",
                    build.stage.id
                ),
            ))
        }
        ([build], _) => about(Some(build.begun.build.clone())),
        ([_, _, ..], _) => {
            let stages = join(blocked.iter().map(|build| build.stage.id), ", ");
            Err(Error::new(
                "ambiguous-stage",
                format!("The stages {stages} are blocked. Name one with --stage."),
            ))
        }
        ([], ResolveChoice::Retry) if view.failed_merge().is_some() => about(None),
        ([], _) if !view.state.failures.is_empty() => Ok(None),
        ([], _) if !others.is_empty() && !is_resent => {
            let others = join(others.iter().map(|build| format!("stage {}", build.stage.id)), " and ");
            Err(refusal(format!("That stage is not blocked. The task waits at {others}.")))
        }
        ([], _) => {
            match verifying::shown(view).filter(|it| it.verdict(view.state) == Some(Verdict::Rejected)) {
                Some(_) if choice == ResolveChoice::Allow => Err(refusal(
                    "A verdict cannot be allowed as a whole. Waive each requirement or defect that you accept.",
                )),
                Some(rejected) => about(Some(rejected.begun.name.clone())),
                None => Ok(None),
            }
        }
    }
}
