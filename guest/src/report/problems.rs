//! The grade of each problem that a run can have. Its kind decides whether it fails the run; its wording never does.

use crate::model::{NextStep, RunProblem, RunProblemKind};

impl RunProblemKind {
    /// A run fails when its reader is left with nothing to rely on. A changed revision file is only an advisory, because
    /// every command that reads that file refuses it anyway. A verification that rejects the work has done its job.
    pub(super) fn fails_the_run(self) -> bool {
        match self {
            Self::ReportMissing
            | Self::ReportInvalid
            | Self::PinMismatch
            | Self::PlanChanged
            | Self::RecordsInvalid => true,
            Self::RevisionMismatch
            | Self::ReportStale
            | Self::NarrativeMissing
            | Self::CycleUnfinished
            | Self::DetailedPlan
            | Self::PinNotCurrent
            | Self::RunUnfinished
            | Self::WorkRejected => false,
        }
    }

    pub(super) fn found(self, message: impl Into<String>, next_step: Option<NextStep>) -> RunProblem {
        RunProblem {
            code: self,
            message: message.into(),
            next: next_step.as_ref().map(NextStep::command),
            next_step,
        }
    }
}
