//! Heap use, counted by the allocator. One test, so that no other thread allocates meanwhile.

use std::alloc::System;

use gatepost_robots::Robots;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn agents_that_share_rules_take_linear_memory_and_checks_take_none() {
    let agents = (0..2000).map(|nth| format!("User-agent: bot{nth}\n"));
    let text: String =
        agents.chain((0..2000).map(|nth| format!("Disallow: /path/{nth}/*.pdf\n"))).collect();
    let names: Vec<String> = (0..2000).map(|nth| format!("bot{nth}")).collect();
    let ask_each = |robots: &Robots| {
        assert!(names.iter().all(|name| !robots.is_allowed(name, "https://a.test/path/7/a.pdf?b")))
    };

    let region = Region::new(ALLOCATOR);
    let robots = Robots::parse(&text);
    let parsing = region.change();
    assert!(parsing.allocations < 10, "{parsing:?}");

    ask_each(&robots);
    let indexed = region.change();
    assert!(indexed.bytes_allocated - indexed.bytes_deallocated < 5 * text.len(), "{indexed:?}");

    let region = Region::new(ALLOCATOR);
    ask_each(&robots);
    assert_eq!(region.change().allocations, 0);
}
