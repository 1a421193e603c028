//! `okstra discuss`: the facilitator in the terminal.
//!
//! Each turn reads the draft and does the one thing that its phase calls for. Nothing is kept in memory between
//! turns but what is on the screen, so leaving at any prompt and coming back gives the same prompt.

mod bookmark;
mod choosing;
mod closing;
mod editor;
mod entry;
mod findings;
mod follow_ups;
mod items;
mod kind;
mod labels;
mod prompt;
mod questions;
mod research;
mod review;
mod rows;
mod typed;

use serde_json::json;

use self::bookmark::{Bookmark, Position};
use self::choosing::{Chosen, choose};
use super::terminal::keyboard::Keyboard;
use super::terminal::messages;
use super::terminal::output::Output;
use super::terminal::progress::Presentation;
use super::terminal::screen::Screen;
use crate::app::prepare::{self, Roster};
use crate::app::publish;
use crate::base::error::{Error, Result};
use crate::base::{signals, text};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::{Draft, Phase, QuestionState, Registration, RegistrationState, ShownDraft, USER};

/// A script that keeps sending what is refused must still come to an end.
const MOST_REFUSALS_IN_A_ROW: u32 = 5;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  okstra discuss 'Limit how often a client may call the API'
  okstra discuss docs/idea.md --worker claude --worker codex
  okstra discuss      # goes on where you left off")]
pub struct Arguments {
    /// A description, a project file or a URL. Without it, a discussion is resumed
    start: Option<String>,
    /// The task to start or resume; by default a new one, named after START
    #[arg(long)]
    task: Option<String>,
    /// An analyser: claude, codex, gemini, grok, kimi, antigravity, opencode, copilot, scout or one from config.toml, as NAME[:MODEL]. One to five
    #[arg(long, value_name = "SPEC")]
    worker: Vec<String>,
    /// The worker that merges the findings and writes one list, or none. By default the first agent among the analysers
    #[arg(long, value_name = "SPEC")]
    editor: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    presentation: Presentation,
}

/// Why a turn did not reach its end.
enum Stop {
    /// The user recorded something on the side, so the draft must be read again.
    Again,
    /// The user left at a prompt without replying to it.
    Leave,
    /// The user's reply was to stop here.
    Done,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The result of one part of a turn. An `Err` ends the turn, and says why.
type Flow<T = ()> = Result<T, Stop>;

struct Facilitator {
    task: Task,
    screen: Screen,
    keyboard: Keyboard,
    presentation: Presentation,
    draft: Draft,
    /// The draft as participants read it.
    draft_text: String,
    bookmark: Bookmark,
    /// A start input for a completed discussion, which waits until the user has reopened it.
    waiting_start: Option<(String, Roster)>,
    /// What was shown and what was replied in this turn.
    replies: Vec<(String, String)>,
    shown_findings: bool,
    /// The draft version whose items the user has just read on the review screen.
    reviewed: Option<String>,
    /// The user wants the review in full, although it is longer than their terminal.
    wants_whole_review: bool,
    /// Why the last reply was refused. The review repeats it below its list.
    refusal: Option<String>,
    published_now: bool,
}

pub fn run(project: &Project, arguments: Arguments, as_json: bool) -> Result<Output> {
    signals::flag();
    let (screen, mut keyboard) = (Screen::new(as_json), Keyboard::new());
    let roster = Roster { workers: arguments.worker, editor: arguments.editor, ..Roster::default() };
    let chosen = match choose(project, arguments.task, arguments.start, &screen, &mut keyboard) {
        Ok(chosen) => chosen,
        Err(Stop::Failed(error)) => return Err(error),
        Err(_) => {
            return Ok(Output::new(json!({"taskKey": null}), "Nothing was started.")
                .next("okstra discuss 'THE IDEA'"));
        }
    };
    let (mut task, start) = match chosen {
        Chosen::New { start } => {
            (prepare::new_discussion(project, &start, &roster, &messages::warn)?.0, None)
        }
        Chosen::Task { task, start } => {
            let changes_roster = !roster.workers.is_empty() || roster.editor.is_some();
            let start = start.or(changes_roster.then(|| task.key.to_string()));
            (*task, start)
        }
    };
    let status = task.status()?;
    task.key = status.named_key();
    if status.discarded {
        let message = format!("{} is discarded.", task.key.shown());
        return Err(Error::new("discarded", message).hint(task.key.command("restore", "")));
    }
    let ShownDraft { draft, text: draft_text, .. } = task.draft()?;
    let is_completed = draft.phase == Phase::Completed;
    if let Some(start) = start.as_ref().filter(|_| !is_completed) {
        prepare::discussion(&task, start, &roster, &messages::warn)?;
    }
    screen.heading(&format!("Discussion {}", task.key.shown()));
    screen.faint("Enter takes the default. /help lists what else you can do, and /leave keeps a draft.");
    retry_registrations(project)?;
    let mut facilitator = Facilitator {
        waiting_start: start.filter(|_| is_completed).map(|start| (start, roster)),
        task,
        screen,
        keyboard,
        presentation: arguments.presentation,
        draft,
        draft_text,
        bookmark: Bookmark::default(),
        replies: Vec::new(),
        shown_findings: false,
        reviewed: None,
        wants_whole_review: false,
        refusal: None,
        published_now: false,
    };
    let exit_status = facilitator.facilitate()?;
    let status = facilitator.task.status()?;
    let resume = status.named_key().discuss_command();
    let text = if status.phase == Phase::Completed {
        String::new()
    } else {
        format!("\nThe draft is kept. Go on with:\n  {resume}")
    };
    let output =
        Output::of(&status, text).with("resume", resume).with("revisionId", &status.latest_revision_id);
    Ok(Output { exit_status, ..output })
}

/// A refused summary was shown when it was refused, and only a pending one can be tried again. One that names no digest
/// is sent again too, since its entry may be of another text.
fn retry_registrations(project: &Project) -> Result<()> {
    let is_pending = |it: &Registration| match it.state {
        RegistrationState::Pending => true,
        RegistrationState::Registered => it.content_digest.is_none(),
        RegistrationState::Refused => false,
    };
    for task in project.discussions()? {
        if task.status().is_ok_and(|status| status.memory_registration.iter().any(is_pending)) {
            messages::warn_of_registrations(
                &task.key,
                &publish::register_pending(&task, None, &messages::warn),
            );
        }
    }
    Ok(())
}

impl Facilitator {
    /// Returns the exit status.
    fn facilitate(&mut self) -> Result<u8> {
        let mut refusals = 0;
        loop {
            self.read_draft()?;
            self.bookmark = Bookmark::load(&self.task, &self.draft);
            let replies_before = self.keyboard.replies;
            self.screen.take_shown();
            let outcome = self.turn();
            let is_cut_short = matches!(&outcome, Err(Stop::Again | Stop::Leave))
                || matches!(&outcome, Err(Stop::Failed(error)) if error.code == "interrupted");
            if std::mem::take(&mut self.replies).len() > 1 && !is_cut_short {
                self.bookmark.begun.clear();
                self.bookmark.save(&self.task)?;
            }
            match outcome {
                Ok(()) | Err(Stop::Again) => (refusals, self.refusal) = (0, None),
                Err(Stop::Leave | Stop::Done) => return Ok(0),
                Err(Stop::Failed(error)) if error.code == "interrupted" => return Ok(error.exit_status()),
                // What the user just typed was refused, so they can type something else.
                Err(Stop::Failed(error))
                    if error.exit_status() < 3 && self.keyboard.replies > replies_before =>
                {
                    self.screen.trouble(&error.message);
                    self.refusal = Some(error.message);
                    refusals += 1;
                    if refusals == MOST_REFUSALS_IN_A_ROW && !self.keyboard.is_terminal() {
                        return Ok(0);
                    }
                }
                Err(Stop::Failed(error)) => {
                    return Err(error.hint(format!("Then go on with: {}", self.task.key.discuss_command())));
                }
            }
        }
    }

    fn read_draft(&mut self) -> Result<()> {
        ShownDraft { draft: self.draft, text: self.draft_text, .. } = self.task.draft()?;
        Ok(())
    }

    fn turn(&mut self) -> Flow {
        let content = &self.draft.content;
        let direct =
            content.questions.iter().find(|it| it.state == QuestionState::Open && it.to != USER).cloned();
        let for_user = content.open_user_questions().next().cloned();
        match (self.draft.phase, direct, for_user) {
            (Phase::Completed, ..) => self.after_publication(),
            (Phase::Framing, ..) => self.frame(),
            (Phase::AwaitingRecovery, ..) => self.recover(),
            (Phase::Researching, ..) => self.research(),
            // A participant's answer may help with the user's, so it comes first.
            (_, Some(direct), _) => self.hear_participant(&direct),
            (_, _, Some(question)) => self.ask(&question),
            (Phase::AwaitingNewRun, ..) => self.agree_on_roster(),
            (Phase::ReadyForResearch, ..) if self.bookmark.wants_research => self.agree_on_roster(),
            _ if content.cycles.is_empty() => self.agree_on_roster(),
            (
                Phase::AwaitingUser
                | Phase::AwaitingParticipant
                | Phase::ReadyForResearch
                | Phase::AwaitingChoice,
                ..,
            ) => self.go_on_to_the_confirmation(),
        }
    }

    /// Scripts that pipe their replies rely on one prompt for each item, as long as there is no editor.
    fn reviews_on_one_screen(&self) -> Result<bool> {
        Ok(self.keyboard.is_terminal() || self.editor()?.is_some())
    }

    fn go_on_to_the_confirmation(&mut self) -> Flow {
        let list = &self.draft.proposals;
        if !self.reviews_on_one_screen()? {
            self.go_on_from_bookmark()
        } else if list.editor_is_due && self.editor()?.is_some() {
            self.write_list()
        } else if let Some(conflict) = self.untolerated_conflict() {
            self.resolve_conflict(conflict)
        } else if self.bookmark.position == Position::Confirmation && !list.wait_for_the_user() {
            self.confirm()
        } else {
            self.review()
        }
    }

    fn go_on_from_bookmark(&mut self) -> Flow {
        match self.bookmark.position {
            Position::Labels => self.choose_labels(),
            Position::Review => self.review_items(),
            Position::Add(kind) => self.add_item(kind),
            Position::Cycle => self.offer_cycle(),
            Position::Direction => self.choose_direction(),
            Position::Confirmation => self.confirm(),
        }
    }

    fn remember(&mut self, change: impl FnOnce(&mut Bookmark)) -> Flow {
        change(&mut self.bookmark);
        Ok(self.bookmark.save(&self.task)?)
    }

    fn go_to(&mut self, position: Position) -> Flow {
        self.remember(|bookmark| bookmark.position = position)
    }
}

fn not_a_choice(reply: &str) -> Stop {
    Error::usage(format!("{} is not one of the choices.", text::shell_word(reply))).into()
}
