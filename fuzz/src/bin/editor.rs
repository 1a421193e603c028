//! The input is the reply of a discussion's editor, which goes through the commands as far as a brief.

#![no_main]

use std::collections::BTreeSet;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use okstra_discussion::base::text::gist;
use okstra_discussion::followup::brief::validate::validate;
use okstra_fuzz::disk::Disk;
use okstra_fuzz::editing::{agreeing_with_all, scenes};
use okstra_fuzz::scene::Scene;
use okstra_fuzz::stored::{assert_no_secret, check_ending};
use okstra_fuzz::variants::lot;
use okstra_fuzz::world::{RECORDS, brief_file, each};
use serde_json::Value;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate_in_its_scene(data, size, max_size, seed)
});

thread_local!(static SCENES: Vec<Scene<Disk>> = scenes());

fuzz_target!(|input: &[u8]| -> Corpus {
    SCENES.with(|scenes| {
        let Some((scene, reply)) = Scene::named_in(scenes, input) else { return Corpus::Reject };
        let disk = scene.state.restarted();
        let ended = disk.finish(&scene.call, Some(reply)).unwrap();
        if !check_ending(&scene.state, &disk, &ended) {
            assert_eq!(each(&disk.owed().into(), "id"), [scene.call["id"].clone()]);
        } else if scene.call["duty"] == "merge" {
            check_merge(&disk);
        } else {
            check_list(&disk, lot(input).is_multiple_of(4));
        }
        Corpus::Keep
    })
});

fn records(disk: &Disk, kind: &str) -> Vec<Value> {
    let log = disk.text(RECORDS);
    log.lines().map(|line| line.parse::<Value>().unwrap()).filter(|record| record["kind"] == kind).collect()
}

/// However the editor groups them, no finding is lost and none is made up.
fn check_merge(disk: &Disk) {
    assert_eq!(disk.research(|_| Some(agreeing_with_all())), "closed");
    let (results, claims) = (records(disk, "result"), records(disk, "claim"));
    let findings = results.iter().flat_map(|result| result["reply"]["findings"].as_array().unwrap());
    let found: BTreeSet<_> = findings.map(|finding| gist(finding["summary"].as_str().unwrap())).collect();
    let wordings = claims
        .iter()
        .flat_map(|claim| claim["otherWordings"].as_array().into_iter().flatten().chain([&claim["summary"]]));
    assert_eq!(BTreeSet::from_iter(wordings.map(|text| gist(text.as_str().unwrap()))), found);
    disk.draft();
}

/// A list changes no item until the user accepts it, and whatever is published of it makes a valid brief.
fn check_list(disk: &Disk, publishes: bool) {
    let items = || (records(disk, "requirement"), records(disk, "withdrawal"));
    let before = items();
    assert_eq!(disk.propose(false).unwrap()["action"], "closed");
    assert_no_secret(&disk.draft());
    assert_eq!(items(), before);
    if !publishes {
        return;
    }
    for question in records(disk, "question") {
        // Some have their answer already.
        let _ = disk.answer(question["id"].as_str().unwrap(), "Yes");
    }
    let published = disk.accept(&[]).and_then(|_| disk.publish());
    if published.and_then(|_| disk.write_brief("api", &[])).is_ok() {
        assert_eq!(validate(&disk.text(&brief_file("api"))).problems, [""; 0]);
    }
    assert_eq!(disk.verify().unwrap()["ok"], true);
}
