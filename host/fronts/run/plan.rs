//! The stop at `approval`.

use super::{Conversation, Turn};
use crate::model::lifecycle::TaskStatus;

impl Conversation<'_> {
    pub(super) fn approval(&mut self, status: &TaskStatus) -> Turn {
        let shown = self.lifecycle.task.show_plan()?;
        self.markdown(&shown.overview);
        self.screen.heading(&status.workflow.next_recommended_phase.rationale);
        let choices = [
            ("approve", "approve"),
            ("steps", "show each stage's steps"),
            ("reject", "reject, and say what to change"),
        ];
        loop {
            match self.choose(&choices)? {
                "approve" => return Ok(self.lifecycle.approve(Some(&shown.digest)).map(drop)?),
                "reject" => {
                    let text = self.text("What should the planner change?")?;
                    return Ok(self.lifecycle.reject(&text).map(drop)?);
                }
                _ => self.markdown(shown.text.strip_prefix(&shown.overview).unwrap_or(&shown.text)),
            }
        }
    }

    /// A plan has only headings and rows, each on one line.
    fn markdown(&self, plan: &str) {
        for line in plan.lines().filter(|line| !line.is_empty()) {
            match line.split_once(' ') {
                Some(("#" | "##", heading)) => self.screen.heading(heading),
                Some(("-", row)) => self.screen.item("-", row),
                _ => self.screen.say(line),
            }
        }
    }
}
