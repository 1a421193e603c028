//! Words the stops that follow an approval: a blocked stage, a failed merge, and a verdict.

use super::position::Told;
use crate::base::text::{code, count, join, one_line, short_commit};
use crate::lifecycle::due::Stop;
use crate::lifecycle::state::build::Build;
use crate::lifecycle::state::verification::{Retry, Verification};
use crate::lifecycle::verifying;
use crate::lifecycle::view::View;
use crate::model::TaskType;
use crate::model::lifecycle::{Gate, HandoffAction, Scope};

const REPLAN: &str = "--choice replan --text 'WHAT TO CHANGE'";
const MOST_NAMED: usize = 10;

fn named(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    let more = items.len().saturating_sub(MOST_NAMED);
    join(items.into_iter().take(MOST_NAMED).chain((more > 0).then(|| format!("{more} more"))), ", ")
}

fn has_a_proof_that_never_passed(build: &Build) -> bool {
    build.block().is_some_and(|block| block.gate == Gate::ProofAfter)
        && build.failures.iter().all(|it| it.gate <= Gate::ProofAfter)
}

impl View<'_> {
    /// The stages in focus, where they are not all of the plan's.
    pub(super) fn group(&self) -> Option<Vec<u32>> {
        verifying::shown(*self).map(|it| it.begun.target.group()).filter(|group| !group.is_empty())
    }

    fn stage_flags(&self) -> String {
        join(self.group().iter().flatten().map(|id| format!(" --stage {id}")), "")
    }

    pub(super) fn of_blocked_stages(&self) -> Told {
        let (mut sentences, mut ways_on) = (Vec::new(), Vec::new());
        let slots = self.state.slots();
        for (build, block) in slots.iter().filter_map(|slot| Some((slot.build?, slot.build?.block()?))) {
            let stage = build.stage.id;
            // An executor's own words may lack one, and the next stage's sentence follows.
            let full_stop = if block.reason.ends_with(['.', '!', '?']) { "" } else { "." };
            sentences.push(format!(
                "Stage {stage} is blocked at `{}`. {}{full_stop}",
                block.gate,
                one_line(&block.reason)
            ));
            let text = match block.gate {
                Gate::Commit if !build.is_refused_for_its_files() => " --text 'COMMIT MESSAGE'",
                Gate::Executor => " --text 'WHAT TO DO'",
                _ => "",
            };
            ways_on.push(("task resolve", format!("--stage {stage} --choice retry{text}")));
            ways_on.extend(
                build
                    .can_be_allowed()
                    .then(|| ("task resolve", format!("--stage {stage} --choice allow --text 'WHY'"))),
            );
            if has_a_proof_that_never_passed(build) {
                sentences.push(
                    "Its proof has never passed. If the project is installed as editable from your own checkout, the proof \
                     runs that code and not the stage's: give a --setup that installs it in each worktree.".into(),
                );
                ways_on.push(("run", "--setup 'COMMAND'".into()));
            }
        }
        ways_on.push(("task resolve", REPLAN.into()));
        self.told(sentences.join(" "), &ways_on)
    }

    pub(super) fn of_a_failed_merge(&self) -> Told {
        let merge = self.failed_merge();
        let (replan, retry) = (("task resolve", REPLAN), ("task resolve", "--choice retry"));
        if let Some(refusal) = merge.and_then(|merge| merge.refusal.as_ref()) {
            return self.told(
                format!("git refused to merge the stages ({}).", refusal.ending),
                &[retry, ("task resolve", "--choice retry --text 'COMMIT MESSAGE'"), replan],
            );
        }
        let summary = format!(
            "The stages conflict in {}, and nothing is half merged. Plan again, or merge their branches into {} yourself and go on.",
            named(merge.iter().flat_map(|merge| &merge.conflicts).map(|path| code(path))),
            code(&self.branch_name())
        );
        self.told(summary, &[replan, ("run", ""), retry])
    }

    /// The earliest phase that a reviewer has named.
    pub(super) fn owner_of_the_defects(&self) -> TaskType {
        let defects = verifying::shown(*self).into_iter().flat_map(|it| it.open_defects(self.state));
        defects.filter_map(|defect| defect.owner).min().unwrap_or(TaskType::Implementation)
    }

    pub(super) fn of_a_rejection(&self) -> Told {
        let Some(rejected) = verifying::shown(*self) else { return self.told("", &[("run", "")]) };
        let (state, scope) = (self.state, rejected.begun.target.scope);
        let requirements: Vec<_> = rejected.open_requirements(state).map(|it| it.id.clone()).collect();
        let defects: std::collections::BTreeSet<_> =
            rejected.open_defects(state).filter_map(|it| it.id.clone()).collect();
        let causes = [
            ("Failing", named(rejected.failed_commands().map(|run| code(&run.of.command)))),
            ("Not shown to be met", named(requirements.clone())),
            ("Defects", named(defects.clone())),
        ];
        let causes = join(
            causes
                .iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(label, list)| format!(" {label}: {list}.")),
            "",
        );
        let (what_a_retry_does, mut ways_on) = self.ways_from(rejected);
        ways_on.extend(
            requirements.first().map(|id| ("task waive", format!("--requirement {id} --reason 'WHY'"))),
        );
        ways_on.extend(defects.first().map(|id| ("task waive", format!("--defect {id} --reason 'WHY'"))));
        let who = if scope == Scope::Review { "The review" } else { "Final verification" };
        self.told(
            format!(
                "{who} rejected {}.{causes}{what_a_retry_does}",
                short_commit(&rejected.begun.target.head.commit)
            ),
            &ways_on,
        )
    }

    fn ways_from(&self, rejected: &Verification) -> (&'static str, Vec<(&'static str, String)>) {
        let (retry, replan) =
            (("task resolve", "--choice retry".to_string()), ("task resolve", REPLAN.to_string()));
        let owner = self.owner_of_the_defects();
        match (rejected.begun.target.scope, rejected.retry(self.state)) {
            (Scope::Review, _) => (" Mend the branch, and review it again.", vec![("run", String::new())]),
            (Scope::Stages, _) => {
                ("", vec![replan, ("run", format!("--from final-verification{}", self.stage_flags()))])
            }
            (_, Retry::RunCommandsAgain) => (" A retry first runs what failed again.", vec![retry, replan]),
            (_, Retry::VerifyAnew) => (" A retry asks the reviewers again.", vec![retry, replan]),
            (_, Retry::Mend) => {
                let back = (owner < TaskType::Planning).then(|| ("run", format!("--from {owner}")));
                (
                    " A retry adds a stage that mends this, for your approval.",
                    [retry, replan].into_iter().chain(back).collect(),
                )
            }
        }
    }

    pub(super) fn of_an_acceptance(&self, stop: Stop) -> Told {
        let Some(target) = verifying::shown(*self).map(|it| &it.begun.target) else {
            return self.told("", &[("run", "")]);
        };
        let (commit, report) = (short_commit(&target.head.commit), ("task report", String::new()));
        let sending =
            |action: HandoffAction| ("task handoff", format!("--action {action}{}", self.stage_flags()));
        let Some(handoff) = self.state.handoff_of(target).filter(|_| stop == Stop::HandedOff) else {
            if stop == Stop::Reviewed {
                return self.told(format!("The review accepted {commit}."), &[report]);
            }
            let part = self
                .group()
                .map(|group| format!(", which holds {} of the plan", count(group.len(), "stage")));
            let ways_on = [
                sending(HandoffAction::Pr),
                sending(HandoffAction::Push),
                sending(HandoffAction::Keep),
                report,
            ];
            return self.told(
                format!("Final verification accepted {commit}{}.", part.unwrap_or_default()),
                &ways_on,
            );
        };
        let branch = code(&handoff.branch);
        let summary = match (&handoff.url, handoff.action) {
            (Some(url), _) => format!("{commit} is in the pull request {}", one_line(url)),
            (None, HandoffAction::Keep) => format!("{commit} is kept on the branch {branch}."),
            (None, _) => format!("{commit} is pushed to the branch {branch}."),
        };
        if self.group().is_some() {
            return self.told(summary, &[("run", "")]);
        }
        self.told(
            summary,
            &[report, ("task clean", String::new()), ("run", "--fix-cycle yes --about 'THE BUG'".into())],
        )
    }
}
