//! Planning: the editor's plan, the other analysers' verdicts on its stages, and one amendment if they object.

use super::{Batch, Consultation, Step, Subject};
use crate::lifecycle::plan::mending;
use crate::lifecycle::replies::item_id;
use crate::lifecycle::session::OKSTRA;
use crate::model::lifecycle::{Invalidation, LifecycleEvent, Plan, Reply, StageMap, StageVerdict};
use crate::model::{Member, Vote};

fn written_by(planner: &Member, event: LifecycleEvent) -> Step<Batch> {
    Ok(vec![(planner.id.clone(), event)])
}

impl Consultation<'_> {
    pub(super) fn planning(&self) -> Step<Batch> {
        if let Some(plan) = mending::plan(self.state) {
            return Ok(vec![(OKSTRA.into(), LifecycleEvent::Planned(plan))]);
        }
        let planner = self.planner(&self.run.stem)?;
        let mut first = match self.written_plan(&self.run.stem, &Subject::Plan, planner)? {
            Ok(plan) => plan,
            Err(invalidation) => {
                return written_by(planner, LifecycleEvent::DirectionInvalidated(invalidation));
            }
        };
        let verifiers = self.plan_verifiers(&self.stem_for_verdicts(&first), planner)?;
        first.verifiers = verifiers.iter().map(|member| member.id.clone()).collect();
        first.verdicts = self.verdicts(&first, None, &verifiers)?;
        if first.objections().next().is_none() {
            return written_by(planner, LifecycleEvent::Planned(first));
        }
        self.amendment(&first, planner)
    }

    fn amendment(&self, first: &Plan, planner: &Member) -> Step<Batch> {
        // A verifier who joins later and agrees gives no reason to amend the plan again.
        let stem = self.stem_for("amendment", &(&first.map, Vec::from_iter(first.objections())));
        let amender = self.planner(&stem)?;
        let amended = match self.written_plan(&stem, &Subject::Amend(Box::new(first.clone())), amender)? {
            Ok(plan) => Plan { is_amended: true, verifiers: first.verifiers.clone(), ..plan },
            Err(invalidation) => {
                return written_by(amender, LifecycleEvent::DirectionInvalidated(invalidation));
            }
        };
        // Only those who objected are asked again, and only if there is something new to look at.
        let mut objectors = self.plan_verifiers(&self.stem_for_verdicts(&amended), planner)?;
        objectors.retain(|member| {
            amended.map != first.map && first.objections().any(|it| it.verifier == member.id)
        });
        let verdicts =
            standing_verdicts(first, &amended.map, self.verdicts(&amended, Some(first), &objectors)?);
        written_by(amender, LifecycleEvent::Planned(Plan { verdicts, ..amended }))
    }

    /// Without verifiers and verdicts.
    fn written_plan(
        &self,
        stem: &str,
        subject: &Subject,
        planner: &Member,
    ) -> Step<Result<Plan, Invalidation>> {
        let (map, note) = match self.ask(stem, subject, planner)? {
            Reply::Plan { map, note } => (map, note),
            Reply::DirectionInvalidated(invalidation) => return Ok(Err(invalidation)),
            _ => return Err(self.misfit()),
        };
        let requirements = self.state.requirements();
        let map = map.with_ids_of(&requirements);
        Ok(Ok(Plan {
            map,
            requirements,
            verifiers: Vec::new(),
            verdicts: Vec::new(),
            is_amended: false,
            is_mending: false,
            note,
        }))
    }

    fn stem_for_verdicts(&self, plan: &Plan) -> String {
        self.stem_for("stages", &plan.map)
    }

    /// At most one from each verifier on each stage. A verdict on anything else is ignored.
    fn verdicts(
        &self,
        plan: &Plan,
        earlier: Option<&Plan>,
        verifiers: &[&Member],
    ) -> Step<Vec<StageVerdict>> {
        let (map, note) = (plan.map.clone(), plan.note.clone());
        let subject = Subject::VerifyPlan { map, note, earlier: earlier.cloned().map(Box::new) };
        let replies = self.ask_each(&self.stem_for_verdicts(plan), &subject, verifiers)?;
        let mut verdicts = Vec::new();
        for stage in &plan.map.stages {
            for (verifier, reply) in verifiers.iter().zip(&replies) {
                let Reply::Verdicts(ballots) = reply else { return Err(self.misfit()) };
                let on_stage = || ballots.iter().filter(|ballot| ballot.finding == item_id(stage.id));
                // A verifier with two objections to one stage may write two verdicts, and neither is to be lost.
                let dissents: Vec<_> = on_stage().filter(|ballot| ballot.vote == Vote::Disagree).collect();
                let counted = if dissents.is_empty() { on_stage().take(1).collect() } else { dissents };
                verdicts.extend(counted.first().map(|first| StageVerdict {
                    stage: stage.id,
                    verifier: verifier.id.clone(),
                    vote: first.vote,
                    reason: crate::base::text::join(counted.iter().map(|ballot| &ballot.reason), " "),
                    evidence: counted.iter().flat_map(|ballot| ballot.evidence.clone()).collect(),
                }));
            }
        }
        Ok(verdicts)
    }
}

/// An objection stands until its author judges that stage again. Any other verdict holds only for an unchanged stage.
fn standing_verdicts(first: &Plan, amended: &StageMap, mut new: Vec<StageVerdict>) -> Vec<StageVerdict> {
    new.retain(|verdict| verdict.vote != Vote::Unverifiable);
    let still_holds = |old: &&StageVerdict| {
        let stage_in = |map: &StageMap| map.stages.iter().find(|stage| stage.id == old.stage).cloned();
        let has_judged_again = |stage: Option<u32>| {
            new.iter().any(|it| it.verifier == old.verifier && stage.is_none_or(|stage| it.stage == stage))
        };
        match stage_in(amended) {
            // The stage is gone, so any verdict of its author on the amended plan takes the objection's place.
            None => old.vote == Vote::Disagree && !has_judged_again(None),
            now => {
                !has_judged_again(Some(old.stage))
                    && (old.vote == Vote::Disagree || now == stage_in(&first.map))
            }
        }
    };
    let mut verdicts: Vec<_> = first.verdicts.iter().filter(still_holds).cloned().collect();
    verdicts.append(&mut new);
    verdicts.sort_by_key(|verdict| verdict.stage);
    verdicts
}
