//! The project and the home at one moment, to put back and to compare.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::support::Shop;

/// By path. A folder has no content.
pub struct Files(BTreeMap<PathBuf, Option<Vec<u8>>>);

/// The texts that must not be lost, by path, without what differs between two runs of one command.
pub type Kept = BTreeMap<String, String>;

fn matches(path: &Path, pattern: &Regex) -> bool {
    pattern.is_match(path.to_str().unwrap())
}

/// False for what okstra derives again, or can do without.
pub fn is_kept(path: &Path) -> bool {
    static SPARE: LazyLock<Regex> = LazyLock::new(|| {
        let in_both = r"\.lock$|\.tmp$|/\.tmp\w+$";
        let in_store = r"/(draft|bookmark)\.json$|\.html$|/(prompts|logs)/";
        Regex::new(&format!("{in_both}|{in_store}|/memory-book/index")).unwrap()
    });
    path.components().any(|it| ["shop", "home"].map(Some).contains(&it.as_os_str().to_str()))
        && !matches(path, &SPARE)
}

impl Files {
    pub fn of(shop: &Shop) -> Self {
        let mut walk = ignore::WalkBuilder::new(&shop.root);
        walk.add(&shop.home).standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
        let content = |path: PathBuf| (path.clone(), path.is_file().then(|| fs::read(path).unwrap()));
        Self(walk.build().flatten().map(|entry| content(entry.into_path())).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.0.keys().cloned()
    }

    /// Leaves an unchanged file alone, since the mutation audit would notice a copy.
    pub fn restore(&self, shop: &Shop) {
        let now = Self::of(shop).0;
        for (path, content) in now.iter().rev().filter(|(path, content)| self.0.get(*path) != Some(content)) {
            if content.is_some() { fs::remove_file(path) } else { fs::remove_dir(path) }.unwrap();
        }
        for (path, content) in self.0.iter().filter(|(path, content)| now.get(*path) != Some(content)) {
            content.as_ref().map_or_else(|| fs::create_dir(path), |bytes| fs::write(path, bytes)).unwrap();
        }
    }

    pub fn kept(&self) -> Kept {
        static VARYING: LazyLock<Regex> = LazyLock::new(|| {
            let (time, digest) = (r"\d{4}-\d\d-\d\d(T[\d:.]+Z)?", r"\b([0-9a-f]{64}|[0-9a-f]{12})\b");
            Regex::new(&format!(r#"{time}|{digest}|R-\d{{4}}-[0-9a-f]{{6}}|"elapsedMs": \d+,\s*"#)).unwrap()
        });
        let steady = |text: &str| VARYING.replace_all(text, "").into_owned();
        let files = self.0.iter().filter(|(path, _)| is_kept(path));
        let text = |(path, content): (&PathBuf, &Option<Vec<u8>>)| {
            Some((steady(path.to_str()?), steady(&String::from_utf8_lossy(content.as_ref()?))))
        };
        files.filter_map(text).collect()
    }
}
