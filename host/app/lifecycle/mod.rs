//! Does for a task what the component says is due, and carries the user's decisions to it. Every front uses it.

mod calls;
mod cleaning;
mod commands;
mod commits;
mod handoff;
mod lanes;
mod locks;
mod machine;
pub mod project_settings;
mod relay;
mod repeats;
mod request;
mod work;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

pub use self::cleaning::Cleaned;
pub use self::locks::WHILE_RUNNING;
use self::project_settings::ProjectSettings;
pub use self::request::Flags;
pub use self::work::{Going, StageChoice};
use super::runs::{self, NotedPhases};
use super::worktree::repository::Repository;
use super::worktree::{self, Worktrees};
use crate::base::error::{Error, Result, Warn};
use crate::base::{disk, text};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::home::checkouts::CheckoutFile;
use crate::model::lifecycle::{
    ApprovedPlan, Base, Decided, Focus, ForeignBranch, Machine, Request, ResolveChoice, Shown, TaskStatus,
    Work,
};
use crate::workers::ChosenSandbox;

/// One task on this machine.
pub struct Lifecycle<'a> {
    pub task: Task,
    warn: Warn<'a>,
    home: PathBuf,
    file: CheckoutFile,
    /// An error says why the task can have no worktree.
    repository: Result<Repository>,
    head: Result<Base>,
    settings: ProjectSettings,
    focus: Option<Focus>,
    shown: Shown,
    shared: Shared,
}

/// What one command finds out or does only once, however many stages it builds.
#[derive(Clone, Default)]
struct Shared {
    sandbox: ChosenSandbox,
    noted_phases: Arc<Mutex<NotedPhases>>,
}

/// The store in such a worktree is an old copy, if it has one at all.
fn refuse_a_worktree_of_okstra(project: &Project) -> Result<()> {
    let worktrees = disk::home()?.join(worktree::FOLDER).canonicalize();
    if worktrees.is_ok_and(|worktrees| project.root.starts_with(worktrees)) {
        return Err(Error::new("no-project", "This folder is a worktree that okstra made for a task.")
            .hint("Run this in your own checkout, or name that with --project-root DIR."));
    }
    Ok(())
}

impl<'a> Lifecycle<'a> {
    /// The named task, or else the project's only one.
    pub fn open(project: &Project, typed: Option<&str>, warn: Warn<'a>) -> Result<Self> {
        refuse_a_worktree_of_okstra(project)?;
        Self::of(project.task_to_run(typed, &Request::default())?, warn)
    }

    pub fn of(task: Task, warn: Warn<'a>) -> Result<Self> {
        let (home, root) = (disk::home()?, &task.project.root);
        let repository = Repository::around(root);
        Ok(Self {
            warn,
            file: CheckoutFile::of(&home, root, repository.as_ref().ok().map(|it| it.git_folder.as_path())),
            head: repository.as_ref().map_err(Clone::clone).and_then(Repository::head),
            repository,
            settings: ProjectSettings::read(root),
            focus: None,
            shown: Shown::default(),
            shared: Shared::default(),
            home,
            task,
        })
    }

    /// Every later call is about this part of the task.
    pub fn focused(self, focus: Focus) -> Self {
        Self { focus: Some(focus), ..self }
    }

    /// A decision then counts only while the task is as the user saw it.
    pub fn having_shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    /// Starts a task or takes new flags for one. It makes no call. The flags may put a review or a group in focus.
    pub fn start(
        project: &Project,
        typed: Option<&str>,
        flags: &Flags,
        warn: Warn<'a>,
    ) -> Result<(Self, TaskStatus)> {
        refuse_a_worktree_of_okstra(project)?;
        let request = flags.request(project)?;
        let group = (!flags.verified_stages.is_empty()).then(|| Focus::Group(flags.verified_stages.clone()));
        let focus = request.review.clone().map(Focus::Review).or(group);
        let (lifecycle, status) = loop {
            let lifecycle =
                Self { focus: focus.clone(), ..Self::of(project.task_to_run(typed, &request)?, warn)? };
            match lifecycle.decide(|machine| lifecycle.task.start(&request, machine)) {
                // Another command has just taken the name that was chosen for the description.
                Err(error) if error.code == "task-taken" && typed.is_none() && request.about.is_some() => {
                    if project.task_to_run(None, &request)?.key == lifecycle.task.key {
                        return Err(error);
                    }
                }
                decided => break (lifecycle, decided?.status),
            }
        };
        lifecycle.settings.problems.iter().chain(&lifecycle.settings.notes).for_each(|told| warn(told));
        if let Some(branch) = &request.review {
            lifecycle.warn_of_uncommitted_work(branch);
        }
        let has_no_commit =
            request.review.is_none() && (status.base.is_none() || lifecycle.repository.is_err());
        if let Some(error) = lifecycle.head.as_ref().err().filter(|_| has_no_commit) {
            warn(&format!(
                "{error} So workers read your own files, no check runs, and a plan can be made but not built. {}",
                error.hints.join(" ")
            ));
        }
        Ok((lifecycle, status))
    }

    fn warn_of_uncommitted_work(&self, reviewed: &ForeignBranch) {
        let is_checked_out = self.head.as_ref().is_ok_and(|head| head.commit == reviewed.head.commit);
        let files =
            self.repository.iter().filter(|_| is_checked_out).map(Repository::uncommitted_files).sum();
        if files > 0 {
            let files = text::count(files, "file");
            (self.warn)(&format!(
                "Your checkout has uncommitted work in {files}. Only the commit is reviewed."
            ));
        }
    }

    /// Takes further flags for this task, as a prompt gives them.
    pub fn adjust(&self, flags: &Flags) -> Result<Decided> {
        let mut request = flags.request(&self.task.project)?;
        if let Some(Focus::Review(branch)) = &self.focus {
            request.review.get_or_insert(branch.clone());
        }
        self.decide(|machine| self.task.start(&request, machine))
    }

    fn repository(&self) -> Result<&Repository> {
        self.repository.as_ref().map_err(Clone::clone)
    }

    fn worktrees(&self) -> Result<Worktrees<'_>> {
        let (task, repository) = (&self.task.key, self.repository()?);
        Ok(Worktrees { task, repository, file: &self.file, home: &self.home, warn: self.warn })
    }

    fn note_phases(&self, status: &TaskStatus) {
        let mut noted = self.shared.noted_phases.lock().unwrap_or_else(PoisonError::into_inner);
        noted.note(&self.task, &status.runs, self.warn);
    }

    /// What a review with these flags would judge. It records nothing.
    pub fn foreign_branch(&self, head: &str, base_ref: Option<&str>) -> Result<ForeignBranch> {
        self.repository()?.foreign_branch(head, base_ref)
    }

    /// Makes a call that records what the user says, and stores the permits that it answers.
    fn decide(&self, call: impl Fn(&Machine) -> Result<Decided>) -> Result<Decided> {
        self.decide_as(call, |decided| decided)
    }

    fn decide_as<T>(&self, call: impl Fn(&Machine) -> Result<T>, part: fn(&T) -> &Decided) -> Result<T> {
        let machine = self.machine()?;
        let answer = call(&machine)?;
        let decided = part(&answer);
        if decided.permits != machine.permits {
            self.file.change(|known| {
                // Another command may have stored permits since ours were read. The call is then sent again with those,
                // which records nothing new and answers with both commands' permits.
                known.permits = if known.permits == machine.permits {
                    decided.permits.clone()
                } else {
                    part(&call(&Machine { permits: known.permits.clone(), ..machine.clone() })?)
                        .permits
                        .clone()
                };
                Ok(())
            })?;
        }
        decided.warnings.iter().for_each(|warning| (self.warn)(warning));
        self.note_phases(&decided.status);
        Ok(answer)
    }

    pub fn status(&self) -> Result<TaskStatus> {
        self.task.task_status(&self.machine()?)
    }

    pub fn report(&self) -> Result<crate::model::lifecycle::TaskReport> {
        self.task.task_report(&self.machine()?)
    }

    pub fn answer(&self, question: &str, text: &str) -> Result<Decided> {
        self.decide(|machine| self.task.answer_question(question, text, machine))
    }

    pub fn select(&self, number: u32) -> Result<Decided> {
        self.decide(|machine| self.task.select_option(number, machine))
    }

    pub fn reject(&self, text: &str) -> Result<Decided> {
        self.decide(|machine| self.task.reject(text, machine))
    }

    pub fn resolve(&self, choice: ResolveChoice, text: Option<&str>, stage: Option<u32>) -> Result<Decided> {
        self.decide(|machine| self.task.resolve(choice, text, stage, machine))
    }

    /// `kind` is `requirement` or `defect`.
    pub fn waive(&self, kind: &str, id: &str, reason: &str) -> Result<Decided> {
        self.decide(|machine| self.task.waive(kind, id, reason, machine))
    }

    /// `digest` is that of the plan which the user was shown. The approval of an amended plan also moves the brief.
    pub fn approve(&self, digest: Option<&str>) -> Result<ApprovedPlan> {
        let mut approved = self.decide_as(|machine| self.task.approve(digest, machine), |it| &it.decided)?;
        runs::note_end(&self.task, &approved.run.run.name, true, self.warn);
        if let Some(Work::CompleteAmendment { discussion, follow_up }) = approved.work.take() {
            // The approval stands either way, and `run` tries again.
            if let Err(error) = self.complete_amendment(&discussion, &follow_up) {
                (self.warn)(&format!(
                    "The brief has not moved to the newer revision. {error} {}",
                    error.hints.join(" ")
                ));
            }
            approved.decided.status = self.status()?;
        }
        Ok(approved)
    }
}
