//! What the exports of a discussion's research answer.

use super::{
    Ballot, Claim, CycleId, EditedList, EditorFailure, Entry, Event, Failure, Grouping, Ledger, Member, Next,
    OwedInvocation, ResearchReply, ResultId, StoredRecord, TaskKey, Written, data, words,
};

words!(Duty, "a duty" {
    Research = "research",
    Verify = "verify",
    Question = "question",
    Report = "report",
    Merge = "merge",
    Draft = "draft",
});

words!(
    /// What the host must do for a cycle to go on, or what the cycle waits for.
    Action, "an action" {
    Dispatch = "dispatch",
    AwaitUser = "await-user",
    AwaitParticipant = "await-participant",
    AwaitRecovery = "await-recovery",
    PresentOptions = "present-options",
    PrepareRun = "prepare-run",
    Completed = "completed",
    Continue = "continue",
    Closed = "closed",
});

pub type CycleOpened = Written<Option<StoredRecord<Event>>, CycleOpening>;
pub type CycleSettled = Written<(), Settlement>;
pub type CycleClosed = Written<Option<StoredRecord<Event>>, CycleClaims>;
pub type Advanced = Written<(), Advance>;

data! {
    pub enum WorkerReply {
        Research(Box<ResearchReply>),
        Verdicts(Vec<Ballot>),
        Text(String),
        Grouping(Grouping),
        List(Box<EditedList>),
    }

    pub struct CycleOpening {
        pub action: Action,
        pub instruction_path: Option<String>,
    }

    pub struct Settlement {
        pub cycle: CycleId,
        pub results: Vec<SettledResult>,
        pub failures: Vec<Entry<Failure>>,
    }

    pub struct SettledResult {
        pub id: ResultId,
        pub worker: String,
        pub path: String,
    }

    pub struct CycleClaims {
        pub claims: Vec<Entry<Claim>>,
    }

    pub struct Advance {
        pub action: Action,
        /// Those that wait for the user's choice.
        pub failures: Vec<Entry<Failure>>,
        /// The editor did not merge the last cycle's findings. That blocks nothing.
        pub editor_failure: Option<Entry<EditorFailure>>,
    }

    pub struct Owed {
        pub run_manifest: String,
        pub workers: Vec<Member>,
        pub editor: Option<Member>,
        pub rounds: u32,
        pub invocations: Vec<OwedInvocation<Duty>>,
    }

    /// The workers to prepare the next run with.
    pub struct NextRoster {
        pub workers: Vec<WorkerChoice>,
    }

    pub struct WorkerChoice {
        pub provider: String,
        pub model: Option<String>,
    }

    #[serde(untagged)]
    pub enum Converged {
        Progress(Box<ConvergenceProgress>),
        Validated(ConvergenceValidation),
    }

    pub struct ConvergenceProgress {
        pub state_path: String,
        pub rounds_applied: u32,
        pub stop_reason: Option<String>,
        pub findings: Vec<Claim>,
        pub assignments: Vec<VerifierAssignment>,
        #[serde(flatten)]
        pub next: Next,
    }

    pub struct VerifierAssignment {
        pub verifier: String,
        pub round: u32,
        pub findings: Vec<String>,
    }

    pub struct ConvergenceValidation {
        pub ok: bool,
        pub problems: Vec<String>,
        pub state_path: String,
    }

    pub struct AttemptList {
        pub task_key: TaskKey,
        pub invocations: Vec<Ledger<Duty, WorkerReply>>,
    }
}
