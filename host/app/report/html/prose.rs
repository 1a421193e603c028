//! What a user or a worker wrote, as HTML: code is set as code, a record's id is a link, and the rest is text.

use std::collections::BTreeSet;

use crate::base::markdown::{self, Span};
use crate::base::text;
use crate::model::Page;
use crate::model::lifecycle::TaskReport;

pub struct Prose {
    /// The ids that have a place on the page. Any other may be a ticket's number, and stays text.
    anchors: BTreeSet<String>,
}

impl Prose {
    pub fn of(page: &Page) -> Self {
        let ids = (page.timeline.iter().flat_map(|moment| moment.ids.iter().copied()))
            .chain(page.content.claims.iter().map(|claim| claim.id.into()))
            .chain(page.results.iter().map(|result| result.id.into()))
            .chain(page.former_records.iter().map(|record| record.id));
        Self { anchors: ids.map(|id| id.to_string()).collect() }
    }

    pub fn of_task(report: &TaskReport) -> Self {
        let requirements = report.requirements.iter().map(|it| &it.requirement.id);
        Self { anchors: requirements.chain(report.fixes.iter().map(|fix| &fix.id)).cloned().collect() }
    }

    pub fn html(&self, text: &str) -> String {
        let html = |span| match span {
            Span::Code(code) => format!("<code>{}</code>", escape(code)),
            Span::Words(words) => self.with_links(words),
        };
        markdown::spans(text).into_iter().map(html).collect()
    }

    fn with_links(&self, words: &str) -> String {
        // Only ASCII, because a Korean particle follows an id without a space.
        let is_in_an_id = |character: char| character.is_ascii_alphanumeric();
        let (mut html, mut copied) = (String::new(), 0);
        for (dash, _) in words.match_indices('-') {
            let start = words[..dash].trim_end_matches(is_in_an_id).len();
            let end = words.len() - words[dash + 1..].trim_start_matches(is_in_an_id).len();
            if let Some(id) = self.anchors.get(&words[start..end]) {
                html +=
                    &format!("{}<a class=\"mention\" href=\"#{id}\">{id}</a>", escape(&words[copied..start]));
                copied = end;
            }
        }
        html + &escape(&words[copied..])
    }
}

/// The stock escaping also rewrites `/`, which hides every path from a search of the file, and it lets through the
/// characters that reorder a line.
pub fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(text::for_terminal(text), |text, (mark, entity)| text.replace(*mark, entity))
}
