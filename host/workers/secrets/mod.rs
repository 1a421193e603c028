//! Takes secrets and the home folder out of a text.
//!
//! The component knows a secret by its shape. Only this machine knows the values of its own, which may have any.

mod key_lines;
mod own_values;

use std::env;
use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

pub use self::own_values::in_toml;
use super::cutting::CUT_MARK;
use crate::base::error::Result;
use crate::base::text;
use crate::client::pure;

const MASK: &str = "[secret: own-value]";
/// A shorter value may be part of an ordinary word or number, and is masked only where it stands alone.
const DISTINCTIVE_BYTES: usize = 8;
/// Less than this of a value may end a line by chance.
const SHORTEST_BEGINNING: usize = 4;
const ESCAPED_IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone)]
pub struct Masker {
    secrets: Vec<String>,
    /// The spellings of the user's home folder, the longest first.
    homes: Vec<String>,
}

impl Masker {
    /// For what a worker or a command prints. It leaves the home folder and ordinary values, to keep a log readable.
    pub fn for_logs(okstra_home: &Path) -> Self {
        let configured = in_toml(&text::read_file(&okstra_home.join("config.toml")).unwrap_or_default());
        let mut secrets = [own_values::of_the_environment(), configured].concat();
        secrets.retain(|value| !own_values::is_ordinary(value));
        Self::new(secrets, Vec::new())
    }

    /// For what goes to a stranger, where a needless mask is the lesser harm.
    pub fn for_sharing(configured: Vec<String>) -> Self {
        let secrets = [own_values::of_the_environment(), configured].concat();
        let home = env::home_dir();
        let homes = home.iter().flat_map(|home| [home.canonicalize().unwrap_or_default(), home.clone()]);
        let homes = homes.map(|home| home.to_string_lossy().trim_end_matches('/').to_string());
        Self::new(secrets, homes.collect())
    }

    pub fn new(secrets: Vec<String>, mut homes: Vec<String>) -> Self {
        let mut secrets: Vec<_> = secrets.iter().flat_map(|secret| spellings(secret)).collect();
        secrets.sort();
        secrets.dedup();
        homes.retain(|home| !home.is_empty());
        homes.sort_by_key(|home| std::cmp::Reverse(home.len()));
        Self { secrets, homes }
    }

    /// The own values go first, since the component might mask only a part of one, and so hide the rest from them.
    pub fn mask(&self, text: &str) -> Result<String> {
        let without_a_home = |text: String, home: &String| replaced(&text, places_of(home, &text, true), "~");
        let known = self.homes.iter().fold(self.mask_own_values(text), without_a_home);
        pure::mask_secrets(&known).map(|masked| key_lines::mask(&masked))
    }

    /// For a text that must not be lost, and that the component masks again before it stores it.
    pub fn mask_if_possible(&self, text: &str) -> String {
        self.mask(text).unwrap_or_else(|_| self.mask_own_values(text))
    }

    pub fn mask_own_values(&self, text: &str) -> String {
        let places = self.secrets.iter().flat_map(|it| places_of(it, text, it.len() < DISTINCTIVE_BYTES));
        replaced(text, places.chain(self.cut_off_values(text)).collect(), MASK)
    }

    /// A cut drops the word that it goes through, which leaves the beginning of a value that has several.
    fn cut_off_values<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        text.match_indices(CUT_MARK).filter_map(move |(cut, _)| {
            let before = text[..cut].trim_end_matches(' ');
            let beginnings = self.secrets.iter().filter_map(|secret| longest_beginning(secret, before));
            beginnings.max().map(|length| before.len() - length..before.len())
        })
    }
}

/// How many bytes of the secret's beginning the text ends with.
fn longest_beginning(secret: &str, text: &str) -> Option<usize> {
    let (secret, text) = (secret.as_bytes(), text.as_bytes());
    let mut lengths = (SHORTEST_BEGINNING..secret.len().min(text.len() + 1)).rev();
    lengths.find(|&length| text[text.len() - length] == secret[0] && text.ends_with(&secret[..length]))
}

/// A value as it is, as JSON and a URL hold it, and on one line or line by line as a log does.
fn spellings(secret: &str) -> Vec<String> {
    let quoted = json!(secret).to_string();
    let in_a_url = utf8_percent_encode(secret, ESCAPED_IN_A_URL);
    let lines =
        secret.lines().map(str::trim).filter(|line| line.len() >= DISTINCTIVE_BYTES).map(String::from);
    let on_one_line = Vec::from_iter(secret.split_whitespace()).join(" ");
    [secret.into(), on_one_line, quoted[1..quoted.len() - 1].into(), in_a_url.to_string()]
        .into_iter()
        .chain(lines)
        .collect()
}

fn places_of(value: &str, text: &str, must_stand_alone: bool) -> Vec<Range<usize>> {
    let stands_alone = |place: &Range<usize>| {
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let follows_an_escape = ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape));
        let is_in_a_word = |it: char| it.is_ascii_alphanumeric();
        (follows_an_escape || !before.ends_with(is_in_a_word)) && !after.starts_with(is_in_a_word)
    };
    let places = text.match_indices(value).map(|(start, _)| start..start + value.len());
    places.filter(|place| !must_stand_alone || stands_alone(place)).collect()
}

/// Places that overlap are replaced as one.
fn replaced(text: &str, mut places: Vec<Range<usize>>, with: &str) -> String {
    places.sort_by_key(|place| place.start);
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for place in places {
        if place.start >= copied {
            result.extend([&text[copied..place.start], with]);
        }
        copied = copied.max(place.end);
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workers::cutting::one_line;

    #[test]
    fn a_value_is_masked_in_each_spelling_and_a_short_one_only_alone() {
        let secrets = ["blue \"horse\"/1", "horse\"/1 and more", "pony", "first line\nsecond line"];
        let masker = Masker::new(secrets.map(String::from).into(), vec!["/home/al".into(), String::new()]);
        for (text, expected) in [
            ("a blue \"horse\"/1 and more.", "a *."),
            (r#"{"a": "blue \"horse\"/1"}"#, r#"{"a": "*"}"#),
            ("?p=blue%20%22horse%22%2F1&q", "?p=*&q"),
            (r"pony, ponytail, a\npony", r"*, ponytail, a\n*"),
            ("0.1s second line", "0.1s *"),
            ("/home/al/shop /home/alice /mnt/home/al /home/al", "~/shop /home/alice /mnt/home/al ~"),
        ] {
            assert_eq!(masker.mask(text).unwrap().replace(MASK, "*"), expected);
        }
    }

    #[test]
    fn wherever_a_line_is_cut_no_part_of_a_secret_is_left() {
        let own = ["zq81Lm0Pw7Xc42Vb95Nh63Tg18Rd27Ks", "Zebra  Quilt Kiosk", "Qz7\"비밀번호 Wx9k"];
        let masker = Masker::new(own.map(String::from).into(), Vec::new());
        let token = format!("ghp_{}", "A1b2C3d4E5f6".repeat(3));
        let shaped =
            [&token, "postgres://bob:Hunter22pwLong@db", "api_key=wJalr7/K7MDENG/bPxRfiCYzq81Lm0Pw7"];
        let mut lines = String::new();
        for secret in own.into_iter().chain(shaped) {
            for line in
                [format!("see {secret} now"), format!("{{\"see\":\"{secret}\"}}"), format!("请看{secret}")]
            {
                (8..60).for_each(|width| lines += &(one_line(&line, width) + "\n"));
            }
        }
        let masked = masker.mask(&lines).unwrap();
        for part in ["zq8", "Zebr", "Quil", "비밀", "A1b", "Hun", "wJa"] {
            assert_eq!(masked.lines().find(|line| line.contains(part)), None);
        }
    }
}
