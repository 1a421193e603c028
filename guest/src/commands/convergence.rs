//! The steps of convergence, for a lead that drives them itself. `cycle-close` needs none of them.

use serde_json::json;

use super::cycles::{require_finished, require_settled};
use crate::error::{Error, Result, words};
use crate::io::{self, Host};
use crate::research::convergence::Groups;
use crate::research::work::{self, ConvergenceState, Invocation, Topic};
use crate::session::{Call, Session};
use crate::views;

words!(Step, "a step of convergence" {
    Seed = "seed",
    PlanRound = "plan-round",
    ApplyRound = "apply-round",
    Finalize = "finalize",
    Validate = "validate",
});

fn parse_groups(text: &str) -> Result<Groups> {
    #[derive(serde::Deserialize)]
    struct Grouping {
        groups: Groups,
    }
    serde_json::from_str::<Grouping>(text).map(|grouping| grouping.groups).map_err(|cause| {
        Error::new("invalid-groups", format!("The grouping is unusable: {cause}."))
            .hint(r#"Write it as {"groups": [["claude-analyser:1", "codex-analyser:3"]]}."#)
    })
}

fn has_begun(round: &[Invocation]) -> bool {
    round.iter().any(|invocation| !invocation.ledger.attempts.is_empty())
}

pub fn step(host: &dyn Host, call: &Call, step: String, groups: Option<String>) -> Result<String> {
    let (step, session): (Step, _) = (step.parse()?, Session::write(host, call)?);
    if step == Step::Validate {
        return validate(&session);
    }
    let (state, folder, cycle) = (&session.state, &session.folder, require_settled(&session)?);
    let file = ConvergenceState::file(cycle);
    let applied_before = folder.json::<ConvergenceState>(&file)?.map_or(0, |stored| stored.rounds_applied);
    let (mut progress, mut round) =
        work::converge(folder, state, cycle, work::stored_groups(folder, cycle)?)?;
    if let Some(groups) =
        groups.as_deref().map(parse_groups).transpose()?.filter(|groups| *groups != progress.groups)
    {
        if progress.rounds_applied > 0 || has_begun(&round) {
            return Err(Error::new(
                "invalid-groups",
                "Verification has begun, so the findings cannot be grouped again.",
            ));
        }
        (progress, round) = work::converge(folder, state, cycle, groups)?;
    }
    let is_resent = applied_before > 0 && !has_begun(&round);
    let applies_nothing = progress.rounds_applied == applied_before && !is_resent;
    if step == Step::Finalize || (step == Step::ApplyRound && applies_nothing) {
        require_finished(state, &round)?;
    }
    folder.replace_json(&file, &progress)?;
    let key = state.task.shell_word();
    let next = match step {
        Step::Finalize => state.task.command("cycle-close", ""),
        _ if round.is_empty() => format!("okstra convergence finalize {key}"),
        Step::PlanRound => format!("okstra worker dispatch {key}"),
        _ => format!("okstra convergence plan-round {key}"),
    };
    let assignments = round.iter().filter_map(|invocation| {
        let Topic::Verify { round, claims } = &invocation.topic else { return None };
        let findings: Vec<_> = claims.iter().map(|claim| &claim.finding).collect();
        Some(json!({"verifier": invocation.ledger.worker.id, "round": round, "findings": findings}))
    });
    Ok(views::model(&json!({
        "statePath": state.task.path(&file),
        "roundsApplied": progress.rounds_applied,
        "stopReason": progress.stop_reason,
        "findings": progress.findings,
        "assignments": assignments.collect::<Vec<_>>(),
        "next": next,
    })))
}

/// DS-20: the stored state must be what the stored replies give, and no author may vote on its own finding.
fn validate(session: &Session) -> Result<String> {
    let (state, folder) = (&session.state, &session.folder);
    let unseeded = || {
        Error::new("unfinished", "There is no convergence state yet.")
            .hint(format!("okstra convergence seed {}", state.task.shell_word()))
    };
    let cycle = state.cycles.last().ok_or_else(unseeded)?;
    let file = ConvergenceState::file(cycle);
    let stored: ConvergenceState = folder.json(&file)?.ok_or_else(unseeded)?;
    let mut problems = Vec::new();
    for claim in &stored.findings {
        let own_votes =
            claim.verdicts.iter().filter(|verdict| claim.discovered_by.contains(&verdict.verifier));
        problems.extend(
            own_votes
                .map(|verdict| format!("{} votes on its own finding {}.", verdict.verifier, claim.finding)),
        );
    }
    let close = state.closes.last().filter(|close| close.cycle == cycle.id);
    if let Some(close) = close.filter(|close| close.state_digest != crate::text::digest(io::pretty(&stored)))
    {
        problems.push(format!("{} was changed after {} closed its cycle.", folder.shown(&file), close.id));
    }
    let (derived, _) = work::converge(folder, state, cycle, stored.groups.clone())?;
    if io::compact(&derived) != io::compact(&stored) {
        problems.push(format!("{} is not what the workers' stored replies give.", folder.shown(&file)));
    }
    Ok(views::model(
        &json!({"ok": problems.is_empty(), "problems": problems, "statePath": state.task.path(&file)}),
    ))
}
