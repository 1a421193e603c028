//! One release's folder in `frozen/`, and a working copy of its store.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

use crate::support::Shop;

/// Stands for the folder that holds the projects and the home.
const PLACEHOLDER: &str = "@BASE@";

pub struct Release {
    folder: PathBuf,
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn base(shop: &Shop) -> &Path {
    shop.root.parent().unwrap()
}

impl Release {
    pub fn all() -> Vec<Self> {
        let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/frozen");
        let folders = fs::read_dir(frozen).unwrap().map(|entry| entry.unwrap().path());
        let releases: Vec<_> = folders.filter(|path| path.is_dir()).map(|folder| Self { folder }).collect();
        assert!(!releases.is_empty(), "no release is frozen");
        releases
    }

    pub fn read(&self, name: &str) -> String {
        let path = self.folder.join(name);
        fs::read_to_string(&path).unwrap_or_else(|cause| panic!("cannot read {}: {cause}", path.display()))
    }

    /// Reads a file as if it had been recorded where this copy of the store lies.
    pub fn read_for(&self, shop: &Shop, name: &str) -> String {
        self.read(name).replace(PLACEHOLDER, base(shop).to_str().unwrap())
    }

    /// What the release answered to one line of `readings.txt`.
    pub fn answer(&self, shop: &Shop, command: &str) -> Value {
        let readings = json_lines(&self.read_for(shop, "answers.jsonl"));
        let reading = readings.iter().find(|reading| reading["command"] == command);
        reading.unwrap_or_else(|| panic!("`{command}` was not recorded"))["answer"].clone()
    }

    /// Lays out the projects and the home as the release left them. Commands run in the project `shop`.
    pub fn open(&self) -> Shop {
        let shop = Shop::new();
        for line in self.read("listing.txt").lines() {
            let (kind, name) = line.split_once(' ').unwrap();
            let path = base(&shop).join(name);
            let suffix = if name.contains("/.git") { ".frozen" } else { "" };
            let content = || self.read_for(&shop, &format!("store/{name}{suffix}"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match kind {
                "folder" => fs::create_dir(&path).unwrap(),
                "empty" => fs::write(&path, "").unwrap(),
                "file" => fs::write(&path, content()).unwrap(),
                "read-only" => {
                    fs::write(&path, content()).unwrap();
                    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
                }
                _ => panic!("not a line of a listing: {line}"),
            }
        }
        restore_memory_times(&shop.home.join("memory-book"));
        shop
    }
}

/// A row of the index is used only while its entry has the time that the row names, and git keeps no times.
fn restore_memory_times(book: &Path) {
    let index = json_lines(&fs::read_to_string(book.join("index.jsonl")).unwrap());
    for row in &index[1..] {
        let entry = book.join(format!("entries/{}.md", row["entry"]["id"].as_str().unwrap()));
        let modified = UNIX_EPOCH + Duration::from_micros(row["stamp"][1].as_u64().unwrap());
        File::open(entry).unwrap().set_modified(modified).unwrap();
    }
}
