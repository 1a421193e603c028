//! The decision as Markdown, short enough to paste into a pull request. The evidence stays on the HTML page.

mod limits;
pub mod task;

use std::collections::BTreeSet;

use self::limits::Limits;
use crate::base::markdown::code_span;
use crate::base::text;
use crate::model::{Answer, Basis, Exchange, Item, MaterialKind, OpenPoint, Page, Remark, ScopeKind, USER};

/// About two screens. GitHub takes 65,536 characters, which not even the worst texts reach within `TIGHTEST`.
const WANTED_CHARACTERS: usize = 8_000;
/// The first of these with which the report is short enough is used.
const LIMITS: [Limits; 4] = [
    Limits { entries: 40, characters: 600 },
    Limits { entries: 25, characters: 400 },
    Limits { entries: 15, characters: 300 },
    Limits { entries: 10, characters: 200 },
];
const TIGHTEST: Limits = Limits { entries: 5, characters: 120 };
const MOST_REMARKS: usize = 3;

pub fn render(page: &Page) -> String {
    let within = |limits| Report { page, limits }.text();
    let is_short = |text: &String| text.chars().count() <= WANTED_CHARACTERS;
    LIMITS.into_iter().map(within).find(is_short).unwrap_or_else(|| within(TIGHTEST))
}

struct Report<'a> {
    page: &'a Page,
    limits: Limits,
}

impl Report<'_> {
    fn text(&self) -> String {
        let (page, content, limits) = (self.page, &self.page.content, self.limits);
        let title = content.subject.as_ref().map_or(page.shown_key.clone(), |it| it.subject.clone());
        let requirements = content.requirements.iter().map(|it| format!("{}: {}", it.id, self.item(it)));
        let scope = |kind| content.scope_of(kind).map(|it| self.item(it)).collect();
        let blocks = [
            Some(format!("## {}", self.words(&title))),
            page.discarded.then(|| "**This discussion is discarded.**".into()),
            content.subject.as_ref().map(|it| self.words(&it.question)),
            self.direction(),
            Some(self.status()),
            limits.section("Still open", page.open_points.iter().map(|it| self.open_point(it)).collect()),
            limits.section("Requirements", requirements.collect()),
            limits.section("In scope", scope(ScopeKind::InScope)),
            limits.section("Excluded", scope(ScopeKind::Excluded)),
            self.authors(),
            limits.section("Answers and decisions", self.choices()),
            limits.section("Alternatives", self.alternatives()),
            Some("---".into()),
            Some(self.left_out()),
        ];
        text::join(blocks.into_iter().flatten(), "\n\n") + "\n"
    }

    fn words(&self, words: &str) -> String {
        self.limits.words(words)
    }

    fn direction(&self) -> Option<String> {
        let page = self.page;
        let (label, direction) = match (&page.confirmation, &page.proposed_direction) {
            (Some(confirmation), _) => ("Direction", &confirmation.direction),
            (None, Some(proposed)) => ("Proposed direction", proposed),
            (None, None) => ("Former direction", page.confirmed_direction.as_ref()?),
        };
        // It is what the reader came for, so it is the last text to be cut.
        let roomy = Limits { characters: self.limits.characters * 4, ..self.limits };
        Some(format!("**{label}:** {}", roomy.words(direction)))
    }

    fn status(&self) -> String {
        let page = self.page;
        let key = code_span(&text::for_terminal(&page.shown_key));
        let (Some(confirmation), Some(latest)) = (&page.confirmation, page.revisions.last()) else {
            let reopened = page.reopened.as_ref().map(|it| self.reopened(&it.reason)).unwrap_or_default();
            return format!(
                "**This is a draft** of {key}. Nobody has confirmed it, and all of it may change.{reopened}"
            );
        };
        let origin = &confirmation.origin;
        let who = self.words(origin.author_name.as_deref().unwrap_or("the user"));
        let day = self.words(origin.at.get(..10).unwrap_or(&origin.at));
        let writer = page.direction_by.as_ref().map(|it| format!(" {} wrote the direction.", self.words(it)));
        let reason = latest.changes.as_ref().and_then(|changes| changes.reasons.last());
        format!(
            "Revision {} of {key}, confirmed by {who} on {day}.{}{}",
            latest.publication.sequence,
            writer.unwrap_or_default(),
            reason.map(|it| self.reopened(it)).unwrap_or_default()
        )
    }

    fn reopened(&self, reason: &str) -> String {
        format!(" The revision before was reopened because: {}", self.words(reason))
    }

    fn open_point(&self, point: &OpenPoint) -> String {
        let brief = Limits { characters: self.limits.characters / 2, ..self.limits };
        let remark = |it: &Remark| format!("\n  - {} {}", brief.words(&it.lead), brief.words(&it.text));
        let mut remarks: String = point.remarks.iter().take(MOST_REMARKS).map(remark).collect();
        if point.remarks.len() > MOST_REMARKS {
            remarks += &format!("\n  - *… and {} more*", point.remarks.len() - MOST_REMARKS);
        }
        let mut kind = point.kind.to_string().replace('-', " ");
        kind[..1].make_ascii_uppercase();
        format!("**{kind}:** {}{remarks}", self.words(&point.text))
    }

    fn item(&self, item: &Item) -> String {
        let label = item.applies_to.as_ref().map(|label| format!(" (for {})", self.words(label.as_str())));
        self.words(&item.wording().text) + &label.unwrap_or_default()
    }

    /// One sentence for all items, since a note on each would double the lists.
    fn authors(&self) -> Option<String> {
        let items = || self.page.content.items();
        let workers: Vec<_> =
            items().filter_map(|it| it.provenance.worded_by.as_ref()).filter(|it| *it != USER).collect();
        let names = self.words(&text::join(BTreeSet::from_iter(&workers), ", "));
        let share = if workers.len() == items().count() { "all".into() } else { workers.len().to_string() };
        (!workers.is_empty()).then(|| {
            format!("{names} wrote {share} of the requirements and scope entries, as accepted by the user.")
        })
    }

    fn choices(&self) -> Vec<String> {
        let content = &self.page.content;
        let mut answered: Vec<_> = content.user_answers().collect();
        // A list loses its end when it is cut, and these are the answers that a reviewer should see.
        answered
            .sort_by_key(|(question, _)| self.page.departures.iter().all(|it| it.question != question.id));
        let answers = answered.into_iter().map(|(question, answer)| self.answer(question, answer));
        answers
            .chain(content.decisions.iter().map(|it| format!("**Decided:** {}", self.words(&it.text))))
            .collect()
    }

    fn answer(&self, question: &Exchange, answer: &Answer) -> String {
        let note = match self.page.departures.iter().find(|it| it.question == question.id) {
            Some(departure) => {
                let mark = if departure.is_split {
                    "Some analysers recommended instead"
                } else {
                    "Against the recommendation, which was"
                };
                format!("\n  - **{mark}:** {}", self.words(&departure.recommended.join(" · ")))
            }
            None if answer.basis == Basis::AcceptedRecommendation => " *(accepted recommendation)*".into(),
            None => String::new(),
        };
        format!("{} **Answer:** {}{note}", self.words(&question.text), self.words(&answer.text))
    }

    fn alternatives(&self) -> Vec<String> {
        let content = &self.page.content;
        let added = content.materials.iter().filter(|it| it.material_kind == MaterialKind::Alternative);
        let texts = content.alternatives.iter().map(|it| &it.text).chain(added.map(|it| &it.text));
        texts.map(|it| self.words(it)).collect()
    }

    fn left_out(&self) -> String {
        let findings = text::count(self.page.content.claims.len(), "finding");
        let command = format!("okstra discussion report {}", text::shell_word(&self.page.shown_key));
        format!(
            "Left out: how to verify each requirement, the research ({findings}) with its evidence, the follow-ups, \
             the history, and the rest of whatever ends in \"…\". {} writes the whole report.",
            code_span(&text::for_terminal(&command))
        )
    }
}
