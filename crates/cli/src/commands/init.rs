//! `gatepost init` writes a first `gatepost.toml`.

use std::io::Write;
use std::path::{Path, PathBuf};

use gatepost_audit::{Target, load_robots};
use gatepost_crawlers::Registry;
use gatepost_publish::{InitialPolicy, Preset, import_robots_txt};
use gatepost_robots::{DEFAULT_MAX_BYTES, Dialect};
use strum::VariantNames;

use super::{Answer, load};
use crate::config::FILE_NAME;
use crate::error::Error;
use crate::flags::{NetworkFlags, one_of};
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost init --preset no-training\n  gatepost init --from dist/robots.txt"
)]
pub(crate) struct Args {
    /// The policy to start from; neutral sets no rule, and shows each key as a comment [default: neutral]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of::<Preset>(Preset::VARIANTS.iter().copied()))]
    preset: Option<Preset>,
    /// Start from an existing robots.txt: a file, a site's folder, or a site's URL
    #[arg(long, value_name = "ROBOTS", conflicts_with = "preset")]
    from: Option<String>,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = FILE_NAME)]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let (policy, losses) = match &args.from {
        Some(name) => {
            let (target, network) = (Target::parse(name)?, args.network.into());
            let loading = load_robots(&target, Dialect::Rfc9309, DEFAULT_MAX_BYTES, network);
            let robots = load(name, loading)?;
            if robots.is_unreachable() {
                return Err(Error::Usage(format!(
                    "{name} gives no robots.txt just now; try again, or name a copy of it"
                )));
            }
            let imported = import_robots_txt(&robots, &Registry::builtin());
            (imported.policy, imported.losses)
        }
        None => (InitialPolicy::from_preset(args.preset.unwrap_or_default()), Vec::new()),
    };
    if args.out == Path::new("-") {
        write!(output, "{}", policy.to_toml())?;
    } else {
        policy.write(&args.out, args.force)?;
        tracing::info!("wrote {}; edit it, then run `gatepost generate`", args.out.display());
    }
    losses.iter().for_each(output::report_warning);
    Ok(Answer::Yes)
}
