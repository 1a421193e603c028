//! The input is what a worker printed, and also the source file that it cites as `self`.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use okstra_discussion::discussion::editor::replies as editor;
use okstra_discussion::discussion::research::research_reply::research_reply;
use okstra_discussion::engine::citation::Source;
use okstra_discussion::engine::ledger::Duties;
use okstra_discussion::engine::reply::{self, Unusable};
use okstra_discussion::model::lifecycle::Duty;
use okstra_discussion::model::{Check, Drift};
use okstra_discussion::store::io::{Folder, compact};
use okstra_fuzz::stored::assert_no_secret;
use okstra_fuzz::variants::stretched;
use okstra_fuzz::world;
use serde::Serialize;
use serde::de::DeserializeOwned;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate(data, size, max_size, seed)
});

fuzz_target!(|input: &[u8]| {
    check(input);
    if let Some(long) = stretched(input) {
        check(&long);
    }
});

fn check(input: &[u8]) {
    let (disk, printed) = (world::project(), String::from_utf8_lossy(input));
    disk.put("self", input);
    let source = &mut Source::new(Folder::source(&disk).unwrap());
    source.root = "/shop".into();
    let research = research_reply(&printed, source);
    assert_storable(&research);
    assert_storable(&reply::ballots(&printed, source));
    let entries = reply::verdicts(&printed, source);
    assert_storable(
        &entries.map(|entries| Vec::from_iter(entries.iter().map(|it| (it.ballot(), it.fault())))),
    );
    assert_storable(&reply::prose(&printed, source));
    assert_storable(&editor::grouping(&printed));
    assert_storable(&editor::list(&printed, &source.root));
    for duty in Duty::WORDS {
        assert_storable(&duty.parse::<Duty>().unwrap().read_reply(&printed, source));
    }

    let Ok(research) = research else { return };
    let wrapped = format!("\u{feff}In {{short}}:\r\n```json\r\n{printed}\r\n```\r\n");
    assert_eq!(research_reply(&wrapped, source).map(|same| compact(&same)), Ok(compact(&research)));
    for question in &research.questions {
        assert!(question.recommended.iter().all(|option| question.options.contains(option)));
    }
    let evidence = research.findings.iter().flat_map(|finding| &finding.evidence);
    for citation in evidence.filter(|it| matches!(it.check, Check::Confirmed | Check::Moved)) {
        let (drift, _) = source.drift(citation.path.as_deref().unwrap(), citation);
        // A secret may be masked in the quote and not in the file, where the spaces around it differ.
        assert!(drift == Drift::Intact || citation.quote.contains("[secret: "), "{drift}: {citation:?}");
    }
}

/// A reply and a fault are both stored, so both must read back and hold no secret.
fn assert_storable<T: Serialize + DeserializeOwned>(outcome: &Result<T, Unusable>) {
    let stored = compact(outcome);
    assert_eq!(compact(&serde_json::from_str::<Result<T, Unusable>>(&stored).unwrap()), stored);
    assert_no_secret(&stored.parse().unwrap());
}
