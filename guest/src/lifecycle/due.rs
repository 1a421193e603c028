//! What can be due next in a task.

use crate::model::lifecycle::{ChecksNeed, Commit, LifecycleEvent, Target, Work};

pub enum Due {
    /// The task has no brief yet.
    Start,
    /// A fact that needs nobody's decision.
    Record(Box<LifecycleEvent>),
    Work(Work),
    BeginPhase,
    BeginStage {
        build: String,
        stage: u32,
        start: Commit,
    },
    BeginVerification(Box<Target>),
    Consult(Inquiry),
    Stop(Stop),
    /// The stage in focus has nothing to do.
    Idle,
}

/// What workers are asked for. A stage is named by its build, and a verification by its name.
#[derive(Clone)]
pub enum Inquiry {
    /// The result of the open run, up to planning.
    Phase,
    Implement(String),
    ReviewStage(String),
    ReviewAll(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Retired,
    ImpactReview,
    Recovery,
    Checks(ChecksNeed),
    Answer,
    Selection,
    Approval,
    /// The log has an approval, and this machine does not.
    ApprovalHere,
    Budget,
    NoRepository,
    /// A stage is blocked.
    Stage,
    /// Stages cannot be merged.
    Merge,
    Rejected,
    /// A branch that somebody else wrote is accepted, which leads nowhere further.
    Reviewed,
    Handoff,
    HandedOff,
}

pub fn record(event: LifecycleEvent) -> Due {
    Due::Record(Box::new(event))
}
