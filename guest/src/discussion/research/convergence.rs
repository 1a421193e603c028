//! The steps of convergence, for a lead that drives them itself. `cycle-close` needs none of them.

use super::cycles::{require_finished, require_settled};
use super::work::{self, ConvergenceState, Invocation, Topic};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::session::Session;
use crate::engine::merging::Groups;
use crate::model::{
    Converged, ConvergenceCommand, ConvergenceProgress, ConvergenceValidation, Duty, Step, VerifierAssignment,
};
use crate::store::io::{self, Host};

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
    round.iter().any(|it| it.ledger.duty == Duty::Verify && !it.ledger.attempts.is_empty())
}

pub fn run(host: &dyn Host, call: &Call, command: String, groups: Option<String>) -> Result<Converged> {
    let (command, session): (ConvergenceCommand, _) = (command.parse()?, Session::write(host, call)?);
    if command == ConvergenceCommand::Validate {
        return validate(&session).map(Converged::Validated);
    }
    let (state, folder, cycle) = (&session.state, &session.folder, require_settled(&session)?);
    let file = ConvergenceState::file(cycle);
    let applied_before = folder.json::<ConvergenceState>(&file)?.map_or(0, |stored| stored.rounds_applied);
    let (mut progress, mut round) =
        work::converge(folder, state, cycle, work::stored_groups(folder, cycle)?)?;
    // A lead that runs the workers as its own sessions waits for verifiers here, and may know nothing of an editor.
    let run = session.run()?;
    let is_own_merge = |it: &Invocation| {
        it.ledger.duty == Duty::Merge && it.ledger.attempts.is_empty() && run.is_native(&it.ledger.worker)
    };
    let groups = groups.as_deref().map(parse_groups).transpose()?;
    let groups = groups.or_else(|| round.iter().any(is_own_merge).then(Groups::new));
    let changes_nothing = |groups: &Groups| {
        *groups == progress.groups && (cycle.editor.is_none() || progress.leads_groups().is_some())
    };
    if let Some(groups) = groups.filter(|groups| !changes_nothing(groups)) {
        if progress.rounds_applied > 0 || has_begun(&round) {
            return Err(Error::new(
                "invalid-groups",
                "Verification has begun, so the findings cannot be grouped again.",
            ));
        }
        (progress, round) = work::converge(folder, state, cycle, Some(groups))?;
    }
    let is_resent = applied_before > 0 && !has_begun(&round);
    let applies_nothing = progress.rounds_applied == applied_before && !is_resent;
    if command == ConvergenceCommand::Finalize
        || (command == ConvergenceCommand::ApplyRound && applies_nothing)
    {
        require_finished(state, &round)?;
    }
    folder.replace_json(&file, &progress)?;
    let next = if command == ConvergenceCommand::Finalize {
        Step::CloseCycle
    } else if round.is_empty() {
        Step::Converge { command: ConvergenceCommand::Finalize }
    } else if command == ConvergenceCommand::PlanRound {
        Step::Dispatch
    } else {
        Step::Converge { command: ConvergenceCommand::PlanRound }
    };
    let assignments = round.into_iter().filter_map(|Invocation { topic, ledger }| {
        let Topic::Verify { round, findings } = topic else { return None };
        let findings = findings.into_iter().map(|it| it.finding).collect();
        Some(VerifierAssignment { verifier: ledger.worker.id, round, findings })
    });
    Ok(Converged::Progress(Box::new(ConvergenceProgress {
        state_path: state.task.path(&file),
        rounds_applied: progress.rounds_applied,
        stop_reason: progress.stop_reason,
        findings: progress.findings,
        assignments: assignments.collect(),
        next: next.of(&state.task).into(),
    })))
}

/// DS-20: the stored state must be what the stored replies give, and no author may vote on its own finding.
fn validate(session: &Session) -> Result<ConvergenceValidation> {
    let (state, folder) = (&session.state, &session.folder);
    let unseeded = || {
        Error::new("unfinished", "There is no convergence state yet.")
            .suggest(Step::Converge { command: ConvergenceCommand::Seed }.of(&state.task))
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
    if let Some(close) = close.filter(|close| close.state_digest != text::digest(io::pretty(&stored))) {
        problems.push(format!("{} was changed after {} closed its cycle.", folder.shown(&file), close.id));
    }
    let (derived, _) = work::converge(folder, state, cycle, stored.leads_groups())?;
    if io::compact(&derived) != io::compact(&stored) {
        problems.push(format!("{} is not what the workers' stored replies give.", folder.shown(&file)));
    }
    Ok(ConvergenceValidation { ok: problems.is_empty(), problems, state_path: state.task.path(&file) })
}
