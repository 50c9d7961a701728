//! Throughput when the cost is waiting, beside the most that the slots allow: every slot always
//! busy, and nothing taking any time but latency and timeouts.

use gatepost_testweb::{Score, Web, WebPlan};

use crate::{GATEPOST, cost_of, words};

const DOMAINS: usize = 30_000;
const SLOTS: usize = 300;
const LATENCY_MS: u64 = 200;
const TIMEOUT_SECONDS: f64 = 1.0;

pub(crate) fn measure() {
    println!(
        "\n| 10% of hosts hang | Domains a second | The slots allow | Share |\n|---|---|---|---|"
    );
    let web = Web::start(WebPlan {
        addresses: 500,
        latency: LATENCY_MS,
        hanging: 0.1,
        plain: true,
        ..WebPlan::of(DOMAINS)
    });
    let hanging = (0..DOMAINS).filter(|&number| web.plan().truth(number).origin.is_none()).count();
    for retries in [0, 1] {
        let folder = tempfile::tempdir().unwrap();
        let at = folder.path().display();
        std::fs::write(folder.path().join("list"), web.plan().list()).unwrap();
        let run = format!(
            "{GATEPOST} census run {at}/list --db={at}/db --concurrency={SLOTS} --timeout={TIMEOUT_SECONDS} --retries={retries}"
        );
        let seconds = cost_of(&[words(&run), web.flags()].concat()).wall_seconds;
        let export = cost_of(&words(&format!("{GATEPOST} census export --db={at}/db"))).stdout;
        assert_eq!(Score::of(web.plan(), export.lines()), Score::perfect(DOMAINS));

        // Two answers for a live host; for one that hangs, HTTPS and HTTP on each try.
        let waiting = (DOMAINS - hanging) as f64 * 2.0 * LATENCY_MS as f64 / 1e3
            + (hanging * 2 * (1 + retries)) as f64 * TIMEOUT_SECONDS;
        let [rate, most] =
            [seconds, waiting / SLOTS as f64].map(|seconds| DOMAINS as f64 / seconds);
        println!("| `--retries {retries}` | {rate:.0} | {most:.0} | {:.0}% |", 100.0 * rate / most);
    }
}
