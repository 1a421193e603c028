//! What changed between two revisions, and for whom.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::verbs::Answer;
use crate::world::*;

fn affected(disk: &Disk) -> [bool; 2] {
    ["api", "docs"].map(|label| disk.impact(None, Some(label)).unwrap()["affected"] == true)
}

fn revised(change: impl Fn(&Disk) -> Answer) -> Disk {
    let disk = published();
    disk.revise(change);
    disk
}

/// What each of the `old` requirements is said to be replaced by. The `new` ones start at N-0010.
fn replacements(old: &[&str], new: &[(&str, Option<&str>)]) -> Value {
    let disk = complete();
    for number in 0..6 {
        disk.add_requirement(old.get(number).unwrap_or(&&*number.to_string()), None, None).unwrap();
    }
    disk.publish().unwrap();
    disk.reopen(None, "Too slow").unwrap();
    for number in (4..).take(old.len()) {
        disk.withdraw(&format!("N-{number}"), "Outdated").unwrap();
    }
    for (text, label) in new {
        disk.add_requirement(text, None, *label).unwrap();
    }
    disk.publish().unwrap();
    each(&disk.impact(None, None).unwrap()["requirements"]["removed"], "replacedBy").into()
}

#[test]
fn a_follow_up_is_affected_by_its_own_and_the_common_requirements_and_by_the_scope() {
    assert_eq!(affected(&revised(|disk| disk.add_requirement("Burst", None, Some("api")))), [true, false]);
    assert_eq!(affected(&revised(|disk| disk.withdraw("N-0003", "Costly"))), [true, true]);
    assert_eq!(affected(&revised(|disk| disk.add_scope("in-scope", "Search"))), [true, true]);
    assert_eq!(affected(&revised(|disk| disk.add_scope("excluded", "Search"))), [true, true]);
    assert_eq!(affected(&revised(|disk| disk.decide("Soon"))), [false, false]);
}

#[test]
fn a_new_direction_affects_everyone() {
    let disk = published();
    disk.reopen(None, "Too slow").unwrap();
    disk.confirm(&disk.draft_version(), "Queue").unwrap();
    assert_eq!(affected(&disk), [true, true]);
    assert_eq!(disk.impact(None, None).unwrap()["direction"], json!({"from": "Count", "to": "Queue"}));
}

#[test]
fn the_same_words_under_a_new_id_ask_for_no_work() {
    let readded = |label| {
        revised(|disk| {
            disk.withdraw("N-0003", "Costly").and(disk.add_requirement("Keep the logs", None, label))
        })
    };
    assert_eq!(affected(&readded(None)), [false, false]);
    assert_eq!(affected(&readded(Some("api"))), [true, true]);
}

#[test]
fn a_change_comes_with_the_reasons_between_the_two_revisions() {
    let disk = revised(|disk| disk.withdraw("B-0001", "Narrow").and(disk.add_scope("in-scope", "Search")));
    disk.reopen(None, "Too costly").unwrap();
    disk.withdraw("N-0003", "Disk space").unwrap();
    disk.publish().unwrap();

    let last = disk.impact(None, None).unwrap();
    assert_eq!(last["reasons"], json!(["Too costly"]));
    assert_eq!(last["requirements"]["removed"][0]["withdrawal"]["reason"], "Disk space");
    let both = disk.impact(Some("1"), None).unwrap();
    assert_eq!(both["reasons"], json!(["Too slow", "Too costly"]));
    assert_eq!(each(&both["inScope"]["added"], "text"), ["Search"]);
    assert_eq!(each(&both["excluded"]["carried"], "text"), ["Billing"]);
}

#[test]
fn the_users_answers_count_as_decisions_and_nobody_elses() {
    let disk = revised(|disk| {
        disk.ask("When?").and(disk.answer("Q-0001", "Now"))?;
        disk.ask("Where?").and(disk.defer("Q-0002"))?;
        disk.address("a", "Why?")?;
        disk.dispatch(agreeing);
        disk.collect_answer("Q-0003").and(disk.decide("Soon"))
    });
    assert_eq!(each(&disk.impact(None, None).unwrap()["decisions"]["added"], "text"), ["Soon", "When? Now"]);
}

#[test]
fn a_withdrawn_requirement_is_set_beside_the_added_one_that_is_most_like_it() {
    let (old, like, unlike) =
        ("refuse with status code 429", "refuse with a short delay", "refuse by a short delay");
    assert_eq!(replacements(&[old], &[(unlike, None)]), json!(["N-0010"]));
    assert_eq!(replacements(&[old], &[(like, Some("api"))]), json!([null]));
    assert_eq!(replacements(&[old], &[(unlike, None), ("other", None)]), json!([null]));
    assert_eq!(replacements(&[old], &[(unlike, None), (like, None)]), json!(["N-0011"]));
    assert_eq!(replacements(&[old], &[(like, None), ("refuse with status 503", None)]), json!(["N-0011"]));
    assert_eq!(replacements(&[like, old], &[("refuse with status 503", None)]), json!([null, "N-0010"]));
}
