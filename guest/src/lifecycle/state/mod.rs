//! What a lifecycle's records add up to.

pub mod build;
mod fixes;
mod planning;
pub mod slots;
mod steps;
pub mod verification;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use self::build::Build;
use self::fixes::Fix;
use self::slots::Assignment;
use self::verification::Verification;
use crate::base::text;
use crate::model::lifecycle::{
    Analysis, Base, Brief, CallFailure, Category, Checks, ChecksSource, ChosenChecks, CommandRun, Commit,
    Diagnosis, Direction, Discovery, ForeignBranch, Handoff, LifecycleEvent, Merge, Options, PhaseRun,
    PhaseState, Plan, Question, Resolution, Roster, Settings, Waiver,
};
use crate::model::{BriefPin, Id, Origin, TaskKey, TaskType};
use crate::store::table::Table;

pub struct Lifecycle {
    pub task: TaskKey,
    /// None until the task is started.
    pub brief: Option<Brief>,
    pub settings: Option<Settings>,
    pub base: Option<Base>,
    pub branch: Option<String>,
    pub checks: Option<ChosenChecks>,
    /// The latest result of each command. A retry forgets those that failed.
    pub command_runs: Vec<CommandRun>,
    /// The checks that may fail on the base.
    pub allowed_checks: Vec<String>,

    /// The phase that is in progress, or else the next to begin.
    pub phase: TaskType,
    /// The phase that it was last rerouted to.
    pub sent_to: Option<TaskType>,
    pub runs: Vec<Run>,
    pub calls: u32,
    pub is_over_budget: bool,
    /// Those that wait for the user.
    pub failures: Vec<CallFailure>,
    /// For each invocation that may try again, how many of its attempts no longer count.
    pub forgiven: BTreeMap<String, usize>,
    pub last_resolution: Option<Resolution>,

    pub analysis: Option<Analysis>,
    pub discovery: Option<Discovery>,
    pub diagnosis: Option<Diagnosis>,
    pub exchanges: Vec<Exchange>,
    questions_asked: u32,
    pub offers: Table<Options>,
    has_current_offer: bool,
    /// The number of an option of the current offer.
    pub selected: Option<usize>,
    pub dead_ends: Vec<DeadEnd>,
    pub plans: Vec<Planned>,
    has_current_plan: bool,
    /// What the user has told the workers when they rejected a plan or resolved a block, the latest last.
    pub directives: Vec<String>,

    pub builds: Vec<Build>,
    /// Those of the current plan's stages. Each takes a digest, and one status asks for them a dozen times.
    assignments: OnceCell<Vec<Assignment>>,
    pub merges: Vec<Merge>,
    /// The user's own, after git has refused okstra's.
    pub merge_message: Option<String>,
    /// The commit of the whole task that was last verified, and the builds that it holds.
    pub tip: Option<Commit>,
    pub integrated: BTreeSet<String>,
    pub verifications: Vec<Verification>,
    /// The rejected verification whose findings the next plan is to mend.
    pub mending: Option<String>,
    pub waivers: Vec<Waiver>,
    pub handoffs: Vec<Handoff>,
    pub fix_cycles: Vec<Fix>,
    /// What was last reviewed, for a task that has only ever been used for that.
    pub only_reviews: Option<ForeignBranch>,
}

/// One run of a phase, with what its manifest says.
pub struct Run {
    pub begun: PhaseRun,
    pub at: String,
    pub settings: Option<Settings>,
    pub pin: Option<BriefPin>,
    pub state: PhaseState,
    /// The invocations of models that have begun and have not failed for good.
    pub invocations: BTreeSet<String>,
    /// Those that the user replaced while it was open, the oldest first.
    pub earlier_rosters: Vec<Roster>,
}

pub struct Exchange {
    pub id: Id<Question>,
    pub question: Question,
    pub answer: Option<String>,
}

/// A direction that the planner found cannot work.
pub struct DeadEnd {
    pub title: Option<String>,
    pub reason: String,
}

pub struct Planned {
    pub id: Id<Plan>,
    pub plan: Plan,
    /// What an approval names.
    pub digest: String,
    /// That of the planning run which wrote it.
    pub sequence: u32,
    pub approval: Option<Origin>,
    pub rejection: Option<String>,
}

impl Lifecycle {
    pub fn new(task: &TaskKey) -> Self {
        Self {
            task: task.clone(),
            brief: None,
            settings: None,
            base: None,
            branch: None,
            checks: None,
            command_runs: Vec::new(),
            allowed_checks: Vec::new(),
            phase: TaskType::Discovery,
            sent_to: None,
            runs: Vec::new(),
            calls: 0,
            is_over_budget: false,
            failures: Vec::new(),
            forgiven: BTreeMap::new(),
            last_resolution: None,
            analysis: None,
            discovery: None,
            diagnosis: None,
            exchanges: Vec::new(),
            questions_asked: 0,
            offers: Table::default(),
            has_current_offer: false,
            selected: None,
            dead_ends: Vec::new(),
            plans: Vec::new(),
            has_current_plan: false,
            directives: Vec::new(),
            builds: Vec::new(),
            assignments: OnceCell::new(),
            merges: Vec::new(),
            merge_message: None,
            tip: None,
            integrated: BTreeSet::new(),
            verifications: Vec::new(),
            mending: None,
            waivers: Vec::new(),
            handoffs: Vec::new(),
            fix_cycles: Vec::new(),
            only_reviews: None,
        }
    }

    pub fn evolve(&mut self, origin: Origin, event: LifecycleEvent) {
        // Taking a record in may ask for the slots halfway, so neither earlier assignments nor those are kept.
        self.assignments.take();
        self.take_in(origin, event);
        self.assignments.take();
    }

    pub fn new_run(&self, begun: PhaseRun, at: String) -> Run {
        Run {
            begun,
            at,
            settings: self.settings.clone(),
            pin: self.pin().cloned(),
            state: PhaseState::InProgress,
            invocations: BTreeSet::new(),
            earlier_rosters: Vec::new(),
        }
    }

    /// Calls are counted from the log, so no resume resets the budget.
    pub fn calls_left(&self) -> u32 {
        let most = self.settings.as_ref().and_then(|settings| settings.max_calls);
        most.unwrap_or(u32::MAX).saturating_sub(self.calls)
    }

    pub fn pin(&self) -> Option<&BriefPin> {
        self.brief.as_ref()?.pin.as_ref()
    }

    /// Empty without git.
    pub fn base_commit(&self) -> String {
        self.base.as_ref().map(|base| base.commit.clone()).unwrap_or_default()
    }

    /// That of a phase up to planning. Stages and verifications have runs of their own, and several can be open.
    pub fn open_run(&self) -> Option<&Run> {
        self.runs.iter().rfind(|run| run.leads_to_a_plan()).filter(|run| run.state == PhaseState::InProgress)
    }

    fn open_run_mut(&mut self) -> Option<&mut Run> {
        self.runs
            .iter_mut()
            .rfind(|run| run.leads_to_a_plan())
            .filter(|run| run.state == PhaseState::InProgress)
    }

    pub fn run(&self, begun: &PhaseRun) -> Option<&Run> {
        self.runs.iter().rfind(|run| run.begun.stem == begun.stem)
    }

    /// The planning run that wrote this plan.
    pub fn run_of(&self, planned: &Planned) -> Option<&Run> {
        self.runs
            .iter()
            .rfind(|run| run.begun.phase == TaskType::Planning && run.begun.sequence == planned.sequence)
    }

    fn open_sequence(&self) -> u32 {
        self.open_run().map_or(0, |run| run.begun.sequence)
    }

    pub fn category(&self) -> Option<Category> {
        self.settings.as_ref()?.category.or(self.discovery.as_ref().map(|discovery| discovery.category))
    }

    /// Analysis runs once. A pinned brief brings its own, which knows nothing of an error that is to be explained.
    pub fn needs_research(&self) -> bool {
        let is_wanted = match self.phase {
            TaskType::ErrorAnalysis => true,
            TaskType::Discovery | TaskType::OptionSelection => self.pin().is_none(),
            _ => false,
        };
        is_wanted && !self.analysis.as_ref().is_some_and(|analysis| analysis.is_researched)
    }

    pub fn confirmed_checks(&self) -> Option<&Checks> {
        self.checks.as_ref().filter(|chosen| chosen.source != ChecksSource::Partial).map(|it| &it.commands)
    }

    pub fn open_question(&self) -> Option<&Exchange> {
        self.exchanges.iter().find(|exchange| exchange.answer.is_none())
    }

    pub fn current_offer(&self) -> Option<(Id<Options>, &Options)> {
        self.offers.last().filter(|_| self.has_current_offer).map(|offer| (offer.id, &offer.body))
    }

    pub fn awaits_selection(&self) -> bool {
        self.phase == TaskType::OptionSelection && self.has_current_offer
    }

    pub fn direction(&self) -> Option<&Direction> {
        self.current_offer()?.1.options.get(self.selected?.checked_sub(1)?)
    }

    /// None once the latest plan is rejected, or something that it rests on has changed.
    pub fn current_plan(&self) -> Option<&Planned> {
        self.plans.last().filter(|_| self.has_current_plan)
    }
}

impl PhaseRun {
    pub fn has_invocation(&self, id: &str) -> bool {
        id.strip_prefix(&self.stem).is_some_and(|rest| rest.starts_with('-'))
    }
}

impl Run {
    pub fn has_invocation(&self, id: &str) -> bool {
        self.begun.has_invocation(id)
    }

    pub fn leads_to_a_plan(&self) -> bool {
        self.begun.phase <= TaskType::Planning
    }
}

impl Brief {
    /// Whether the work that was done for one brief holds for the other.
    pub fn asks_for_the_same_as(&self, other: &Self) -> bool {
        let digest = |brief: &Self| brief.pin.as_ref().map(|pin| pin.content_digest.clone());
        digest(self) == digest(other)
            && self.requirements == other.requirements
            && (!self.requirements.is_empty() || text::same(&self.text, &other.text))
    }
}

impl Diagnosis {
    pub fn is_grounded(&self) -> bool {
        self.hypotheses.iter().flat_map(|hypothesis| &hypothesis.evidence).any(|citation| citation.grounds())
    }
}
