//! The attempts of one worker at one duty, and the reply that they led to.

use super::{Ballot, Member, data, words};

words!(AttemptStatus, "an attempt's status" {
    Open = "open",
    Completed = "completed",
    Failed = "failed",
    Interrupted = "interrupted",
});

words!(FailurePoint, "a point of failure" { Start = "start", AfterRetries = "after-retries" });

words!(
    /// A process is started by the host, and a native session by the lead.
    Runner, "a way to run a worker" { Process = "process", NativeSession = "native-session" }
);

data! {
    /// One invocation: its attempts, and its validated reply.
    pub struct Ledger<D, R> {
        pub format: u32,
        pub invocation: String,
        pub duty: D,
        pub worker: Member,
        pub attempts: Vec<Attempt>,
        pub reply: Option<R>,
        /// Only a verifier has one, and only until all its verdicts have been read.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub poll: Option<Poll>,
        /// So many of the first attempts no longer count, because the user has asked for a retry. A log holds that.
        #[serde(skip)]
        pub forgiven: usize,
    }

    /// What a verifier was asked, and what its attempts have given so far.
    pub struct Poll {
        /// The ids of the findings that it is to judge.
        pub given: Vec<String>,
        /// How many findings there are, with those that it was not given.
        pub finding_count: usize,
        /// These count even if no later attempt succeeds.
        pub ballots: Vec<Ballot>,
        pub unread: Vec<UnreadVerdict>,
    }

    pub struct UnreadVerdict {
        /// The id that the verifier gave, which may be that of no finding.
        pub finding: String,
        /// Why it does not count, with the verifier's words.
        pub reason: String,
        /// The start of the verifier's own reason, by which the verdict is known when it is given again.
        pub argument: String,
    }

    pub struct Attempt {
        pub run: String,
        pub native: bool,
        pub status: AttemptStatus,
        pub started_at: String,
        pub finished_at: Option<String>,
        pub protection: Option<String>,
        pub fault: Option<AttemptFault>,
        #[serde(flatten)]
        pub usage: Usage,
    }

    pub struct AttemptFault {
        #[serde(rename = "stage")]
        pub point: FailurePoint,
        pub cause: String,
        pub reason: String,
        pub remedy: String,
        /// No further attempt is owed.
        pub is_final: bool,
    }

    /// What is unknown stays null, and is never counted as zero.
    #[derive(Default)]
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Usage {
        pub elapsed_ms: Option<u64>,
        pub input_tokens: Option<u64>,
        pub output_tokens: Option<u64>,
        pub cost_usd: Option<f64>,
        pub model: Option<String>,
    }

    pub struct OwedInvocation<D> {
        pub id: String,
        pub duty: D,
        pub worker: Member,
        /// How the run means it to be done.
        pub runner: Runner,
        pub open_attempt: Option<Runner>,
    }

    pub struct BegunAttempt<D> {
        pub invocation: String,
        /// Starts the names of this attempt's files.
        pub name: String,
        pub duty: D,
        pub worker: Member,
        /// Counts every attempt, also those that were interrupted.
        pub serial: u32,
        /// Counts from 1, and only past the attempts that failed.
        pub attempt: u32,
        pub created: bool,
        pub instruction: String,
        pub instruction_path: String,
        /// For a verifier: the ids of the findings that it is given.
        pub findings: Vec<String>,
        /// For a direct question: its text.
        pub question: Option<String>,
    }

    pub struct EndedAttempt<D> {
        pub invocation: String,
        pub duty: D,
        pub worker: Member,
        pub status: Option<AttemptStatus>,
        pub fault: Option<AttemptFault>,
        /// How many findings or verdicts the reply holds.
        pub count: Option<usize>,
        pub result_path: String,
    }
}
