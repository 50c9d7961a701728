//! `gatepost robots`: its subcommands, and the flags that they share.

mod diff;
mod show;
mod test;

use gatepost_audit::{Target, load_robots};
use gatepost_robots::{DEFAULT_MAX_BYTES, Dialect, Robots};

use super::{Answer, load};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags, one_of};
use crate::output::Output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Say whether a crawler may fetch each URL, and name the line that decides
    Test(test::Args),
    /// Show a file's groups and records, and how much each crawler may fetch
    Show(show::Args),
    /// Say which crawlers gain or lose which paths and uses between two files
    Diff(diff::Args),
}

pub(crate) fn run(command: Command, output: &mut Output) -> Result<Answer, Error> {
    match command {
        Command::Test(args) => test::run(&args, output),
        Command::Show(args) => show::run(&args, output),
        Command::Diff(args) => diff::run(&args, output),
    }
}

/// The flags of every `robots` command.
#[derive(clap::Args)]
struct Common {
    /// Whose rules to read robots.txt by: RFC 9309, Google's parser, or the standard of 1994
    #[arg(long, default_value_t, value_parser = one_of::<Dialect>(Dialect::ALL.iter().map(|dialect| dialect.name())))]
    dialect: Dialect,
    /// Read this many bytes of robots.txt, up to 268435456 (256 MiB)
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_BYTES as u32, value_parser = clap::value_parser!(u32).range(1..=256 << 20))]
    max_bytes: u32,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Common {
    fn read(&self, file: &str) -> Result<Robots, Error> {
        let (target, network) = (Target::parse(file)?, self.network.clone().into());
        load(file, load_robots(&target, self.dialect, self.max_bytes as usize, network))
    }
}
