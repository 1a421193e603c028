//! What the zip holds: every text masked, within the limits on size, and listed.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::NOTICE;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::runtime::folder::{Folder, STORE};
use crate::workers::secrets::Masker;

/// Everything lies in this folder, so that unpacking the zip in a project cannot write over that project's store.
const TOP_FOLDER: &str = "okstra-error";
const LISTING: &str = "README.txt";
/// Before compression. GitHub takes an attachment of 25 MB.
const MOST_BYTES: usize = 20 << 20;
const MOST_FILES: usize = 2000;
const MOST_BYTES_OF_A_FILE: usize = 4 << 20;
/// A file is masked whole before it is cut, since a cut could leave half a secret that no rule knows.
const MOST_BYTES_READ: u32 = 32 << 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Below the zip's one top folder.
    pub path: String,
    pub size_bytes: usize,
    /// Its middle is left out.
    pub cut: bool,
}

#[derive(Serialize)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

pub struct Packed {
    pub bytes: Vec<u8>,
    pub entries: Vec<Entry>,
    pub left_out: Vec<LeftOut>,
}

struct Held {
    text: String,
    cut: bool,
}

pub struct Contents<'a> {
    masker: &'a Masker,
    held: BTreeMap<String, Held>,
    bytes_left: usize,
    left_out: Vec<LeftOut>,
    /// How many files there was no room for. They are not named one by one, or the listing would have no bound.
    without_room: usize,
}

impl<'a> Contents<'a> {
    pub fn new(masker: &'a Masker) -> Self {
        Self { masker, held: BTreeMap::new(), bytes_left: MOST_BYTES, left_out: Vec::new(), without_room: 0 }
    }

    pub fn add_text(&mut self, path: &str, content: &str) -> Result<()> {
        let (name, held) = (self.name_for(path)?, within_its_limit(self.masker.mask(content)?));
        if self.held.contains_key(&name) {
            return self.leave_out(path, "Another file has the same name, once both are masked.");
        }
        if self.has_room_for(held.text.len()) {
            self.bytes_left -= held.text.len();
            self.held.insert(name, held);
        } else {
            self.without_room += 1;
        }
        Ok(())
    }

    /// `file` is from the store, which follows no symlink.
    pub fn add_stored(&mut self, store: &Folder, file: &str) -> Result<()> {
        let path = format!("{STORE}/{file}");
        let read = match store.read(file, 0, 0) {
            Ok(Some((_, size))) if size > MOST_BYTES_READ.into() => {
                return self.leave_out(&path, &format!("It is over {} MiB.", MOST_BYTES_READ >> 20));
            }
            Ok(Some((_, size))) if !self.has_room_for(MOST_BYTES_OF_A_FILE.min(size as usize)) => {
                self.without_room += 1;
                return Ok(());
            }
            _ => store.read(file, 0, MOST_BYTES_READ),
        };
        match read {
            Ok(None) => Ok(()),
            Ok(Some((bytes, _))) => self.add_text(&path, &encoding_rs::UTF_8.decode(&bytes).0),
            Err(error) => self.leave_out(&path, &error.message),
        }
    }

    pub fn leave_out(&mut self, path: &str, reason: &str) -> Result<()> {
        if self.left_out.len() < MOST_FILES {
            self.left_out.push(LeftOut { path: self.name_for(path)?, reason: self.masker.mask(reason)? });
        } else {
            self.without_room += 1;
        }
        Ok(())
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.bytes_left && self.held.len() < MOST_FILES
    }

    /// A cloned repository chooses these names, and a backslash would be a separator where the zip is unpacked on Windows.
    fn name_for(&self, path: &str) -> Result<String> {
        Ok(self.masker.mask(path)?.replace(|it: char| it == '\\' || it.is_control(), "_"))
    }

    pub fn pack(mut self) -> Result<Packed> {
        if self.without_room > 0 {
            let reason = format!("The zip holds at most {} MiB and {MOST_FILES} files.", MOST_BYTES >> 20);
            self.left_out.push(LeftOut { path: text::count(self.without_room, "further file"), reason });
        }
        let listing = Held { text: listing(&entries_of(&self.held), &self.left_out), cut: false };
        self.held.insert(LISTING.into(), listing);
        let bytes =
            zipped(&self.held).map_err(|cause| Error::new("io", format!("Cannot make the zip: {cause}.")))?;
        Ok(Packed { bytes, entries: entries_of(&self.held), left_out: self.left_out })
    }
}

/// Keeps the beginning and the end, where the causes are.
fn within_its_limit(text: String) -> Held {
    const ROOM_FOR_THE_NOTE: usize = 64;
    if text.len() <= MOST_BYTES_OF_A_FILE {
        return Held { text, cut: false };
    }
    let half = (MOST_BYTES_OF_A_FILE - ROOM_FOR_THE_NOTE) / 2;
    let (from, to) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    Held { text: format!("{}\n[{} bytes left out]\n{}", &text[..from], to - from, &text[to..]), cut: true }
}

fn entries_of(held: &BTreeMap<String, Held>) -> Vec<Entry> {
    let entry = |(path, held): (&String, &Held)| Entry {
        path: path.clone(),
        size_bytes: held.text.len(),
        cut: held.cut,
    };
    held.iter().map(entry).collect()
}

fn listing(entries: &[Entry], left_out: &[LeftOut]) -> String {
    let mut lines = vec![
        "A bug report from `okstra error-zip`. Begin with run-audit.json.\n".into(),
        format!("{NOTICE}\n"),
        "A secret is replaced by `[secret: KIND]`, and the home folder by `~`. A record that was masked or cut no longer \
         fits its digest.\n"
            .into(),
        "Files, with their bytes:".into(),
    ];
    for Entry { path, size_bytes, cut } in entries {
        lines.push(format!("{size_bytes:9}  {path}{}", if *cut { " (its middle is left out)" } else { "" }));
    }
    if !left_out.is_empty() {
        lines.push("\nLeft out:".into());
        lines.extend(left_out.iter().map(|LeftOut { path, reason }| format!("  {path}: {reason}")));
    }
    text::for_terminal(&lines.join("\n")) + "\n"
}

fn zipped(held: &BTreeMap<String, Held>) -> zip::result::ZipResult<Vec<u8>> {
    let now = Timestamp::now().to_zoned(TimeZone::UTC);
    let [month, day, hour, minute, second] =
        [now.month(), now.day(), now.hour(), now.minute(), now.second()].map(i8::unsigned_abs);
    let time = DateTime::from_date_and_time(now.year().unsigned_abs(), month, day, hour, minute, second);
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(time.unwrap_or_default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, held) in held {
        zip.start_file(format!("{TOP_FOLDER}/{path}"), options)?;
        zip.write_all(held.text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_both_ends_within_the_limit() {
        let held = within_its_limit(format!("first {} last", "한".repeat(MOST_BYTES_OF_A_FILE)));
        assert!(held.cut && held.text.len() <= MOST_BYTES_OF_A_FILE);
        assert!(held.text.starts_with("first 한") && held.text.ends_with("한 last"));
        assert!(held.text.contains(" bytes left out]\n"));
    }

    #[test]
    fn what_has_no_room_is_counted_and_a_smaller_file_still_fits() {
        let masker = Masker::new(Vec::new(), Vec::new());
        let mut contents = Contents { bytes_left: 10, ..Contents::new(&masker) };
        for (path, content) in [("a", "123456"), ("b", "123456"), ("..\\c\n", "1234")] {
            contents.add_text(path, content).unwrap();
        }
        let packed = contents.pack().unwrap();
        assert_eq!(Vec::from_iter(packed.entries.iter().map(|it| it.path.as_str())), [".._c_", LISTING, "a"]);
        assert_eq!(packed.left_out[0].path, "1 further file");
    }
}
