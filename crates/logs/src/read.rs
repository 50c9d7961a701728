//! Runs the analysis over the files that the user named.

use std::collections::HashSet;

use futures_util::future::LocalBoxFuture;
use gatepost_files::Input;
use gatepost_net::{Client, Settings};

use crate::report::LogFile;
use crate::{LogAnalyser, LogReport, LogSettings, LogsError};

/// Uses the network only if the settings ask for DNS checks.
pub fn read<'a>(
    inputs: &'a [Input],
    settings: &'a LogSettings,
    network: Settings,
) -> LocalBoxFuture<'a, Result<LogReport, LogsError>> {
    Box::pin(async move {
        let client = settings.verify_dns.then(|| Client::new(network)).transpose()?;
        let (mut analyser, mut seen) = (LogAnalyser::new(settings), HashSet::new());
        for input in inputs {
            let file = input.to_string();
            // Two globs may name the same file.
            if !seen.insert(std::fs::canonicalize(&file).unwrap_or_else(|_| file.as_str().into())) {
                continue;
            }
            match input.open().map_err(|error| error.to_string()) {
                Ok(Some(log)) => analyser.add(file, log),
                Ok(None) => analyser.add(file, std::io::stdin().lock()),
                Err(why) => {
                    analyser.files.push(LogFile { file, error: Some(why), ..LogFile::default() })
                }
            }
        }
        if let Some(client) = &client {
            analyser.run_dns_checks(client).await;
        }
        analyser.finish()
    })
}
