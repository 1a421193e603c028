//! The input is `records.jsonl`, or `links.jsonl` if it starts with a line of that log.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use okstra_discussion::base::error::Result;
use okstra_discussion::base::text;
use okstra_discussion::discussion::state::Discussion;
use okstra_discussion::model::{
    Decision, Event, Kinds, LinkEvent, Origin, Retirement, Revision, Target, TaskKey,
};
use okstra_discussion::repair::command::repair;
use okstra_discussion::store::io::{Folder, Host};
use okstra_discussion::store::log::{Line, Log, Record};
use okstra_discussion::store::tasks::task_folder;
use okstra_fuzz::commands::COMMANDS;
use okstra_fuzz::disk::Disk;
use okstra_fuzz::project::{self, path};
use okstra_fuzz::variants::{lot, resaved};
use okstra_fuzz::world::TASK_FOLDER;

/// A multiple of the reader's chunk.
const CHUNK_END: usize = 1 << 18;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate(data, size, max_size, seed)
});

fuzz_target!(|input: &[u8]| {
    let disk = project::fresh();
    if records::<LinkEvent>(input).next().is_some_and(|first| first.seq == 1) {
        let task = folder(&disk).0;
        let of = Target { follow_up: task.task.clone(), target: task, target_project_root: None };
        check_reader(input, LinkEvent::Retired(Retirement { of, reason: "Done".into() }));
        renumber::<LinkEvent>(&disk, input, |_, _| {});
    } else {
        check_reader(input, Event::Decided(Decision { text: "Go".into(), supersedes: None, reason: None }));
        let mut state = Discussion::new(&folder(&disk).0);
        renumber(&disk, input, |record, log| seal(&disk, &mut state, record, log));
    }
    // A refusal is as good as a result, but what a command has written must open.
    let _ = COMMANDS[lot(input) % COMMANDS.len()](&disk, &disk.as_call());
    read::<Event>(&disk).unwrap();
    read::<LinkEvent>(&disk).unwrap();
});

fn folder(disk: &Disk) -> (TaskKey, Folder) {
    task_folder(disk, &disk.as_call()).unwrap()
}

fn read<E: Kinds>(disk: &Disk) -> Result<Log> {
    let (task, folder) = folder(disk);
    Log::read::<E>(&folder, &task, &mut |_, _| {})
}

fn holding<E: Kinds>(bytes: &[u8]) -> Disk {
    let disk = project::fresh();
    disk.put(&path::<E>(), bytes);
    disk
}

fn check_reader<E: Kinds>(input: &[u8], addition: E) {
    let outcome = |bytes: &[u8]| read::<E>(&holding::<E>(bytes)).map(|log| (log.count(), log.version()));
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
    let disk = holding::<E>(input);
    if plain.is_err() && repair(&disk, &disk.as_call(), false).is_err() {
        return assert!(disk.files() == holding::<E>(input).files(), "a refused repair wrote");
    }
    let (mut log, _lock) = (read::<E>(&disk).expect("a repaired log opens"), disk.lock().unwrap());
    let before = log.count();
    let origin = Origin { author: "user".into(), author_name: None, at: disk.as_call().now, run: None };
    log.append(&folder(&disk).1, vec![(origin, addition)]).unwrap();
    let after = read::<E>(&disk).expect("a log opens after an append");
    assert_eq!((after.count(), after.version()), (before + 1, log.version()));
}

fn records<E: Kinds>(input: &[u8]) -> impl Iterator<Item = Record<E>> {
    let lines = input.split(|byte| *byte == b'\n').flat_map(str::from_utf8);
    lines.flat_map(|line| Line::parse(line, String::new)).map(|line| line.record)
}

/// Stores the records that parse as a log that opens, whatever they refer to.
fn renumber<E: Kinds>(disk: &Disk, input: &[u8], mut adjust: impl FnMut(&mut Record<E>, &Log)) {
    let (mut log, mut lines) = (Log::empty(&folder(disk).0, String::new()), String::new());
    for mut record in records(input) {
        adjust(&mut record, &log);
        lines += &log.extend(vec![(record.origin, record.event)]).1;
    }
    disk.put(&path::<E>(), lines);
}

/// Gives a publication the file that its records rebuild. No fuzzer could guess the digests.
fn seal(disk: &Disk, state: &mut Discussion, record: &mut Record<Event>, log: &Log) {
    match &mut record.event {
        Event::Confirmed(confirmation) => confirmation.draft_version = log.version(),
        Event::Published(publication) => {
            let revision = Revision::of(state).map(|revision| revision.to_text()).unwrap_or_default();
            publication.content_digest = text::digest(&revision);
            disk.put(&format!("{TASK_FOLDER}{}", Revision::file(publication.sequence)), revision);
        }
        _ => {}
    }
    state.evolve(Record { seq: log.count() + 1, ..record.clone() });
}
