//! An OpenSpec change: a proposal, and the delta of one capability.

use super::selection::{Selection, bullets, observation, statement};
use crate::base::error::Result;
use crate::base::text::{self, Document, markdown, one_line, shorten};
use crate::model::requirement_text::split_verify;
use crate::model::{Export, Item, RenderedFile, RequirementId};
use crate::store::io::Folder;
use crate::store::source_tree::{folder_of, join};

const HEADING: &str = "### Requirement: ";
/// `Why` may have 1,000 UTF-16 units. It quotes two texts, and a character can take two units.
const WHY_QUOTE: usize = 200;
const NAME_CHARACTERS: usize = 60;

pub fn capability(export: &Export) -> Option<String> {
    let folder = export.paths().find_map(|path| path.strip_suffix("/spec.md"))?;
    folder.rsplit('/').next().map(String::from)
}

pub fn render(
    selection: &Selection,
    source: &Folder,
    change: &str,
    capability: &str,
) -> Result<Vec<RenderedFile>> {
    // OpenSpec keeps `specs/` beside the folder of the changes.
    let spec_file = format!("specs/{capability}/spec.md");
    let archived = source.text(&join(folder_of(folder_of(change)), &spec_file), text::LIMIT)?;
    let files = [
        ("proposal.md".into(), proposal(selection, capability, archived.is_some())),
        (spec_file, spec(selection, &archived.unwrap_or_default())),
        (".openspec.yaml".into(), format!("schema: spec-driven\ncreated: {}\n", selection.date())),
    ];
    Ok(files.map(|(file, text)| RenderedFile { path: join(change, &file), text }).into())
}

fn proposal(selection: &Selection, capability: &str, exists: bool) -> String {
    let (revision, mut page) = (selection.revision, Document::default());
    let quote = |text: &str| markdown(&shorten(&one_line(text), WHY_QUOTE));
    page.paragraph(&selection.pin_line);
    page.paragraph("## Why");
    page.paragraph("A discussion settled this change, and the user confirmed it.");
    page.paragraph(bullets([
        format!("Subject: {}", quote(revision.subject_text())),
        format!("Question: {}", quote(revision.question_text())),
    ]));
    let direction = format!("Direction: {}", markdown(&revision.direction));
    let requirements = selection.requirements().map(|item| format!("{}: {}", item.id, statement(item)));
    page.list("What Changes", [direction].into_iter().chain(selection.change_reason()).chain(requirements));
    page.paragraph("## Capabilities");
    page.paragraph(if exists { "### Modified Capabilities" } else { "### New Capabilities" });
    page.paragraph(format!("- `{capability}`: {}", selection.title()));
    let impact = [
        selection.scope(),
        selection.decisions(),
        selection.answers(),
        selection.disagreements(),
        selection.unverified(),
        vec![selection.accepted_risks()],
    ];
    page.list("Impact", impact.concat());
    page.paragraph(selection.source());
    page.0
}

/// OpenSpec knows a requirement by its name, so the name depends on nothing but the record.
fn name(requirement: &Item) -> String {
    let words = shorten(&one_line(split_verify(&requirement.text).0), NAME_CHARACTERS);
    format!("{} ({})", markdown(&words), requirement.id)
}

fn spec(selection: &Selection, archived: &str) -> String {
    let mut page = Document::default();
    page.paragraph(&selection.pin_line);
    page.paragraph("## Purpose");
    // `openspec archive` drops a purpose that looks as if it opened a comment, so this one quotes nobody.
    let task = &selection.revision.task_key;
    page.paragraph(format!("The requirements that the user confirmed in the discussion {task}."));
    page.paragraph("## ADDED Requirements");
    for item in selection.requirements() {
        page.paragraph(format!("{HEADING}{}", name(item)));
        page.paragraph(format!("The system SHALL meet this requirement: {}", statement(item)));
        page.paragraph(format!("#### Scenario: {} is verified", item.id));
        page.paragraph(match observation(item) {
            Some(how) => format!("- **WHEN** {} is checked\n- **THEN** {how}", item.id),
            None => format!("- **OPEN**: the revision does not say how {} is observed", item.id),
        });
    }
    let is_withdrawn = |heading: &&str| {
        let id =
            heading.strip_suffix(')').and_then(|it| it.rsplit_once('(')?.1.parse::<RequirementId>().ok());
        id.is_some_and(|id| selection.requirements().all(|item| item.id != id.into()))
    };
    let withdrawn: Vec<_> =
        archived.lines().filter(|line| line.starts_with(HEADING)).filter(is_withdrawn).collect();
    if !withdrawn.is_empty() {
        page.paragraph("## REMOVED Requirements");
    }
    for heading in withdrawn {
        page.paragraph(heading);
        page.paragraph(format!("**Reason**: {} no longer has it.", selection.revision.revision_id));
    }
    page.0
}
