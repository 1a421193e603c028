//! A generated plan: its stages, and what the other analysers made of them.

use super::Requirement;
use crate::model::{Citation, Vote, data};

data! {
    pub struct Plan {
        #[serde(flatten)]
        pub map: StageMap,
        /// As they were when it was written.
        pub requirements: Vec<Requirement>,
        /// Everybody who was asked to refute it.
        pub verifiers: Vec<String>,
        pub verdicts: Vec<StageVerdict>,
        /// The planner has had the objections, and its one chance to answer them.
        pub is_amended: bool,
        /// What the planner says about the plan, or about the objections.
        pub note: Option<String>,
        /// No planner wrote it: it is the last plan, with a stage that mends what final verification found.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub is_mending: bool,
    }

    #[derive(PartialEq)]
    #[cfg_attr(test, schemars(description = ""))]
    pub struct StageMap {
        /// Each comes after those that it depends on.
        pub stages: Vec<Stage>,
        pub rollback: Option<String>,
    }

    #[derive(PartialEq)]
    pub struct Stage {
        pub id: u32,
        pub title: String,
        pub depends_on: Vec<u32>,
        /// Paths from the project's root. One that ends in `/` covers a folder.
        pub files: Vec<String>,
        pub tests: Vec<String>,
        pub steps: Vec<String>,
        /// The ids of requirements.
        pub covers: Vec<String>,
        /// A command that fails before the stage, and passes after it.
        pub proof: Option<String>,
        /// Why there is no such command.
        pub no_proof: Option<String>,
        /// Why tests that exist must change.
        pub changes_tests: Option<String>,
    }

    pub struct StageVerdict {
        pub stage: u32,
        pub verifier: String,
        #[serde(rename = "verdict")]
        pub vote: Vote,
        pub reason: String,
        pub evidence: Vec<Citation>,
    }
}

impl Plan {
    pub fn objections(&self) -> impl Iterator<Item = &StageVerdict> {
        self.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree)
    }
}
