//! The duties of a task's workers, and their replies as the ledgers keep them.

use super::{
    Diagnosis, Direction, Discovery, ExecutorReply, Invalidation, Question, RejectedDirection, ReviewReply,
    StageMap,
};
use crate::model::{Ballot, Finding, Grouping, Ledger, TaskKey, data, words};

words!(Duty, "a duty" {
    Research = "research",
    Merge = "merge",
    Verify = "verify",
    Critique = "critique",
    Discover = "discover",
    Diagnose = "diagnose",
    Options = "options",
    Plan = "plan",
    Implement = "implement",
    Review = "review",
});

data! {
    #[serde(rename_all_fields = "camelCase")]
    pub enum Reply {
        Findings { findings: Vec<Finding>, questions: Vec<String> },
        Grouping(Grouping),
        Verdicts(Vec<Ballot>),
        Discovery { discovery: Discovery, questions: Vec<Question> },
        Diagnosis { diagnosis: Diagnosis, questions: Vec<Question> },
        Options { options: Vec<Direction>, rejected: Vec<RejectedDirection> },
        Plan { map: StageMap, note: Option<String> },
        DirectionInvalidated(Invalidation),
        Implementation(ExecutorReply),
        Review(ReviewReply),
    }

    pub struct CallList {
        pub task_key: TaskKey,
        pub invocations: Vec<Ledger<Duty, Reply>>,
    }
}
