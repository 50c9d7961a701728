use gatepost_crawlers::Purpose;
use gatepost_robots::{Access, AgentRules};
use url::Url;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-disallowed",
    severity: Severity::Error,
    summary: "robots.txt closes a page that llms.txt links to",
    explanation: r"
llms.txt invites an agent to a page, and robots.txt forbids it: a trap for those that comply. The
finding names the AI crawlers affected and the line that decides. Redirects count too, and so does
llms.txt itself.

If only training crawlers are affected, or the page is on a subdomain, this is a warning. The
robots.txt of other sites is not judged. A crawler that is shut out of the whole site
is taken to be shut out on purpose, and gets one note instead of a finding for each link.
",
    check,
};

const UNNAMED: &str = "crawlers that are not named";

struct Reader<'a> {
    name: &'a str,
    only_trains: bool,
    rules: AgentRules<'a>,
}

/// One robots.txt, and the crawlers that it lets into some of the site.
struct Audience<'a> {
    robots: &'a RobotsFile,
    readers: Vec<Reader<'a>>,
}

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    if evidence.present_llms().next().is_none() {
        return;
    }
    let all_robots = evidence
        .robots
        .iter()
        .chain(evidence.sibling_robots.values())
        .filter(|robots| robots.file.verdict.is_present());
    let mut audiences = Vec::new();
    for robots in all_robots {
        let (shut_out, readers): (Vec<_>, Vec<_>) =
            readers(evidence, robots).partition(|reader| is_shut_out(reader, evidence));
        // `www.` and the other scheme mostly repeat the site's own file.
        if audiences
            .iter()
            .all(|other: &Audience<'_>| other.robots.file.decoded.text != robots.file.decoded.text)
        {
            note_shut_out(robots, &shut_out, findings);
        }
        audiences.push(Audience { robots, readers });
    }
    let closures = |url: &Url| {
        let audience = audiences.iter().find(|audience| {
            evidence.robots_for(url).is_some_and(|robots| std::ptr::eq(robots, audience.robots))
        })?;
        Closure::of(audience, url)
    };
    for LlmsFile { file, .. } in evidence.present_llms() {
        if let Some(closure) = closures(&file.exchange().request.url) {
            closure.explain(
                findings
                    .in_file(file, format!("robots.txt closes llms.txt itself to {}", closure.whom))
                    .topic("itself"),
            );
        }
    }
    for link in evidence.links() {
        let mut stops = std::iter::once(&link.url)
            .chain(link.check.hops.iter().filter_map(|hop| hop.target.as_ref()));
        if let Some((url, closure)) = stops.find_map(|url| Some((url, closures(url)?))) {
            let by_way_of = if *url == link.url {
                String::new()
            } else {
                format!(", where {} leads,", link.shown)
            };
            let message = format!(
                "robots.txt closes {}{by_way_of} to {}",
                evidence.site.show(url),
                closure.whom
            );
            let finding = findings.at_link(&link, message).topic(&closure.whom);
            closure.explain(finding);
            if !evidence.site.owns(url) {
                finding.severity(Severity::Warning);
            }
        }
    }
}

/// The major AI crawlers, any others that the file names, and all the rest as one.
fn readers<'a>(
    evidence: &'a Evidence<'_>,
    robots: &'a RobotsFile,
) -> impl Iterator<Item = Reader<'a>> {
    let known =
        evidence.registry.iter().filter(|crawler| crawler.fetches_for_ai()).filter_map(|crawler| {
            let rules = crawler.rules(&robots.policy);
            (crawler.major || rules.is_named()).then(|| Reader {
                name: &crawler.token,
                only_trains: crawler.purpose == Purpose::Training,
                rules,
            })
        });
    known.chain([Reader { name: UNNAMED, only_trains: false, rules: robots.policy.for_agent("*") }])
}

/// An `Allow` for the home page or for ads.txt does not make a blanket ban an accident.
fn is_shut_out(reader: &Reader<'_>, evidence: &Evidence<'_>) -> bool {
    let is_under_blanket = |url: &Url| {
        reader
            .rules
            .decide(url.as_str())
            .rule()
            .is_some_and(|rule| !rule.allows() && is_blanket(&rule))
    };
    reader.rules.stance().access == Access::Blocked
        || evidence.present_llms().all(|llms| is_under_blanket(&llms.file.exchange().request.url))
            && evidence
                .links()
                .filter(|link| evidence.site.owns(&link.url) && link.url.path() != "/")
                .all(|link| is_under_blanket(&link.url))
}

fn note_shut_out(robots: &RobotsFile, shut_out: &[Reader<'_>], findings: &mut Findings) {
    let Some(line) =
        shut_out.iter().filter_map(|reader| reader.rules.decide("/llms.txt").line()).min()
    else {
        return;
    };
    let names: Vec<&str> = shut_out.iter().map(|reader| reader.name).collect();
    findings
        .at_line(
            &robots.file,
            line,
            format!("robots.txt closes the whole site to {}", join_some(&names, usize::MAX)),
        )
        .severity(Severity::Note)
        .help(
            "they will not follow the links of llms.txt; if that is meant, there is nothing to do",
        );
}

/// Who may not fetch one URL, and by which lines.
struct Closure<'a> {
    robots: &'a FetchedFile,
    lines: Vec<usize>,
    whom: String,
    only_trainers: bool,
}

impl<'a> Closure<'a> {
    fn of(audience: &Audience<'a>, url: &Url) -> Option<Self> {
        let (mut by_line, mut only_trainers) = (Vec::new(), true);
        for reader in &audience.readers {
            let decision = reader.rules.decide(url.as_str());
            if let Some(line) = decision.line().filter(|_| !decision.is_allowed()) {
                group_under(&mut by_line, line, reader.name);
                only_trainers &= reader.only_trains;
            }
        }
        let parts: Vec<String> = by_line
            .iter()
            .map(|(line, names)| format!("{} (line {line})", join_some(names, usize::MAX)))
            .collect();
        let lines = by_line.iter().map(|(line, _)| *line).collect();
        (!parts.is_empty()).then(|| Self {
            robots: &audience.robots.file,
            lines,
            whom: parts.join("; "),
            only_trainers,
        })
    }

    fn explain(&self, finding: &mut Finding) {
        self.lines
            .iter()
            .take(3)
            .for_each(|&line| _ = finding.citing(self.robots, line, "closed here"));
        finding
            .severity(if self.only_trainers { Severity::Warning } else { Severity::Error })
            .help("open the path with an `Allow` in robots.txt, or stop listing it");
    }
}
