//! What a task is to meet: what its brief asks for, and what each fix cycle has added to that.

use super::Lifecycle;
use crate::lifecycle::requirements::numbered_id;
use crate::model::TaskType;
use crate::model::lifecycle::Requirement;

/// The requirements of the first fix begin at N-1001, and those of the second at N-2001.
const IDS_OF_A_FIX: usize = 1000;

/// A finished task has been entered again.
pub struct Fix {
    pub about: String,
    /// All that the task had to meet when it was handed off before.
    pub earlier: Vec<Requirement>,
    /// Empty until the next fix begins, since they may still change.
    own: Vec<Requirement>,
    /// The proofs of that work.
    proofs: Vec<String>,
    /// How many plans the task had before it.
    earlier_plans: usize,
    pub is_closed: bool,
}

impl Lifecycle {
    pub(super) fn open_fix(&mut self, about: String) {
        let (earlier, own) = (self.requirements(), self.requirements_of_the_fix());
        if let Some(last) = self.fix_cycles.last_mut() {
            last.own = own;
        }
        let mut proofs = self.earlier_proofs();
        proofs.extend(self.slots().iter().filter_map(|slot| slot.stage.proof.clone()));
        self.fix_cycles.push(Fix {
            about,
            earlier,
            proofs,
            own: Vec::new(),
            earlier_plans: self.plans.len(),
            is_closed: false,
        });
        (self.analysis, self.sent_to) = (None, None);
        self.directives.clear();
        self.go_to(TaskType::Discovery);
    }

    /// The task's last plan is then that of the work which was handed off, and is not to be amended.
    pub fn has_unplanned_fix(&self) -> bool {
        self.fix_cycles.last().is_some_and(|fix| fix.earlier_plans == self.plans.len())
    }

    /// The proofs of what was handed off must still pass, unless the fix is planned to change tests that exist.
    pub fn earlier_proofs(&self) -> Vec<String> {
        let still_hold = |_: &&Fix| self.slots().iter().all(|slot| slot.stage.changes_tests.is_none());
        self.fix_cycles.last().filter(still_hold).map(|fix| fix.proofs.clone()).unwrap_or_default()
    }

    /// How many ids lie before those that discovery gives now.
    pub fn reserved_ids(&self) -> usize {
        self.fix_cycles.len() * IDS_OF_A_FIX
    }

    /// Those of a brief are the user's, and no model adds to them. A bug that the user describes has none yet.
    pub fn takes_discovered_requirements(&self) -> bool {
        !self.fix_cycles.is_empty() || self.brief.as_ref().is_none_or(|brief| brief.requirements.is_empty())
    }

    /// Those that discovery found, or else the description as the only one.
    fn discovered_or(&self, description: &str) -> Vec<Requirement> {
        match self.discovery.as_ref().filter(|discovery| !discovery.requirements.is_empty()) {
            Some(discovery) => discovery.requirements.clone(),
            None if self.phase == TaskType::Discovery => Vec::new(),
            None => vec![self.only_requirement(description)],
        }
    }

    fn only_requirement(&self, description: &str) -> Requirement {
        Requirement {
            id: numbered_id(self.reserved_ids() + 1),
            text: description.trim().into(),
            verify: None,
        }
    }

    fn description(&self) -> &str {
        self.brief
            .as_ref()
            .map_or("", |brief| if brief.path.is_some() { &brief.subject } else { &brief.text })
    }

    fn requirements_of_the_fix(&self) -> Vec<Requirement> {
        self.fix_cycles.last().map(|fix| self.discovered_or(&fix.about)).unwrap_or_default()
    }

    pub fn requirements(&self) -> Vec<Requirement> {
        let Some(brief) = &self.brief else { return Vec::new() };
        let mut all = match self.fix_cycles.first() {
            _ if !brief.requirements.is_empty() => brief.requirements.clone(),
            Some(first) => first.earlier.clone(),
            None => self.discovered_or(self.description()),
        };
        all.extend(self.fix_cycles.iter().flat_map(|fix| fix.own.clone()));
        all.extend(self.requirements_of_the_fix());
        all
    }

    /// A review needs no discovery, and so may come before there is any requirement.
    pub fn requirements_or_the_brief(&self) -> Vec<Requirement> {
        let listed = self.requirements();
        if listed.is_empty() { vec![self.only_requirement(self.description())] } else { listed }
    }

    /// The plan of a fix need not cover what was handed off before. Final verification still judges all of it.
    pub fn requirements_to_plan(&self) -> Vec<Requirement> {
        let mut all = self.requirements();
        all.retain(|requirement| self.fix_cycles.last().is_none_or(|fix| !fix.earlier.contains(requirement)));
        all
    }
}
