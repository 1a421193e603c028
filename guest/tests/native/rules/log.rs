//! What a log may look like after an editor, a crash or a merge.

use crate::disk::Disk;
use crate::world::*;

/// The lines of S-0001, T-0001, D-0001 and D-0002.
fn lines() -> [String; 4] {
    let disk = framed(&["a"]);
    disk.decide("Soon").and(disk.decide("Cheap")).unwrap();
    Vec::from_iter(disk.text(RECORDS).lines().map(String::from)).try_into().unwrap()
}

fn holding(log: impl Into<Vec<u8>>) -> Disk {
    let disk = framed(&["a"]);
    disk.put(RECORDS, log);
    disk
}

fn torn_tails(disk: &Disk) -> Vec<String> {
    disk.files().keys().filter(|path| path.contains(".torn-")).map(|path| disk.text(path)).collect()
}

fn in_batch(line: &str, place: u32, size: u32) -> String {
    line.replacen(r#","seq""#, &format!(r#","batch":[{place},{size}],"seq""#), 1)
}

#[track_caller]
fn assert_refused(log: impl Into<Vec<u8>>, code: &str, words: &str) {
    let disk = holding(log);
    let (before, refusal) = (disk.files(), disk.decide("Fast").unwrap_err());
    assert!(refusal.code == code && refusal.message.contains(words), "{refusal:?}");
    assert_eq!(disk.files(), before);
}

#[test]
fn what_an_editor_does_to_whitespace_changes_no_draft_and_loses_no_byte() {
    let plain = lines().join("\n");
    for log in [plain.clone(), format!("\u{feff}{}\r\n", lines().join("\r\n\r\n")), format!("{plain}\n\n  ")]
    {
        let disk = holding(log.clone());
        assert_eq!(disk.draft_version(), okstra_discussion::base::text::digest(&plain));
        assert_eq!(outcome(disk.decide("Fast")), "new D-0003");
        assert!(disk.text(RECORDS).starts_with(&log));
        assert_eq!(disk.verify().unwrap()["records"], 5);
        assert_eq!(torn_tails(&disk), NOTHING);
    }
}

#[test]
fn what_a_crash_left_is_ignored_and_moved_aside_by_the_next_record() {
    let [start, subject, first, second] = lines();
    let (whole, half_a_batch) = (format!("{start}\n{subject}\n"), in_batch(&first, 1, 2) + "\n");
    for (kept, tail) in [
        (&*whole, first[..40].to_string()),
        (&whole, format!("{}\n\n", &first[..40])),
        (&whole, format!("{}\0\0{}\n", &first[..40], &first[42..])),
        (&whole, "\0\0\0".into()),
        (whole.trim_end(), "\0\0\0".into()),
        (&whole, half_a_batch.clone() + "\n"),
        (&whole, half_a_batch + &second[..40]),
    ] {
        let disk = holding(format!("{kept}{tail}"));
        let decided = disk.decide("Soon").unwrap();
        assert_eq!(disk.text(RECORDS), format!("{whole}{first}\n"), "{tail:?}");
        assert_eq!(decided["draftVersion"], disk.draft_version());
        assert_eq!(torn_tails(&disk), [tail]);
    }
}

#[test]
fn a_bad_line_stops_every_command_and_is_named() {
    let [start, subject, first, second] = lines();
    for (third, words) in [
        (first[..40].to_string(), "line 3, is damaged: it is cut off"),
        ("\0\0".into(), "line 3, is damaged: it is cut off"),
        (format!("{first}\0\0"), "line 3, is damaged: it is cut off"),
        ("<<<<<<< HEAD".into(), "line 3, is a conflict marker"),
        (first.replace("limits\"", "search\""), "a record of shop:main:search"),
        (first.replace("\"text\"", "\"words\""), "missing field `text`"),
        (first.replace("\"seq\"", "\"place\""), "missing field `seq`"),
        (first.replace("\"format\":1", "\"format\":0"), "line 3, is damaged"),
        (String::new(), "D-0002 is out of order"),
        (first.replace("D-0001", "N-0001"), "N-0001 is out of order"),
        (first.replace("D-0001", "D-0002"), "D-0002 is out of order"),
        (first.replace("\"seq\":3", "\"seq\":4"), "D-0001 is out of order"),
        (in_batch(&first, 1, 2), "line 4, is damaged: a record of the batch"),
        (in_batch(&first, 1, 0), "line 3, is damaged: a record of the batch"),
    ] {
        assert_refused(format!("{start}\n{subject}\n{third}\n{second}\n"), "damaged", words);
    }
}

#[test]
fn a_last_line_that_no_crash_could_leave_is_not_moved_aside() {
    let [start, ..] = lines();
    for last in ["A note", "{a note}", "[1,"] {
        assert_refused(format!("{start}\n{last}"), "damaged", "not a JSON record");
    }
    assert_refused(*b"\xff\xfe{\0", "damaged", "UTF-16");
    assert_refused(*b"caf\xe9\n", "damaged", "not UTF-8");
}

#[test]
fn two_branches_in_one_log_are_told_from_other_damage() {
    let [start, subject, first, _] = lines();
    let rival = first.replace("\"seq\":3", "\"seq\":2");
    assert_refused(format!("{start}\n{subject}\n{subject}\n"), "damaged", "on line 2 and again on line 3");
    let forked = format!("{start}\n{subject}\n{rival}\n");
    assert_refused(forked.clone(), "damaged", "D-0001 on line 3 takes the place");
    assert!(holding(forked).verify().unwrap_err().hints[0].contains("okstra discussion repair"));
}

#[test]
fn a_record_of_a_newer_version_or_of_another_program_is_left_alone() {
    let [start, ..] = lines();
    assert_refused(start.replace("\"format\":1", "\"format\":2"), "unknown-format", "format 2");
    assert_refused(r#"{"format": 3}"#, "unknown-format", "format 3");
    assert_refused(start.replace("\"start\"", "\"poll\""), "unknown-format", "the kind \"poll\"");
    assert_refused(r#"{"event": "start"}"#, "unknown-format", "another program");
}

#[test]
fn a_task_in_another_case_is_the_same_task() {
    let [start, ..] = lines();
    assert_eq!(
        holding(start.replace("shop:main:limits", "Shop:Main:Limits")).verify().unwrap()["records"],
        1
    );
}

#[test]
fn a_record_is_one_line_for_every_reader_however_long() {
    let (disk, text) = (framed(&["a"]), format!("one\ntwo\u{2028}{}", "x".repeat(300_000)));
    disk.decide(&text).and(disk.decide("Soon")).unwrap();
    assert_eq!(disk.text(RECORDS).split_terminator(['\n', '\u{2028}']).count(), 4);
    assert_eq!(each(&disk.draft()["decisions"], "text"), [&*text, "Soon"]);
}

#[test]
fn a_fork_is_worded_alike_however_long_the_log_is() {
    let [start, subject, first, _] = lines();
    let rival = first.replace("\"seq\":3", "\"seq\":2");
    for gap in [String::new(), " ".repeat(1 << 20)] {
        let log = format!("{start}\n{subject}\n{rival}\n{gap}{subject}\n");
        assert_refused(log, "damaged", "T-0001 is on line 2 and again on line 4");
    }
}
