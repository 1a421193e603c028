//! The records of `lifecycle/records.jsonl`.

use super::{
    Analysis, Changes, CommitAttempt, Diagnosis, Discovery, Duty, FixStart, ForeignBranch, GateFailure,
    GateRun, Handoff, Implementation, Merge, Options, Plan, Reverts, Review, Snapshot, StageEnd, StageStart,
    VerificationEnd, VerificationStart, Waiver,
};
use crate::model::{BriefPin, HasFormat, Id, Member, TaskType, data, kinds, words};

kinds!(LifecycleEvent in "lifecycle/records.jsonl" {
    Briefed(Brief) = "BR" "brief",
    Configured(Settings) = "ST" "settings",
    Based(Base) = "BA" "base",
    Branched(TaskBranch) = "BN" "branch",
    ChecksChosen(ChosenChecks) = "CK" "checks",
    CommandRan(CommandRun) = "CR" "command",
    PhaseBegun(PhaseRun) = "PH" "phase",
    Rerouted(Reroute) = "RR" "reroute",
    Called(WorkerCall) = "CL" "call",
    BudgetReached(BudgetReached) = "BU" "budget-reached",
    Failed(CallFailure) = "FL" "call-failure",
    Resolved(Resolution) = "RS" "resolution",
    Analysed(Analysis) = "AN" "analysis",
    Discovered(Discovery) = "DV" "discovery",
    Diagnosed(Diagnosis) = "DG" "diagnosis",
    Asked(Question) = "QU" "question",
    Answered(Answer) = "AS" "answer",
    Offered(Options) = "OP" "options",
    Selected(Selection) = "SE" "selection",
    Planned(Plan) = "PL" "plan",
    DirectionInvalidated(Invalidation) = "DI" "direction-invalidated",
    Approved(Approval) = "AP" "approval",
    Rejected(Rejection) = "RJ" "rejection",
    StageBegun(StageStart) = "SB" "stage-begun",
    Implemented(Implementation) = "IM" "implementation",
    ChangesListed(Changes) = "CH" "changes",
    SnapshotTaken(Snapshot) = "SN" "snapshot",
    GateRan(GateRun) = "GR" "gate-command",
    Reviewed(Review) = "RV" "review",
    CommitTried(CommitAttempt) = "CM" "commit",
    GateFailed(GateFailure) = "GF" "gate-failure",
    StageDone(StageEnd) = "SD" "stage-done",
    Merged(Merge) = "MG" "merge",
    ReviewAsked(ForeignBranch) = "RA" "review-asked",
    VerificationBegun(VerificationStart) = "VB" "verification-begun",
    RevertsTried(Reverts) = "RT" "reverts",
    VerificationEnded(VerificationEnd) = "VE" "verification-ended",
    Waived(Waiver) = "WV" "waiver",
    HandedOff(Handoff) = "HO" "handoff",
    FixOpened(FixStart) = "FC" "fix-cycle",
});

impl HasFormat for LifecycleEvent {
    fn format(&self) -> u32 {
        1
    }
}

words!(Category, "a work category" {
    Bugfix = "bugfix",
    Feature = "feature",
    Refactor = "refactor",
    Ops = "ops",
    Improvement = "improvement",
});

words!(ResolveChoice, "a choice" { Retry = "retry", Allow = "allow", Replan = "replan" });

words!(CommandRole, "a kind of command" { Setup = "setup", Check = "check", Lint = "lint", Proof = "proof" });

words!(ChecksSource, "a source of checks" {
    Named = "named",
    /// The user accepted what the editor proposed.
    Accepted = "accepted",
    /// The user confirmed them for an earlier task of the project.
    Project = "project",
    /// The user agreed to having none.
    Declined = "declined",
    /// The user has named only a set-up or lints, and the checks are yet to be confirmed.
    Partial = "partial",
});

data! {
    /// What the task is to do. The text is kept whole, so that the log alone says what was asked.
    pub struct Brief {
        /// None where the user described the work with `--about`.
        pub path: Option<String>,
        pub text: String,
        pub subject: String,
        pub pin: Option<BriefPin>,
        pub requirements: Vec<Requirement>,
        /// How the pinned revision differs from the one that the task followed before, one sentence for each change.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub changes: Vec<String>,
    }

    #[derive(PartialEq)]
    pub struct Requirement {
        pub id: String,
        pub text: String,
        /// How it is observed.
        pub verify: Option<String>,
    }

    /// All that is remembered of `run`'s flags. Each record replaces the one before.
    #[derive(PartialEq)]
    pub struct Settings {
        pub roster: Roster,
        /// The user named the editor, so it stays when the analysers change.
        pub editor_is_chosen: bool,
        pub executor_is_chosen: bool,
        /// False where the user turned the editor off. The first analyser then does its other duties.
        pub merges: bool,
        pub rounds: u32,
        pub category: Option<Category>,
        pub max_calls: Option<u32>,
    }

    #[derive(PartialEq)]
    pub struct Roster {
        pub analysers: Vec<Member>,
        pub editor: Member,
        pub executor: Member,
        pub critic: Option<Member>,
    }

    /// The commit that the work starts from.
    #[derive(PartialEq)]
    pub struct Base {
        pub commit: String,
        pub tree: String,
        /// The branch or tag that named it. None for a detached HEAD.
        pub name: Option<String>,
    }

    pub struct TaskBranch {
        pub name: String,
    }

    /// The project's own commands, as plain text for `sh -c`.
    #[derive(Default, PartialEq)]
    pub struct Checks {
        pub setup: Option<String>,
        pub checks: Vec<String>,
        pub lints: Vec<String>,
    }

    pub struct ChosenChecks {
        #[serde(flatten)]
        pub commands: Checks,
        pub source: ChecksSource,
    }

    /// A command, and all that its result depends on.
    #[derive(PartialEq)]
    pub struct Command {
        pub role: CommandRole,
        pub command: String,
        pub tree: String,
        /// The set-up that ran before it.
        pub after_setup: Option<String>,
    }

    pub struct CommandRun {
        #[serde(flatten)]
        pub of: Command,
        pub passed: bool,
        /// Such as "exit status 1" or "timed out after 1800 s".
        pub ending: String,
        /// The last lines of a failing command.
        pub output: String,
        /// The whole output, which is not committed.
        pub log_path: Option<String>,
        /// The files that it changed or made, and that git does not ignore. A folder that it made ends in `/`.
        pub leftovers: Vec<String>,
        /// A sandbox's name, or `none`.
        pub protection: String,
        pub elapsed_ms: u64,
    }

    pub struct PhaseRun {
        pub phase: TaskType,
        /// That of its run manifest.
        pub sequence: u32,
        /// Begins the names of its ledgers.
        pub stem: String,
    }

    /// The task goes to another phase than the one that was due.
    pub struct Reroute {
        pub phase: TaskType,
        /// The user's words for the workers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub text: Option<String>,
        /// The verification that is to be made anew. Nothing else is then given up.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub of: Option<String>,
    }

    /// It is recorded before the attempt begins, so that no kill can hide a call from the budget.
    pub struct WorkerCall {
        pub invocation: String,
        pub duty: Duty,
        pub worker: String,
    }

    pub struct BudgetReached {
        pub max_calls: u32,
    }

    pub struct CallFailure {
        pub invocation: String,
        pub duty: Duty,
        pub worker: String,
        /// How many attempts its ledger had. A retry counts from there.
        pub attempts: usize,
        pub cause: String,
        pub reason: String,
        pub remedy: String,
    }

    /// The user's choice about whatever has failed so far.
    pub struct Resolution {
        pub choice: ResolveChoice,
        pub text: Option<String>,
        /// The checks that may fail on the base, because the task is to mend them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub allowed: Vec<String>,
        /// The blocked build or the rejected verification that it is about.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub of: Option<String>,
    }

    pub struct Question {
        pub text: String,
        pub options: Vec<String>,
        pub recommended: Option<String>,
    }

    pub struct Answer {
        pub question: Id<Question>,
        pub text: String,
    }

    pub struct Selection {
        pub options: Id<Options>,
        /// Counted from 1.
        pub number: usize,
    }

    /// The planner has found that the selected option cannot work.
    pub struct Invalidation {
        pub reason: String,
    }

    pub struct Approval {
        pub plan: Id<Plan>,
        pub digest: String,
    }

    pub struct Rejection {
        pub plan: Id<Plan>,
        pub text: String,
    }
}

impl CommandRole {
    pub fn label(self) -> &'static str {
        match self {
            Self::Setup => "Set-up",
            Self::Check => "Check",
            Self::Lint => "Lint",
            Self::Proof => "Proof",
        }
    }
}

impl Checks {
    /// In the order in which they run.
    pub fn commands(&self) -> impl Iterator<Item = (CommandRole, &String)> {
        let setup = self.setup.iter().map(|command| (CommandRole::Setup, command));
        let checks = self.checks.iter().map(|command| (CommandRole::Check, command));
        setup.chain(checks).chain(self.lints.iter().map(|command| (CommandRole::Lint, command)))
    }

    pub fn is_empty(&self) -> bool {
        self.commands().next().is_none()
    }
}

impl Roster {
    /// Such as "analysers claude, codex:o3; editor claude".
    pub fn in_words(&self) -> String {
        let name = |member: &Member| match &member.model {
            Some(model) => format!("{}:{model}", member.provider),
            None => member.provider.clone(),
        };
        let analysers: Vec<_> = self.analysers.iter().map(name).collect();
        let critic = self.critic.as_ref().map(|critic| format!("; critic {}", name(critic)));
        let (editor, executor) = (name(&self.editor), name(&self.executor));
        format!(
            "analysers {}; editor {editor}; executor {executor}{}",
            analysers.join(", "),
            critic.unwrap_or_default()
        )
    }
}
