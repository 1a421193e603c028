//! What the records of one verification add up to, and the rule for its verdict.

use std::collections::BTreeSet;

use super::Lifecycle;
use crate::engine::citation::is_grounded;
use crate::model::lifecycle::{
    Assessment, Base, CommandRun, Commit, Defect, GateRun, Handoff, LifecycleEvent, Requirement,
    RequirementVerdict, Review, Scope, Target, Verdict, VerificationStart, Waiver,
};

pub struct Verification {
    pub begun: VerificationStart,
    pub runs: Vec<GateRun>,
    pub revertible: Option<Vec<String>>,
    pub reviews: Vec<Review>,
    pub has_ended: bool,
    /// The user has asked for another.
    pub is_superseded: bool,
    /// Its failed commands are running for the second time.
    pub is_retried: bool,
}

/// What `task resolve --choice retry` does with a rejected verdict.
#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    RunCommandsAgain,
    VerifyAnew,
    /// The plan gains a stage.
    Mend,
}

impl From<&Base> for Commit {
    fn from(base: &Base) -> Self {
        Self { commit: base.commit.clone(), tree: base.tree.clone() }
    }
}

impl Defect {
    pub fn place(&self) -> Option<String> {
        self.evidence.iter().find(|citation| citation.grounds()).map(|citation| citation.place())
    }

    pub fn with_its_place(&self) -> String {
        format!("{}{}", self.summary, self.place().map(|place| format!(" ({place})")).unwrap_or_default())
    }
}

impl Verification {
    pub fn new(begun: VerificationStart) -> Self {
        let (runs, reviews) = (Vec::new(), Vec::new());
        Self {
            begun,
            runs,
            revertible: None,
            reviews,
            has_ended: false,
            is_superseded: false,
            is_retried: false,
        }
    }

    /// Takes a record that names this verification.
    pub fn evolve(&mut self, event: LifecycleEvent) {
        match event {
            LifecycleEvent::GateRan(run) => {
                self.runs.retain(|earlier| earlier.result.of != run.result.of);
                self.runs.push(run);
            }
            LifecycleEvent::RevertsTried(reverts) => self.revertible = Some(reverts.clean),
            LifecycleEvent::Reviewed(review) => self.reviews.push(review),
            LifecycleEvent::VerificationEnded(_) => self.has_ended = true,
            _ => {}
        }
    }

    /// A check may be flaky, so it runs again before anything is built for it.
    pub fn retry(&self, state: &Lifecycle) -> Retry {
        let (has_failed, is_the_task) =
            (self.failed_commands().next().is_some(), self.begun.target.scope == Scope::Task);
        let is_unmet = |requirement| self.reviewers_verdict(requirement) == RequirementVerdict::Unmet;
        let has_faults =
            self.open_requirements(state).any(is_unmet) || self.open_defects(state).next().is_some();
        if has_failed && !(self.is_retried && is_the_task) {
            Retry::RunCommandsAgain
        } else if is_the_task && (has_failed || has_faults) {
            Retry::Mend
        } else {
            Retry::VerifyAnew
        }
    }

    /// Those that passed too, since a later command may need what they leave in the checkout.
    pub fn forget_commands(&mut self) {
        self.runs.clear();
        (self.has_ended, self.is_retried) = (false, true);
    }

    pub fn failed_commands(&self) -> impl Iterator<Item = &CommandRun> {
        self.runs.iter().map(|run| &run.result).filter(|run| !run.passed)
    }

    /// With the reviewer of each.
    pub fn assessments<'a>(&'a self, id: &'a str) -> impl Iterator<Item = (&'a String, &'a Assessment)> {
        let all = self
            .reviews
            .iter()
            .flat_map(|review| review.reply.requirements.iter().map(move |it| (&review.reviewer, it)));
        all.filter(move |(_, assessment)| assessment.id == id)
    }

    /// One reviewer's `unmet` outweighs the others. A `met` counts only with a true citation.
    pub fn reviewers_verdict(&self, requirement: &Requirement) -> RequirementVerdict {
        let said = || self.assessments(&requirement.id).map(|(_, assessment)| assessment);
        if said().any(|it| it.verdict == RequirementVerdict::Unmet) {
            RequirementVerdict::Unmet
        } else if said().any(|it| it.verdict == RequirementVerdict::Met && is_grounded(&it.evidence)) {
            RequirementVerdict::Met
        } else {
            RequirementVerdict::Unverifiable
        }
    }

    /// None until the reviewers have replied.
    pub fn verdict_on(&self, state: &Lifecycle, requirement: &Requirement) -> Option<RequirementVerdict> {
        if self.reviews.is_empty() || !self.begun.target.requirements.contains(requirement) {
            return None;
        }
        Some(match self.reviewers_verdict(requirement) {
            RequirementVerdict::Met => RequirementVerdict::Met,
            _ if self.waiver_of_requirement(state, requirement).is_some() => RequirementVerdict::Waived,
            other => other,
        })
    }

    /// Those that are neither shown to be met nor waived.
    pub fn open_requirements<'a>(&'a self, state: &'a Lifecycle) -> impl Iterator<Item = &'a Requirement> {
        let is_open = |it: &&Requirement| {
            matches!(
                self.verdict_on(state, it),
                Some(RequirementVerdict::Unmet | RequirementVerdict::Unverifiable)
            )
        };
        self.begun.target.requirements.iter().filter(is_open)
    }

    pub fn grounded_defects(&self) -> impl Iterator<Item = &Defect> {
        self.reviews
            .iter()
            .flat_map(|review| &review.reply.defects)
            .filter(|defect| is_grounded(&defect.evidence))
    }

    pub fn open_defects<'a>(&'a self, state: &'a Lifecycle) -> impl Iterator<Item = &'a Defect> {
        let mut seen = BTreeSet::new();
        let open = self.grounded_defects().filter(|defect| self.waiver_of_defect(state, defect).is_none());
        // Two reviewers may report one defect in the same words.
        open.filter(move |defect| seen.insert((&defect.id, &defect.summary)))
    }

    /// What the user accepts in one branch says nothing of another, nor of the task's own work.
    fn waiver<'a>(&self, state: &'a Lifecycle, of: &String, text: Option<&String>) -> Option<&'a Waiver> {
        let wanted = (of, text, self.begun.target.reviewed());
        state.waivers.iter().rfind(|it| (&it.of, it.requirement.as_ref(), it.reviewed.as_ref()) == wanted)
    }

    pub fn waiver_of_requirement<'a>(
        &self,
        state: &'a Lifecycle,
        requirement: &Requirement,
    ) -> Option<&'a Waiver> {
        self.waiver(state, &requirement.id, Some(&requirement.text))
    }

    pub fn waiver_of_defect<'a>(&self, state: &'a Lifecycle, defect: &Defect) -> Option<&'a Waiver> {
        self.waiver(state, defect.id.as_ref()?, None)
    }

    /// Those that its verdict rests on. Its reviewers were told not to report a defect that was waived before.
    pub fn waivers<'a>(&self, state: &'a Lifecycle) -> Vec<&'a Waiver> {
        let waived = |it: &&Requirement| self.verdict_on(state, it) == Some(RequirementVerdict::Waived);
        let of_requirements = self
            .begun
            .target
            .requirements
            .iter()
            .filter(waived)
            .map(|it| self.waiver_of_requirement(state, it));
        let of_defects = state.defects().map(|defect| self.waiver_of_defect(state, defect));
        let mut waivers: Vec<_> = of_requirements.chain(of_defects).flatten().collect();
        waivers.sort_by_key(|waiver| &waiver.of);
        waivers.dedup_by_key(|waiver| waiver.of.clone());
        waivers
    }

    /// None until it has ended.
    pub fn verdict(&self, state: &Lifecycle) -> Option<Verdict> {
        let is_accepted = self.failed_commands().next().is_none()
            && !self.reviews.is_empty()
            && self.open_requirements(state).next().is_none()
            && self.open_defects(state).next().is_none();
        self.has_ended.then_some(if is_accepted { Verdict::Accepted } else { Verdict::Rejected })
    }

    /// Why the reviewers have not shown it to be met.
    pub fn doubts(&self, requirement: &Requirement) -> Vec<String> {
        let verdict = self.reviewers_verdict(requirement);
        let doubt = |(reviewer, it): (&String, &Assessment)| match it.verdict {
            RequirementVerdict::Met if verdict == RequirementVerdict::Unverifiable => {
                Some(format!("{reviewer} calls it met, and cites nothing that is in the code."))
            }
            _ => (it.verdict == verdict && verdict != RequirementVerdict::Met)
                .then(|| format!("{reviewer}: {}", it.reason)),
        };
        self.assessments(&requirement.id).filter_map(doubt).collect()
    }

    /// All that keeps it from being accepted, one sentence for each.
    pub fn findings(&self, state: &Lifecycle) -> Vec<String> {
        let commands =
            self.failed_commands().map(|run| format!("`{}` fails ({}).", run.of.command, run.ending));
        let requirements = self
            .open_requirements(state)
            .map(|it| format!("{} is not shown to be met. {}", it.id, self.doubts(it).join(" ")));
        commands.chain(requirements).chain(self.open_defects(state).map(Defect::with_its_place)).collect()
    }
}

impl Lifecycle {
    pub fn verification(&self, name: &str) -> Option<&Verification> {
        self.verifications.iter().rfind(|verification| verification.begun.name == name)
    }

    /// The grounded defects of every verification.
    pub fn defects(&self) -> impl Iterator<Item = &Defect> {
        self.verifications.iter().flat_map(Verification::grounded_defects)
    }
}

impl Target {
    /// The commit, where it is somebody's branch under review.
    pub fn reviewed(&self) -> Option<&String> {
        (self.scope == Scope::Review).then_some(&self.head.commit)
    }

    /// As a hand-off names them.
    pub fn group(&self) -> Vec<u32> {
        self.stages.iter().map(|stage| stage.id).filter(|_| self.scope == Scope::Stages).collect()
    }
}

impl Lifecycle {
    pub fn handoff_of(&self, target: &Target) -> Option<&Handoff> {
        let is_of_it = |it: &&Handoff| it.commit == target.head.commit && it.stages == target.group();
        self.handoffs.iter().rfind(is_of_it).filter(|_| target.scope != Scope::Review)
    }
}
