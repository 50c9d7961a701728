//! Runs a census of a made-up web on loopback, and scores it against the truth.

#![allow(clippy::unwrap_used)]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use gatepost_testweb::{Score, Web, WebPlan};

/// A census of a made-up web on loopback, scored against its known truth
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    plan: WebPlan,
    /// Where the list and the census go; a census found there is resumed [default: a temporary folder]
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Only serve: print the command for a census, and end when standard input does
    #[arg(long)]
    serve: bool,
    /// The binary to run [default: the one that Cargo builds]
    #[arg(long, value_name = "FILE")]
    gatepost: Option<PathBuf>,
    /// More flags for `census run`
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Args {
    fn census(&self, command: &str) -> Command {
        let mut gatepost = Command::new(self.gatepost.as_deref().unwrap_or("cargo".as_ref()));
        if self.gatepost.is_none() {
            gatepost.args(["run", "--release", "--package=gatepost", "--"]);
        }
        gatepost.args(["census", command]);
        gatepost
    }
}

/// Does as the report tells its reader, for each window in which the portal answered.
fn recheck_bursts(args: &Args, db: &str, flags: &[String]) {
    let report = args.census("report").args([db, "--format=json"]).output().unwrap().stdout;
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    let anomalies = report["quality"]["anomalies"].as_array().unwrap();
    for burst in
        anomalies.iter().filter(|it| it["shared"][0].is_string() && it["recheck"].is_string())
    {
        println!("\nThe portal is gone. Now: {}\n", burst["recheck"].as_str().unwrap());
        let window =
            ["since", "until"].map(|end| format!("--{end}={}", burst[end].as_str().unwrap()));
        assert!(args.census("recheck").args(window).args(flags).status().unwrap().success());
    }
}

fn main() -> ExitCode {
    let (args, temporary) = (Args::parse(), tempfile::tempdir().unwrap());
    let folder = args.keep.as_deref().unwrap_or(temporary.path());
    let (list, db) = (folder.join("list.csv"), format!("--db={}", folder.join("run.db").display()));
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(&list, args.plan.list()).unwrap();
    let web = Web::start(args.plan.clone());
    let network =
        [vec![db.clone(), "--contact=https://census.test/".to_owned()], web.flags()].concat();
    let flags = [network.clone(), args.flags.clone()].concat();
    if args.serve {
        println!("gatepost census run {} {}", list.display(), flags.join(" "));
        std::io::stdin().lines().for_each(drop);
    } else {
        web.set_portal_up(true);
        if !args.census("run").arg(&list).args(flags).status().unwrap().success() {
            return ExitCode::FAILURE;
        }
        web.set_portal_up(false);
        recheck_bursts(&args, &db, &network);
    }
    let mut export = args.census("export").arg(db).stdout(Stdio::piped()).spawn().unwrap();
    let score = Score::of(
        &args.plan,
        BufReader::new(export.stdout.take().unwrap()).lines().map(Result::unwrap),
    );
    println!("\n{score}");
    let is_right =
        export.wait().unwrap().success() && score.wrong_definite + score.stored_twice == 0;
    if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
