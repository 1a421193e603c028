//! A decision record in the form of MADR 4.

use super::selection::{Selection, bullets};
use crate::base::text::{Document, markdown, one_line};
use crate::followup::background;
use crate::model::MaterialKind;
use crate::store::io;

pub fn render(selection: &Selection) -> String {
    let (revision, mut page) = (selection.revision, Document::default());
    let name = revision.confirmation.origin.author_name.as_deref();
    let maker = name.map(|name| format!("decision-makers: {}\n", io::compact(&one_line(name))));
    page.paragraph(format!(
        "---\nstatus: accepted\ndate: {}\n{}---",
        selection.date(),
        maker.unwrap_or_default()
    ));
    page.paragraph(format!("# {}", selection.title()));
    page.paragraph(&selection.pin_line);

    page.paragraph("## Context and Problem Statement");
    page.paragraph(format!("Question: {}", markdown(revision.question_text())));
    page.paragraph(bullets(selection.change_reason().into_iter().chain(selection.scope())));

    let direction = markdown(&revision.direction);
    let alternatives = revision.materials.iter().filter(|it| it.material_kind == MaterialKind::Alternative);
    let mut options: Vec<_> =
        alternatives.map(|it| format!("Alternative ({}): {}", it.id, markdown(&it.text))).collect();
    options.extend(background::analysers_alternatives(revision).map(|it| markdown(&it)));
    if options.is_empty() {
        options.push("Open: the revision records no alternative".into());
    }
    page.list("Considered Options", [format!("Chosen: {direction}")].into_iter().chain(options));

    page.paragraph("## Decision Outcome");
    page.paragraph(format!(
        "Chosen option: \"{direction}\", as the user confirmed it with these requirements and decisions."
    ));
    let requirements =
        selection.requirements().map(|item| format!("Requirement ({}): {}", item.id, markdown(&item.text)));
    page.paragraph(bullets(requirements.chain(selection.decisions()).chain(selection.answers())));

    let more = [selection.disagreements(), selection.unverified(), vec![selection.accepted_risks()]];
    page.list("More Information", more.concat());
    page.paragraph(selection.source());
    page.0
}
