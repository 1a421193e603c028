//! The user accepts a requirement that is not shown to be met, or a defect. A failing command cannot be waived.

use super::decisions::{Ruling, decide};
use super::requirements::is_same_id;
use super::state::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::model::lifecycle::{Decided, LifecycleEvent, RequirementVerdict, Waiver};
use crate::store::io::Host;

/// `kind` is `requirement` or `defect`, since a brief's own ids may look like a defect's.
pub fn waive(
    host: &dyn Host,
    call: &Call,
    kind: String,
    id: String,
    reason: String,
    machine: String,
) -> Result<Decided> {
    let reason = text::accept("reason", reason)?;
    decide(host, call, &machine, |view| match kind.as_str() {
        "requirement" => of_a_requirement(view.state, &id, reason),
        "defect" => of_a_defect(view.state, &id, reason),
        _ => Err(Error::new("usage", "Only a requirement or a defect can be waived.")),
    })
}

fn of_a_requirement(state: &Lifecycle, id: &str, reason: String) -> Ruling {
    let known = state.requirements_or_the_brief();
    let Some(requirement) = known.iter().find(|requirement| is_same_id(&requirement.id, id)) else {
        return Err(Error::new("unknown-record", format!("{} has no requirement {id}.", state.task.shown())));
    };
    match state
        .verifications
        .iter()
        .rev()
        .find_map(|verification| verification.verdict_on(state, requirement))
    {
        None => Err(Error::new(
            "nothing-to-waive",
            format!("No final verification has judged {} yet.", requirement.id),
        )),
        Some(RequirementVerdict::Met) => {
            Err(Error::new("nothing-to-waive", format!("{} is met.", requirement.id)))
        }
        Some(_)
            if state.waiver_of_requirement(requirement).is_some_and(|it| text::same(&it.reason, &reason)) =>
        {
            Ok(None)
        }
        Some(_) => {
            let (of, requirement) = (requirement.id.clone(), Some(requirement.text.clone()));
            Ok(Some(LifecycleEvent::Waived(Waiver { of, requirement, reason })))
        }
    }
}

fn of_a_defect(state: &Lifecycle, id: &str, reason: String) -> Ruling {
    let Some(defect) =
        state.defects().find(|defect| defect.id.as_ref().is_some_and(|own| is_same_id(own, id)))
    else {
        return Err(Error::new("unknown-record", format!("No final verification has found a defect {id}.")));
    };
    let is_resent = state.waiver_of_defect(defect).is_some_and(|waiver| text::same(&waiver.reason, &reason));
    Ok(defect
        .id
        .clone()
        .filter(|_| !is_resent)
        .map(|of| LifecycleEvent::Waived(Waiver { of, requirement: None, reason })))
}
