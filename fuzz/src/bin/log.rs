//! The input is `records.jsonl`, or `links.jsonl` if it starts with a line of that log.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use okstra_discussion::base::text;
use okstra_discussion::discussion::state::Discussion;
use okstra_discussion::model::{Decision, Event, LinkEvent, Retirement, Revision, Target};
use okstra_discussion::store::log::{Log, Record};
use okstra_fuzz::commands::COMMANDS;
use okstra_fuzz::disk::Disk;
use okstra_fuzz::logs::{check_reader, folder, read, records, renumber};
use okstra_fuzz::project;
use okstra_fuzz::variants::lot;
use okstra_fuzz::world::TASK_FOLDER;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate(data, size, max_size, seed)
});

fuzz_target!(|input: &[u8]| {
    let disk = project::fresh();
    if records::<LinkEvent>(input).next().is_some_and(|first| first.seq == 1) {
        let task = folder(&disk).0;
        let of = Target { follow_up: task.task.clone(), target: task, target_project_root: None };
        check_reader(&disk, input, LinkEvent::Retired(Retirement { of, reason: "Done".into() }));
        renumber::<LinkEvent>(&disk, input, |_, _| {});
    } else {
        check_reader(
            &disk,
            input,
            Event::Decided(Decision { text: "Go".into(), supersedes: None, reason: None }),
        );
        let mut state = Discussion::new(&folder(&disk).0);
        renumber(&disk, input, |record, log| seal(&disk, &mut state, record, log));
    }
    // A refusal is as good as a result, but what a command has written must open.
    let _ = COMMANDS[lot(input) % COMMANDS.len()](&disk, &disk.as_call());
    read::<Event>(&disk).unwrap();
    read::<LinkEvent>(&disk).unwrap();
});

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
