//! A Spec Kit feature specification.

use super::selection::{Selection, bullets, observation, statement};
use crate::base::text::{Document, markdown};
use crate::model::Question;

const MARKER: &str = "[NEEDS CLARIFICATION";
const MOST_MARKERS: usize = 3;

pub fn render(selection: &Selection, branch: &str) -> String {
    let (revision, mut page) = (selection.revision, Document::default());
    page.paragraph(format!("# Feature Specification: {}", selection.title()));
    page.paragraph(&selection.pin_line);
    page.paragraph(format!("**Feature Branch**: `{branch}`"));
    page.paragraph(format!("**Created**: {}", selection.date()));
    page.paragraph("**Status**: Draft");
    page.paragraph(format!("**Input**: {}", selection.source()));

    page.paragraph("## User Scenarios & Testing");
    page.paragraph(format!("**Question**: {}", markdown(revision.question_text())));
    page.paragraph(format!("**Direction**: {}", markdown(&revision.direction)));
    page.paragraph(
        "Open: the revision has no user stories or priorities. Its tests are the success criteria below.",
    );

    let numbered = || selection.requirements().zip(1..);
    page.paragraph("## Requirements");
    page.paragraph("### Functional Requirements");
    page.paragraph(bullets(
        numbered().map(|(item, n)| format!("**FR-{n:03}**: {} ({})", statement(item), item.id)),
    ));

    page.paragraph("## Success Criteria");
    page.paragraph("### Measurable Outcomes");
    page.paragraph(bullets(numbered().map(|(item, n)| {
        let how = observation(item)
            .unwrap_or_else(|| "Open: the revision does not say how this is observed".into());
        format!("**SC-{n:03}**: {how} (FR-{n:03}, {})", item.id)
    })));

    let assumptions = [
        Vec::from_iter(selection.change_reason()),
        selection.scope(),
        selection.decisions(),
        selection.disagreements(),
        selection.unverified(),
        vec![selection.accepted_risks()],
    ];
    page.list("Assumptions", assumptions.concat());

    page.paragraph("## Clarifications");
    let answers = selection.answers();
    if answers.is_empty() {
        page.paragraph("The user answered no question in the discussion.");
    } else {
        page.paragraph(format!("### Session {}\n\n{}", selection.date(), bullets(answers)));
    }
    // Spec Kit counts its markers by their text. The entity shows the same bracket, and is not counted.
    page.0 = page.0.replace(MARKER, &MARKER.replace('[', "&#91;"));
    let open = open_points(selection);
    if !open.is_empty() {
        page.paragraph(format!("### Open\n\n{}", bullets(open)));
    }
    page.0
}

/// Questions that were left open come first, since only the first few get a marker.
fn open_points(selection: &Selection) -> Vec<String> {
    let questions = selection.revision.unverified_scope.iter().filter(|it| it.id.is::<Question>());
    let questions = questions.map(|it| format!("Answer {}, which is listed under Assumptions", it.id));
    let unobserved = selection.requirements().filter(|item| observation(item).is_none());
    let points = questions.chain(unobserved.map(|item| format!("How is {} observed?", item.id)));
    let mark = |(place, point)| if place < MOST_MARKERS { format!("{MARKER}: {point}]") } else { point };
    points.enumerate().map(mark).collect()
}
