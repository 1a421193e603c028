//! A prompt, and the commands that work at every one.

use super::bookmark::{self, Position};
use super::findings::Depth;
use super::typed::{accepts, first_word};
use super::{Facilitator, Flow, Stop};
use crate::base::error::Error;
use crate::base::text::{self, near_miss, same_name};
use crate::model::MaterialKind;

const COMMANDS: [(&str, &str); 14] = [
    ("/ask [WORKER] TEXT", "Ask an analyser something. This prompt stays open."),
    ("/material TEXT", "Add a fact or a pointer for the next research."),
    ("/alternative TEXT", "Add another way to do it."),
    ("/decide TEXT", "Record a decision of yours."),
    ("/correct ID [TEXT]", "Change one of your answers or decisions."),
    ("/defer", "Leave a question unanswered."),
    ("/findings [ID]", "Show every finding with its evidence, or one."),
    ("/settle ID", "Say whether a contested finding holds."),
    ("/more [N]", "List the questions that were not asked, or take one."),
    ("/research", "Have the analysers research again, with your answers."),
    ("/editor", "Ask the editor again."),
    ("/draft", "Show the whole draft."),
    ("/back", "Go over the requirements and the scope again."),
    ("/leave", "Keep a draft and stop, as Ctrl-D does."),
];

fn misspelt(word: &str, meant: &str) -> Error {
    Error::usage(format!("Did you mean {meant}? If {word} is part of your text, put it in quotes."))
}

impl Facilitator {
    /// Anything that is not one of our commands is the reply, also when it begins with a slash.
    pub(super) fn prompt(&mut self, choices: &str) -> Flow<String> {
        self.prompt_on(choices, "")
    }

    /// A turn records nothing until its last prompt. So the replies before are bookmarked, and given again when
    /// the same prompts come back, after a command on the side or in the next `discuss`.
    fn read_reply(&mut self, to_edit: &str) -> Flow<String> {
        let shown = self.screen.take_shown();
        let reply = match self.bookmark.begun.get(self.replies.len()).filter(|(asked, _)| *asked == shown) {
            Some((_, earlier)) => {
                self.screen.raw(&format!("> {}\n", text::for_terminal(earlier)));
                earlier.clone()
            }
            None => {
                if !self.replies.is_empty() {
                    let begun = self.replies.clone();
                    self.remember(|bookmark| bookmark.begun = begun)?;
                }
                self.keyboard.read(&self.screen, to_edit)?.ok_or(Stop::Leave)?
            }
        };
        self.replies.push((shown, reply.clone()));
        Ok(reply)
    }

    fn prompt_on(&mut self, choices: &str, to_edit: &str) -> Flow<String> {
        self.screen.faint(choices);
        let reply = self.read_reply(to_edit)?;
        let ((command, text), task) = (first_word(&reply), &self.task);
        let written = match command.to_lowercase().as_str() {
            "/leave" | "/quit" | "/exit" => return Err(Stop::Leave),
            "/help" | "?" if text.is_empty() => {
                self.screen.heading("At any prompt");
                COMMANDS
                    .iter()
                    .for_each(|(command, meaning)| self.screen.item(&format!("{command:<19}"), meaning));
                return Err(Stop::Again);
            }
            "/findings" if text.is_empty() => {
                self.show_findings(Depth::Everything);
                return Err(Stop::Again);
            }
            "/findings" => return self.show_finding(text).and(Err(Stop::Again)),
            "/settle" => return self.aside(|facilitator| facilitator.settle(text)),
            "/correct" => return self.aside(|facilitator| facilitator.correct(text)),
            "/editor" => return self.ask_editor_again().and(Err(Stop::Again)),
            "/research" => return self.ask_for_research().and(Err(Stop::Again)),
            "/draft" => {
                self.screen.gap();
                self.screen.quote(&self.draft_text);
                return Err(Stop::Again);
            }
            "/back" => {
                let ids = bookmark::item_ids(&self.draft);
                self.bookmark.begun.clear();
                self.remember(|bookmark| (bookmark.position, bookmark.to_review) = (Position::Labels, ids))?;
                return Err(Stop::Again);
            }
            "/more" => return self.more_questions(text).and(Err(Stop::Again)),
            "/ask" => {
                let (worker, question) = self.addressee(text)?;
                task.address(&worker, question)
            }
            "/material" | "/evidence" => task.add_material(MaterialKind::Evidence, text, None),
            "/alternative" => task.add_material(MaterialKind::Alternative, text, None),
            "/decide" => task.decide(text),
            "/defer" if !choices.contains("defer") => {
                return Err(Error::usage("Only a question can be deferred.").into());
            }
            other => {
                let commands = COMMANDS.iter().map(|(usage, _)| first_word(usage).0);
                return match near_miss(other, commands)
                    .filter(|_| other.starts_with('/') && other != "/defer")
                {
                    Some(meant) => Err(misspelt(command, meant).into()),
                    None => Ok(reply),
                };
            }
        }?;
        let record = written.record.header;
        self.screen.faint(&format!("Recorded {} {}.", record.kind, record.id));
        Err(Stop::Again)
    }

    /// Runs a command that has prompts of its own. Once it is done, its replies must not be given again.
    fn aside(&mut self, command: impl FnOnce(&mut Self) -> Flow) -> Flow<String> {
        let before = self.replies.len() - 1;
        command(self)?;
        self.remember(|bookmark| bookmark.begun.truncate(before))?;
        Err(Stop::Again)
    }

    /// The worker that a question begins by naming, or else the first, and the question itself.
    fn addressee<'a>(&self, typed: &'a str) -> Flow<(String, &'a str)> {
        let (workers, (named, question)) = (self.roster()?, first_word(typed));
        let names = || workers.iter().flat_map(|it| [it.id.as_str(), &it.provider].map(|name| (name, it)));
        if let Some((_, worker)) = names().find(|(name, _)| same_name(name, named)) {
            return Ok((worker.id.clone(), question));
        }
        // Only longer names are suggested, because many ordinary words are one typo away from a short name.
        match near_miss(named, names().map(|(name, _)| name).filter(|name| name.len() > 4)) {
            Some(meant) => Err(misspelt(named, meant).into()),
            None => Ok((workers.first().map_or("", |it| &it.id).into(), typed)),
        }
    }

    /// A text with a default, which can be taken, edited or replaced.
    pub(super) fn text_or(&mut self, default: &str) -> Flow<String> {
        self.screen.quote(default);
        match self.prompt("Enter: accept · e: edit · or type your own")? {
            reply if accepts(&reply) => Ok(default.into()),
            reply if ["e", "edit", "n", "no"].contains(&reply.to_lowercase().as_str()) => {
                self.edited(default)
            }
            reply => Ok(reply),
        }
    }

    pub(super) fn edited(&mut self, text: &str) -> Flow<String> {
        Ok(Some(self.prompt_on("The new text:", text)?).filter(|new| !new.is_empty()).unwrap_or(text.into()))
    }
}
