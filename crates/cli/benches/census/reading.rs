//! What it costs to read a census at two sizes, beside the probing that made it and beside sqlite3.

use std::path::Path;

use gatepost_testweb::{Web, WebPlan};

use crate::{Cost, GATEPOST, cost_of, words};

const SIZES: [usize; 2] = [100_000, 1_000_000];
const ROUNDS: usize = 3;
const COMMANDS: [(&str, &str); 6] = [
    ("report, as HTML", "report --format=html"),
    ("export, JSON Lines", "export --format=jsonl"),
    ("export, CSV", "export --format=csv"),
    ("export, Parquet", "export --format=parquet"),
    ("export, Parquet with bodies", "export --format=parquet --bodies"),
    ("reanalyze", "reanalyze"),
];
/// The rows of the export, as they are stored.
const DUMP: &str = "SELECT name, rank, probed_at, origin, f.*, iif(file = 'robots', s.json, NULL)
    FROM domains d CROSS JOIN observations o ON domain_id = d.id CROSS JOIN files f ON observation_id = o.id
    LEFT JOIN stances s ON s.id = stances_id WHERE is_current ORDER BY d.id";

/// A census that `folder` already has is used as it is, and its probing is not measured.
pub(crate) fn measure(folder: &Path) {
    let [small, large] = SIZES.map(|domains| costs(folder, domains));
    println!("| CPU seconds (peak MB) | {} | {} | Growth |\n|---|---|---|---|", SIZES[0], SIZES[1]);
    let names = COMMANDS.map(|(name, _)| name).into_iter().chain(["sqlite3 -csv", "run"]);
    for (name, (small, large)) in names.zip(small.iter().zip(&large)) {
        let cell = |cost: &Option<Cost>| {
            cost.as_ref().map_or("-".to_owned(), |cost| {
                format!("{:.1} ({:.0})", cost.cpu_seconds, cost.peak_mb)
            })
        };
        let growth = small
            .as_ref()
            .zip(large.as_ref())
            .map(|(small, large)| format!("{:.1}x", large.cpu_seconds / small.cpu_seconds));
        println!("| {name} | {} | {} | {} |", cell(small), cell(large), growth.unwrap_or_default());
    }
}

fn costs(folder: &Path, domains: usize) -> Vec<Option<Cost>> {
    let db = folder.join(format!("{domains}.db"));
    let probing = (!db.exists()).then(|| probe(&db, domains));
    let ours = COMMANDS
        .map(|(_, command)| words(&format!("{GATEPOST} census {command} --db={}", db.display())));
    let peer = ["sqlite3", "-csv", db.to_str().unwrap(), DUMP].map(str::to_owned).to_vec();
    ours.iter().chain([&peer]).map(|command| Some(median_of(command))).chain([probing]).collect()
}

fn probe(db: &Path, domains: usize) -> Cost {
    let (web, list) =
        (Web::start(WebPlan { addresses: 1000, ..WebPlan::of(domains) }), db.with_extension("csv"));
    std::fs::write(&list, web.plan().list()).unwrap();
    cost_of(
        &[
            words(&format!("{GATEPOST} census run {} --db={}", list.display(), db.display())),
            web.flags(),
        ]
        .concat(),
    )
}

fn median_of(command: &[String]) -> Cost {
    let silenced =
        [&["sh", "-c", "exec \"$@\" > /dev/null", "-"].map(str::to_owned), command].concat();
    let mut costs = Vec::from_iter((0..ROUNDS).map(|_| cost_of(&silenced)));
    costs.sort_by(|one, other| one.cpu_seconds.total_cmp(&other.cpu_seconds));
    costs.swap_remove(ROUNDS / 2)
}
