//! The recorded logs under wasmtime and jco. `guest/tests/replay.rs` holds the native rules to the same bytes.

use crate::fixtures;
use crate::support::{Shop, in_repository, printed};

#[test]
fn wasmtime_replays_every_fixture() {
    let shop = Shop::new();
    for fixture in fixtures::all(&in_repository("")) {
        for stop in &fixture.stops {
            let mut replay = shop.okstra("replay --json");
            replay.arg(&fixture.records).args(stop.until.iter().flat_map(|id| ["--until", id]));
            fixture.assert_gives(stop, &printed(&mut replay));
        }
    }
    assert!(!shop.root.join(".okstra").exists());
}

#[test]
fn jco_replays_every_fixture() {
    let shop = Shop::new();
    for fixture in fixtures::all(&in_repository("")) {
        let stops = fixture.stops.iter().map(|stop| stop.until.as_deref().unwrap_or("end"));
        let lines = printed(shop.node("replay.js").arg(&fixture.records).args(stops));
        let lines: Vec<_> = lines.split_inclusive('\n').collect();
        assert_eq!(lines.len(), fixture.stops.len());
        fixture.stops.iter().zip(lines).for_each(|(stop, line)| fixture.assert_gives(stop, line));
    }
}
