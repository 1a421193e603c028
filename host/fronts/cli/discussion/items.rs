//! The verbs for the requirements and the scope: the editor's list, and single items.

use clap::{ArgGroup, Subcommand};

use super::recorded_output;
use crate::app::dispatch::installed::Installed;
use crate::app::dispatch::{Dispatcher, Drafted, native};
use crate::app::prepare::{self, Roster};
use crate::base::error::Result;
use crate::base::{signals, text};
use crate::client::ItemFields;
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg, TextArg};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::fronts::wording::changes::indented;
use crate::fronts::wording::proposals;
use crate::model::{AcceptedItems, ItemKind, Proposing, ScopeKind, Step};

#[derive(Subcommand)]
pub enum Verb {
    /// Have the editor write one list of requirements and scope, from the proposals and your answers
    #[command(after_help = "Example:\n  okstra discussion propose limits")]
    Propose {
        #[command(flatten)]
        task: TaskArg,
        /// Go on with this worker as the editor, or with none
        #[arg(long, value_name = "SPEC")]
        editor: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        presentation: Presentation,
    },
    /// Take the proposed list into the draft
    #[command(after_help = "Example:\n  okstra discussion accept limits --drop 3")]
    Accept {
        #[command(flatten)]
        task: TaskArg,
        /// Leave out the entry with this number, as `propose` lists it
        #[arg(long, value_name = "N", value_delimiter = ',')]
        drop: Vec<u32>,
        /// Refuse if the draft is no longer this version, since the numbers may then differ
        #[arg(long, value_name = "VERSION")]
        draft_version: Option<String>,
    },
    /// Add a requirement to the draft
    #[command(
        after_help = "Example:\n  okstra discussion add-requirement limits --text 'Allow 100 requests a minute' --applies-to api"
    )]
    AddRequirement {
        #[command(flatten)]
        task: TaskArg,
        #[command(flatten)]
        text: TextArg,
        /// The follow-up that it is for; by default every one
        #[arg(long, value_name = "LABEL")]
        applies_to: Option<String>,
        /// How it will be observed
        #[arg(long, value_name = "HOW", allow_hyphen_values = true)]
        verify: Option<String>,
        /// EB for new behaviour (the default), PB for behaviour to preserve, EO for another outcome
        #[arg(long, value_name = "KIND")]
        end_state: Option<String>,
    },
    /// Add what is in scope, or excluded
    #[command(after_help = "Example:\n  okstra discussion add-scope limits --kind excluded --text Billing")]
    AddScope {
        #[command(flatten)]
        task: TaskArg,
        /// in-scope or excluded
        #[arg(long)]
        kind: String,
        #[command(flatten)]
        text: TextArg,
        /// The follow-up that it is for; by default every one
        #[arg(long, value_name = "LABEL")]
        applies_to: Option<String>,
    },
    /// Change a requirement or a scope entry. What you leave out stays, and an empty value clears it
    #[command(
        after_help = "Example:\n  okstra discussion edit limits --item N-0001 --text 'Allow 60 requests a minute' --reason 'Load tests failed'"
    )]
    #[command(mut_group("words", |words: ArgGroup| words.required(false)))]
    #[command(group(ArgGroup::new("change").args(["text", "text_file", "verify", "end_state", "applies_to"]).required(true).multiple(true)))]
    Edit {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        item: String,
        #[command(flatten)]
        text: TextArg,
        /// How it will be observed
        #[arg(long, value_name = "HOW", allow_hyphen_values = true)]
        verify: Option<String>,
        /// EB for new behaviour, PB for behaviour to preserve, EO for another outcome
        #[arg(long, value_name = "KIND")]
        end_state: Option<String>,
        /// The follow-up that it is for
        #[arg(long, value_name = "LABEL")]
        applies_to: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Take a requirement or a scope entry out of the draft
    #[command(
        after_help = "Example:\n  okstra discussion withdraw limits --item N-0001 --reason 'Too generous'"
    )]
    Withdraw {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        item: String,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
}

fn propose(mut task: Task, editor: Option<String>, presentation: Presentation) -> Result<Output> {
    if editor.is_some() {
        task = prepare::continuation_with(task, &Roster { editor, ..Roster::default() }, &messages::warn)?;
    }
    let (crew, observer) = (Installed::load(&task)?, presentation.observer());
    let dispatcher = Dispatcher::waiting(task.clone(), &crew, &*observer, signals::flag())?;
    let Drafted { proposed, native_sessions } = dispatcher.leaving_native_sessions().propose()?;
    if let Some(first) = native_sessions.first() {
        return Ok(Output::of(&proposed, "The editor owes its list, as a session of yours.")
            .with("nativeSessions", &native_sessions)
            .next_step(&native::next_step(&task, first).into()));
    }
    let Proposing { editor, failure, proposals: list, .. } = &proposed.more;
    let mut parts = Vec::from_iter(failure.as_ref().map(|failure| {
        let retry = Step::Propose.of(&task.key).command();
        format!(
            "{}\n{}\nTry again with: {retry}\nAdd --editor SPEC to ask another worker.",
            proposals::editor_failure(failure),
            failure.remedy
        )
    }));
    parts.push(match (&list.edited_by, editor) {
        _ if !list.wait_for_the_user() => "Nothing is proposed that the draft does not have already.".into(),
        (Some(editor), _) => format!("{editor} proposes this list."),
        (None, Some(_)) => "These are the analysers' own proposals, from before your answers.".into(),
        (None, None) => {
            "There is no editor, so these are the analysers' own proposals, from before your answers.".into()
        }
    });
    parts.push(proposals::listing(list));
    let questions = list.questions.iter().map(|it| format!("\n  - {}", indented(&it.text)));
    parts.extend(
        (!list.questions.is_empty()).then(|| format!("The editor asks{}", questions.collect::<String>())),
    );
    Ok(Output::written(&proposed, parts.join("\n\n")))
}

fn accept(task: &Task, dropped: &[u32], seen_version: Option<&str>) -> Result<Output> {
    let accepted = task.accept(seen_version, dropped, &[])?;
    let AcceptedItems { added, withdrawn } = &accepted.more;
    let verb = if accepted.created { "Accepted" } else { "Already accepted:" };
    let mut lines = vec![format!("{verb} {}.", text::count(added.len(), "item"))];
    lines.extend((!withdrawn.is_empty()).then(|| format!("Withdrawn: {}.", text::join(withdrawn, ", "))));
    lines.extend(task.status()?.cautions.iter().map(|caution| format!("{}: {}", caution.id, caution.text)));
    Ok(Output::written(&accepted, lines.join("\n")))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let written = match self {
            Self::Propose { task, editor, presentation } => {
                return propose(context.task(&task)?, editor, presentation);
            }
            Self::Accept { task, drop, draft_version } => {
                return accept(&context.task(&task)?, &drop, draft_version.as_deref());
            }
            Self::AddRequirement { task, text, applies_to, verify, end_state: None } => {
                context.task(&task)?.add_requirement(&text.read()?, verify.as_deref(), applies_to.as_deref())
            }
            Self::AddRequirement { task, text, applies_to, verify, end_state } => {
                let fields = ItemFields { text: Some(text.read()?), verify, end_state, applies_to };
                context.task(&task)?.add_item(ItemKind::Requirement, &fields)
            }
            Self::AddScope { task, kind, text, applies_to } => {
                let fields = ItemFields { text: Some(text.read()?), applies_to, ..ItemFields::NONE };
                context.task(&task)?.add_item(kind.parse::<ScopeKind>()?.into(), &fields)
            }
            Self::Edit { task, item, text, verify, end_state, applies_to, reason } => {
                let fields = ItemFields { text: text.read_if_given()?, verify, end_state, applies_to };
                let edited = context.task(&task)?.edit_item(&item, &fields, &reason)?;
                return Ok(Output::written(&edited, format!("It is now {}.", edited.record.header.id)));
            }
            Self::Withdraw { task, item, reason } => context.task(&task)?.withdraw(&item, &reason),
        };
        Ok(recorded_output(&written?))
    }
}
