//! The instructions for `discover`, `diagnose` and `options`.

use super::background::{self, entry};
use super::{ask_for, opening};
use crate::base::text::{Document, join};
use crate::engine::prompts::CITING;
use crate::lifecycle::replies::{diagnose, discover, options};
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::Machine;

const CATEGORY: &str = "`category` is `bugfix`, `feature`, `refactor`, `ops` or `improvement`.";
const NEXT: &str = "`next` is `error-analysis` where something misbehaves and its cause is not established, and else \
    `implementation-option-selection`. Leave it out only if you cannot tell without the user. `rationale` says why, in one sentence.";
const REQUIREMENTS: &str = "`requirements` say what must be true when the work is done, and not how to build it. Each \
    is one sentence of about 25 words, with a `verify` that can be observed. Add nothing that the user did not ask \
    for, except behaviour that must not break. Three to six are usual.";
const QUESTIONS: &str = "Most tasks need no `questions`. Ask only what is the user's to decide, what neither the code \
    nor the text above answers, and what would change the plan: at most three, each with `options`, and with \
    `recommended` repeating the text of one.";
const COMMANDS: &str = "`checks` are the commands that run the project's own tests, and `lints` those that run its \
    linters, or its formatters without rewriting files. Take them from its CI, its Makefile or its contributor guide, \
    and invent none. They run with `sh -c` from the project's root, in a fresh checkout without ignored files such as \
    `node_modules` or a virtual environment. `setup` is the one command that installs what they need into that \
    checkout, with the project itself as editable and not as a copy; leave it out if none is needed. Only the checkout, `$TMPDIR` and package caches can be written, and no \
    shell state carries over, so call tools by their path, as in `.venv/bin/pytest`. Keep each command on one line. Do not \
    run them: okstra will, before any change, once the user agrees. Leave out one whose tool is not on this machine and that `setup` does not install.";

pub fn discover(state: &Lifecycle, machine: Option<&Machine>) -> Document {
    let mut page = opening(
        "You are the editor: say what kind of work this is, and what it needs before it can be planned.",
    );
    background::all_that_is_known(&mut page, state);
    let asked = state.analysis.iter().flat_map(|analysis| &analysis.questions);
    page.list("What the analysers would ask the user", asked.take(15).map(|question| entry(question)));
    let category = match state.settings.as_ref().and_then(|settings| settings.category) {
        Some(category) => format!("`category` is `{category}`, as the user has said."),
        None => CATEGORY.into(),
    };
    let has_requirements = !state.takes_discovered_requirements();
    let has_checks =
        state.confirmed_checks().is_some() || machine.is_some_and(|it| it.permits.project_checks.is_some());
    let points = [
        category.as_str(),
        NEXT,
        if has_requirements { "Leave `requirements` out: those above are the user's." } else { REQUIREMENTS },
        QUESTIONS,
        if has_checks {
            "Leave `setup`, `checks` and `lints` out: the user has chosen them."
        } else {
            COMMANDS
        },
    ];
    ask_for(&mut page, &join(points.map(|point| format!("- {point}")), "\n"), discover::EXAMPLE);
    page
}

pub fn diagnose(state: &Lifecycle) -> Document {
    let mut page = opening("You are the editor: explain the error. Do not design its fix.");
    background::all_that_is_known(&mut page, state);
    background::checks(&mut page, state);
    let task = format!(
        "- `symptom` is what goes wrong, in one sentence.
- `hypotheses` are its possible causes, the likeliest first and at most three. Each `cause` is one sentence, and its \
`validation` is an experiment that would show it to be right or wrong. The work goes on only if a hypothesis has a \
true citation. {CITING}
- `reproductionGap` says what is missing to reproduce the error, if anything is.
- {QUESTIONS}"
    );
    ask_for(&mut page, &task, diagnose::EXAMPLE);
    page
}

pub fn options(state: &Lifecycle) -> Document {
    let mut page = opening(
        "You are the editor: offer the directions in which the work could be built. Do not plan it in detail.",
    );
    background::all_that_is_known(&mut page, state);
    let dead_ends = state.dead_ends.iter().map(|dead_end| {
        format!(
            "{}: {}",
            entry(dead_end.title.as_deref().unwrap_or("The brief's direction")),
            entry(&dead_end.reason)
        )
    });
    page.list("Directions that the planner found cannot work", dead_ends);
    let how_many = if state.pin().is_some() && state.dead_ends.is_empty() {
        "The user has confirmed the brief's direction. If it can meet every requirement, give it as the only one of \
         `options`, and it is planned without a further question. Add another only where the code shows a real choice \
         that the brief leaves open."
    } else {
        "Give up to three `options` that really differ, the best first. One is enough where there is one sensible way."
    };
    let task = format!(
        "- {how_many}
- A `title` has about eight words. Its `summary` says in two or three sentences what changes, and where.
- `covers` lists the id of every requirement above that the option meets. `beyond` lists work in it that no \
requirement asks for, and `risks` at most three things that could go wrong.
- `rejected` lists what you considered and would not offer."
    );
    ask_for(&mut page, &task, options::EXAMPLE);
    page
}
