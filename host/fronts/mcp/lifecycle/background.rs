//! What the server does in each task between calls. Building takes far longer than a client waits for an answer, so
//! the work belongs to the server, and ends with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use super::job::{Following, Job};
use crate::app::dispatch::Observer;
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::base::error::{Error, Result};
use crate::client::task::Task;
use crate::model::TaskKey;
use crate::model::lifecycle::{Focus, ForeignBranch};

/// How much of a task the work is about.
#[derive(Clone, Default, PartialEq)]
pub enum Part {
    #[default]
    Whole,
    /// It is built, and not verified.
    Stage(u32),
    /// They are built and verified as a group.
    Stages(Vec<u32>),
    /// A branch whose review the user has agreed to.
    Review(ForeignBranch),
}

impl Part {
    pub fn of_stages(stages: &[u32]) -> Self {
        let mut stages = stages.to_vec();
        stages.sort_unstable();
        stages.dedup();
        if stages.is_empty() { Self::Whole } else { Self::Stages(stages) }
    }

    /// A single stage is shown among the others, so that the lead sees what is left.
    pub fn focus<'a>(&self, lifecycle: Lifecycle<'a>) -> Lifecycle<'a> {
        match self {
            Self::Whole | Self::Stage(_) => lifecycle,
            Self::Stages(stages) => lifecycle.focused(Focus::Group(stages.clone())),
            Self::Review(branch) => lifecycle.focused(Focus::Review(branch.clone())),
        }
    }
}

/// What a call has asked for.
#[derive(Clone, Default, PartialEq)]
pub struct Order {
    pub part: Part,
    pub jobs: Option<u32>,
    pub flags: Flags,
}

impl Order {
    pub fn of(part: Part) -> Self {
        Self { part, ..Self::default() }
    }

    /// Whether it asks for nothing that the earlier order did not.
    pub fn joins(&self, earlier: &Self) -> bool {
        let has_no_flags = self.flags == Flags::default();
        (has_no_flags || self.flags == earlier.flags)
            && (self.part == earlier.part || (has_no_flags && self.part == Part::Whole))
            && self.jobs.is_none_or(|_| self.jobs == earlier.jobs)
    }
}

/// The last order in a task. Its other tools answer about the same part, until the next order.
#[derive(Clone, Default)]
pub struct Course {
    pub order: Order,
    pub job: Option<Arc<Job>>,
}

impl Course {
    pub fn is_working(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.is_working())
    }
}

struct Entry {
    root: PathBuf,
    task: TaskKey,
    course: Course,
}

impl Entry {
    fn is_of(&self, task: &Task) -> bool {
        self.task == task.key && self.root == task.project.root
    }
}

#[derive(Default)]
struct State {
    entries: Vec<Entry>,
    threads: Vec<JoinHandle<()>>,
    is_closed: bool,
}

impl State {
    fn set(&mut self, task: &Task, course: Course) -> Result<()> {
        if self.entries.iter().any(|entry| entry.is_of(task) && entry.course.is_working()) {
            return Err(at_work(task));
        }
        self.entries.retain(|entry| !entry.is_of(task));
        self.entries.push(Entry { root: task.project.root.clone(), task: task.key.clone(), course });
        Ok(())
    }
}

pub fn at_work(task: &Task) -> Error {
    Error::new("at-work", format!("{} is still at work, so nothing has changed.", task.key.shown()))
}

#[derive(Default)]
pub struct Background {
    state: Mutex<State>,
    choosing: Mutex<()>,
}

impl Background {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A call holds it while it chooses between joining and beginning, so that of two at once the second joins.
    pub(super) fn turn_to_choose(&self) -> MutexGuard<'_, ()> {
        self.choosing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn course_of(&self, task: &Task) -> Course {
        let state = self.state();
        state.entries.iter().find(|entry| entry.is_of(task)).map(|it| it.course.clone()).unwrap_or_default()
    }

    /// Makes this the task's part, and begins no work.
    pub(super) fn turn_to(&self, task: &Task, part: Part) -> Result<()> {
        self.state().set(task, Course { order: Order::of(part), job: None })
    }

    /// `work` gets the task with the order's part in focus.
    pub(super) fn begin(
        &self,
        task: &Task,
        order: Order,
        work: impl FnOnce(&Lifecycle, &Job) -> Result<()> + Send + 'static,
    ) -> Result<(Arc<Job>, Following)> {
        let (job, part, mut state) = (Arc::new(Job::default()), order.part.clone(), self.state());
        if state.is_closed {
            return Err(Error::interrupted());
        }
        state.set(task, Course { order, job: Some(job.clone()) })?;
        let (following, task, own) = (job.follow(), task.clone(), job.clone());
        state.threads.retain(|thread| !thread.is_finished());
        state.threads.push(std::thread::spawn(move || {
            let warn = |warning: &str| own.note(warning);
            let ending =
                catch_unwind(AssertUnwindSafe(|| work(&part.focus(Lifecycle::of(task, &warn)?), &own)));
            own.finish(ending.unwrap_or_else(|_| Err(Error::new("io", "The work did not finish."))));
        }));
        Ok((job, following))
    }

    /// Ends all work, and waits until no worker or command is left.
    pub fn close(&self) {
        let mut state = self.state();
        state.is_closed = true;
        state.entries.iter().filter_map(|entry| entry.course.job.as_ref()).for_each(|job| job.cancel());
        state.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
