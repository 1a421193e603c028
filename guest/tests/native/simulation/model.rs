//! What the user has said and chosen, kept without any of the guest's code. A method that returns a `bool` says
//! whether the command of its name must be accepted.

use std::collections::BTreeMap;

/// Texts by their number. None stands for one that was withdrawn or superseded.
#[derive(Default)]
pub struct List(Vec<Option<String>>);

impl List {
    pub fn add(&mut self, text: &str) {
        if !self.standing().contains(&text) {
            self.0.push(Some(text.into()));
        }
    }

    pub fn remove(&mut self, index: usize) -> bool {
        self.0.get_mut(index).and_then(Option::take).is_some()
    }

    pub fn supersede(&mut self, index: usize, text: &str) {
        if self.remove(index) {
            self.0.push(Some(text.into()));
        }
    }

    pub fn standing(&self) -> Vec<&str> {
        self.0.iter().flatten().map(String::as_str).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Kept,
    Adopted,
    /// With the number of plans at the time.
    Routed(usize),
    Amended,
}

/// A brief or an export. Revisions and plans count from 1.
#[derive(Default)]
pub struct FollowUp {
    pub pin: usize,
    pub is_retired: bool,
    choices: BTreeMap<usize, Choice>,
    pub plans: usize,
    pub approved_plan: usize,
}

impl FollowUp {
    pub fn move_to(&mut self, revision: usize) {
        (self.pin, self.is_retired) = (revision, false);
    }

    pub fn write_brief(&mut self, latest: usize) -> bool {
        let is_free = self.pin == 0 || self.pin == latest || self.is_retired;
        if is_free {
            self.move_to(latest);
        }
        is_free
    }

    pub fn apply(&mut self, latest: usize, keep: bool) -> bool {
        let choice = match self.choices.get(&latest) {
            Some(earlier) => return keep == (*earlier == Choice::Kept),
            None if self.pin == 0 || self.pin == latest => return false,
            None if keep => Choice::Kept,
            None if self.plans > 0 => Choice::Routed(self.plans),
            None => Choice::Adopted,
        };
        if choice == Choice::Adopted {
            self.move_to(latest);
        }
        self.choices.insert(latest, choice);
        true
    }

    pub fn keep_export(&mut self, latest: usize) -> bool {
        self.pin != latest && self.apply(latest, true)
    }

    pub fn complete_amendment(&mut self, latest: usize) -> bool {
        if matches!(self.choices.get(&latest), Some(Choice::Routed(plans)) if self.approved_plan > *plans) {
            self.choices.insert(latest, Choice::Amended);
            self.move_to(latest);
        }
        self.choices.get(&latest) == Some(&Choice::Amended)
    }

    pub fn state(&self, latest: usize) -> &'static str {
        match self.choices.get(&latest) {
            _ if self.is_retired => "retired",
            _ if self.pin == latest => "current",
            Some(Choice::Kept) => "kept",
            Some(_) => "amendment-pending",
            None => "needs-impact-review",
        }
    }
}

#[derive(Default)]
pub struct Model {
    pub subject: Option<String>,
    pub requirements: List,
    /// Each text starts with its kind.
    pub scope: List,
    pub decisions: List,
    pub materials: List,
    /// The user's words, by question.
    pub answers: BTreeMap<String, String>,
    pub is_completed: bool,
    pub revisions: Vec<String>,
    pub registered_revisions: usize,
    /// By label, or by the format of an export.
    pub follow_ups: BTreeMap<&'static str, FollowUp>,
}
