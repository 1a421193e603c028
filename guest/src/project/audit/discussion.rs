//! Which failures and interruptions still hold a discussion up.

use super::attempts::Invocation;
use super::findings::Standing;
use crate::base::error::Result;
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::editor::freshness;
use crate::discussion::readiness;
use crate::discussion::research::work;
use crate::discussion::session::Session;
use crate::discussion::state::Discussion;
use crate::model::Duty;
use crate::store::io::Host;

pub fn standing(
    host: &dyn Host,
    call: &Call,
    is_working: bool,
    invocations: &[Invocation],
) -> Result<Standing> {
    let session = Session::read(host, call)?;
    let state = &session.state;
    let publishing_runs = state.publications.iter().filter_map(|it| it.origin.run.as_deref().map(text::fold));
    let mut standing = Standing {
        publishing_runs: publishing_runs.collect(),
        next: Some(readiness::next(state, &session.log.version()).command),
        ..Standing::default()
    };
    if state.is_completed() {
        return Ok(standing);
    }
    standing.held_up_by.extend(recorded_failures(state, invocations));
    if is_working {
        return Ok(standing);
    }
    let mut waited_for = work::owed(&session.folder, state, &session.run()?)?;
    if let Some(cycle) = state.open_cycle() {
        // These include the failures that `settle` has yet to record.
        waited_for.extend(work::unsettled_research(&session.folder, state, cycle)?);
    }
    let without_a_reply = waited_for.into_iter().map(|it| it.ledger).filter(|ledger| ledger.reply.is_none());
    standing.held_up_by.extend(without_a_reply.map(|ledger| ledger.invocation));
    let abandoned = state.open_cycle().filter(|_| state.undecided_failures().next().is_none());
    standing.abandoned_runs.extend(abandoned.and_then(|cycle| cycle.origin.run.as_deref()).map(text::fold));
    Ok(standing)
}

/// A failure's record does not name its invocation. Each retry is a new one, so it is the worker's latest at that work.
fn recorded_failures(state: &Discussion, invocations: &[Invocation]) -> Vec<String> {
    let latest = |stem: &str, duty: Duty, worker: &str| {
        let is_meant =
            |it: &&Invocation| it.id.starts_with(stem) && it.duty == duty.word() && it.worker == worker;
        invocations.iter().rfind(is_meant).map(|it| it.id.clone())
    };
    let of_analysers = state.undecided_failures().filter_map(|failure| match failure.cycle {
        Some(cycle) => latest(&state.cycles.by_id(cycle)?.stem, Duty::Research, &failure.worker),
        None => latest(&failure.question?.to_string(), Duty::Question, &failure.worker),
    });
    let of_the_editor = [Duty::Merge, Duty::Draft]
        .into_iter()
        .filter_map(|duty| latest("", duty, &freshness::standing_failure(state, duty)?.worker));
    of_analysers.chain(of_the_editor).collect()
}
