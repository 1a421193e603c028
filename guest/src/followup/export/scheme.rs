//! How the decisions or specifications of a series are named, read from the names that it has.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::base::text;
use crate::store::source_tree::extension;

/// A prefix such as `ADR-`, a date or a number, and what parts that from the title.
const NAME: &str = r"^([A-Za-z]+[-_]?)??((?:19|20)\d\d-[01]\d-[0-3]\d|(?:19|20)\d\d[01]\d[0-3]\d(?:-?\d{6})?|\d{1,7})(?:([-_. ]+)(.*))?$";
const DOCUMENT_TYPES: [&str; 5] = ["md", "mdx", "adoc", "rst", "txt"];

#[derive(Clone)]
pub struct Scheme {
    prefix: String,
    stamp: Stamp,
    /// None where the names have no title, as in `ADR-012.md`.
    separator: Option<String>,
}

#[derive(Clone)]
enum Stamp {
    /// The highest number so far, and how many digits it is written with.
    Number { last: u32, width: usize },
    /// A date of the series, with or without a time. Only its shape matters.
    Date(String),
    /// The names are titles alone.
    None,
}

/// The names that a folder's series consists of.
pub struct Members {
    /// For each prefix and kind of stamp, the scheme of each name.
    groups: BTreeMap<(String, usize), Vec<Scheme>>,
    plain_titles: usize,
}

impl Members {
    pub fn among(names: &[String]) -> Self {
        let pattern = Regex::new(NAME).expect("the pattern is valid");
        let mut members = Self { groups: BTreeMap::new(), plain_titles: 0 };
        for name in names {
            let document_type = extension(name).filter(|it| DOCUMENT_TYPES.contains(it));
            let stem = document_type.map_or(name.as_str(), |it| &name[..name.len() - it.len() - 1]);
            match Scheme::of(&pattern, stem) {
                Some(scheme) => {
                    let date_length = if let Stamp::Date(date) = &scheme.stamp { date.len() } else { 0 };
                    members.groups.entry((text::fold(&scheme.prefix), date_length)).or_default().push(scheme);
                }
                None if document_type.is_some() && !is_about_the_series(stem) => members.plain_titles += 1,
                None => {}
            }
        }
        members
    }

    /// How many have a number or a date.
    pub fn count(&self) -> usize {
        self.groups.values().map(Vec::len).sum()
    }

    /// The scheme that most names follow. In a tie, a prefix or a date wins over the bare number of our own default.
    pub fn scheme(&self) -> Option<Scheme> {
        let number = |scheme: &&Scheme| if let Stamp::Number { last, .. } = scheme.stamp { last } else { 0 };
        self.groups.values().max_by_key(|group| group.len())?.iter().max_by_key(number).cloned()
    }

    /// Where several documents have neither a number nor a date, and none has.
    pub fn scheme_of_titles(&self) -> Option<Scheme> {
        let titles = Scheme { prefix: String::new(), stamp: Stamp::None, separator: Some(String::new()) };
        (self.count() == 0 && self.plain_titles > 1).then_some(titles)
    }
}

fn is_about_the_series(stem: &str) -> bool {
    ["readme", "index", "template"].iter().any(|word| text::fold(stem).contains(word))
}

impl Scheme {
    /// For a series that is still empty.
    pub fn numbered(width: usize) -> Self {
        Self { prefix: String::new(), stamp: Stamp::Number { last: 0, width }, separator: Some("-".into()) }
    }

    fn of(pattern: &Regex, stem: &str) -> Option<Self> {
        let parts = pattern.captures(stem)?;
        let (prefix, digits) = (parts.get(1).map_or("", |it| it.as_str()), &parts[2]);
        let separator = parts.get(3).map(|it| it.as_str().to_string());
        // A template is often numbered 999 or 9999, so that it sorts last.
        if digits.len() > 2 && digits.bytes().all(|digit| digit == b'9') && is_about_the_series(stem) {
            return None;
        }
        if digits.len() > 7 {
            let separator = separator.or(Some("-".into()));
            return Some(Self { prefix: prefix.into(), stamp: Stamp::Date(digits.into()), separator });
        }
        // `oauth2-login` and `use-3-regions` are titles.
        let is_a_prefix = !prefix.contains(char::is_lowercase) || text::fold(prefix).starts_with("adr");
        let is_numbered = prefix.is_empty()
            || digits.starts_with('0')
            || (is_a_prefix && (digits.len() > 1 || prefix.len() > 2));
        let stamp = Stamp::Number { last: digits.parse().ok()?, width: digits.len() };
        is_numbered.then(|| Self { prefix: prefix.into(), stamp, separator })
    }

    /// The next name of the series. `time` is in RFC 3339, and the words of `title` are joined by dashes.
    pub fn next_name(&self, title: &str, time: &str) -> String {
        let stamp = match &self.stamp {
            Stamp::Number { last, width } => format!("{:0width$}", last + 1),
            Stamp::Date(shape) => {
                let mut digits = time.chars().filter(char::is_ascii_digit);
                shape.chars().map(|it| if it == '-' { it } else { digits.next().unwrap_or('0') }).collect()
            }
            Stamp::None => String::new(),
        };
        self.name(&stamp, title)
    }

    /// The name that this title would have under the highest number so far.
    pub fn last_name(&self, title: &str) -> Option<String> {
        let Stamp::Number { last, width } = self.stamp else { return None };
        Some(self.name(&format!("{last:0width$}"), title))
    }

    fn name(&self, stamp: &str, title: &str) -> String {
        let title = match self.separator.as_deref() {
            Some("_") => format!("_{}", title.replace('-', "_")),
            Some(separator) => format!("{separator}{title}"),
            None => String::new(),
        };
        format!("{}{stamp}{title}", self.prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_name_follows_the_names_that_are_there() {
        for (names, next) in [
            ("", "0001-rate-limits"),
            ("README.md,template.md,oauth2-login.md", "0001-rate-limits"),
            ("0001-a.md,0011-b.adoc,9999-template.md,index.md", "0012-rate-limits"),
            ("0000-template.md", "0001-rate-limits"),
            ("01-a.md,02-b.md", "03-rate-limits"),
            ("9-a.md,10-b.md", "11-rate-limits"),
            ("999-a", "1000-rate-limits"),
            ("ADR-011-a.md,ADR-012-b.md,0001-ours.md", "ADR-013-rate-limits"),
            ("ADR-7-a.md,0001-ours.md", "ADR-8-rate-limits"),
            ("adr000-template.md,adr014-a.md", "adr015-rate-limits"),
            ("adr_001_use_rust.md", "adr_002_rate_limits"),
            ("ADR-001.md,ADR-002.md", "ADR-003"),
            ("001 - Use Rust.md", "002 - rate-limits"),
            ("20200924-a.md,20210101-b.md", "20260203-rate-limits"),
            ("2020-09-24-a.md", "2026-02-03-rate-limits"),
            ("20250101-120000-a,20250102-120000-b,001-c", "20260203-040506-rate-limits"),
            ("20250101120000_a.md", "20260203040506_rate_limits"),
            ("use-postgres.md,S3-storage.md,use-3-regions.md", "rate-limits"),
        ] {
            let members = Members::among(&names.split(',').map(String::from).collect::<Vec<_>>());
            let scheme = members.scheme().or(members.scheme_of_titles()).unwrap_or(Scheme::numbered(4));
            assert_eq!(scheme.next_name("rate-limits", "2026-02-03T04:05:06Z"), next, "{names}");
        }
    }
}
