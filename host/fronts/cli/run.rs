//! `okstra run`.

use std::io::IsTerminal;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::arguments::Context;
use super::task_flags::TaskFlags;
use super::task_output::output;
use crate::app::lifecycle::{Flags, Going, Lifecycle, StageChoice};
use crate::app::team;
use crate::base::error::{Error, Result};
use crate::base::signals;
use crate::base::text::{join, same_name};
use crate::fronts::run::{Ending, converse};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::fronts::wording::lifecycle::{forecast, short_name, ways_on};
use crate::model::TaskType;
use crate::model::lifecycle::Category;

#[derive(Args)]
#[command(
    after_help = "Run it again to go on after a stop, a Ctrl-C or a crash. The task remembers its workers and checks.

Examples:
  okstra run limits-api
  okstra run limits-api --jobs 3
  okstra run limits-api --from final-verification --stage 1
  okstra run --about 'The export loses its last page' --check 'make test'
  okstra run limits-api --fix-cycle yes --about 'The count survives a restart'"
)]
pub struct Arguments {
    /// A follow-up, or a name for a new task. Leave it out for the project's only one
    task: Option<String>,
    #[command(flatten)]
    flags: TaskFlags,
    /// Skip the phases before this one, or go back to it. No approval, gate or verification is skipped
    #[arg(long, value_name = "PHASE", ignore_case = true, value_parser = phases())]
    from: Option<TaskType>,
    /// The commit to start from; by default the one that is checked out
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// The kind of work, which names the branch; by default discovery decides
    #[arg(long, value_name = "CATEGORY", ignore_case = true, value_parser = PossibleValuesParser::new(Category::WORDS))]
    work_category: Option<String>,

    /// Build only this stage, or the first that is ready. With --from final-verification, verify it and all that it depends on; give it again for a group
    #[arg(long, value_name = "auto|N", value_parser = stage_choice, help_heading = "Building")]
    stage: Vec<StageChoice>,
    /// Build up to this many independent stages side by side
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..), help_heading = "Building")]
    jobs: u16,
    /// Whether to enter a task that is handed off again, for the bug in --about
    #[arg(long, value_name = "yes|no", ignore_case = true, hide_possible_values = true, value_parser = ["yes", "no"], help_heading = "Building")]
    fix_cycle: Option<String>,
}

/// A phase is also taken by the short name that the status gives it.
fn phases() -> impl TypedValueParser<Value = TaskType> {
    let value = |phase: TaskType| PossibleValue::new(phase.word()).alias(short_name(phase));
    PossibleValuesParser::new(TaskType::PHASES.map(value)).try_map(move |typed| {
        TaskType::PHASES.into_iter().find(|phase| value(*phase).matches(&typed, true)).ok_or("it is no phase")
    })
}

fn stage_choice(typed: &str) -> Result<StageChoice, &'static str> {
    if same_name(typed, "auto") {
        return Ok(StageChoice::Auto);
    }
    typed.parse().map(StageChoice::Id).map_err(|_| "give a stage's number, or auto")
}

/// What `--stage` asks for.
#[derive(Default)]
struct Stages {
    built: Option<StageChoice>,
    verified: Vec<u32>,
}

impl Arguments {
    fn stages(&self) -> Result<Stages> {
        if self.from == Some(TaskType::FinalVerification) {
            let number = |choice: &StageChoice| match choice {
                StageChoice::Id(id) => Ok(*id),
                StageChoice::Auto => {
                    Err(Error::usage("--stage auto chooses a stage to build, and none to verify.")
                        .hint("Give a stage's number, or leave --stage out to verify the whole task."))
                }
            };
            return Ok(Stages {
                built: None,
                verified: self.stage.iter().map(number).collect::<Result<_>>()?,
            });
        }
        match self.stage[..] {
            [] => Ok(Stages::default()),
            [one] if self.jobs == 1 => Ok(Stages { built: Some(one), verified: Vec::new() }),
            _ => Err(Error::usage("--stage builds one stage.")
                .hint("To build several side by side, give --jobs without --stage.")),
        }
    }

    /// The flags that the task does not remember, and that a resume therefore needs again.
    fn flags_to_resume(&self, stages: &Stages) -> String {
        let built = stages.built.map(|choice| match choice {
            StageChoice::Auto => "--stage auto".into(),
            StageChoice::Id(id) => format!("--stage {id}"),
        });
        let from = (!stages.verified.is_empty()).then(|| format!("--from {}", TaskType::FinalVerification));
        let verified = stages.verified.iter().map(|id| format!("--stage {id}"));
        let jobs = (self.jobs > 1).then(|| format!("--jobs {}", self.jobs));
        let panes = team::is_asked_for_panes().then(|| "--panes".into());
        join(built.into_iter().chain(from).chain(verified).chain(jobs).chain(panes), " ")
    }

    pub fn run(self, context: &Context) -> Result<Output> {
        let stages = self.stages()?;
        let flags_to_resume = self.flags_to_resume(&stages);
        let flags = Flags {
            category: self.work_category,
            base_ref: self.base_ref,
            from: self.from.map(|phase| phase.to_string()),
            fix_cycle: self.fix_cycle.is_some_and(|answer| same_name(&answer, "yes")),
            verified_stages: stages.verified,
            ..self.flags.into()
        };
        let (lifecycle, started) =
            Lifecycle::start(&context.project()?, self.task.as_deref(), &flags, &messages::warn)?;
        forecast(&started).inspect(|forecast| messages::tell(forecast));
        let going =
            Going { accepts_checks: flags.accept_checks, jobs: self.jobs.into(), stage: stages.built };
        let resume = started.task_key.lifecycle_command("run", flags_to_resume);
        Ok(match go_on(&lifecycle, going, &resume, context)? {
            Ending::Unasked(status) => output(&status),
            Ending::Reached(status) => Output::of(&status, format!("\n{}", output(&status).text)),
            // The user has just seen what the task waits for.
            Ending::Left(status) => Output::of(
                &status,
                format!("\nThe task waits as it is. Go on with: {resume}\n\n{}", ways_on(&status)),
            ),
        })
    }
}

/// Does all that it can, and asks at the stops where somebody is there to answer. An interruption names `resume`.
pub fn go_on(lifecycle: &Lifecycle, going: Going, resume: &str, context: &Context) -> Result<Ending> {
    let observer = Presentation::Live.observer();
    let can_be_seen = std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
    let ending = if context.json || !std::io::stdin().is_terminal() || !can_be_seen {
        lifecycle.go_on(&going, &*observer, signals::flag()).map(Ending::Unasked)
    } else {
        converse(lifecycle, going, &*observer)
    };
    ending.map_err(|error| if error.code == "interrupted" { error.hint(resume) } else { error })
}
