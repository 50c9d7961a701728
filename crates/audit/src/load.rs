//! Loads a single robots.txt or llms.txt, from a path or a URL that the user typed.

use gatepost_evidence::{Content, FileKind, Probe, Reason, classify};
use gatepost_files::{Input, MAX_INPUT_BYTES};
use gatepost_llms::LlmsTxt;
use gatepost_net::{Client, OpenGate, Settings};
use gatepost_robots::{Dialect, Options, Robots};
use gatepost_text::grouped;
use url::Url;

use crate::{CheckError, Target};

pub struct Loaded<T> {
    pub file: T,
    /// A warning that the user should see before trusting the file.
    pub caveat: Option<String>,
}

/// Loads a robots.txt. For a URL it gives the rules that a crawler follows, even if the fetch failed.
pub async fn load_robots(
    target: &Target,
    dialect: Dialect,
    max_bytes: usize,
    network: Settings,
) -> Result<Loaded<Robots>, CheckError> {
    let options = Options::new().dialect(dialect).max_bytes(max_bytes);
    let (robots, verdict) = match locate(target, FileKind::Robots) {
        Location::Disk(input) => {
            // One more byte is read, to show whether the limit cuts a line.
            let bytes = input.read_start(max_bytes.saturating_add(1))?;
            (Robots::parse_with(&bytes, options), classify(FileKind::Robots, &bytes))
        }
        Location::Web(url) => {
            let probe = request_robots(&url, max_bytes, network).await?;
            match probe.file.failure.clone() {
                Some(failure) if failure.cause.is_on_our_side() => {
                    return Err(CheckError::Unreachable { target: url.into(), failure });
                }
                Some(failure) => {
                    let caveat = Some(failure.to_string());
                    return Ok(Loaded { file: probe.crawl_policy(options), caveat });
                }
                None => (probe.crawl_policy(options), probe.verdict()),
            }
        }
    };
    let caveat = match verdict.reason {
        _ if robots.is_truncated() => Some(format!(
            "only the first {} bytes were read, as by a crawler; --max-bytes raises that",
            grouped(max_bytes)
        )),
        Reason::Ok | Reason::Empty | Reason::CommentsOnly => None,
        reason => Some(format!("robots.txt is {} ({reason})", verdict.state)),
    };
    Ok(Loaded { file: robots, caveat })
}

/// Fetches a robots.txt. It reads past `max_bytes`, so that the caller can tell that it is longer.
pub async fn request_robots(
    url: &Url,
    max_bytes: usize,
    network: Settings,
) -> Result<Probe, CheckError> {
    let mut request = Probe::request(url.clone());
    request.max_bytes = request.max_bytes.max(max_bytes.saturating_add(1));
    let exchange = client_for(url, network)?.session().fetch(request, &OpenGate).await;
    Ok(Probe::new(FileKind::Robots, exchange))
}

pub async fn load_llms(target: &Target, network: Settings) -> Result<Loaded<LlmsTxt>, CheckError> {
    let url = match locate(target, FileKind::Llms) {
        Location::Web(url) => url,
        Location::Disk(input) => {
            let bytes = input.read(MAX_INPUT_BYTES)?;
            let verdict = classify(FileKind::Llms, &bytes);
            let caveat = (!verdict.is_present())
                .then(|| format!("this does not look like an llms.txt ({})", verdict.reason));
            return Ok(Loaded { file: LlmsTxt::parse(bytes), caveat });
        }
    };
    let probe =
        client_for(&url, network)?.session().probe(FileKind::Llms, url.clone(), &OpenGate).await;
    match (probe.verdict(), &probe.file.response, probe.file.failure.clone()) {
        (verdict, Some(response), _) if verdict.is_present() => {
            Ok(Loaded { file: LlmsTxt::parse(Content::of(response).text), caveat: None })
        }
        (_, _, Some(failure)) => Err(CheckError::Unreachable { target: url.into(), failure }),
        (verdict, ..) => Err(CheckError::NotPresent { url, verdict }),
    }
}

enum Location {
    Disk(Input),
    Web(Url),
}

/// A folder, or a URL with no path, stands for the file in it.
fn locate(target: &Target, kind: FileKind) -> Location {
    match target {
        Target::File(input, _) => Location::Disk(input.clone()),
        Target::Folder(folder) => Location::Disk(Input::File(folder.join(kind.file_name()))),
        Target::Site(url) if url.path() == "/" => Location::Web(kind.at_root_of(url)),
        Target::Site(url) => Location::Web(url.clone()),
    }
}

fn client_for(url: &Url, network: Settings) -> Result<Client, CheckError> {
    Ok(Client::new(Settings { exempt: Some(url.origin()), ..network })?)
}
