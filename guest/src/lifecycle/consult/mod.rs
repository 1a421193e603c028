//! The calls of an open run. They are derived from the ledgers each time: either some are still owed, or their
//! replies give the records that come next.

mod analysis;
mod building;
mod editor;
mod planning;
mod rosters;

use super::due::Inquiry;
use super::session::Session;
use super::state::{Lifecycle, Run};
use super::view::View;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::engine::ledger::{LedgerOf, RunFolder};
use crate::model::lifecycle::{Claim, Duty, LifecycleEvent, PhaseRun, Plan, Reply, Settings, Site, StageMap};
use crate::model::{Finding, Member, MergedFinding, TaskType};
use crate::store::io::{self, Folder};

/// What one call is about, which is all that its instruction needs beside the task's state.
#[derive(Clone)]
pub enum Subject {
    Research,
    Merge(Vec<Finding>),
    VerifyFindings {
        round: u32,
        findings: Vec<MergedFinding>,
    },
    Critique(Vec<Claim>),
    Discover,
    Diagnose,
    Options,
    Plan,
    Amend(Box<Plan>),
    /// `earlier` is the plan that the verifier objected to.
    VerifyPlan {
        map: StageMap,
        note: Option<String>,
        earlier: Option<Box<Plan>>,
    },
    Implement(String),
    ReviewStage(String),
    ReviewAll(String),
}

pub struct Invocation {
    pub subject: Subject,
    /// It has no reply. It may have failed for good.
    pub ledger: LedgerOf<Duty>,
}

/// Records with their authors.
pub type Batch = Vec<(String, LifecycleEvent)>;

pub enum Consulted {
    Owed(Vec<Invocation>),
    Concluded(Batch),
}

/// Why a consultation goes no further. With it, each step can be written as if its replies were there.
enum Halt {
    Owed(Vec<Invocation>),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type Step<T> = Result<T, Halt>;

struct Consultation<'a> {
    session: &'a Session<'a>,
    state: &'a Lifecycle,
    settings: &'a Settings,
    run: &'a PhaseRun,
    runs: RunFolder,
}

pub fn run_folder(task_folder: &Folder, state: &Lifecycle, phase: TaskType) -> RunFolder {
    RunFolder::of(task_folder, phase).forgiving(state.forgiven.clone())
}

impl Inquiry {
    pub fn run<'a>(&self, state: &'a Lifecycle) -> Option<&'a Run> {
        match self {
            Self::Phase => state.open_run(),
            Self::Implement(owner) | Self::ReviewStage(owner) | Self::ReviewAll(owner) => {
                state.run(state.run_of_owner(owner)?)
            }
        }
    }

    /// None for the task's own worktree.
    pub fn site(&self, view: View) -> Option<Site> {
        let (worktree, stage, diff_from, tree) = match self {
            Self::Phase => return None,
            Self::Implement(key) | Self::ReviewStage(key) => {
                let build = view.state.build(key)?;
                let tree =
                    build.trees().filter(|_| matches!(self, Self::ReviewStage(_))).map(|it| it.new.clone());
                (&build.begun.worktree, Some(build.stage.id), &build.begun.start.commit, tree)
            }
            Self::ReviewAll(name) => {
                let target = &view.state.verification(name)?.begun.target;
                (name, None, &target.base, Some(target.head.tree.clone()))
            }
        };
        let diff_from = tree.as_ref().map(|_| diff_from.clone());
        Some(Site { worktree: worktree.clone(), stage, confined: view.is_confined(), diff_from, tree })
    }
}

/// Nothing is owed where no run is open.
pub fn consult(session: &Session, inquiry: &Inquiry) -> Result<Consulted> {
    let state = &session.state;
    let Some((run, settings)) = inquiry.run(state).map(|run| &run.begun).zip(state.settings.as_ref()) else {
        return Ok(Consulted::Owed(Vec::new()));
    };
    let runs = run_folder(&session.folder, state, run.phase);
    let consultation = Consultation { session, state, settings, run, runs };
    let concluded = match inquiry {
        Inquiry::Phase => consultation.conclude(),
        Inquiry::Implement(key) => consultation.implementation(key),
        Inquiry::ReviewStage(key) => consultation.review_of_a_stage(key),
        Inquiry::ReviewAll(name) => consultation.final_reviews(name),
    };
    match concluded {
        Ok(batch) => Ok(Consulted::Concluded(batch)),
        Err(Halt::Owed(invocations)) => Ok(Consulted::Owed(invocations)),
        Err(Halt::Error(error)) => Err(error),
    }
}

impl Subject {
    fn duty(&self) -> Duty {
        match self {
            Self::Research => Duty::Research,
            Self::Merge(_) => Duty::Merge,
            Self::VerifyFindings { .. } | Self::VerifyPlan { .. } => Duty::Verify,
            Self::Critique(_) => Duty::Critique,
            Self::Discover => Duty::Discover,
            Self::Diagnose => Duty::Diagnose,
            Self::Options => Duty::Options,
            Self::Plan | Self::Amend(_) => Duty::Plan,
            Self::Implement(_) => Duty::Implement,
            Self::ReviewStage(_) | Self::ReviewAll(_) => Duty::Review,
        }
    }
}

impl Invocation {
    /// A member's id stays when the user gives it another model, so a further attempt takes today's member.
    fn of(subject: Subject, ledger: LedgerOf<Duty>, worker: &Member) -> Self {
        Self { subject, ledger: LedgerOf::<Duty> { worker: worker.clone(), ..ledger } }
    }
}

impl Consultation<'_> {
    fn conclude(&self) -> Step<Batch> {
        if let Some(analysis) = self.analysis()? {
            return Ok(vec![(super::session::OKSTRA.into(), LifecycleEvent::Analysed(analysis))]);
        }
        match self.run.phase {
            TaskType::Discovery => self.discovery(),
            TaskType::ErrorAnalysis => self.diagnosis(),
            TaskType::OptionSelection => self.options(),
            TaskType::Planning => self.planning(),
            other => {
                Err(Error::damaged(format!("The log begins a run of {other}, which has no calls.")).into())
            }
        }
    }

    /// A stem that changes with what is asked about, so that a reply is never taken for that to something else.
    fn stem_for(&self, name: &str, asked: &impl serde::Serialize) -> String {
        format!("{}-{name}{}", self.run.stem, text::short_digest(&text::digest(io::compact(asked)), 6))
    }

    /// Each worker's reply, in their order, once all have replied.
    fn ask_each(&self, stem: &str, subject: &Subject, workers: &[&Member]) -> Step<Vec<Reply>> {
        let (mut replies, mut owed) = (Vec::new(), Vec::new());
        for worker in workers {
            let mut ledger = self.runs.ledger(stem, subject.duty(), worker)?;
            match ledger.reply.take() {
                Some(reply) => replies.push(reply),
                None => owed.push(Invocation::of(subject.clone(), ledger, worker)),
            }
        }
        if owed.is_empty() { Ok(replies) } else { Err(Halt::Owed(owed)) }
    }

    fn ask(&self, stem: &str, subject: &Subject, worker: &Member) -> Step<Reply> {
        Ok(self.ask_each(stem, subject, &[worker])?.remove(0))
    }

    /// For a ledger whose reply is of another duty, which only an edit can bring about.
    fn misfit(&self) -> Halt {
        let ledgers = self.runs.ledger_path(&format!("{}-*", self.run.stem));
        Error::damaged(format!("One of {ledgers} holds the reply to another duty."))
            .hint("Restore it from git.")
            .into()
    }
}
