//! `gatepost robots test`: says whether a crawler may fetch each URL.

use std::io::{self, Write};

use gatepost_audit::check_url_or_path;
use gatepost_files::{Input, InputError, LineBatches};
use gatepost_robots::json::DecisionJson;
use gatepost_robots::{AgentRules, Usage, is_usage_token};

use super::Common;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::{self, Output};
use crate::render::{self, written::Written};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatepost robots test https://example.com/robots.txt --agent GPTBot /docs/ /admin"
)]
pub(crate) struct Args {
    /// The robots.txt: a file, a URL, or - for standard input
    file: String,
    /// URLs or paths to test; with none, they are read from standard input, one a line
    #[arg(value_name = "URL")]
    urls: Vec<String>,
    /// The crawler's name in robots.txt, such as GPTBot
    #[arg(long, value_name = "TOKEN", value_parser = token)]
    agent: String,
    /// A response header whose usage preferences also apply; repeatable
    #[arg(long, value_name = "NAME: VALUE", value_parser = header)]
    header: Vec<(String, String)>,
    #[command(flatten)]
    common: Common,
}

fn token(text: &str) -> Result<String, &'static str> {
    let problem = "expected a product token like GPTBot, not a whole User-Agent string";
    if text.contains('(') { Err(problem) } else { Ok(text.trim().to_owned()) }
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once(':').ok_or("expected a header like 'Content-Usage: train-ai=n'")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    if args.file == "-" && args.urls.is_empty() {
        let problem = "standard input cannot hold both robots.txt and the URLs";
        return Err(Error::Usage(format!("{problem}; give the URLs as arguments")));
    }
    let registry = args.common.config.load(None)?.registry;
    let robots = args.common.read(&args.file)?;
    let rules = registry.rules_for(&args.agent, &robots);
    let written = Written::of(&robots);
    warn_of_invalid_headers(&args.header);
    if is_usage_token(&args.agent) {
        output::report_warning(&format!(
            "`{}` names a use, so these answers are not about crawling; name a crawler to see both",
            args.agent
        ));
    }
    if !args.urls.is_empty() {
        return Ok(answer_each(&args.urls, &rules, &written, args, output)?);
    }
    let mut answer = Answer::Yes;
    for batch in LineBatches::new(io::stdin().lock()) {
        let lines =
            batch.map_err(|source| InputError::Unreadable { input: Input::Stdin, source })?;
        let urls: Vec<String> = lines.iter().map(|(_, url)| url.trim().to_owned()).collect();
        answer = answer.max(answer_each(&urls, &rules, &written, args, output)?);
        output.flush()?;
    }
    Ok(answer)
}

fn warn_of_invalid_headers(headers: &[(String, String)]) {
    for (name, value) in headers {
        let mut usage = Usage::default();
        usage.add_headers([(name.as_str(), value.as_str())]);
        if usage.statements().first().is_none_or(|statement| !statement.problems.is_empty()) {
            output::report_warning(&format!(
                "`{name}:{value}` is not, or not wholly, a usage preference; `gatepost explain usage-syntax` shows the forms"
            ));
        }
    }
}

fn answer_each(
    urls: &[String],
    rules: &AgentRules<'_>,
    written: &Written<'_>,
    args: &Args,
    output: &mut Output,
) -> io::Result<Answer> {
    let mut answer = Answer::Yes;
    for url in urls {
        if let Err(error) = check_url_or_path(url) {
            output::report_error(&error);
            answer = Answer::Incomplete;
            continue;
        }
        let decision = rules.decide(url);
        let mut usage = rules.usage(url);
        if decision.is_allowed() {
            usage.add_headers(args.header.iter().map(|(name, value)| (&**name, &**value)));
        }
        answer = answer.max(decision.is_allowed().into());
        match args.common.format {
            Format::Json => output.json_line(&DecisionJson::new(url, &decision, &usage))?,
            Format::Text => render::decision::write(url, &decision, &usage, written, output)?,
        }
    }
    Ok(answer)
}
