use std::fs;

use tempfile::TempDir;

use super::*;

const LIMITS: &str = "shop:main:limits/revision-001";

fn empty_book() -> (TempDir, Book) {
    let home = TempDir::new().unwrap();
    let book = Book::at(home.path());
    (home, book)
}

fn note(body: &str) -> NewEntry {
    NewEntry { body: body.into(), kind: "note".into(), ..NewEntry::default() }
}

fn decision(revision_id: &str, subject: &str, direction: &str) -> NewEntry {
    NewEntry {
        title: revision_id.into(),
        body: format!("# {subject}\n\n## Direction\n\n{direction}\n\n## Risks\n"),
        source_key: Some(format!("discussion:{revision_id}")),
        kind: "decision".into(),
        source: "discussion".into(),
        project: revision_id.split(':').next().map(String::from),
        tags: vec!["discussion".into()],
    }
}

fn book_of(entries: impl IntoIterator<Item = NewEntry>) -> (TempDir, Book) {
    let (home, book) = empty_book();
    for entry in entries {
        book.add(entry).unwrap();
    }
    (home, book)
}

fn titles(entries: Result<Vec<Entry>>) -> Vec<String> {
    entries.unwrap().into_iter().map(|entry| entry.title).collect()
}

fn found(book: &Book, query: &str) -> Vec<String> {
    titles(book.search(query, &Filter::default()))
}

fn listed(book: &Book) -> Vec<String> {
    titles(book.list(&Filter::default()))
}

#[test]
fn reading_creates_nothing() {
    let (home, book) = empty_book();
    assert!(listed(&book).is_empty() && found(&book, "a").is_empty());
    assert!(book.resembling("shop", &BTreeSet::new(), "limits").unwrap().is_empty());
    assert_eq!(book.show("../a", BTreeSet::new).unwrap_err().code, "not-found");
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

/// DS-42, DS-43.
#[test]
fn a_revision_id_finds_its_own_entry_first() {
    let second = "shop:main:limits/revision-002";
    let (_home, book) = book_of([
        decision(LIMITS, "Daily limit", "100 a day"),
        decision(second, "Daily limit", &format!("Replaces {LIMITS}, as {LIMITS} was too high")),
    ]);
    assert_eq!(found(&book, LIMITS), [LIMITS, second]);
    assert_eq!(found(&book, &second.to_uppercase()), [second]);
    assert!(found(&book, "shop:main:limits/revision-003").is_empty());
    assert_eq!(book.show(LIMITS, BTreeSet::new).unwrap().entry.subject(), "Daily limit");
}

/// DS-44.
#[test]
fn concurrent_adds_leave_one_entry_for_a_key_and_lose_no_other() {
    let (_home, book) = empty_book();
    let add_both = || {
        book.add(note("The same words")).unwrap();
        book.add(decision(LIMITS, "Daily limit", "100")).unwrap()
    };
    let added =
        std::thread::scope(|scope| [(); 16].map(|()| scope.spawn(add_both)).map(|it| it.join().unwrap()));
    assert_eq!(added.iter().filter(|added| added.created).count(), 1);
    assert!(added.iter().all(|other| other.id == added[0].id));
    assert_eq!(listed(&book).len(), 17);
    assert_eq!(fs::read_to_string(book.index().file).unwrap().lines().count(), 18);
}

/// DS-44.
#[test]
fn a_key_keeps_its_first_entry_without_the_index_and_in_either_normal_form() {
    let revision_id = "shop:main:한도/revision-001";
    let (_home, book) = book_of([decision(revision_id, "First", "")]);
    fs::remove_file(book.index().file).unwrap();
    assert!(!book.add(decision(&revision_id.nfd().collect::<String>(), "Second", "")).unwrap().created);
    assert_eq!(book.show(revision_id, BTreeSet::new).unwrap().entry.subject(), "First");
}

/// DS-47.
#[test]
fn a_plain_add_stores_no_source_key_and_takes_no_source_lock() {
    let (_home, book) = empty_book();
    let added = book.add(note("Plain")).unwrap();
    for path in [book.path_of(&added.id), book.index().file] {
        assert!(!fs::read_to_string(path).unwrap().contains("sourceKey"));
    }
    assert!(!book.folder.join("source-locks").exists());
}

#[test]
fn text_that_looks_like_frontmatter_comes_back_as_given() {
    let text = "- x\n---\nsourceKey: \"forged\"\r\n\u{2028}\u{85}\u{1b}[2J 🙂 a\\\"\0b/revision-1";
    let (_home, book) = empty_book();
    let body = format!("---\n{text}");
    let added = book.add(NewEntry { title: text.into(), tags: vec![text.into()], ..note(&body) }).unwrap();
    let Shown { entry, body: stored, .. } = book.show(&added.id[..6], BTreeSet::new).unwrap();
    assert_eq!((entry.title.as_str(), entry.source_key, stored), (text, None, body));
    assert_eq!(entry.tags, [text]);
}

#[test]
fn a_heading_may_have_any_space_and_line_end_but_a_hashtag_is_none() {
    let (_home, book) = book_of(["#tag", "\n#\u{a0}Limit\rBody"].map(note));
    assert_eq!(listed(&book), ["Limit", "#tag"]);
}

#[test]
fn an_index_cut_at_any_byte_loses_nothing() {
    let (_home, book) = book_of([note("결제"), note("환불")]);
    let whole = fs::read(book.index().file).unwrap();
    for length in 0..whole.len() {
        fs::write(book.index().file, &whole[..length]).unwrap();
        assert_eq!(listed(&book), ["환불", "결제"], "cut at {length}");
    }
}

#[test]
fn the_next_add_mends_a_damaged_index() {
    let damages: [fn(&str) -> String; 6] = [
        |index| index[..index.len() - 9].into(),
        |index| index.trim_end().into(),
        |index| format!("{index}\0\0\0"),
        |index| index.replacen('\n', "\n<<<<<<< HEAD\n", 1),
        |index| index.split_once('\n').unwrap().1.into(),
        |index| index.lines().next().unwrap().into(),
    ];
    for damage in damages {
        let (_home, book) = book_of([note("First")]);
        let file = book.index().file;
        fs::write(&file, damage(&fs::read_to_string(&file).unwrap())).unwrap();
        book.add(note("Second")).unwrap();
        let index = fs::read_to_string(&file).unwrap();
        assert_eq!(
            index
                .lines()
                .map(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
                .collect::<Vec<_>>(),
            [true; 3]
        );
        assert_eq!(listed(&book), ["Second", "First"]);
    }
}

#[test]
fn an_index_of_a_newer_version_or_another_program_is_left_alone() {
    for foreign in [r#"{"format":"okstra-memory-index","version":2}"#, r#"{"id":"a","title":"b"}"#] {
        let (_home, book) = book_of([note("First")]);
        fs::write(book.index().file, foreign).unwrap();
        assert_eq!(book.add(note("Second")).unwrap_err().code, "unknown-format");
        assert_eq!(book.list(&Filter::default()).unwrap_err().code, "unknown-format");
        assert_eq!(fs::read_to_string(book.index().file).unwrap(), foreign);
        assert_eq!(fs::read_dir(book.index().entries).unwrap().count(), 1);
    }
}

#[test]
fn an_entry_may_be_edited_copied_in_or_deleted() {
    let (_home, book) = empty_book();
    let [edited, deleted] = ["Old", "Gone"].map(|body| book.path_of(&book.add(note(body)).unwrap().id));
    fs::write(edited, "\u{feff}---\r\ntitle: Refunds\r\ntags: [money, tax]\r\n---\r\nWithin a week").unwrap();
    fs::remove_file(deleted).unwrap();
    fs::write(book.path_of("mine"), "# Copied\n").unwrap();
    assert_eq!(listed(&book), ["Copied", "Refunds"]);
    assert_eq!(
        titles(book.search("week", &Filter { tag: Some("TAX".into()), ..Filter::default() })),
        ["Refunds"]
    );
}

#[test]
fn more_of_the_query_ranks_first_then_the_title_then_the_rarer_word() {
    let (_home, book) = book_of(
        [
            "Both\nA refund has a limit",
            "Refunds\nWithin a week",
            "Rare\nNo refund",
            "Common\nNo limit",
            "Neither\nThe end",
        ]
        .map(note)
        .into_iter()
        .chain(["Older", "Newer"].map(|title| note(&format!("{title}\nNo limit")))),
    );
    assert_eq!(found(&book, "the refund limit")[..3], ["Both", "Refunds", "Rare"]);
    assert!(!found(&book, "the refund limit").contains(&"Neither".into()));
}

#[test]
fn a_new_subject_recalls_the_latest_revision_of_like_decisions_in_its_project() {
    let (_home, book) = book_of([
        decision("shop:main:limits/revision-002", "Add a daily payment limit", "60 a day"),
        decision(LIMITS, "Add a daily payment limit", "100 a day"),
        decision("shop:main:환불/revision-001", "환불 기한을 변경한다", "7일"),
        decision("bank:main:limits/revision-001", "Daily payment limit", "None"),
    ]);
    let like = |subject| titles(book.resembling("shop", &BTreeSet::new(), subject));
    assert_eq!(like("Should we raise the limits on payments?"), ["shop:main:limits/revision-002"]);
    assert_eq!(like("부분 환불의 기한은?"), ["shop:main:환불/revision-001"]);
    for unlike in ["Add a new logo to the shop", "로고를 변경한다", "The main risks of this direction", ""]
    {
        assert_eq!(like(unlike), [""; 0], "{unlike}");
    }
}

#[test]
fn a_word_of_most_decisions_recalls_none_and_three_are_the_most() {
    let subject = |number| if number < 4 { "Storefront cache" } else { "Storefront" };
    let (_home, book) =
        book_of((0..10).map(|n| decision(&format!("shop:main:t{n}/revision-001"), subject(n), "")));
    assert_eq!(book.resembling("shop", &BTreeSet::new(), "Storefront logo").unwrap().len(), 0);
    assert_eq!(book.resembling("shop", &BTreeSet::new(), "Storefront caching").unwrap().len(), 3);
}

fn excerpt(body: &str, query: &str) -> (String, Vec<String>) {
    let (_home, book) = book_of([note(body)]);
    let found = book.excerpt(&book.search(query, &Filter::default()).unwrap()[0], query).unwrap();
    (found.excerpt.unwrap(), found.matched_words)
}

#[test]
fn an_excerpt_has_each_matching_word_as_the_entry_writes_it() {
    let decomposed: String = "한도를".nfd().collect();
    for (body, query, text, words) in [
        ("# Limits\n\n- No limiting at night", "limit", "No limiting at night", &["limiting"][..]),
        ("# Limits\n\nNone", "limit", "Limits", &["Limits"]),
        ("A\nA refund\nA tax\nTax on Refunds", "refund tax", "Tax on Refunds", &["Tax", "Refunds"]),
        ("A\nA refund\nA tax", "the tax refund", "A refund | A tax", &["refund", "tax"]),
        ("A\nUse PostgreSQL", "postgre", "Use PostgreSQL", &["PostgreSQL"]),
        (&format!("A\n{decomposed} 정한다"), "한도는", &format!("{decomposed} 정한다"), &[&decomposed]),
        ("A\n결제 한도", "결제한도", "결제 한도", &["결제"]),
        (&format!("A\nSee `{LIMITS}`."), LIMITS, &format!("See `{LIMITS}`."), &[LIMITS]),
    ] {
        let (found, matched) = excerpt(body, query);
        assert_eq!(found, text);
        assert_eq!(matched, words);
    }
}

#[test]
fn an_excerpt_of_a_long_line_is_cut_around_its_words() {
    for (filler, first, second) in [("é ", "refund", "tax"), ("決済", "限度", "返金")] {
        let filler = filler.repeat(5000);
        let line = [&filler, first, " ", &filler, second, " ", &filler].concat();
        let (found, matched) = excerpt(&format!("A\n{line}"), &format!("{second} {first}"));
        assert_eq!(matched, [first, second]);
        assert!(found.chars().count() < 300 && found.matches('…').count() == 3, "{found}");
        assert!(found.contains(first) && found.contains(second));
    }
}

#[test]
fn a_decision_whose_subject_has_changed_since_is_recalled_with_its_successor() {
    let third = "shop:main:limits/revision-003";
    let (_home, book) = book_of([
        decision(LIMITS, "Daily payment limit", ""),
        decision("shop:main:limits/revision-002", "Daily payment limit", ""),
        decision(third, "Fraud scores", ""),
    ]);
    let found = book.resembling("shop", &BTreeSet::new(), "Payment limits").unwrap();
    assert_eq!(found[0].superseded_by.as_ref().unwrap().revision_id, third);
    assert_eq!(titles(Ok(found)), ["shop:main:limits/revision-002"]);
}

#[test]
fn a_summary_is_stored_once_for_each_text_and_for_each_wording_of_the_users() {
    let (_home, book) = empty_book();
    let add = |digest: &str, summary: &str, by_user| {
        let mark = RevisionMark { content_digest: digest.into(), supersedes: Vec::new(), by_user };
        book.add(NewEntry { body: mark.append_to(summary), ..decision(LIMITS, "", "") }).unwrap()
    };
    let first = add("sha256:aa", "One", false);
    assert_eq!(add("sha256:aa", "One, as a later okstra words it", false).id, first.id);
    let others = [("sha256:bb", "One"), ("sha256:aa", "Mine"), ("sha256:aa", "Mine, reworded")];
    let ids = others.map(|(digest, summary)| add(digest, summary, true).id);
    assert_eq!(ids.each_ref().map(|id| book.read(id).unwrap().1), others.map(|(_, summary)| summary));

    fs::remove_file(book.path_of(&first.id)).unwrap();
    assert_eq!(others.map(|(digest, summary)| add(digest, summary, true).id), ids);
}
