//! A generated plan: whether it is valid, its digest, and its text.

pub mod mending;
pub mod text;
pub mod validity;

use super::requirements;
use crate::base::text::digest;
use crate::model::lifecycle::{Plan, Requirement, StageMap};
use crate::store::io;

impl Plan {
    /// Of all that an approval covers. It is computed and never stored, so no log can claim another plan's.
    pub fn digest(&self) -> String {
        digest(io::compact(&(&self.map, &self.requirements)))
    }
}

impl StageMap {
    /// Each stage then covers the requirements that it named, under their own ids.
    pub fn with_ids_of(mut self, known: &[Requirement]) -> Self {
        for stage in &mut self.stages {
            stage.covers = requirements::named_in(&stage.covers, known);
        }
        self
    }

    pub fn stages_covering(&self, requirement: &String) -> Vec<u32> {
        self.stages.iter().filter(|stage| stage.covers.contains(requirement)).map(|stage| stage.id).collect()
    }
}
