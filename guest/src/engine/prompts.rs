//! The parts of an instruction that go with the replies which the engine reads.

use crate::base::text::{Document, block_quote, join, one_line, shorten};
use crate::model::{Citation, MergedFinding};

pub const CITING: &str = "\
Cite each statement with the project-relative `path`, the `line` (from 1) and a `quote` copied exactly from that \
line. A program checks every citation against the source, and one that it cannot find supports nothing. Where you \
cannot cite, give an empty `evidence` list. Never quote a secret.";

pub const VERIFY_EXAMPLE: &str = r#"{
  "verdicts": [{
    "finding": "F-000",
    "verdict": "disagree",
    "reason": "The admin route sets a cap of its own",
    "evidence": [{"path": "src/admin.py", "line": 40, "quote": "max_bytes=None"}]
  }]
}"#;

pub fn citation_line(citation: &Citation) -> String {
    let cause = citation.cause.map(|cause| format!(": {}", cause.as_words())).unwrap_or_default();
    format!(
        "{} ({}{cause}) {}",
        one_line(&citation.place()),
        citation.check,
        one_line(&shorten(&citation.quote, 400))
    )
}

/// Ends a verifier's instruction. No author or model is named, because workers tend to follow peers whom they know.
pub fn ask_for_verdicts(page: &mut Document, round: u32, findings: &[MergedFinding]) {
    page.paragraph(format!("## Findings, round {round}"));
    for merged in findings {
        page.paragraph(format!("### {}\n\nClaim: {}", merged.finding, one_line(&merged.summary)));
        let cited = merged.evidence.iter().map(|citation| format!("- Evidence: {}", citation_line(citation)));
        let said = merged.verdicts.iter().map(|verdict| {
            let evidence = join(verdict.evidence.iter().map(citation_line), "; ");
            format!("- An earlier verdict, {}: {} {evidence}", verdict.vote, one_line(&verdict.reason))
        });
        let rows = join(cited.chain(said), "\n");
        page.paragraph(if rows.is_empty() { "- No evidence was cited." } else { &rows });
    }
    page.paragraph(format!(
        "## Your reply

Give every finding one verdict, with a reason of one or two sentences: `agree` when you read the code and it holds, \
`disagree` when the code shows that its point is wrong, `unverifiable` when the project cannot tell. Where it holds \
but for a rare case that would change no decision, agree and name that case. A confirmed quote shows only that the line \
exists, not that the finding follows from it. {CITING}

Reply with one JSON object of this form and nothing else.

```json
{VERIFY_EXAMPLE}
```"
    ));
}

pub fn retry(instruction: &str, fault: &str) -> String {
    format!(
        "{instruction}\n## Your last reply was unusable\n\n{}\nReply again, in the form above.\n",
        block_quote(fault)
    )
}
