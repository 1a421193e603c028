//! The records of reviews, of final verification, and of what the user does with its verdict.

use super::{Base, Checks, Commit, PhaseRun, Requirement};
use crate::model::{Citation, TaskType, data, words};

words!(Verdict, "a verdict" { Accepted = "accepted", Rejected = "rejected" });

words!(RequirementVerdict, "a verdict on a requirement" {
    Met = "met",
    Unmet = "unmet",
    Unverifiable = "unverifiable",
    /// Only the user gives this one.
    Waived = "waived",
});

words!(Scope, "a scope of verification" {
    Task = "task",
    /// Some stages, with all that they depend on.
    Stages = "stages",
    /// A branch that anybody wrote.
    Review = "review",
});

words!(HandoffAction, "an action" { Keep = "keep", Push = "push", Pr = "pr" });

data! {
    pub struct Assessment {
        pub id: String,
        pub verdict: RequirementVerdict,
        pub reason: String,
        pub evidence: Vec<Citation>,
    }

    pub struct Defect {
        /// Such as `D-0001`. Only a grounded defect of a verification has one, which it shares with others at its place.
        pub id: Option<String>,
        pub summary: String,
        pub evidence: Vec<Citation>,
        /// The phase in which it must be mended.
        pub owner: Option<TaskType>,
    }

    pub struct ReviewReply {
        pub requirements: Vec<Assessment>,
        pub defects: Vec<Defect>,
    }

    pub struct Review {
        /// The build, or the name of the verification.
        pub owner: String,
        pub tree: String,
        pub reviewer: String,
        #[serde(flatten)]
        pub reply: ReviewReply,
    }

    /// What `okstra review` is to judge.
    #[derive(PartialEq)]
    pub struct ForeignBranch {
        pub head: Base,
        /// The commit at which it left its base.
        pub fork: String,
    }

    /// All that a verdict is about. When any of it changes, the verdict no longer holds.
    #[derive(PartialEq)]
    pub struct Target {
        pub scope: Scope,
        pub head: Commit,
        /// Reviewers see the difference from this commit.
        pub base: String,
        pub stages: Vec<VerifiedStage>,
        /// Those of the work that was handed off before a fix.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub earlier_proofs: Vec<String>,
        pub checks: Checks,
        pub requirements: Vec<Requirement>,
    }

    #[derive(PartialEq)]
    pub struct VerifiedStage {
        pub id: u32,
        pub build: String,
        pub commit: String,
        pub proof: Option<String>,
    }

    pub struct VerificationStart {
        /// Such as `v1`.
        pub name: String,
        pub target: Target,
        /// The machine's `checkout`. A verdict that came with a clone counts for nothing.
        pub checkout: Option<String>,
        pub phase_run: PhaseRun,
    }

    pub struct Reverts {
        pub verification: String,
        /// The stages' commits that can each be taken out of the verified commit without a conflict.
        pub clean: Vec<String>,
    }

    /// Its commands have run, and its reviewers have replied. The verdict follows from those and from the waivers.
    pub struct VerificationEnd {
        pub verification: String,
    }

    #[derive(PartialEq)]
    pub struct Waiver {
        /// The id of a requirement or of a defect.
        pub of: String,
        /// The requirement's text, so that the waiver ends when that changes. None for a defect.
        pub requirement: Option<String>,
        pub reason: String,
        /// The commit of a branch under review, for which alone it holds. None for the task's own work.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reviewed: Option<String>,
    }

    #[derive(PartialEq)]
    pub struct Handoff {
        pub action: HandoffAction,
        pub commit: String,
        pub url: Option<String>,
        pub branch: String,
        /// Empty for the whole task.
        pub stages: Vec<u32>,
        /// Where the pull request's body was left, when none could be opened.
        pub body_path: Option<String>,
    }

    /// A finished task is entered again.
    pub struct FixStart {
        /// The bug, in the user's words.
        pub about: String,
    }
}
