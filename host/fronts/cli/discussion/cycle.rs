//! The verbs of a research cycle.

use clap::Subcommand;

use super::{recorded, recorded_output};
use crate::app::dispatch::installed::Installed;
use crate::app::dispatch::{Dispatcher, Researched, native};
use crate::app::prepare;
use crate::base::error::Result;
use crate::base::{signals, text};
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::fronts::wording::proposals;
use crate::model::{Action, Entry, Event, Failure, Recorded, Settlement};

#[derive(Subcommand)]
pub enum Verb {
    /// Do all that a cycle can without the user: research, refute, close, queue the questions
    #[command(after_help = "Example:\n  okstra discussion research limits")]
    Research {
        #[command(flatten)]
        task: TaskArg,
        /// Continue with these analysers, as after choosing to replace one
        #[arg(long, value_name = "SPEC")]
        worker: Vec<String>,
        /// Where the editor failed to merge the findings, ask it again. Nobody researches again, and queued questions stay
        #[arg(long)]
        retry_editor: bool,
        #[arg(long, value_enum, default_value_t)]
        presentation: Presentation,
    },
    /// Open a research cycle, or say what it waits for
    #[command(after_help = "Example:\n  okstra discussion cycle-open limits")]
    CycleOpen(TaskArg),
    /// Record each analyser's result or failure
    #[command(after_help = "Example:\n  okstra discussion settle limits")]
    Settle(TaskArg),
    /// Record a worker's answer to a direct question
    #[command(after_help = "Example:\n  okstra discussion collect-answer limits --question Q-0002")]
    CollectAnswer {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        question: String,
    },
    /// Record the verified claims, and queue the workers' questions
    #[command(after_help = "Example:\n  okstra discussion cycle-close limits")]
    CycleClose(TaskArg),
    /// Choose what follows a worker's failure
    #[command(after_help = "Example:\n  okstra discussion recover limits --failure X-0001 --choice retry")]
    Recover {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        failure: String,
        /// retry, replace (with another worker) or reduce (go on without it)
        #[arg(long)]
        choice: String,
    },
}

fn failure_lines(failures: &[Entry<Failure>]) -> String {
    failures
        .iter()
        .map(|it| format!("\n{}: {} failed. {}\n  {}", it.id, it.worker, it.reason, it.remedy))
        .collect()
}

fn describe(action: Action) -> &'static str {
    match action {
        Action::Closed => "The cycle is closed. `okstra discussion draft` shows its claims.",
        Action::Dispatch => "The cycle is open, and its workers owe their replies.",
        Action::AwaitUser => "A question waits for your answer.",
        Action::AwaitParticipant => "A question waits for a participant's answer.",
        Action::AwaitRecovery => "A failure waits for your choice: retry, replace or reduce.",
        Action::PresentOptions => "Nothing has changed since the last cycle, so nothing is researched again.",
        Action::PrepareRun | Action::Continue => "The next cycle needs a new run.",
        Action::Completed => "The discussion is completed.",
    }
}

fn research(
    mut task: Task,
    workers: Vec<String>,
    retry_editor: bool,
    presentation: Presentation,
) -> Result<Output> {
    if !workers.is_empty() {
        task = prepare::continuation(task, workers, &messages::warn)?;
    }
    let (crew, observer) = (Installed::load(&task)?, presentation.observer());
    let dispatcher = Dispatcher::waiting(task.clone(), &crew, &*observer, signals::flag())?;
    if retry_editor {
        task.merge_again()?;
    }
    let Researched { advanced, native_sessions, .. } = dispatcher.leaving_native_sessions().research()?;
    let mut text = format!("{}{}", describe(advanced.more.action), failure_lines(&advanced.more.failures));
    text.extend(advanced.more.editor_failure.as_ref().map(|failure| {
        let retry = task.key.command("research", "--retry-editor");
        format!("\n{}\nTry again with: {retry}", proposals::editor_failure(failure))
    }));
    Ok(match native_sessions.first() {
        Some(first) => Output::of(&advanced, text)
            .with("nativeSessions", &native_sessions)
            .next_step(&native::next_step(&task, first).into()),
        None => Output::written(&advanced, text),
    })
}

fn collected(written: &Recorded) -> String {
    let said = if let Event::Failed(failure) = &written.record.event {
        &failure.reason
    } else {
        written.record.event.answer_text().unwrap_or_default()
    };
    format!("{}\n\n{said}", recorded(written, &written.record.header))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::Research { task, worker, retry_editor, presentation } => {
                research(context.task(&task)?, worker, retry_editor, presentation)?
            }
            Self::CycleOpen(task) => {
                let opened = context.task(&task)?.open_cycle()?;
                Output::written(&opened, describe(opened.more.action))
            }
            Self::Settle(task) => {
                let settled = context.task(&task)?.settle()?;
                let Settlement { cycle, results, failures } = &settled.more;
                let results = text::count(results.len(), "result");
                Output::written(&settled, format!("{cycle} has {results}.{}", failure_lines(failures)))
            }
            Self::CollectAnswer { task, question } => {
                let written = context.task(&task)?.collect_answer(&question)?;
                Output::written(&written, collected(&written))
            }
            Self::CycleClose(task) => {
                let closed = context.task(&task)?.close_cycle()?;
                let text = closed.record.as_ref().map(|record| recorded(&closed, &record.header));
                Output::written(&closed, text.unwrap_or_default())
            }
            Self::Recover { task, failure, choice } => {
                recorded_output(&context.task(&task)?.recover(&failure, choice.parse()?)?)
            }
        })
    }
}
