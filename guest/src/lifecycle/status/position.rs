//! Words what is due: where the task stands, and every way on.

use crate::base::text::{self, count, one_line, shell_word, short_commit};
use crate::lifecycle::baseline;
use crate::lifecycle::due::{Due, Stop};
use crate::lifecycle::view::View;
use crate::model::lifecycle::{ChecksNeed, CommandRole, Duty, Focus, Readiness, Wait, Work};
use crate::model::{LinkState, Step, TaskType};

pub struct Position {
    pub waits_for: Option<Wait>,
    /// The phase that the task has come to.
    pub reached: TaskType,
    /// The one that the pointer names.
    pub phase: Option<TaskType>,
    pub readiness: Readiness,
    pub summary: String,
    pub next: String,
    pub other_ways_on: Vec<String>,
}

/// A sentence, and the commands that go on from it, the likeliest first.
pub(super) struct Told {
    pub summary: String,
    pub ways_on: Vec<String>,
}

impl Position {
    pub fn of(view: View, due: &Due) -> Self {
        let state = view.state;
        let reached = match due {
            Due::Stop(Stop::Handoff | Stop::HandedOff) if state.is_built() => TaskType::Handoff,
            _ if state.is_built() || matches!(view.focus(), Some(Focus::Review(_))) => {
                TaskType::FinalVerification
            }
            _ => state.phase,
        };
        let is_a_part = matches!(due, Due::Stop(Stop::HandedOff)) && view.group().is_some();
        let (waits_for, readiness, told) = match due {
            Due::Stop(stop) if is_a_part => (None, Readiness::Ready, view.at_stop(*stop)),
            Due::Stop(stop) => (wait_of(*stop), readiness_at(*stop), view.at_stop(*stop)),
            _ => (None, Readiness::Ready, view.under_way(due, reached)),
        };
        let is_undecided = state.discovery.as_ref().is_some_and(|discovery| discovery.next.is_none());
        let phase = match due {
            Due::Stop(Stop::Retired | Stop::Reviewed | Stop::HandedOff) if !is_a_part => None,
            Due::Stop(Stop::Handoff) => Some(TaskType::Handoff),
            Due::Stop(Stop::Rejected) => Some(view.owner_of_the_defects()),
            Due::Stop(Stop::Answer) if is_undecided && state.phase == TaskType::Discovery => None,
            Due::Stop(Stop::Selection) => Some(TaskType::Planning),
            Due::Stop(Stop::Approval) => Some(TaskType::Implementation),
            _ => Some(reached),
        };
        let mut ways_on = told.ways_on.into_iter();
        let next = ways_on.next().unwrap_or_default();
        Self {
            waits_for,
            reached,
            phase,
            readiness,
            summary: told.summary,
            next,
            other_ways_on: ways_on.collect(),
        }
    }
}

fn wait_of(stop: Stop) -> Option<Wait> {
    match stop {
        Stop::ImpactReview => Some(Wait::ImpactReview),
        Stop::Recovery => Some(Wait::Recovery),
        Stop::Checks(_) => Some(Wait::Checks),
        Stop::Answer => Some(Wait::Answer),
        Stop::Selection => Some(Wait::Selection),
        Stop::Approval | Stop::ApprovalHere => Some(Wait::Approval),
        Stop::Budget => Some(Wait::Budget),
        Stop::Stage | Stop::Merge | Stop::Rejected => Some(Wait::Decision),
        Stop::Handoff => Some(Wait::Handoff),
        Stop::Retired | Stop::NoRepository | Stop::Reviewed | Stop::HandedOff => None,
    }
}

fn readiness_at(stop: Stop) -> Readiness {
    match stop {
        Stop::ImpactReview | Stop::Recovery | Stop::Budget | Stop::Checks(ChecksNeed::Mending) => {
            Readiness::Blocked
        }
        Stop::NoRepository | Stop::Stage | Stop::Merge | Stop::Rejected => Readiness::Blocked,
        Stop::Checks(_) | Stop::Answer | Stop::Selection => Readiness::Pending,
        // Planning has done its part. `awaitingApproval` says that the user has not.
        Stop::Approval | Stop::ApprovalHere | Stop::Handoff => Readiness::Ready,
        Stop::Retired | Stop::Reviewed | Stop::HandedOff => Readiness::Terminal,
    }
}

impl View<'_> {
    /// Each way on is a verb and its flags. Where a task goes on with `run`, a review goes on with `review`.
    pub(super) fn told(&self, summary: impl Into<String>, ways_on: &[(&str, impl AsRef<str>)]) -> Told {
        let command = |verb: &str, flags: &str| match self.focus() {
            Some(Focus::Review(branch)) if verb == "run" => {
                let head = shell_word(branch.head.name.as_ref().unwrap_or(&branch.head.commit));
                let flags = format!("--head {head} --base-ref {} {flags}", short_commit(&branch.fork));
                self.state.task.lifecycle_command("review", flags.trim_end())
            }
            _ => self.state.task.lifecycle_command(verb, flags),
        };
        Told {
            summary: summary.into(),
            ways_on: ways_on.iter().map(|(verb, flags)| command(verb, flags.as_ref())).collect(),
        }
    }

    fn under_way(&self, due: &Due, phase: TaskType) -> Told {
        let slots = self.state.slots();
        let done = slots.iter().filter(|slot| slot.finished().is_some()).count();
        let summary = match due {
            Due::Start => "It has not been run yet.".into(),
            Due::Work(Work::Command { .. }) => "The checks have yet to run on the base.".into(),
            Due::Work(Work::CompleteAmendment { .. }) => {
                "The amended plan is approved, and the brief has yet to move to the newer revision.".into()
            }
            Due::Work(Work::Stages { .. }) if slots.iter().any(|slot| slot.build.is_some()) => {
                format!("It is being built, with {done} of {} done.", count(slots.len(), "stage"))
            }
            Due::Work(Work::Stages { .. }) => "The plan is approved, and its stages are next.".into(),
            _ if phase == TaskType::FinalVerification => {
                "Final verification has yet to give its verdict.".into()
            }
            _ if self.state.open_run().is_some() => format!("The phase {phase} has begun."),
            _ => format!("The phase {phase} is next."),
        };
        self.told(summary, &[("run", "")])
    }

    fn at_stop(&self, stop: Stop) -> Told {
        let state = self.state;
        match stop {
            Stop::Retired | Stop::ImpactReview => self.of_the_pin(),
            Stop::Recovery => {
                let failed = state.failures.iter().map(|it| format!("{} failed at `{}` ({}).", it.worker, it.duty, it.cause));
                let has_failed_at = |duty| state.failures.iter().any(|failure| failure.duty == duty);
                let role = if has_failed_at(Duty::Implement) { "--executor SPEC" } else { "--editor SPEC" };
                let ways_on = [("task resolve", "--choice retry"), ("run", "--worker SPEC"), ("run", role)];
                self.told(text::join(failed, " "), &ways_on)
            }
            Stop::Checks(need) => self.of_the_checks(need),
            Stop::Answer => {
                let id = state.open_question().map(|it| it.id.to_string()).unwrap_or_default();
                let flags = format!("--question {id} --text 'ANSWER'");
                self.told("A question waits for your answer.", &[("task answer", &flags)])
            }
            Stop::Selection => {
                let offered = state.current_offer().map_or(0, |(_, offer)| offer.options.len());
                let summary = format!("Choose the direction to plan: it has {}.", count(offered, "option"));
                self.told(summary, &[("task select", "--option 1"), ("task resolve", "--choice retry --text 'WHAT TO OFFER INSTEAD'")])
            }
            Stop::Approval => {
                let plan = state.current_plan().map(|planned| &planned.plan);
                let stages = count(plan.map_or(0, |plan| plan.map.stages.len()), "stage");
                let objections = match plan.map_or(0, |plan| plan.objections().count()) {
                    0 => String::new(),
                    open => format!(", with {}", count(open, "open objection")),
                };
                let ways_on = [("plan approve", ""), ("plan show", ""), ("plan reject", "--text 'WHAT TO CHANGE'")];
                self.told(format!("A plan of {stages} waits for your approval{objections}."), &ways_on)
            }
            Stop::ApprovalHere => self.told(
                "The plan was approved elsewhere. Its commands run on this machine only once you approve it here.",
                &[("plan approve", ""), ("plan show", "")],
            ),
            Stop::Budget => {
                let enough = state.calls + super::forecast::remaining_calls(*self).max(1);
                let summary = format!("It has made {}, which is all that its budget allows.", count(state.calls as usize, "call"));
                self.told(summary, &[("run", &format!("--max-calls {enough}"))])
            }
            Stop::NoRepository => self.told(
                "The plan is approved, and its stages can only be built in a git repository that has a commit.",
                &[("run", ""), ("plan show", "")],
            ),
            Stop::Stage => self.of_blocked_stages(),
            Stop::Merge => self.of_a_failed_merge(),
            Stop::Rejected => self.of_a_rejection(),
            Stop::Reviewed | Stop::Handoff | Stop::HandedOff => self.of_an_acceptance(stop),
        }
    }

    fn of_the_pin(&self) -> Told {
        let (Some(standing), Some(pin)) = (&self.outside.standing, self.state.pin()) else {
            return self.told("", &[("run", "")]);
        };
        let reason = one_line(standing.reason.as_deref().unwrap_or_default());
        let summary = match standing.state {
            LinkState::Retired => format!("The follow-up is retired: {reason}"),
            LinkState::Unknown => format!("The brief's pin cannot be checked. {reason}"),
            _ => format!(
                "A newer revision of {} affects this task. Adopt it, and the plan is amended; or keep the brief.",
                pin.task.name()
            ),
        };
        let show_links = Step::ShowLinks.of(&pin.task).command();
        let ways_on = match standing.state {
            // A remedy may write over the user's edits, so they see the choices first.
            LinkState::Unknown | LinkState::Retired => vec![show_links],
            _ => {
                let impact =
                    pin.task.command("impact", format!("--follow-up {}", shell_word(pin.follow_up.as_str())));
                standing.next.iter().cloned().chain([impact]).collect()
            }
        };
        Told { summary, ways_on }
    }

    fn of_the_checks(&self, need: ChecksNeed) -> Told {
        let (name_them, have_none) = (("run", "--check 'COMMAND'"), ("run", "--no-checks"));
        match need {
            ChecksNeed::Confirmation if baseline::offered(self.state, self.machine).is_empty() => {
                self.told("No check was proposed. Name the command that runs the project's tests.", &[name_them, have_none])
            }
            ChecksNeed::Confirmation => self.told(
                "The project's checks wait for your confirmation. Nothing runs before that.",
                &[("run", "--accept-checks"), name_them, have_none],
            ),
            ChecksNeed::ConsentToNoSandbox if self.state.phase == TaskType::Implementation => self.told(
                "This machine has no sandbox, so the executor and the commands would run with all your rights. `okstra doctor` says how to get one.",
                &[("run", "--no-sandbox")],
            ),
            ChecksNeed::ConsentToNoSandbox => self.told(
                "This machine has no sandbox, so the checks would run with all your rights. `okstra doctor` says how to get one.",
                &[("run", "--no-sandbox"), have_none],
            ),
            ChecksNeed::Mending => {
                let failures = baseline::failures(self.state);
                let commands = text::join(failures.iter().map(|run| text::code(&run.of.command)), " and ");
                let mut ways_on = vec![("run", ""), name_them, ("run", "--setup 'COMMAND'"), ("run", "--base-ref REF")];
                if failures.iter().all(|run| run.of.role != CommandRole::Setup) {
                    ways_on.push(("task resolve", "--choice allow"));
                }
                self.told(format!("On the base, before any change, {commands} failed."), &ways_on)
            }
        }
    }
}
