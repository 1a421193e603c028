//! Ends a loop in which the component asks for the same work again and again, as when something keeps undoing it.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::model::lifecycle::Work;

/// A stage's changes are listed after each round of its executor and after each commit that a hook has changed.
const MOST: usize = 20;
/// A tree is checked out again after each command that fails on it.
const MOST_CHECKOUTS: usize = 500;
const SHOWN_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct Repeats(BTreeMap<String, usize>);

impl Repeats {
    pub fn count(&mut self, work: &Work) -> Result<()> {
        let described = serde_json::json!(work).to_string();
        let times = self.0.entry(described.clone()).or_default();
        *times += 1;
        if *times <= if matches!(work, Work::Checkout { .. }) { MOST_CHECKOUTS } else { MOST } {
            return Ok(());
        }
        let message = format!(
            "The task gets no further, though this was done many times: {described:.SHOWN_CHARACTERS$}"
        );
        Err(Error::new("component", message)
            .hint("Stop whatever else changes the task's worktrees or branches, and run the command again."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_work_counts_towards_the_limit() {
        let (mut repeats, stage) = (Repeats::default(), |id| Work::Stages { stages: vec![id] });
        assert!((0..MOST).all(|_| repeats.count(&stage(1)).is_ok()));
        assert!(repeats.count(&stage(2)).is_ok());
        assert_eq!(repeats.count(&stage(1)).unwrap_err().code, "component");
    }
}
