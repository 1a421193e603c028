//! The calls after an approval: a stage's executor and its reviewer, and the reviewers of a verification.

use std::collections::BTreeMap;

use super::{Batch, Consultation, Step, Subject};
use crate::engine::citation::is_grounded;
use crate::lifecycle::requirements::named_in;
use crate::lifecycle::session::OKSTRA;
use crate::lifecycle::state::Lifecycle;
use crate::model::Member;
use crate::model::lifecycle::{
    Assessment, Implementation, LifecycleEvent, PhaseRun, Reply, Requirement, Review, ReviewReply, Roster,
    VerificationEnd,
};

impl Roster {
    /// Of another provider than the executor's where there is one, or else of another model.
    fn stage_reviewer(&self) -> &Member {
        let executor = &self.executor;
        let likeness = |it: &&Member| {
            (it.provider == executor.provider, it.provider == executor.provider && it.model == executor.model)
        };
        self.models().min_by_key(likeness).unwrap_or(&self.editor)
    }
}

impl Lifecycle {
    /// The requirements that the reviewers of this run are asked about.
    pub fn under_review_in(&self, run: &PhaseRun) -> &[Requirement] {
        let of_stages = self.builds.iter().map(|build| (&build.begun.phase_run, &build.requirements));
        let of_verifications =
            self.verifications.iter().map(|it| (&it.begun.phase_run, &it.begun.target.requirements));
        of_stages
            .chain(of_verifications)
            .find(|(its, _)| its.stem == run.stem)
            .map_or(&[], |(_, asked)| asked)
    }
}

impl Consultation<'_> {
    pub(super) fn implementation(&self, key: &str) -> Step<Batch> {
        let (build, executor) =
            (self.state.build(key).ok_or_else(|| self.misfit())?, &self.settings.roster.executor);
        let stem = format!("{}-round{}", self.run.stem, build.rounds + 1);
        let Reply::Implementation(reply) = self.ask(&stem, &Subject::Implement(key.into()), executor)? else {
            return Err(self.misfit());
        };
        Ok(vec![(
            executor.id.clone(),
            LifecycleEvent::Implemented(Implementation { build: key.into(), reply }),
        )])
    }

    pub(super) fn review_of_a_stage(&self, key: &str) -> Step<Batch> {
        let build = self.state.build(key).ok_or_else(|| self.misfit())?;
        let (tree, reviewer) =
            (&build.trees().ok_or_else(|| self.misfit())?.new, self.settings.roster.stage_reviewer());
        let stem = self.stem_for("tree", &(tree, build.review_count));
        let reply = self.ask(&stem, &Subject::ReviewStage(key.into()), reviewer)?;
        Ok(vec![(reviewer.id.clone(), LifecycleEvent::Reviewed(self.review(key, tree, reviewer, reply)?))])
    }

    pub(super) fn final_reviews(&self, name: &str) -> Step<Batch> {
        let tree = &self.state.verification(name).ok_or_else(|| self.misfit())?.begun.target.head.tree;
        let reviewers: Vec<_> = self.settings.roster.models().collect();
        let replies = self.ask_each(&self.run.stem, &Subject::ReviewAll(name.into()), &reviewers)?;
        let reviews =
            reviewers.iter().zip(replies).map(|(reviewer, reply)| self.review(name, tree, reviewer, reply));
        let mut reviews = reviews.collect::<Step<Vec<_>>>()?;
        self.number_defects(&mut reviews);
        let end = LifecycleEvent::VerificationEnded(VerificationEnd { verification: name.into() });
        let reviews =
            reviews.into_iter().map(|review| (review.reviewer.clone(), LifecycleEvent::Reviewed(review)));
        Ok(reviews.chain([(OKSTRA.into(), end)]).collect())
    }

    /// Each verdict then has its requirement's own id. One on an id that was not asked about is ignored.
    fn review(&self, owner: &str, tree: &str, reviewer: &Member, reply: Reply) -> Step<Review> {
        let Reply::Review(ReviewReply { requirements, defects }) = reply else { return Err(self.misfit()) };
        let asked = self.state.under_review_in(self.run);
        let for_each_id = |written: Assessment| {
            let ids = named_in(std::slice::from_ref(&written.id), asked);
            ids.into_iter().map(move |id| Assessment { id, ..written.clone() })
        };
        let reply =
            ReviewReply { requirements: requirements.into_iter().flat_map(for_each_id).collect(), defects };
        Ok(Review { owner: owner.into(), tree: tree.into(), reviewer: reviewer.id.clone(), reply })
    }

    /// Two reviewers who cite one line have mostly found one defect, which the user should waive only once.
    fn number_defects(&self, reviews: &mut [Review]) {
        let earlier: std::collections::BTreeSet<_> = self.state.defects().map(|defect| &defect.id).collect();
        let mut numbers = BTreeMap::new();
        for defect in reviews.iter_mut().flat_map(|review| &mut review.reply.defects) {
            if is_grounded(&defect.evidence) {
                let next = earlier.len() + numbers.len() + 1;
                defect.id = Some(format!("D-{:04}", numbers.entry(defect.place()).or_insert(next)));
            }
        }
    }
}
