//! `gatepost crawlers`: lists the known crawlers, or downloads their IP ranges.

use std::io::Write;
use std::path::PathBuf;

use gatepost_crawlers::json::RegistryJson;
use gatepost_crawlers::{Crawler, Registry};
use gatepost_logs::update_ranges;
use gatepost_text::grouped;

use super::{Answer, block_on};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags};
use crate::output::{self, BOLD, Output};
use crate::render::table::{Cell, Table};

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:\n  gatepost crawlers --format json\n  gatepost crawlers update --ranges ranges"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Format of the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fetch the IP ranges that crawlers' operators publish, for `gatepost logs --ranges`
    Update(Box<UpdateArgs>),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost crawlers update --ranges ranges")]
struct UpdateArgs {
    /// The folder to write the ranges to
    #[arg(long, value_name = "FOLDER")]
    ranges: PathBuf,
    /// Format of the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    if let Some(Command::Update(args)) = args.command {
        return update(*args, output);
    }
    let registry = args.config.load(None)?.registry;
    match args.format {
        Format::Json => output.json(&RegistryJson { crawlers: &registry })?,
        Format::Text => table_of(&registry).write(output)?,
    }
    Ok(Answer::Yes)
}

fn table_of(registry: &Registry) -> Table {
    let mut table = Table::default();
    let headings = ["Token", "Operator", "Purpose", "Says it obeys", "Verified by"];
    table.row(headings.map(|heading| Cell::styled(BOLD, heading)));
    for crawler @ Crawler { token, operator, purpose, obeys, .. } in registry.iter() {
        let methods = match (crawler.has_ranges(), crawler.hostnames.is_empty()) {
            (true, false) => "ranges, DNS",
            (true, true) => "ranges",
            (false, false) => "DNS",
            (false, true) => "-",
        };
        let cells = [token, &**operator, &purpose.to_string(), &obeys.to_string(), methods];
        table.row(cells.map(Cell::from));
    }
    table
}

fn update(args: UpdateArgs, output: &mut Output) -> Result<Answer, Error> {
    let registry = args.config.load(None)?.registry;
    let update = block_on(update_ranges(&args.ranges, &registry, args.network.into()))?;
    for file in &update.files {
        if let Some(why) = &file.error {
            let what = "was not fetched, and any earlier copy is kept";
            output::report_warning(&format!("{} {what}: {why}", file.url));
        } else if args.format == Format::Text {
            writeln!(output, "{:>6} ranges in {}", grouped(file.prefixes), file.file)?;
        }
    }
    if args.format == Format::Json {
        output.json(&update)?;
    }
    let has_failed = update.files.iter().any(|file| file.error.is_some());
    Ok(if has_failed { Answer::Incomplete } else { Answer::Yes })
}
