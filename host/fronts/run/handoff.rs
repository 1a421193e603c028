//! The stop at `handoff`, and the message of a pull request, which the user sees and may edit before it is sent.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Conversation, Pause, Turn};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::{git, signals, text};
use crate::fronts::terminal::keyboard::Keyboard;
use crate::fronts::terminal::screen::Screen;
use crate::model::lifecycle::{Decided, HandoffAction, HandoffOrder, HandoffRequest, TaskStatus};

pub(super) fn ask(conversation: &mut Conversation, status: &TaskStatus) -> Turn {
    let lifecycle = conversation.lifecycle;
    let commit = status.verification.as_ref().map(|verification| verification.commit.clone());
    let request =
        |action| HandoffRequest { action, base: None, title: None, body: None, commit: commit.clone() };
    // Work that cannot be pushed can still be kept.
    match lifecycle.prepare_handoff(&request(HandoffAction::Push)) {
        Ok(order) => conversation.destination(&order),
        Err(error) => conversation.refusal(&error),
    }
    let choices = [
        ("keep", "keep the branch here"),
        ("push", "push it"),
        ("open", "see the pull request, and then open it"),
    ];
    let action = match conversation.choose(&choices)? {
        "keep" => HandoffAction::Keep,
        "push" => HandoffAction::Push,
        _ => HandoffAction::Pr,
    };
    let order = lifecycle.prepare_handoff(&request(action))?;
    if action == HandoffAction::Pr {
        conversation.pull_request(order).map(drop)
    } else {
        Ok(conversation.send(&order).map(drop)?)
    }
}

/// For `task handoff --action pr`. None where the user has left.
pub fn show_and_send(lifecycle: &Lifecycle, order: HandoffOrder) -> Result<Option<Decided>> {
    let screen = Screen::new(!std::io::stdout().is_terminal());
    match (Conversation { lifecycle, screen, keyboard: Keyboard::new() }).pull_request(order) {
        Ok(decided) => Ok(Some(decided)),
        Err(Pause::Leave) => Ok(None),
        Err(Pause::Failed(error)) => Err(error),
    }
}

impl Conversation<'_> {
    fn pull_request(&mut self, shown: HandoffOrder) -> Turn<Decided> {
        let mut order = shown.clone();
        let sent = self.edit_until_sent(&mut order);
        if sent.is_err()
            && (&order.title, &order.body, &order.base) != (&shown.title, &shown.body, &shown.base)
        {
            let body_path = self.lifecycle.keep_body(&order)?;
            self.screen.heading("Your message is kept. This command sends it:");
            self.screen.command(&self.lifecycle.resend(&order, Some(&body_path)));
        }
        sent
    }

    fn edit_until_sent(&mut self, order: &mut HandoffOrder) -> Turn<Decided> {
        let choices = [
            ("send", "send it"),
            ("edit", "edit it in your editor"),
            ("title", "another title"),
            ("base", "another base"),
        ];
        self.message(order);
        loop {
            let mut request = HandoffRequest {
                action: order.action,
                base: order.base.clone(),
                title: Some(order.title.clone()),
                body: Some(order.body.clone()),
                commit: Some(order.commit.clone()),
            };
            let changed = match self.choose(&choices)? {
                "send" => match self.send(order) {
                    Ok(decided) => return Ok(decided),
                    Err(error) => Err(error),
                },
                "edit" => self.edit(request),
                "title" => {
                    self.screen.faint("The title");
                    request.title =
                        Some(self.read(&order.title)?).filter(|it| !it.is_empty()).or(request.title);
                    self.lifecycle.prepare_handoff(&request)
                }
                _ => {
                    request.base = Some(self.text("The branch that it is to go into")?);
                    self.lifecycle.prepare_handoff(&request)
                }
            };
            match changed {
                Ok(changed) => {
                    *order = changed;
                    self.message(order);
                }
                // The user can mend the cause in another terminal, and send the same message again.
                Err(error) if matches!(error.exit_status(), 1 | 2) && error.code != "branch-moved" => {
                    self.refusal(&error)
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn message(&self, order: &HandoffOrder) {
        self.screen.heading(&order.title);
        self.screen.gap();
        self.screen.quote(&order.body);
        self.destination(order);
    }

    fn destination(&self, order: &HandoffOrder) {
        self.screen.gap();
        match self.lifecycle.handoff_destination(order) {
            Ok(sentences) => self.screen.say(&sentences.join(" ")),
            Err(error) => self.refusal(&error),
        }
    }

    fn refusal(&self, error: &Error) {
        self.screen.trouble(&error.message);
        error.hints.iter().for_each(|hint| self.screen.command(hint));
    }

    fn send(&self, order: &HandoffOrder) -> Result<Decided> {
        if order.action != HandoffAction::Keep {
            self.screen.faint(&format!("Pushing {}…", order.branch));
        }
        self.lifecycle.hand_off(order, signals::flag())
    }

    /// As in a commit's message, the first line is the title.
    fn edit(&self, request: HandoffRequest) -> Result<HandoffOrder> {
        let write = || {
            let mut file = tempfile::Builder::new().prefix("pull-request-").suffix(".md").tempfile()?;
            write!(
                file,
                "{}\n\n{}",
                request.title.as_deref().unwrap_or_default(),
                request.body.as_deref().unwrap_or_default()
            )?;
            Ok(file.into_temp_path())
        };
        let mut file = write().map_err(Error::io("write to", &std::env::temp_dir()))?;
        self.screen.faint("The first line is the title, and the rest is the body.");
        run_editor(&self.lifecycle.task.project.root, &file)?;
        let edited = text::read_file(&file).and_then(|message| {
            let (title, body) = message.trim_start().split_once('\n').unwrap_or((&message, ""));
            let (title, body) = (Some(title.into()), Some(body.trim_start_matches('\n').into()));
            self.lifecycle.prepare_handoff(&HandoffRequest { title, body, ..request })
        });
        file.disable_cleanup(edited.is_err());
        edited.map_err(|error| error.hint(format!("What you wrote is in {}", file.display())))
    }
}

/// The editor is git's, which is a line for the shell, such as `code --wait`.
fn run_editor(project_root: &Path, file: &Path) -> Result<()> {
    let no_editor =
        |message: String| Error::new("editor", message).hint("git config --global core.editor EDITOR");
    let editor = git::output(project_root, &["var", "GIT_EDITOR"])
        .ok_or_else(|| no_editor("You have no editor set.".into()))?;
    let screen = if std::io::stdout().is_terminal() { Stdio::inherit() } else { std::io::stderr().into() };
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(format!("{} \"$@\"", editor.trim())).arg("editor").arg(file).stdout(screen);
    let status = shell.status().map_err(Error::io("run", Path::new("/bin/sh")))?;
    if status.success() {
        return Ok(());
    }
    Err(no_editor(format!("`{}` has failed ({status}), so the message is as it was.", editor.trim())))
}
