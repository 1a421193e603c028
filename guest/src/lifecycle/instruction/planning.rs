//! The instructions for `plan`, and for `verify` of a plan.

use super::background::{self, entry};
use super::{ask_for, opening};
use crate::base::error::Result;
use crate::base::text::{Document, join, one_line};
use crate::engine::prompts::{CITING, VERIFY_EXAMPLE, citation_line};
use crate::lifecycle::plan::text::stage_rows;
use crate::lifecycle::replies::item_id;
use crate::lifecycle::replies::plan::EXAMPLE;
use crate::lifecycle::session::Session;
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::verification::Verification;
use crate::model::lifecycle::{Plan, StageMap, StageVerdict};
use crate::store::io;

const PROSE_CHARACTERS: usize = 30_000;

const HOW_IT_IS_BUILT: &str = "\
## How the plan will be used

One agent builds each stage as one commit, and sees only the brief and that stage. A program then refuses the stage \
if a file changed that is under neither its `files` nor its `tests`. It runs the stage's `proof` twice: with the new \
tests on the old code, where it must fail, if only to compile, and on the new code, where it must pass. The project's own commands must \
pass after every stage, also with the tests as they were before it, unless the stage says `changesTests`.";

const PLAN: &str = "\
Read the code that you would change, and write the stages.

- Use as few stages as will do: most tasks need one to three. Split only where the parts can be built and proved apart.
- `files` lists every path, from the project's root, that the stage makes, changes or deletes, with documents and a \
changelog. `tests` lists its test files and their fixtures. No path is in both, and none is a pattern. One that ends \
in `/` covers a folder. A file that holds both code and tests belongs under `files`.
- `dependsOn` lists the stages that must be done first. Two stages that share a file must depend on each other.
- `steps` are what the builder does, each in a sentence or two that name the function or the place. Three to eight \
are usual.
- `covers` lists the ids of the requirements that the stage meets or must keep. Every requirement needs a stage.
- `proof` is one line for `sh -c`, from the project's root, which runs just the stage's new tests, with the same tools \
as the project's own commands. Where nothing could fail before and pass after, as for documents or a pure \
refactoring, give `\"noProof\": \"why\"` in its place.
- Add `\"changesTests\": \"why\"` only where a test that exists asserts behaviour that must change.
- `rollback` says in one sentence how to take the change back. `reason` is for anything else that the user must know \
before they approve.
- If the code shows that the direction cannot meet the requirements, reply only \
`{\"outcome\": \"direction-invalidated\", \"reason\": \"why\"}`.";

const AMEND: &str = "\
The other analysers object to your plan. Check each objection against the code. Mend the plan where one is right, and \
keep the rest and the stages' ids as they are. Under `reason`, say in a sentence for each objection what you changed or \
why it is wrong. You get one amendment, and the user sees every objection that remains. Reply with the whole plan.";

fn shared_background(page: &mut Document, session: &Session) {
    let state = &session.state;
    background::all_that_is_known(page, state);
    let direction = state.direction().into_iter().flat_map(|it| {
        let risks = it.risks.iter().map(|risk| format!("Risk: {}", entry(risk)));
        [format!("{}: {}", entry(&it.title), one_line(&it.summary))].into_iter().chain(risks)
    });
    page.list("The direction that was selected", direction);
    background::checks(page, state);
    background::rule_packs(page, session.machine.as_ref());
}

fn objection(verdict: &StageVerdict) -> String {
    let evidence =
        join(verdict.evidence.iter().map(|it| format!("\n  - Evidence: {}", citation_line(it))), "");
    format!("To stage {}: {}{evidence}", verdict.stage, one_line(&verdict.reason))
}

/// In the form of a reply, which is what the planner edits.
fn as_written(page: &mut Document, heading: &str, map: &StageMap) {
    let stages = join(map.stages.iter().map(io::compact), "\n");
    background::quoted(page, heading, &stages, usize::MAX);
}

fn what_came_of(page: &mut Document, state: &Lifecycle, plan: &Plan) {
    let slots = state.slots_of(plan);
    let builds = || slots.iter().filter_map(|slot| slot.build);
    page.list(
        "Its stages that are built, though perhaps not yet in your working folder. Repeat each word for word to keep it; one \
         that you change is built again",
        builds().filter(|build| build.done.is_some()).map(|build| format!("Stage {}", build.stage.id)),
    );
    let blocks = builds().filter_map(|build| {
        let block = build.block()?;
        Some(format!(
            "Stage {}, at `{}`: {} {}",
            build.stage.id,
            block.gate,
            entry(&block.reason),
            entry(&block.items.join("; "))
        ))
    });
    page.list("Its stages that could not be built", blocks);
    let conflicts = state.merges.last().into_iter().flat_map(|merge| &merge.conflicts);
    page.list(
        "The files in which its stages conflict when they are merged",
        conflicts.map(|path| entry(path)),
    );
    let is_of_it = |it: &&Verification| {
        it.begun.target.stages.iter().any(|stage| slots.iter().any(|slot| slot.key == stage.build))
    };
    let findings =
        state.verifications.iter().rfind(is_of_it).map(|it| it.findings(state)).unwrap_or_default();
    page.list("What final verification found", findings.iter().map(|finding| entry(finding)));
}

/// The user's prose plan if it is newer than the last generated one, and else that.
fn earlier_plan(page: &mut Document, session: &Session) -> Result<()> {
    let (state, last) = (&session.state, session.state.plans.last());
    let prose = session.outside.prose_after(last.map_or(0, |planned| planned.sequence));
    if let Some((file, sequence)) = prose.and_then(|run| Some((run.plan.as_ref()?, run.sequence))) {
        let text = file.text(&session.folder, sequence, &state.task)?;
        background::quoted(page, "The user's own plan, to be turned into stages", &text, PROSE_CHARACTERS);
    } else if let Some(last) = last.filter(|_| !state.has_unplanned_fix()) {
        as_written(
            page,
            "The stages of the last plan. Keep what nothing above calls into question",
            &last.plan.map,
        );
        page.list("Why the user rejected it", last.rejection.as_deref().map(one_line));
        page.list("The objections that it had left", last.plan.objections().map(objection));
        what_came_of(page, state, &last.plan);
    }
    let changes = state.brief.iter().flat_map(|brief| &brief.changes);
    page.list("What has changed in the brief", changes.map(|change| one_line(change)));
    Ok(())
}

pub fn plan(session: &Session, objected_to: Option<&Plan>) -> Result<Document> {
    let mut page =
        opening("You are the planner: divide the work into stages that can each be built and proved.");
    shared_background(&mut page, session);
    let task = match objected_to {
        None => earlier_plan(&mut page, session).map(|()| PLAN.to_string())?,
        Some(plan) => {
            as_written(&mut page, "The stages of your plan", &plan.map);
            page.list("Its rollback", plan.map.rollback.as_deref().map(one_line));
            page.list("Objections", plan.objections().map(objection));
            format!("{AMEND}\n\nYour first task still holds. {PLAN}")
        }
    };
    page.paragraph(HOW_IT_IS_BUILT);
    ask_for(&mut page, &task, EXAMPLE);
    Ok(page)
}

pub fn verify(session: &Session, map: &StageMap, note: Option<&str>, earlier: Option<&Plan>) -> Document {
    let mut page = opening(
        "You are a verifier: try to refute each stage of the plan below. Judge it by what you read in the project, not by how sure it sounds.",
    );
    shared_background(&mut page, session);
    page.paragraph(HOW_IT_IS_BUILT);
    let objections = earlier.iter().flat_map(|earlier| earlier.objections());
    page.list(
        "The objections that this amended plan answers. Repeat one that still holds",
        objections.map(objection),
    );
    page.list("The planner's note", note.map(one_line));
    page.paragraph("## The stages");
    for stage in &map.stages {
        let steps = stage.steps.iter().map(|step| format!("Step: {}", one_line(step)));
        let rows = [format!("Stage {}: {}", stage.id, one_line(&stage.title))]
            .into_iter()
            .chain(stage_rows(stage))
            .chain(steps);
        page.paragraph(format!(
            "### {}\n\n{}",
            item_id(stage.id),
            join(rows.map(|row| format!("- {row}")), "\n")
        ));
    }
    let task = format!(
        "Give every stage one verdict, under the id of its heading, with a reason of one or two sentences.

- `disagree` where the stage as written would fail or miss a requirement that it covers: it must change a file that \
it does not list, a step misreads the code, its proof would not fail before or pass after, it breaks a test without \
`changesTests`, or it does work that the brief excludes. Say what to change. Put work that the whole plan lacks under \
the nearest stage.
- `agree` where it would work, also if you would have done it another way. An objection costs a round of calls, so \
taste and small risks are none.
- `unverifiable` where the project cannot tell.

{CITING}"
    );
    ask_for(&mut page, &task, &VERIFY_EXAMPLE.replace("F-000", &item_id(0)));
    page
}
