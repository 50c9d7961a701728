//! The heap that a parsed file keeps, over the files of `../shared/data/robots`. It stands apart
//! from the timed benchmark because counting slows every allocation.

#![allow(clippy::unwrap_used)]

use std::alloc::System;
use std::hint::black_box;

use gatepost_robots::{Options, Robots};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/robots/files");
    let files = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    let corpus: Vec<Vec<u8>> = files.filter(|bytes| !bytes.is_empty()).collect();
    for (name, checks) in [("as parsed", 0), ("after 100 checks", 100)] {
        let mut ratios: Vec<f64> =
            corpus.iter().map(|bytes| heap(bytes, checks) as f64 / bytes.len() as f64).collect();
        ratios.sort_by(f64::total_cmp);
        println!("Median heap over file size, {name}: {:.2}", ratios[ratios.len() / 2]);
    }
}

fn heap(bytes: &[u8], checks: usize) -> usize {
    let region = Region::new(ALLOCATOR);
    let robots = Robots::parse_with(bytes, Options::new().max_bytes(usize::MAX));
    (0..checks).for_each(|_| _ = black_box(robots.is_allowed("FooBot", "/a")));
    let change = region.change();
    change.bytes_allocated - change.bytes_deallocated
}
