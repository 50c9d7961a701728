//! `gatepost census run`: its CPU time beside curl's and a bare client's, and how well it keeps its
//! slots busy. Give `cpu`, `slots` or `fleet` to run only that, or `reading` for the commands that read a
//! census, which takes over half an hour. `import FOLDER`, `filter FOLDER` and `tenfold FOLDER` measure
//! those commands on inputs that they make in that folder.
//!
//! Needs nginx, curl 8.16 or later, sqlite3, redis-server, gzip, GNU time and a python3 with Protego on PATH.

#![allow(clippy::unwrap_used)]

mod archives;
mod bare;
mod corpus;
mod cpu;
mod fleet;
mod reading;
mod slots;

use std::process::Command;

const GATEPOST: &str = env!("CARGO_BIN_EXE_gatepost");

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match &Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["bare", address, cacert] => bare::run(address.parse().unwrap(), cacert),
        ["cpu"] => cpu::compare(),
        ["reading"] => reading::measure(tempfile::tempdir().unwrap().path()),
        ["reading", folder] => reading::measure(folder.as_ref()),
        ["import", folder] => archives::compare_import(folder.as_ref()),
        ["filter", folder] => archives::compare_filter(folder.as_ref()),
        ["tenfold", folder] => archives::measure_at_ten_times(folder.as_ref()),
        ["fleet"] => fleet::measure(),
        ["slots"] => slots::measure(),
        _ => {
            cpu::compare();
            slots::measure();
            fleet::measure();
        }
    }
}

struct Cost {
    cpu_seconds: f64,
    wall_seconds: f64,
    peak_mb: f64,
    stdout: String,
}

fn cost_of(command: &[String]) -> Cost {
    let output = Command::new("time").args(["-f", "%U %S %e %M"]).args(command).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}");
    let figures: Vec<f64> =
        stderr.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap()).collect();
    Cost {
        cpu_seconds: figures[0] + figures[1],
        wall_seconds: figures[2],
        peak_mb: figures[3] / 1e3,
        stdout,
    }
}

/// Splits a command at spaces, so the paths of temporary folders must have none.
fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}
