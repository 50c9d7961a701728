//! `gatepost crawlers`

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
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fetch the addresses that operators publish, for `gatepost logs --ranges`
    Update(Box<UpdateArgs>),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost crawlers update --ranges ranges")]
struct UpdateArgs {
    /// The folder to fill
    #[arg(long, value_name = "FOLDER")]
    ranges: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    match (args.command, args.format) {
        (Some(Command::Update(args)), _) => return update(*args, output),
        (None, Format::Json) => {
            output.json(&RegistryJson { crawlers: &args.config.load(None)?.registry })
        }
        (None, Format::Text) => table_of(&args.config.load(None)?.registry).write(output),
    }?;
    Ok(Answer::Yes)
}

fn table_of(registry: &Registry) -> Table {
    let mut table = Table::default();
    table.row(
        ["Token", "Operator", "Purpose", "Says it obeys", "Verified by"]
            .map(|heading| Cell::styled(BOLD, heading)),
    );
    for crawler @ Crawler { token, operator, purpose, obeys, .. } in registry.iter() {
        let methods = match (crawler.has_ranges(), crawler.hostnames.is_empty()) {
            (true, false) => "ranges, DNS",
            (true, true) => "ranges",
            (false, false) => "DNS",
            (false, true) => "-",
        };
        table.row(
            [token, &**operator, &purpose.to_string(), &obeys.to_string(), methods].map(Cell::from),
        );
    }
    table
}

fn update(args: UpdateArgs, output: &mut Output) -> Result<Answer, Error> {
    let update = block_on(update_ranges(
        &args.ranges,
        &args.config.load(None)?.registry,
        args.network.into(),
    ))?;
    for file in &update.files {
        match &file.error {
            Some(why) => output::report_warning(&format!(
                "{} was not fetched, and any earlier copy is kept: {why}",
                file.url
            )),
            None if args.format == Format::Text => {
                writeln!(output, "{:>6} ranges in {}", grouped(file.prefixes), file.file)?
            }
            None => {}
        }
    }
    if args.format == Format::Json {
        output.json(&update)?;
    }
    Ok(if update.files.iter().any(|file| file.error.is_some()) {
        Answer::Incomplete
    } else {
        Answer::Yes
    })
}
