//! A live line for each worker, command and stage, on stderr.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use console::{Term, style};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::messages::warn;
use super::stage_lines::{StageLines, is_plain};
use crate::app::dispatch::Observer;
use crate::base::text;
use crate::model::lifecycle::{CommandRole, StageRow};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Presentation {
    /// A line for each worker
    #[default]
    Live,
    /// Only warnings
    Quiet,
}

impl Presentation {
    pub fn observer(self) -> Box<dyn Observer> {
        match self {
            Self::Live => Box::new(Live::default()),
            Self::Quiet => Box::new(Quiet),
        }
    }
}

struct Quiet;

impl Observer for Quiet {
    fn note(&self, message: &str) {
        warn(message);
    }
}

/// Redrawn in place on a terminal. Elsewhere a line is printed when a worker starts and when it ends.
#[derive(Default)]
struct Live {
    bars: MultiProgress,
    lines: Mutex<BTreeMap<String, Line>>,
    stages: Mutex<StageLines>,
}

struct Line {
    bar: ProgressBar,
    is_to_fail: bool,
}

impl Live {
    fn lines(&self) -> MutexGuard<'_, BTreeMap<String, Line>> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stages(&self) -> MutexGuard<'_, StageLines> {
        self.stages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn print(&self, line: String) {
        self.bars.suspend(|| drop(Term::stderr().write_line(&line)));
    }
}

impl Observer for Live {
    fn begin(&self, invocation: &str, worker: &str, duty: &str) {
        let label = format!("{:<20} {duty:<8}", text::for_terminal(worker));
        if is_plain() {
            self.print(format!("  - {label} started"));
        }
        let look = ProgressStyle::with_template("  {spinner} {prefix} {elapsed:>3} {wide_msg:.dim}")
            .expect("the template is valid");
        let bar = self.bars.add(ProgressBar::new_spinner().with_style(look).with_prefix(label));
        bar.enable_steady_tick(Duration::from_millis(120));
        let is_to_fail = duty == CommandRole::Proof.to_string() && self.stages().is_on_the_old_code(worker);
        self.lines().insert(invocation.into(), Line { bar, is_to_fail });
    }

    fn update(&self, invocation: &str, activity: &str) {
        self.lines()
            .get(invocation)
            .inspect(|line| line.bar.set_message(text::for_terminal(activity).replace(['\n', '\t'], " ")));
    }

    fn end(&self, invocation: &str, outcome: &str, succeeded: bool) {
        let Some(Line { bar, is_to_fail }) = self.lines().remove(invocation) else { return };
        let place = if is_to_fail { " on the old code" } else { "" };
        let mark = if succeeded != is_to_fail { style("✓").green() } else { style("✗").red() };
        bar.finish_and_clear();
        self.print(format!(
            "  {} {} {outcome}{place}, {:.1} s",
            mark.for_stderr(),
            bar.prefix(),
            bar.elapsed().as_secs_f64()
        ));
    }

    fn stage_moved(&self, row: &StageRow, doing: &str) {
        let news = self.stages().show(&self.bars, row, doing);
        if !news.is_empty() {
            // In one piece, so that another stage's lines do not come between them.
            self.print(news.join("\n"));
        }
    }

    fn all_finished(&self) {
        self.stages().clear(&self.bars);
        std::mem::take(&mut *self.lines()).values().for_each(|line| line.bar.finish_and_clear());
    }

    fn note(&self, message: &str) {
        self.bars.suspend(|| warn(message));
    }
}
