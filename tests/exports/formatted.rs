//! Exports after Prettier has run over the repository.

use serde_json::json;

use crate::formats::awkward;
use crate::release::Release;
use crate::support::*;
use crate::{FORMATS, export, node, states};

const STYLES: [&str; 2] = ["", "--single-quote --prose-wrap always --print-width 40 --end-of-line crlf"];

fn prettier(shop: &Shop, style: &str) {
    node(shop, "prettier/bin/prettier.cjs", &format!("--write {style} .")).exits(0);
}

/// Exports in every format, with words that Prettier rewrites.
fn exported() -> (Shop, [Vec<String>; 3]) {
    let shop = Shop::drafted();
    let text = "Skip *.py and **/*.rs,  *all* of __init__.py, a_b_ and ` c `";
    shop.ok(&format!("discussion add-requirement --text '{text}'"));
    shop.publish();
    let paths = FORMATS.map(|format| export(&shop, &format!("--format {format}")));
    (shop, paths)
}

#[test]
fn a_formatted_export_is_not_written_again_and_takes_the_next_revision() {
    for style in STYLES {
        let (shop, paths) = exported();
        let before = paths.each_ref().map(|paths| shop.read(&paths[0]));
        prettier(&shop, style);
        assert_eq!(states(&shop), json!(["current", "current", "current"]));
        for ((format, paths), before) in FORMATS.iter().zip(&paths).zip(before) {
            assert_ne!(shop.read(&paths[0]), before, "Prettier did not change the {format} export");
            let again = shop.ok(&format!("discussion export --format {format}"));
            assert_eq!(json!([again["written"], again["created"]]), json!([[], false]), "{format}");
        }
        shop.lower_the_limit();
        for (format, paths) in FORMATS.iter().zip(&paths) {
            shop.ok(&format!("discussion apply --format {format} --choice adopt"));
            assert_has(&shop.read(&paths[0]), &["Allow 60"]);
        }
        shop.ok("discussion check");
    }
}

#[test]
fn texts_that_look_like_markup_survive_a_formatter() {
    let shop = awkward();
    FORMATS.iter().for_each(|format| drop(export(&shop, &format!("--format {format}"))));
    for style in STYLES {
        prettier(&shop, style);
        for format in FORMATS {
            assert_eq!(shop.ok(&format!("discussion export --format {format}"))["written"], json!([]));
        }
    }
}

#[test]
fn a_changed_value_in_a_formatted_export_is_an_edit_and_the_hint_works_after_a_commit() {
    let (shop, paths) = exported();
    for paths in &paths {
        shop.write(&paths[0], shop.read(&paths[0]).replace("Allow 100", "Allow 900"));
    }
    prettier(&shop, "");
    shop.commit();
    for (format, paths) in FORMATS.iter().zip(&paths) {
        let refused = shop.run(&format!("discussion export --format {format}")).exits(1);
        assert_has(&refused.stderr, &[&paths[0], "--replace"]);
        export(&shop, &format!("--format {format} --replace"));
        assert_has(&shop.read(&paths[0]), &["Allow 100"]);
    }
}

#[test]
fn the_exports_of_a_release_survive_a_formatter() {
    for release in Release::all() {
        let shop = release.open();
        let (links, decisions) = (shop.ok("discussion links limits"), shop.files("docs"));
        prettier(&shop, STYLES[1]);
        assert_ne!(shop.files("docs"), decisions);
        assert_eq!(shop.ok("discussion links limits"), links);
        for resent in ["limits --format openspec --follow-up api", "결제-한도 --format speckit"] {
            assert_eq!(shop.ok(&format!("discussion export {resent}"))["written"], json!([]), "{resent}");
        }
        // This one pins an older revision, so it is written over.
        let written = shop.ok("discussion export limits --format madr")["written"].take();
        assert_eq!(written, json!(["docs/decisions/0002-rate-limits-limits.md"]));
    }
}
