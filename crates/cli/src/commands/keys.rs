//! `gatepost keys` makes the keys that sign requests, and the directory that publishes them.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use gatepost_evidence::web_address;
use gatepost_net::{DIRECTORY_PATH, SigningKey, directory, directory_headers};
use url::{Position, Url};

use super::Answer;
use crate::error::Error;
use crate::flags::read_key;
use crate::output::{self, Output};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make an Ed25519 key, and print the key directory to publish
    #[command(
        after_help = "Example:\n  gatepost keys new --out bot-key.json > http-message-signatures-directory"
    )]
    New {
        /// The file for the private key; it must not exist
        #[arg(short, long, value_name = "FILE", default_value = "gatepost-key.json")]
        out: PathBuf,
    },
    /// Print the key directory of one key, or of an old and a new one
    #[command(
        after_help = "Example:\n  gatepost keys directory bot-key.json --headers-for bot.example.com"
    )]
    Directory {
        /// The files of the private keys, as JWK or PEM
        #[arg(required = true, value_name = "FILE", value_parser = read_key)]
        keys: Vec<SigningKey>,
        /// Print the signed headers with which this host must serve the directory, instead of the directory
        #[arg(long, value_name = "HOST", value_parser = web_address)]
        headers_for: Option<Url>,
        /// How many days the signed headers stay valid
        #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3650), requires = "headers_for")]
        days: u64,
    },
}

pub(crate) fn run(command: Command, output: &mut Output) -> Result<Answer, Error> {
    let body = |keys: &[SigningKey]| directory(keys) + "\n";
    match command {
        Command::New { out } => {
            write!(output, "{}", body(&[SigningKey::create(&out)?]))?;
            output.flush()?;
            output::report_note(&format!(
                "the private key is in {}; keep it secret, and publish the directory at {DIRECTORY_PATH}",
                out.display()
            ));
        }
        Command::Directory { keys, headers_for: None, .. } => write!(output, "{}", body(&keys))?,
        Command::Directory { keys, headers_for: Some(url), days } => {
            let (now, lifetime) = (SystemTime::now(), Duration::from_secs(days * 86_400));
            let host = &url[Position::BeforeHost..Position::AfterPort];
            for (name, value) in directory_headers(&keys, &body(&keys), host, [now, now + lifetime])
            {
                writeln!(output, "{name}: {value}")?;
            }
        }
    }
    Ok(Answer::Yes)
}
