//! Keeps `docs/guarantees.md` honest.

use std::path::Path;

#[test]
fn every_guarantee_names_a_test_that_exists() {
    let folders = ["tests", "host", "guest"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let files = folders.iter().flat_map(ignore::Walk::new).flatten();
    let sources = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rs"));
    let sources: String =
        sources.map(|file| std::fs::read_to_string(file.path()).unwrap().replace(' ', "")).collect();

    let page = include_str!("../../docs/guarantees.md");
    let rows: Vec<Vec<_>> = page
        .lines()
        .filter_map(|line| {
            Some(line.strip_prefix('|')?.strip_suffix('|')?.split('|').map(str::trim).collect())
        })
        .collect();
    for id in (1..=58).map(|number| format!("DS-{number}")).chain((1..=15).map(|number| number.to_string())) {
        assert!(rows.iter().any(|row| row[0] == id), "{id} has no row");
    }
    for tests in rows.iter().map(|row| row[row.len() - 1]).filter(|cell| !["Tests", "---"].contains(cell)) {
        for name in tests.split(", ").map(|name| name.trim_matches('`')) {
            assert!(sources.contains(&format!("#[test]\nfn{name}()")), "{name:?} is no test");
        }
    }
}
