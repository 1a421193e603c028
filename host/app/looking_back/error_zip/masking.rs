//! Takes secrets and the home folder out of a text.
//!
//! The component knows a secret by its shape. Only this machine knows the values of its own, which may have any.

use std::env;
use std::ops::Range;

use serde_json::json;

use crate::base::error::Result;
use crate::client::pure;

const MASK: &str = "[secret: own-value]";
/// A shorter value may be part of an ordinary word or number, and is masked only where it stands alone.
const DISTINCTIVE_BYTES: usize = 8;

pub struct Masker {
    secrets: Vec<String>,
    /// The spellings of the user's home folder, the longest first.
    homes: Vec<String>,
}

impl Masker {
    pub fn for_this_user(secrets: Vec<String>) -> Self {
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
        pure::mask_secrets(&self.homes.iter().fold(self.mask_own_values(text), without_a_home))
    }

    pub fn mask_own_values(&self, text: &str) -> String {
        let places = self.secrets.iter().flat_map(|it| places_of(it, text, it.len() < DISTINCTIVE_BYTES));
        replaced(text, places.collect(), MASK)
    }
}

/// A value as it is, as JSON and a URL hold it, and line by line as a log does.
fn spellings(secret: &str) -> Vec<String> {
    let quoted = json!(secret).to_string();
    let in_a_url = secret.bytes().map(|byte| match byte {
        b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    let lines =
        secret.lines().map(str::trim).filter(|line| line.len() >= DISTINCTIVE_BYTES).map(String::from);
    [secret.into(), quoted[1..quoted.len() - 1].into(), in_a_url.collect()].into_iter().chain(lines).collect()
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
}
