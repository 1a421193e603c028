//! The `run` and `stop` tools. `run` takes no flag that stands for the user's consent.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::CallToolResponse;

use super::answers::{self, Standing};
use super::background::{Order, Part, at_work};
use super::job::{Following, Job};
use super::opening::{TaskName, Tasks, Which, inside_the_project};
use crate::app::dispatch::Observer;
use crate::app::lifecycle::{Flags, Going, Lifecycle, StageChoice};
use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::fronts::mcp::calls::{ToolCall, arguments};
use crate::fronts::mcp::inputs::given;
use crate::fronts::mcp::progress::{Relay, with_progress};
use crate::fronts::wording::lifecycle as wording;

/// Clients that are built on the official SDKs give up on a call after a minute.
const USUAL_WAIT_SECONDS: u32 = 45;
const LONGEST_WAIT_SECONDS: u32 = 600;

arguments! {
    pub struct Run {
        /// A follow-up, which finds its own brief; a task to resume; or a name for a new one.
        #[serde(default)]
        task: TaskName,
        /// A brief's path from the project's root.
        brief: Option<String>,
        /// What to do, in the user's words, for work that has had no discussion. With fixCycle, the bug.
        about: Option<String>,
        /// One to five analysers, each as NAME[:MODEL]. Leave this and the other roles out unless the user names them.
        #[serde(default)]
        workers: Vec<String>,
        /// The worker that writes the options and the plan.
        editor: Option<String>,
        /// The worker that builds the stages.
        executor: Option<String>,
        /// The worker that looks for what the analysis has missed, `auto` or `none`.
        critic: Option<String>,
        /// Sets or lowers the limit on the task's calls in all. Only raise_budget raises it.
        max_calls: Option<u32>,
        /// At the user's wish, skips to this phase or goes back to it: requirements-discovery, error-analysis, implementation-option-selection, implementation-planning or final-verification.
        from: Option<String>,
        /// The kind of work, which names the branch: bugfix, feature, refactor, ops or improvement.
        category: Option<String>,
        /// Takes back the user's consent to running commands without a sandbox.
        #[serde(default)]
        require_sandbox: bool,
        /// Enters a task again after its hand-off, to fix the bug in about.
        #[serde(default)]
        fix_cycle: bool,
        /// Builds only this stage.
        stage: Option<u32>,
        /// Builds and verifies only these stages, with all that they depend on, for a hand-off of their own.
        #[serde(default)]
        stages: Vec<u32>,
        /// The commit from review_branch's nextArguments.
        review: Option<String>,
        /// How many independent stages are built side by side; by default 1.
        jobs: Option<u32>,
        /// How long this call follows the work: by default 45, and at most 600.
        wait_seconds: Option<u32>,
    }
}

/// The work that a call has begun or joined.
struct Followed {
    task: Task,
    job: Arc<Job>,
    following: Following,
}

impl Run {
    fn flags(&self, project: &Project) -> Result<Flags> {
        let owned = |text: &Option<String>| given(text).map(String::from);
        Ok(Flags {
            brief: given(&self.brief).map(|path| inside_the_project(project, path)).transpose()?,
            about: owned(&self.about),
            workers: self.workers.clone(),
            editor: owned(&self.editor),
            executor: owned(&self.executor),
            critic: owned(&self.critic),
            max_calls: self.max_calls,
            from: owned(&self.from),
            category: owned(&self.category),
            sandbox: self.require_sandbox.then_some(true),
            fix_cycle: self.fix_cycle,
            ..Flags::default()
        })
    }

    /// `current` is the task's part so far, which is where the user's consent to a review is kept.
    fn part(&self, current: &Part) -> Result<Part> {
        match (self.stage, Part::of_stages(&self.stages), given(&self.review)) {
            (None, part, None) => Ok(part),
            (Some(stage), Part::Whole, None) => Ok(Part::Stage(stage)),
            (None, Part::Whole, Some(commit)) => match current {
                Part::Review(branch) if branch.head.commit == commit => Ok(current.clone()),
                _ => Err(Error::new(
                    "review-not-agreed",
                    "The user has not agreed to a review of that commit.",
                )),
            },
            _ => Err(Error::usage("Give at most one of stage, stages and review.")),
        }
    }

    /// None for a task that is new, or that only its brief or description names.
    fn known_task(&self, tasks: &Tasks) -> Option<Task> {
        let is_described = given(&self.brief).or(given(&self.about)).is_some() && !self.fix_cycle;
        if is_described && self.task.typed().is_none() { None } else { tasks.find(&self.task).ok() }
    }

    fn join_or_begin(&self, tasks: &Tasks, relay: &Relay) -> Result<Followed> {
        if self.jobs == Some(0) {
            return Err(Error::usage("jobs must be at least 1."));
        }
        let _turn = tasks.background.turn_to_choose();
        let known = self.known_task(tasks);
        let course = known.as_ref().map(|task| tasks.background.course_of(task)).unwrap_or_default();
        let order = Order {
            part: self.part(&course.order.part)?,
            jobs: self.jobs,
            flags: self.flags(&tasks.project)?,
        };
        if let Some(joined) = known.map(|task| join(tasks, task, &order)).transpose()?.flatten() {
            return Ok(joined);
        }
        let task = self.start(&tasks.project, &order, relay)?;
        join(tasks, task.clone(), &order)?.map_or_else(|| begin(tasks, task, order), Ok)
    }

    /// Records what the order says about the task. It makes no call.
    fn start(&self, project: &Project, order: &Order, relay: &Relay) -> Result<Task> {
        // The limit waits until the task, and the limit that it has, are known.
        let mut flags = Flags { max_calls: None, ..order.flags.clone() };
        match &order.part {
            Part::Whole | Part::Stage(_) => {}
            Part::Stages(stages) => flags.verified_stages = stages.clone(),
            Part::Review(branch) => {
                flags.review_head = Some(branch.head.commit.clone());
                flags.base_ref = Some(branch.fork.clone());
            }
        }
        let warn = |warning: &str| relay.note(warning);
        let (lifecycle, mut status) = Lifecycle::start(project, self.task.typed(), &flags, &warn)?;
        match (self.max_calls, status.max_calls) {
            (Some(wanted), Some(limit)) if wanted > limit => {
                warn(&format!(
                    "The limit stays at {limit} calls. Only the user raises it, through raise_budget."
                ));
            }
            (Some(wanted), limit) if limit != Some(wanted) => {
                status = lifecycle.adjust(&Flags { max_calls: Some(wanted), ..Flags::default() })?.status;
            }
            _ => {}
        }
        let forecast = match order.part {
            Part::Review(_) => wording::forecast_up_to("the verdict", &status),
            _ => wording::forecast(&status),
        };
        forecast.inspect(|forecast| relay.announce(forecast));
        Ok(lifecycle.task.clone())
    }

    fn follow(self, tasks: &Tasks, relay: &Relay, call_is_cancelled: &AtomicBool) -> Result<Standing> {
        let seconds = self.wait_seconds.unwrap_or(USUAL_WAIT_SECONDS).min(LONGEST_WAIT_SECONDS);
        let Followed { task, job, following } = self.join_or_begin(tasks, relay)?;
        following.wait(Duration::from_secs(seconds.into()), call_is_cancelled, |line| relay.announce(line));
        // Nobody reads this call's answer, so the ending and the notes are left for the next.
        if call_is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::interrupted());
        }
        let ending = job.tell_ending();
        // Later answers would otherwise go on naming the stage that the plan lacks.
        if ending.as_ref().is_err_and(|error| error.code == "no-such-stage") {
            tasks.background.turn_to(&task, Part::Whole)?;
        }
        ending.and_then(|()| tasks.standing(&task))
    }
}

/// None where the order needs work of its own, and none is under way.
fn join(tasks: &Tasks, task: Task, order: &Order) -> Result<Option<Followed>> {
    let course = tasks.background.course_of(&task);
    match course.job.filter(|job| job.can_be_joined()) {
        Some(job) if order.joins(&course.order) => Ok(Some(Followed { task, following: job.follow(), job })),
        Some(job) if job.is_working() => Err(at_work(&task)),
        _ => Ok(None),
    }
}

fn begin(tasks: &Tasks, task: Task, order: Order) -> Result<Followed> {
    let going = Going {
        jobs: order.jobs.unwrap_or(1) as usize,
        stage: if let Part::Stage(id) = order.part { Some(StageChoice::Id(id)) } else { None },
        ..Going::default()
    };
    let go_on =
        move |lifecycle: &Lifecycle, job: &Job| lifecycle.go_on(&going, job, &job.cancelled).map(drop);
    let (job, following) = tasks.background.begin(&task, order, go_on)?;
    Ok(Followed { task, job, following })
}

pub async fn run(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let background = call.service.background.clone();
    let follow = |run: Run, project: &Project, relay: &Relay, cancelled: &AtomicBool| {
        run.follow(&Tasks { project: project.clone(), background }, relay, cancelled)
    };
    let (mut standing, mut notes) = with_progress(call, follow).await?;
    notes.append(&mut standing.notes);
    Ok(answers::answered(Standing { notes, ..standing }))
}

pub fn stop(Which { task }: Which, tasks: &Tasks) -> Result<Standing> {
    let task = tasks.find(&task)?;
    if let Some(job) = tasks.background.course_of(&task).job {
        job.cancel();
        job.follow().wait(Duration::from_secs(USUAL_WAIT_SECONDS.into()), &AtomicBool::new(false), |_| {});
        job.tell_ending().or_else(|error| if error.code == "interrupted" { Ok(()) } else { Err(error) })?;
    }
    tasks.standing(&task)
}
