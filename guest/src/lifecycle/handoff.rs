//! The phase `release-handoff`. Only the very commit that was accepted leaves the machine.

use super::due::{Due, Stop};
use super::session::{OKSTRA, Session, parse};
use super::state::Lifecycle;
use super::state::verification::Verification;
use super::verifying::{self, evidence};
use crate::base::error::{Error, Result};
use crate::base::text::{self, join, short_commit};
use crate::base::wit::Call;
use crate::model::lifecycle::{
    Decided, Focus, Handoff, HandoffAction, HandoffOrder, HandoffRequest, LifecycleEvent, Scope, Target,
    Verdict,
};
use crate::model::{TaskType, USER};
use crate::store::io::Host;

const TITLE_CHARACTERS: usize = 120;
const HEADLINE_CHARACTERS: usize = 72;

fn accepted<'a>(session: &'a Session) -> Result<&'a Verification> {
    let (state, view) = (&session.state, session.view());
    if let (Due::Stop(Stop::Handoff | Stop::HandedOff), Some(verification)) =
        (session.due(), verifying::shown(view))
    {
        return Ok(verification);
    }
    let last = state.verifications.iter().rfind(|it| it.begun.target.scope == Scope::Task);
    let verified =
        last.filter(|it| it.verdict(state) == Some(Verdict::Accepted)).map(|it| &it.begun.target.head.commit);
    let status = session.status();
    Err(match verified.zip(view.head()).filter(|(verified, head)| **verified != head.commit) {
        Some((verified, head)) => Error::new(
            "branch-moved",
            format!(
                "The branch has moved from {} to {} since it was verified. Nothing was sent.",
                short_commit(verified),
                short_commit(&head.commit)
            ),
        ),
        None if matches!(view.focus(), Some(Focus::Review(_))) => Error::new(
            "not-accepted",
            "A review only gives a verdict. okstra hands off no branch that it has not built itself.",
        ),
        None => Error::new(
            "not-accepted",
            format!(
                "Only work that final verification has accepted can be handed off. {}",
                status.workflow.next_recommended_phase.rationale
            ),
        ),
    }
    .hint(status.next))
}

/// A subject is often the user's whole first description, and then the plan has shorter words for it.
fn headline<'a>(state: &'a Lifecycle, target: &Target) -> &'a str {
    let subject =
        state.fix_cycles.last().map(|fix| &fix.about).or(state.brief.as_ref().map(|brief| &brief.subject));
    let only_stage = match &target.stages[..] {
        [only] => state.build(&only.build).map(|build| &build.stage.title),
        _ => None,
    };
    let mut candidates = [subject, only_stage, state.direction().map(|it| &it.title)].into_iter().flatten();
    candidates.find(|text| text.chars().count() <= HEADLINE_CHARACTERS).or(subject).map_or("", String::as_str)
}

/// It records nothing, so the user can see all of it before anything is sent.
pub fn prepare(host: &dyn Host, call: &Call, request: String, machine: String) -> Result<HandoffOrder> {
    let request: HandoffRequest = parse("request", &request)?;
    let session = Session::read(host, call, Some(parse("machine", &machine)?))?;
    let (state, verification) = (&session.state, accepted(&session)?);
    let (target, stages) = (&verification.begun.target, verification.begun.target.group());
    if request.commit.is_some_and(|seen| seen != target.head.commit) {
        return Err(Error::new("branch-moved", "The verified commit is no longer the one that was shown."));
    }
    let (own, listed) = (session.view().branch_name(), join(&stages, "-"));
    let earlier = state.handoffs.iter().rfind(|handoff| handoff.stages == stages).cloned();
    let branch = match &earlier {
        _ if stages.is_empty() => own,
        Some(earlier) => earlier.branch.clone(),
        None => format!("{own}-stages-{listed}"),
    };
    let started_from = state.base.as_ref().and_then(|base| base.name.clone());
    let base = request.base.map(|base| text::accept("base", base)).transpose()?.or(started_from.clone());
    if request.action != HandoffAction::Keep && [&base, &started_from].contains(&&Some(branch.clone())) {
        return Err(Error::new(
            "base-branch",
            format!("{branch} is the base branch, to which okstra never pushes."),
        ));
    }
    let of_group =
        if stages.is_empty() { String::new() } else { format!(" (stage {})", join(&stages, ", ")) };
    let title = match request.title {
        Some(title) => text::one_line(&text::accept("title", title)?),
        None => text::shorten(&text::one_line(headline(state, target)), TITLE_CHARACTERS) + &of_group,
    };
    Ok(HandoffOrder {
        action: request.action,
        commit: target.head.commit.clone(),
        earlier: earlier.filter(|earlier| earlier.branch == branch),
        branch,
        stages,
        base,
        base_commit: state.base_commit(),
        title,
        body: request
            .body
            .map_or_else(|| Ok(evidence::body(state, verification)), |body| text::accept("body", body))?,
    })
}

/// What has been sent is recorded even if the task has gone on meanwhile.
pub fn record(host: &dyn Host, call: &Call, handoff: String, machine: String) -> Result<Decided> {
    let (handoff, mut session): (Handoff, _) =
        (parse("handoff", &handoff)?, Session::write(host, call, &machine)?);
    if !is_accepted(&session.state, &handoff) {
        return Err(Error::new(
            "not-accepted",
            format!("No final verification has accepted {}.", handoff.commit),
        ));
    }
    let earlier =
        session.state.handoffs.iter().rfind(|it| it.stages == handoff.stages && it.commit == handoff.commit);
    // Keeping what was pushed, or pushing what has its pull request, takes nothing back.
    if !earlier.is_some_and(|earlier| *earlier == handoff || earlier.action > handoff.action) {
        let run = session.begin_run(TaskType::Handoff)?;
        session.add(OKSTRA, LifecycleEvent::PhaseBegun(run));
        session.add(USER, LifecycleEvent::HandedOff(handoff));
    }
    session.decided(Vec::new())
}

pub fn is_accepted(state: &Lifecycle, handoff: &Handoff) -> bool {
    state.verifications.iter().any(|verification| {
        let target = &verification.begun.target;
        (target.scope != Scope::Review
            && target.head.commit == handoff.commit
            && target.group() == handoff.stages)
            && verification.verdict(state) == Some(Verdict::Accepted)
    })
}
