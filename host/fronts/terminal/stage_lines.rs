//! A live line for each stage that is being built, with the gate that it is at.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::base::text::{for_terminal, one_line, short_commit};
use crate::fronts::wording::building;
use crate::model::lifecycle::{Gate, StageRow, StageState};

/// While a stage does one of these, git may ask for a passphrase on the terminal.
const NEEDS_THE_TERMINAL: [&str; 2] = ["committing", "merging"];

#[derive(Default)]
pub struct StageLines {
    bars: BTreeMap<u32, ProgressBar>,
    /// Each stage as it was last seen, so that only what is new is told.
    seen: BTreeMap<u32, StageRow>,
    /// Nothing is drawn while any stage is here, so that git's prompt is not written over.
    with_the_terminal: BTreeSet<u32>,
}

/// Whether stderr is no terminal that lines can be redrawn on.
pub fn is_plain() -> bool {
    ProgressDrawTarget::stderr().is_hidden()
}

fn harmless(text: &str) -> String {
    for_terminal(&one_line(text))
}

impl StageLines {
    /// Redraws the stage's line, and returns the lines that are to stay on the screen.
    pub fn show(&mut self, screen: &MultiProgress, row: &StageRow, doing: &str) -> Vec<String> {
        self.share_the_terminal(screen, |stages| {
            stages.remove(&row.id);
            stages.extend(NEEDS_THE_TERMINAL.contains(&doing).then_some(row.id));
        });
        let earlier = self.seen.insert(row.id, row.clone());
        let has_moved = earlier.as_ref().is_none_or(|it| (it.state, it.gate) != (row.state, row.gate));
        let has_failed = earlier.is_some_and(|earlier| earlier.failures < row.failures);
        let mut news = if has_failed && row.state == StageState::Active { failure(row) } else { Vec::new() };
        match row.gate.filter(|_| row.state == StageState::Active && !doing.is_empty()) {
            Some(gate) if is_plain() => {
                let step = format!("  - stage {} is at {gate}: {}", row.id, building::demand(gate));
                news.extend((has_moved || has_failed).then_some(step));
            }
            Some(gate) => self.redraw(screen, row, gate, doing),
            None => {
                self.bars.remove(&row.id).inspect(ProgressBar::finish_and_clear);
                news.extend(ending(row).filter(|_| has_moved || has_failed));
            }
        }
        news
    }

    fn redraw(&mut self, screen: &MultiProgress, row: &StageRow, gate: Gate, doing: &str) {
        let bar = self.bars.entry(row.id).or_insert_with(|| {
            let look = ProgressStyle::with_template("  {spinner} {prefix:.bold} {wide_msg}")
                .expect("the template is valid");
            let bar = screen.add(ProgressBar::new_spinner().with_style(look));
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        bar.set_prefix(format!("stage {} {:<12}", row.id, gate.to_string()));
        bar.set_message(harmless(&format!("{} · {doing}", row.title)).replace('\t', " "));
    }

    /// Whether a proof with this label is run on the old code, where it is right for it to fail.
    pub fn is_on_the_old_code(&self, label: &str) -> bool {
        let is_its_stage = |row: &StageRow| label.starts_with(&format!("stage {}: ", row.id));
        self.seen.values().any(|row| row.gate == Some(Gate::ProofBefore) && is_its_stage(row))
    }

    fn share_the_terminal(&mut self, screen: &MultiProgress, change: impl FnOnce(&mut BTreeSet<u32>)) {
        let was_free = self.with_the_terminal.is_empty();
        change(&mut self.with_the_terminal);
        match (was_free, self.with_the_terminal.is_empty()) {
            (true, false) => {
                let _ = screen.clear();
                screen.set_draw_target(ProgressDrawTarget::hidden());
            }
            (false, true) => screen.set_draw_target(ProgressDrawTarget::stderr()),
            _ => {}
        }
    }

    pub fn clear(&mut self, screen: &MultiProgress) {
        self.share_the_terminal(screen, BTreeSet::clear);
        std::mem::take(&mut self.bars).values().for_each(ProgressBar::finish_and_clear);
    }
}

/// A gate that goes back to the executor. One that blocks is in the status that follows.
fn failure(row: &StageRow) -> Vec<String> {
    let Some(failure) = &row.failure else { return Vec::new() };
    let mark = style("✗").red().for_stderr();
    let head = format!("  {mark} stage {} failed at {}, and goes back to the executor", row.id, failure.gate);
    let below = [failure.reason.clone()]
        .into_iter()
        .chain(building::evidence(failure))
        .map(|line| format!("      {}", harmless(&line)));
    [head].into_iter().chain(below).collect()
}

fn ending(row: &StageRow) -> Option<String> {
    let (mark, told) = match row.state {
        StageState::Done => (style("✓").green(), format!("is done ({})", short_commit(row.commit.as_ref()?))),
        StageState::Blocked => (style("✗").red(), format!("is blocked at {}", row.gate?)),
        StageState::Waiting | StageState::Ready | StageState::Active => return None,
    };
    Some(format!("  {} stage {} {}", mark.for_stderr(), row.id, harmless(&format!("{told}: {}", row.title))))
}
