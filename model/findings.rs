//! What workers report, and how it was judged. Every kind of analysis shares these types.

use super::{data, words};

words!(Check, "a check" { Confirmed = "confirmed", Moved = "moved", NotFound = "not-found", Unchecked = "unchecked" });

words!(WhyUnchecked, "a cause" { NotUnicode = "not-unicode", TooLarge = "too-large", SearchLimit = "search-limit" });

words!(Vote, "a verdict" { Agree = "agree", Disagree = "disagree", Unverifiable = "unverifiable" });

words!(Classification, "a classification" {
    Agreed = "agreed",
    Contested = "contested",
    Refuted = "refuted",
    Unverified = "unverified",
});

data! {
    pub struct Finding {
        pub summary: String,
        pub evidence: Vec<Citation>,
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Citation {
        pub path: Option<String>,
        pub line: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        pub quote: String,
        pub check: Check,
        /// Where a moved quote really is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub found_line: Option<u32>,
        /// Why a quote from a file is unchecked.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub cause: Option<WhyUnchecked>,
    }

    /// One finding as all its authors made it, with the others' verdicts on it.
    #[cfg_attr(test, schemars(description = ""))]
    pub struct MergedFinding {
        /// The id by which verifiers know it, such as `F-001`.
        pub finding: String,
        pub summary: String,
        pub origin_author: String,
        pub discovered_by: Vec<String>,
        pub classification: Classification,
        pub evidence: Vec<Citation>,
        pub verdicts: Vec<Verdict>,
        /// How the other authors put it, where the editor took them for the same claim.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub other_wordings: Vec<String>,
        /// The findings of the same cycle that the editor says cannot be true as well.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub conflicts_with: Vec<String>,
    }

    /// A verdict as a verifier gave it, before it is counted.
    pub struct Ballot {
        pub finding: String,
        #[serde(rename = "verdict")]
        pub vote: Vote,
        pub reason: String,
        pub evidence: Vec<Citation>,
    }

    pub struct Verdict {
        pub verifier: String,
        #[serde(rename = "verdict")]
        pub vote: Vote,
        pub reason: String,
        pub evidence: Vec<Citation>,
        pub round: u32,
    }

    pub struct VerifierFailure {
        pub verifier: String,
        pub round: u32,
        pub reason: String,
        /// The one finding whose verdict could not be read. None where the reply as a whole is missing.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub finding: Option<String>,
    }

    pub struct ProposedQuestion {
        pub text: String,
        pub options: Vec<String>,
        pub recommended: Option<String>,
        /// Where the authors of a merged question recommend different options: each of those.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub split: Vec<String>,
    }
}

impl WhyUnchecked {
    pub fn as_words(self) -> &'static str {
        match self {
            Self::NotUnicode => "the file is not UTF-8, and okstra guesses no encoding",
            Self::TooLarge => "the file is over 16 MiB",
            Self::SearchLimit => "the reply cites more source than okstra searches",
        }
    }
}

impl MergedFinding {
    /// Its own, and those of its verdicts.
    pub fn citations(&self) -> impl Iterator<Item = &Citation> {
        self.evidence.iter().chain(self.verdicts.iter().flat_map(|verdict| &verdict.evidence))
    }
}

impl Citation {
    /// `path:line` where the quote really is, or the URL.
    pub fn place(&self) -> String {
        match (&self.path, self.found_line.or(self.line)) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (path, _) => path.as_ref().or(self.url.as_ref()).cloned().unwrap_or_default(),
        }
    }
}
