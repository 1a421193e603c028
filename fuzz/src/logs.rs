//! What holds for a log of any kind.

use okstra_discussion::base::error::Result;
use okstra_discussion::model::{Kinds, Origin, TaskKey};
use okstra_discussion::repair::command::repair;
use okstra_discussion::store::io::{Folder, Host};
use okstra_discussion::store::log::{Line, Log, Record};
use okstra_discussion::store::tasks::task_folder;

use crate::disk::Disk;
use crate::project::path;
use crate::variants::{lot, resaved};

/// A multiple of the reader's chunk.
const CHUNK_END: usize = 1 << 18;

pub fn folder(disk: &Disk) -> (TaskKey, Folder) {
    task_folder(disk, &disk.as_call()).unwrap()
}

pub fn read<E: Kinds>(disk: &Disk) -> Result<Log> {
    let (task, folder) = folder(disk);
    Log::read::<E>(&folder, &task, &mut |_, _| {})
}

fn holding<E: Kinds>(sound: &Disk, bytes: &[u8]) -> Disk {
    let disk = sound.restarted();
    disk.put(&path::<E>(), bytes);
    disk
}

/// Puts the input into a copy of the `sound` project, and reads, repairs and extends it there.
pub fn check_reader<E: Kinds>(sound: &Disk, input: &[u8], addition: E) {
    let outcome =
        |bytes: &[u8]| read::<E>(&holding::<E>(sound, bytes)).map(|log| (log.count(), log.version()));
    let plain = outcome(input);
    // A BOM of its own counts only at the very start, where the variants put something else.
    if !matches!(input.trim_ascii_start(), [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        let resaved = outcome(&resaved(input, "\r\n\r\n"));
        assert_eq!(resaved.as_ref().map_err(|it| &it.code), plain.as_ref().map_err(|it| &it.code));
        // Filling a chunk costs more than all the rest.
        if (lot(input) >> 8).is_multiple_of(8) {
            let indent = vec![b' '; CHUNK_END - (lot(input) >> 16) % (input.len() + 1)];
            assert_eq!(format!("{:?}", outcome(&[&indent, input].concat())), format!("{plain:?}"));
        }
    }
    // A NUL excuses whatever stands before it on the last line, and a cut could take that NUL away.
    if let Ok((count, _)) = plain
        && !input.contains(&0)
    {
        // Not inside a BOM, which okstra never writes.
        let cut = &input[..(lot(input) >> 24) % (input.len() + 1)];
        assert!(cut.len() < 3 || outcome(cut).expect("a log opens wherever it is cut off").0 <= count);
    }
    let disk = holding::<E>(sound, input);
    if plain.is_err() && repair(&disk, &disk.as_call(), false).is_err() {
        return assert!(disk.files() == holding::<E>(sound, input).files(), "a refused repair wrote");
    }
    let (mut log, _lock) = (read::<E>(&disk).expect("a repaired log opens"), disk.lock().unwrap());
    let before = log.count();
    let origin = Origin { author: "user".into(), author_name: None, at: disk.as_call().now, run: None };
    log.append(&folder(&disk).1, vec![(origin, addition)]).unwrap();
    let after = read::<E>(&disk).expect("a log opens after an append");
    assert_eq!((after.count(), after.version()), (before + 1, log.version()));
}

pub fn records<E: Kinds>(input: &[u8]) -> impl Iterator<Item = Record<E>> {
    let lines = input.split(|byte| *byte == b'\n').flat_map(str::from_utf8);
    lines.flat_map(|line| Line::parse(line, String::new)).map(|line| line.record)
}

/// Stores the records that parse as a log that opens, whatever they refer to.
pub fn renumber<E: Kinds>(disk: &Disk, input: &[u8], mut adjust: impl FnMut(&mut Record<E>, &Log)) {
    let (mut log, mut lines) = (Log::empty(&folder(disk).0, String::new()), String::new());
    for mut record in records(input) {
        adjust(&mut record, &log);
        lines += &log.extend(vec![(record.origin, record.event)]).1;
    }
    disk.put(&path::<E>(), lines);
}
