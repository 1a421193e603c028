//! Many writers at once, of which every other one is killed, each at another of its calls.

use std::collections::BTreeSet;

use serde_json::Value;

use super::small_disk;
use super::trace::{self, KILLED};
use crate::support::*;

/// The answer of each of 32 writers; none for one that was killed. A writer 32 goes first, to show the calls.
fn race(shop: &Shop, line: impl Fn(usize) -> String + Sync) -> Vec<Option<Value>> {
    let points = Vec::from_iter(trace::points(shop, &trace::run(shop, &line(32), None).1));
    assert!((4..=16).contains(&points.len()), "16 writers cannot die at each of {points:?}");
    let write = |number: usize| {
        let kill = (number % 2 == 1).then(|| format!("{}:signal=KILL", points[number / 2 % points.len()]));
        let (ran, _) = trace::run(shop, &format!("{} --json", line(number)), kill.clone());
        (kill.is_none() || ran.status != KILLED).then(|| ran.exits(0).json())
    };
    std::thread::scope(|scope| {
        let writers: Vec<_> = (0..32).map(|number| scope.spawn(move || write(number))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    })
}

/// Sends each again. What was acknowledged must be there, and the kills must have come before and after the write.
fn resend(shop: &Shop, answers: &[Option<Value>], line: impl Fn(usize) -> String, stored: &str) {
    let mut created_for_the_killed = BTreeSet::new();
    for (number, answer) in answers.iter().enumerate() {
        let resent = shop.ok(&line(number));
        match answer {
            Some(answer) => {
                assert!(resent["created"] == false && resent[stored] == answer[stored], "{resent}")
            }
            None => created_for_the_killed.extend(resent["created"].as_bool()),
        }
    }
    assert_eq!(created_for_the_killed, [false, true].into());
}

/// The first write makes folders, and is not like the later ones.
fn with_a_book() -> Shop {
    let shop = Shop::new();
    shop.ok("memory add --text First --source-key first");
    shop
}

fn entries(shop: &Shop, key: &str) -> Vec<Value> {
    column(&shop.ok("memory list --tag raced")["entries"], key).as_array().unwrap().clone()
}

#[test]
fn thirty_two_writers_under_kill_lose_nothing_acknowledged_and_resends_add_no_twin() {
    small_disk::with(|| {
        let (shop, line) = (Shop::new(), |number| format!("discussion decide --text decision-{number}"));
        shop.frame(&["scout"]);
        resend(&shop, &race(&shop, line), line, "record");
        assert_eq!(shop.ok("discussion verify")["records"], 2 + 33);
    });
}

#[test]
fn memory_adds_under_kill_leave_one_entry_for_each_key() {
    small_disk::with(|| {
        let shop = with_a_book();
        let line = |number| format!("memory add --tag raced --text Note --source-key key-{number}");
        resend(&shop, &race(&shop, line), line, "id");
        assert_eq!(entries(&shop, "id").len(), 33);
    });
}

#[test]
fn memory_adds_of_one_key_under_kill_agree_on_one_entry() {
    small_disk::with(|| {
        let shop = with_a_book();
        let line = |number| match number {
            32 => "memory add --text Rehearsal --source-key other".into(),
            _ => format!("memory add --tag raced --text note-{number} --source-key shared"),
        };
        let (answers, ids, titles) = (race(&shop, line), entries(&shop, "id"), entries(&shop, "title"));
        assert_eq!(ids.len(), 1);
        for (number, answer) in answers.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            assert_eq!(answer["id"], ids[0]);
            assert_eq!(answer["created"], titles[0] == format!("note-{number}"));
        }
    });
}

#[test]
fn memory_adds_without_a_key_under_kill_keep_each_acknowledged_entry_once() {
    small_disk::with(|| {
        let shop = with_a_book();
        let answers = race(&shop, |number| format!("memory add --tag raced --text note-{number}"));
        let (ids, titles) = (entries(&shop, "id"), entries(&shop, "title"));
        assert!(answers.iter().flatten().all(|answer| ids.contains(&answer["id"])));
        assert_eq!(titles.iter().map(Value::to_string).collect::<BTreeSet<_>>().len(), ids.len());
        // Some of the killed had stored their entry, and some had not.
        assert!((answers.iter().flatten().count() + 2..33).contains(&ids.len()), "{titles:?}");
    });
}
