//! How a user names a worker, on the command line or in a roster.

use std::fmt;

pub const SCOUT: &str = "scout";

/// A worker and the model that it should use, written `NAME[:MODEL]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spec {
    pub name: String,
    pub model: Option<String>,
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.model {
            Some(model) => formatter.pad(&format!("{}:{model}", self.name)),
            None => formatter.pad(&self.name),
        }
    }
}
