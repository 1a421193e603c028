//! The sound project that an input is put into: two revisions, with briefs and exports on each.

use okstra_discussion::base::wit::WhichExport;
use okstra_discussion::discussion::publication::replay;
use okstra_discussion::followup::brief::commands as briefs;
use okstra_discussion::followup::export::commands as exports;
use okstra_discussion::model::{Kinds, Revision};

use crate::disk::Disk;
use crate::verbs::{follow_up, parsed, rewrite};
use crate::world::{self, TASK_FOLDER};

pub const TWO_REVISIONS: &[u8] = include_bytes!("../../tests/fixtures/replay/two_revisions/records.jsonl");

pub fn path<E: Kinds>() -> String {
    format!("{TASK_FOLDER}{}", E::FILE)
}

pub fn export(format: &str) -> WhichExport {
    WhichExport { format: format.into(), label: Some("api".into()) }
}

pub fn fresh() -> Disk {
    thread_local!(static PROJECT: Disk = build());
    PROJECT.with(Disk::restarted)
}

fn build() -> Disk {
    let (disk, first) = (world::project(), || Some("1".to_string()));
    let call = &disk.as_call();
    disk.prepare("Limit requests", &["reader", "sceptic"]).unwrap();
    disk.put(world::RECORDS, TWO_REVISIONS);
    let records = disk.text(world::RECORDS);
    let replayed = parsed(replay::replay(&records, None)).unwrap();
    for (revision, sequence) in replayed["revisions"].as_array().unwrap().iter().zip(1..) {
        disk.put(&format!("{TASK_FOLDER}{}", Revision::file(sequence)), revision.as_str().unwrap());
    }
    briefs::write(&disk, call, follow_up("api"), first(), rewrite(&["N-0002=PB:no 429"], false)).unwrap();
    disk.confirm_brief("api").unwrap();
    disk.apply("api", "keep").unwrap();
    disk.retire("api").unwrap();
    disk.rewrite_brief("api", "1", false).unwrap();
    for format in ["openspec", "madr"] {
        let rendered = parsed(exports::render(&disk, call, export(format), first(), false)).unwrap();
        for file in rendered["files"].as_array().unwrap() {
            disk.put(file["path"].as_str().unwrap(), file["text"].as_str().unwrap());
        }
        exports::record(&disk, call, export(format), "1".into()).unwrap();
    }
    exports::apply(&disk, call, export("openspec"), "keep".into()).unwrap();
    exports::retire(&disk, call, export("madr"), "Not needed".into()).unwrap();
    disk
}
