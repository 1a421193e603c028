//! The HTML report in Chromium and Firefox. Screenshots and PDFs are left in `report/` below Cargo's `target/tmp`.

mod base64;
#[allow(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/builders.rs"]
mod builders;
mod chromium;
mod discussions;
#[path = "../cli/eventful.rs"]
mod eventful;
mod firefox;
#[path = "../cli/model_written.rs"]
mod model_written;
mod navigation;
#[allow(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/planners.rs"]
mod planners;
mod printing;
mod reading;
#[allow(dead_code, reason = "the tests of the release use the rest")]
#[path = "../released/release.rs"]
mod release;
#[allow(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/support.rs"]
mod support;
mod tasks;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use self::chromium::Tab;
use self::support::{Shop, assert_has};

fn keep(name: &str, content: Vec<u8>) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), content).unwrap();
    folder.join(name)
}

/// The page in a window of 960 by 900 pixels, with scripts off.
fn opened(page: &Path) -> Tab {
    let mut tab = Tab::new();
    tab.send("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    tab.resize(960);
    tab.open(page);
    tab
}

fn realistic_page() -> (Shop, Tab) {
    let (shop, page) = discussions::realistic();
    (shop, opened(&page))
}

#[track_caller]
fn assert_fits(tab: &mut Tab, width: u32) {
    tab.resize(width);
    let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    assert_eq!(tab.evaluate(overflow), 0, "at {width} px");
}

#[track_caller]
fn assert_loaded_only_itself(tab: &Tab) {
    let urls = tab.events("Network.requestWillBeSent").into_iter().map(|event| &event["request"]["url"]);
    let urls: Vec<_> = urls.filter(|url| *url != "data:,").collect();
    assert!(urls.len() == 1 && urls[0].as_str().unwrap().ends_with("/report.html"), "{urls:?}");
    assert_eq!(tab.events("Log.entryAdded"), [] as [&Value; 0]);
}

fn open_unfolded_and_assert_nothing_ran(tab: &mut Tab, page: &Path) {
    // The policy is a second defence. The escaping must hold without it.
    tab.send("Page.setBypassCSP", json!({"enabled": true}));
    tab.open(page);
    assert_eq!(
        tab.evaluate("[typeof ran, document.querySelector('script, img, [onerror]')]"),
        json!(["undefined", null])
    );
    tab.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)");
}

/// WCAG's relative luminance of a computed `rgb(…)`.
fn luminance(colour: &Value) -> f64 {
    let channels =
        colour.as_str().unwrap().split(['(', ',', ')']).filter_map(|part| part.trim().parse::<f64>().ok());
    let linear =
        |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    channels.zip([0.2126, 0.7152, 0.0722]).map(|(channel, weight)| linear(channel / 255.0) * weight).sum()
}

fn is_dark(tab: &mut Tab) -> bool {
    luminance(&tab.evaluate("getComputedStyle(document.documentElement).backgroundColor")) < 0.5
}

/// It leaves a screenshot of each, and the page in the light one.
fn assert_contrast_in_both_schemes(tab: &mut Tab, name: &str) {
    let colours = "{ let back = it; \
        while (getComputedStyle(back).backgroundColor == 'rgba(0, 0, 0, 0)') back = back.parentElement; \
        return [getComputedStyle(it).color, getComputedStyle(back).backgroundColor] }";
    for scheme in ["dark", "light"] {
        tab.emulate("screen", scheme);
        assert_eq!(is_dark(tab), scheme == "dark");
        for pair in tab.each("body *", colours).as_array().unwrap() {
            let (ink, back) = (luminance(&pair[0]) + 0.05, luminance(&pair[1]) + 0.05);
            assert!(ink.max(back) / ink.min(back) >= 4.5, "{pair} in {scheme}");
        }
        keep(&format!("{name}{scheme}.png"), tab.screenshot("footer"));
    }
}

#[test]
fn the_page_reads_without_scripts_and_leads_with_the_decision() {
    let (_shop, mut tab) = realistic_page();
    let sections = [
        "direction",
        "open",
        "requirements",
        "answers",
        "follow-ups",
        "findings",
        "revisions",
        "former",
        "timeline",
    ];
    assert_eq!(tab.each("section", "it.id"), json!(sections));
    for (section, expected) in [
        ("#direction", &["A token bucket", "Confirmed by the user", "by a command"][..]),
        (
            "#requirements",
            &["api needs impact review", "60 requests", "docs not affected", "For every follow-up"],
        ),
        (
            "#open",
            &[
                "contested Every route",
                "beta-analyser objects: Webhooks",
                "refuted The gateway",
                "deferred Do partners",
            ],
        ),
        ("#results", &["alpha-analyser, 2 findings"]),
        (
            "#answers",
            &["Its API key accepted recommendation Not the user's own words", "fails Answered by the user"],
        ),
        ("#follow-ups", &["shop:main:limits-api pins revision 1"]),
        (
            "#revisions",
            &["N-0001 (api): Allow each API key 100", "N-0005 (api)", "Reason: The load test failed"],
        ),
        ("#timeline", &["Added 4 requirements", "Published revision 2", "Wrote the brief for api"]),
    ] {
        assert_has(&tab.text(section), expected);
    }
    assert_eq!(tab.text("#results").matches("sandbox").count(), 3);
    assert_eq!(
        tab.each(
            ".grid tr:has([data-analyser])",
            "[...it.querySelectorAll('td')].map(it => it.innerText).join()"
        ),
        json!([
            "● found it,✕ disagrees,✓ agrees",
            "✕ disagrees,✕ disagrees,● found it",
            "● found it,● found it,no verdict",
            "✓ agrees,● found it,? cannot tell",
        ])
    );
    assert_loaded_only_itself(&tab);
}

#[test]
fn every_text_has_contrast_in_light_and_dark_and_fits_a_phone() {
    let (_shop, mut tab) = realistic_page();
    assert_contrast_in_both_schemes(&mut tab, "");
    keep("top.png", tab.screenshot("#requirements .card"));
    for width in [768, 320, 375] {
        assert_fits(&mut tab, width);
    }
    keep("phone.png", tab.screenshot("footer"));
}

#[test]
fn the_keyboard_reaches_everything_and_print_shows_what_is_folded() {
    let (_shop, mut tab) = realistic_page();
    let quotes_shown = |tab: &mut Tab| {
        let shown = tab.each("pre", "it.checkVisibility()");
        shown.as_array().unwrap().iter().all(|shown| shown == true)
    };
    assert!(!quotes_shown(&mut tab));
    tab.emulate("print", "dark");
    assert!(quotes_shown(&mut tab) && !is_dark(&mut tab));

    tab.emulate("screen", "light");
    for place in 0..tab.evaluate("document.querySelectorAll('a, summary').length").as_u64().unwrap() {
        tab.press_tab();
        let focus = "[[...document.querySelectorAll('a, summary')].indexOf(document.activeElement), \
            getComputedStyle(document.activeElement).outlineStyle]";
        assert_eq!(tab.evaluate(focus), json!([place, "solid"]));
        if tab.evaluate("document.activeElement.matches('details:not([open]) > summary')") == true {
            tab.press_enter();
        }
    }
    assert!(quotes_shown(&mut tab));
    assert_has(&tab.text("#findings"), &["not found in the source", "moved: found at line 1", "LIMIT = 100"]);
}

#[test]
fn hostile_text_stays_text() {
    let ((_shop, page), mut tab) = (discussions::hostile(), Tab::new());
    open_unfolded_and_assert_nothing_ran(&mut tab, &page);
    let shown = discussions::hostile_text().replace('\u{202e}', "\\u{202e}");
    assert_has(tab.evaluate("document.title").as_str().unwrap(), &[&shown]);
    let shown = shown.replace('`', "");
    for section in tab.each("header, section", "it.innerText").as_array().unwrap() {
        assert_has(section.as_str().unwrap(), &[&shown]);
    }
    for width in [320, 760, 1280] {
        assert_fits(&mut tab, width);
    }
    assert_loaded_only_itself(&tab);
    keep("hostile.png", tab.screenshot("#findings"));
}
