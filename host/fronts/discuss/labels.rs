//! The labels that split the work into follow-ups.

use std::collections::BTreeSet;

use super::{Facilitator, Flow};
use crate::base::text::fold_name;
use crate::model::{DEFAULT_LABEL, LinkState, Name};

/// The labels in the order in which they first appear, each in its first spelling.
pub fn distinct<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    labels.filter(|label| seen.insert(fold_name(label))).map(String::from).collect()
}

impl Facilitator {
    /// Those that the user has named, those of the items, and those that have a brief; or else the default.
    pub(super) fn known_labels<'a>(&self, of_items: impl Iterator<Item = &'a Name>) -> Flow<Vec<String>> {
        let links = self.task.links()?.links;
        let linked = links.iter().filter(|link| link.state != LinkState::Retired);
        let mut named: Vec<_> = self.bookmark.labels.iter().map(String::as_str).collect();
        named.extend(of_items.map(|label| label.as_str()));
        named.extend(linked.filter_map(|link| link.follow_up.as_ref()).map(Name::as_str));
        Ok(if named.is_empty() { vec![DEFAULT_LABEL.into()] } else { distinct(named.into_iter()) })
    }

    pub(super) fn ask_for_labels(&mut self, known: &[String]) -> Flow<Vec<String>> {
        self.screen.heading("Follow-ups");
        self.screen.say(
            "A follow-up is one piece of work, with a brief of its own. To split the work, name several: api docs",
        );
        let typed = self.text_or(&known.join(" "))?;
        let labels = distinct(typed.split([' ', ',']).filter(|label| !label.is_empty()));
        for label in &labels {
            // A label names the follow-up's task, so the rules for a task's name say whether it will do.
            self.task.project.task_or_new(&format!("{}:any:{label}", self.task.key.project))?;
        }
        Ok(labels)
    }
}
