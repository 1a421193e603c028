//! The user accepts a requirement that is not shown to be met, or a defect. A failing command cannot be waived.

use super::decisions::{Ruling, decide};
use super::requirements::is_same_id;
use super::state::Lifecycle;
use super::state::verification::Verification;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::model::lifecycle::{Decided, Defect, LifecycleEvent, RequirementVerdict, Waiver};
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
    decide(host, call, &machine, |view| {
        let shown = view.machine.and_then(|machine| machine.shown.commit.as_deref());
        match kind.as_str() {
            "requirement" => of_a_requirement(view.state, &id, reason, shown),
            // A defect's id names one finding for good, whatever is verified later.
            "defect" => of_a_defect(view.state, &id, reason),
            _ => Err(Error::new("usage", "Only a requirement or a defect can be waived.")),
        }
    })
}

fn require_as_shown(state: &Lifecycle, judged: &Verification, shown_commit: Option<&str>) -> Result<()> {
    if shown_commit.is_none_or(|shown| shown == judged.begun.target.head.commit) {
        return Ok(());
    }
    Err(Error::new("stale-decision", "The verdict is no longer about the commit that was shown.")
        .hint(format!("Look at it again: {}", state.task.lifecycle_command("task status", ""))))
}

/// None where `earlier` is that very waiver.
fn waiver(
    judged: &Verification,
    earlier: Option<&Waiver>,
    of: &str,
    text: Option<&String>,
    reason: String,
) -> Ruling {
    let is_resent = earlier.is_some_and(|earlier| text::same(&earlier.reason, &reason));
    let reviewed = judged.begun.target.reviewed().cloned();
    let waiver = Waiver { of: of.into(), requirement: text.cloned(), reason, reviewed };
    Ok((!is_resent).then_some(LifecycleEvent::Waived(waiver)))
}

/// The waiver is for the last review or for the task's own work: the later of the two in which it stands in the way.
fn of_a_requirement(state: &Lifecycle, id: &str, reason: String, shown_commit: Option<&str>) -> Ruling {
    let known = state.requirements_or_the_brief();
    let Some(requirement) = known.iter().find(|requirement| is_same_id(&requirement.id, id)) else {
        let advice = if find_defect(state, id).is_some() { " It is a defect: give --defect." } else { "" };
        let message = format!("{} has no requirement {id}.{advice}", state.task.shown());
        return Err(Error::new("unknown-record", message));
    };
    let refusal = |message| Err(Error::new("nothing-to-waive", message));
    let mut judged =
        state.verifications.iter().rev().filter(|it| it.verdict_on(state, requirement).is_some());
    let Some(last) = judged.next() else {
        return refusal(format!("No final verification has judged {} yet.", requirement.id));
    };
    let is_a_review = |it: &Verification| it.begun.target.reviewed().is_some();
    let of_the_other_kind = judged.find(|it| is_a_review(it) != is_a_review(last));
    let is_open = |it: &&Verification| it.open_requirements(state).any(|open| open == requirement);
    let judged = [last].into_iter().chain(of_the_other_kind).find(is_open).unwrap_or(last);
    if judged.verdict_on(state, requirement) == Some(RequirementVerdict::Met) {
        return refusal(format!("{} is met.", requirement.id));
    }
    require_as_shown(state, judged, shown_commit)?;
    let earlier = judged.waiver_of_requirement(state, requirement);
    waiver(judged, earlier, &requirement.id, Some(&requirement.text), reason)
}

/// With the verification that found it, and its id as that is spelled.
fn find_defect<'a>(state: &'a Lifecycle, id: &str) -> Option<(&'a Verification, &'a Defect, &'a String)> {
    state.verifications.iter().find_map(|verification| {
        let mut named =
            verification.grounded_defects().filter_map(|it| Some((verification, it, it.id.as_ref()?)));
        named.find(|(_, _, own)| is_same_id(own, id))
    })
}

fn of_a_defect(state: &Lifecycle, id: &str, reason: String) -> Ruling {
    let Some((judged, defect, id)) = find_defect(state, id) else {
        let is_a_requirement = state.requirements_or_the_brief().iter().any(|it| is_same_id(&it.id, id));
        let advice = if is_a_requirement { " It is a requirement: give --requirement." } else { "" };
        let message = format!("No final verification has found a defect {id}.{advice}");
        return Err(Error::new("unknown-record", message));
    };
    waiver(judged, judged.waiver_of_defect(state, defect), id, None, reason)
}
