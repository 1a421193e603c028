//! Final verification: every check and proof in a fresh checkout, and each analyser's review.

pub mod evidence;

use super::building::commands::{Bench, NoResult};
use super::building::merging::{self, Unmerged};
use super::building::schedule::{self, Standing};
use super::due::{Due, Inquiry, Stop, record};
use super::state::slots::Slot;
use super::state::verification::Verification;
use super::view::View;
use crate::model::lifecycle::{
    CommandRole, Commit, Focus, ForeignBranch, LifecycleEvent, Merge, Scope, Target, Verdict,
    VerificationEnd, VerifiedStage, Work,
};

/// What would be verified now, once its stages are done and merged.
pub enum Aim<'a> {
    Unbuilt,
    Unmerged(Unmerged<'a>),
    At(Box<Target>),
}

pub fn aim(view: View<'_>) -> Aim<'_> {
    let slots = view.state.slots();
    match view.focus() {
        Some(Focus::Review(branch)) => Aim::At(Box::new(of_a_foreign_branch(view, &branch))),
        Some(Focus::Group(ids)) => of_stages(view, &schedule::with_dependencies(&slots, &ids), slots.len()),
        Some(Focus::Stage(_)) | None => of_stages(view, &Vec::from_iter(&slots), slots.len()),
    }
}

fn of_a_foreign_branch(view: View, branch: &ForeignBranch) -> Target {
    Target {
        scope: Scope::Review,
        head: Commit { commit: branch.head.commit.clone(), tree: branch.head.tree.clone() },
        base: branch.fork.clone(),
        stages: Vec::new(),
        earlier_proofs: Vec::new(),
        checks: view.state.confirmed_checks().cloned().unwrap_or_default(),
        requirements: view.state.requirements_or_the_brief(),
    }
}

fn of_stages<'a>(view: View<'a>, slots: &[&Slot<'a>], planned: usize) -> Aim<'a> {
    let (state, is_whole) = (view.state, slots.len() == planned);
    let builds: Option<Vec<_>> = slots.iter().map(|slot| slot.finished()).collect();
    // A group leaves out the other stages, which the task's branch may hold by now.
    let onto = if is_whole { view.head() } else { state.base.as_ref().map(Into::into) };
    let Some((builds, onto)) = builds.filter(|builds| !builds.is_empty()).zip(onto) else {
        return Aim::Unbuilt;
    };
    let head = match merging::merged(view, onto, &builds, None) {
        Ok(head) => head,
        Err(unmerged) => return Aim::Unmerged(unmerged),
    };
    let stages = builds.iter().filter_map(|build| {
        let (commit, proof) = (build.done.as_ref()?.made.commit.clone(), build.stage.proof.clone());
        Some(VerifiedStage { id: build.stage.id, build: build.begun.build.clone(), commit, proof })
    });
    let (mut checks, mut requirements) =
        (state.confirmed_checks().cloned().unwrap_or_default(), state.requirements());
    if !is_whole {
        requirements.retain(|it| builds.iter().any(|build| build.stage.covers.contains(&it.id)));
        // A later stage may be the one that mends these.
        checks.checks.retain(|check| !state.allowed_checks.contains(check));
        checks.lints.retain(|lint| !state.allowed_checks.contains(lint));
    }
    let scope = if is_whole { Scope::Task } else { Scope::Stages };
    Aim::At(Box::new(Target {
        scope,
        head,
        base: state.base_commit(),
        stages: stages.collect(),
        earlier_proofs: state.earlier_proofs(),
        checks,
        requirements,
    }))
}

fn current<'a>(view: View<'a>, target: &Target) -> Option<&'a Verification> {
    let is_from_here =
        |it: &Verification| view.machine.is_none_or(|machine| machine.checkout == it.begun.checkout);
    // What is handed off stays so in every clone.
    let is_handed_off = view.state.handoff_of(target).is_some();
    let last = view
        .state
        .verifications
        .iter()
        .rfind(|it| it.begun.target == *target && (is_from_here(it) || is_handed_off));
    last.filter(|verification| !verification.is_superseded)
}

/// The verification of exactly what is in focus.
pub fn shown(view: View<'_>) -> Option<&Verification> {
    match aim(view) {
        Aim::At(target) => current(view, &target),
        Aim::Unbuilt | Aim::Unmerged(_) => None,
    }
}

pub fn is_handed_off(view: View) -> bool {
    let is_sent = |it: &Verification| view.state.handoff_of(&it.begun.target).is_some();
    !view.state.handoffs.is_empty()
        && shown(view).is_some_and(|it| is_sent(it) && it.verdict(view.state) == Some(Verdict::Accepted))
}

/// For a task whose stages in focus are done.
pub fn due(view: View) -> Due {
    let target = match aim(view) {
        Aim::Unbuilt => return Due::Stop(Stop::NoRepository),
        Aim::Unmerged(Unmerged::Due(order)) => return Due::Work(Work::Merge(*order)),
        Aim::Unmerged(Unmerged::Failed(_)) => return Due::Stop(Stop::Merge),
        Aim::At(target) => target,
    };
    let verification = current(view, &target);
    if is_handed_off(view) {
        return Due::Stop(Stop::HandedOff);
    }
    if let Some(work) = view.moving_the_branch_to(&target.head).filter(|_| target.scope == Scope::Task) {
        return Due::Work(work);
    }
    let Some(verification) = verification else { return Due::BeginVerification(target) };
    match (verification.verdict(view.state), target.scope) {
        (None, _) => next_step(view, verification),
        (Some(Verdict::Rejected), _) => Due::Stop(Stop::Rejected),
        (Some(Verdict::Accepted), Scope::Review) => Due::Stop(Stop::Reviewed),
        (Some(Verdict::Accepted), _) => Due::Stop(Stop::Handoff),
    }
}

/// Every command runs, so that the user learns of all failures at once. No reviewer is paid for after one.
fn next_step(view: View, verification: &Verification) -> Due {
    let (name, target) = (&verification.begun.name, &verification.begun.target);
    let (commit, tree, setup) = (&target.head.commit, &target.head.tree, target.checks.setup.as_ref());
    let bench = Bench {
        view,
        owner: name,
        worktree: name.clone(),
        stage: None,
        commit,
        setup,
        runs: &verification.runs,
    };
    let end = || record(LifecycleEvent::VerificationEnded(VerificationEnd { verification: name.clone() }));
    let checks = target.checks.commands().filter(|(role, _)| *role != CommandRole::Setup);
    let proofs = target.earlier_proofs.iter().chain(target.stages.iter().flat_map(|stage| &stage.proof));
    let proofs = proofs.map(|proof| (CommandRole::Proof, proof));
    let mut commands = checks.chain(proofs).map(|(role, command)| bench.command(role, command, tree));
    if let Some(command) = commands.find(|command| bench.recorded(command).is_none()) {
        return match bench.towards(command, &|_| false) {
            NoResult::Due(work) => Due::Work(work),
            NoResult::FailedSetup(_) => end(),
        };
    }
    if verification.failed_commands().next().is_some() {
        end()
    } else if verification.revertible.is_none() && !target.stages.is_empty() {
        let commits = target.stages.iter().map(|stage| stage.commit.clone()).collect();
        Due::Work(Work::TryReverts { verification: name.clone(), head: commit.clone(), commits })
    } else if view.state.is_over_budget {
        Due::Stop(Stop::Budget)
    } else {
        bench.checkout(tree).map_or(Due::Consult(Inquiry::ReviewAll(name.clone())), Due::Work)
    }
}

impl<'a> View<'a> {
    /// The merge that holds up a stage, or the verification.
    pub fn failed_merge(self) -> Option<&'a Merge> {
        let slots = self.state.slots();
        let before_a_stage = slots.iter().find_map(|slot| match schedule::standing(self, &slots, slot) {
            Standing::Unmergeable(merge) => Some(merge),
            _ => None,
        });
        before_a_stage.or_else(|| match aim(self) {
            Aim::Unmerged(Unmerged::Failed(merge)) => Some(merge),
            _ => None,
        })
    }
}
