//! What the phases before planning end with.

use super::{Category, Checks, Requirement};
use crate::model::{Citation, Classification, TaskType, data};

data! {
    /// What is known of the project. Later phases reuse it.
    pub struct Analysis {
        /// False where all of it comes from a pinned revision, or from the critic.
        pub is_researched: bool,
        pub claims: Vec<Claim>,
        /// What the analysers would ask the user. The editor decides what is asked.
        pub questions: Vec<String>,
    }

    pub struct Claim {
        pub id: String,
        pub summary: String,
        pub classification: Classification,
        pub evidence: Vec<Citation>,
        pub objections: Vec<String>,
        /// It comes from the pinned revision.
        pub is_inherited: bool,
        /// A line that it cited in that revision is not in the base.
        pub has_drifted: bool,
    }

    pub struct Discovery {
        pub category: Category,
        pub next: Option<TaskType>,
        pub rationale: String,
        /// Only where the brief has none.
        pub requirements: Vec<Requirement>,
        pub proposed_checks: Checks,
    }

    pub struct Diagnosis {
        pub symptom: String,
        pub hypotheses: Vec<Hypothesis>,
        pub reproduction_gap: Option<String>,
    }

    pub struct Hypothesis {
        pub cause: String,
        pub evidence: Vec<Citation>,
        /// A way to test it.
        pub validation: String,
    }

    pub struct Options {
        /// The best first.
        pub options: Vec<Direction>,
        pub rejected: Vec<RejectedDirection>,
        /// How many requirements the task had then.
        pub requirement_count: usize,
    }

    pub struct Direction {
        pub title: String,
        pub summary: String,
        /// The ids of requirements.
        pub covers: Vec<String>,
        /// Work that no requirement asks for.
        pub beyond: Vec<String>,
        pub risks: Vec<String>,
    }

    pub struct RejectedDirection {
        pub title: String,
        pub reason: String,
    }
}
