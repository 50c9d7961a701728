//! Reports links that robots.txt forbids AI crawlers to follow.

use gatepost_crawlers::Purpose;
use gatepost_robots::{Access, AgentRules};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "link-disallowed",
    severity: Error,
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

struct AiCrawler<'a> {
    name: &'a str,
    only_trains: bool,
    rules: AgentRules<'a>,
}

/// A robots.txt, with the crawlers that it lets into at least some of the site.
struct Admitted<'a> {
    robots: &'a RobotsFile,
    crawlers: Vec<AiCrawler<'a>>,
}

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    if evidence.present_llms().next().is_none() {
        return;
    }
    let all_robots = evidence.robots.iter().chain(evidence.sibling_robots.values());
    let mut admitted = Vec::<Admitted<'_>>::new();
    for robots in all_robots.filter(|robots| robots.file.verdict.is_present()) {
        let (shut_out, crawlers): (Vec<_>, Vec<_>) =
            ai_crawlers(evidence, robots).partition(|crawler| is_shut_out(crawler, evidence));
        // `www.` and the other scheme usually serve the same file, which needs no second note.
        if admitted.iter().all(|other| other.robots.file.decoded.text != robots.file.decoded.text) {
            note_shut_out(robots, &shut_out, findings);
        }
        admitted.push(Admitted { robots, crawlers });
    }
    let ban_on = |url: &Url| {
        let robots = evidence.robots_for(url)?;
        Ban::of(admitted.iter().find(|it| std::ptr::eq(robots, it.robots))?, url)
    };
    for LlmsFile { file, .. } in evidence.present_llms() {
        if let Some(ban) = ban_on(&file.exchange().request.url) {
            let message = format!("robots.txt closes llms.txt itself to {}", ban.whom);
            ban.explain(findings.in_file(file, &message).topic("itself"));
        }
    }
    for link in evidence.links() {
        let redirects = link.check.hops.iter().filter_map(|hop| hop.target.as_ref());
        let mut urls = [&link.url].into_iter().chain(redirects);
        let Some((url, ban)) = urls.find_map(|url| Some((url, ban_on(url)?))) else { continue };
        let mut closed = evidence.site.show(url);
        if *url != link.url {
            closed += &format!(", where {} leads,", link.shown);
        }
        let finding =
            findings.at_link(&link, &format!("robots.txt closes {closed} to {}", ban.whom));
        ban.explain(finding.topic(&ban.whom));
        if !evidence.site.owns(url) {
            finding.severity(Warning);
        }
    }
}

/// The major AI crawlers, any others that the file names, and all the rest as one.
fn ai_crawlers<'a>(
    evidence: &'a Evidence<'_>,
    robots: &'a RobotsFile,
) -> impl Iterator<Item = AiCrawler<'a>> {
    let known = evidence.registry.iter().filter(|it| it.fetches_for_ai()).filter_map(|crawler| {
        let (name, rules) = (&crawler.token, crawler.rules(&robots.policy));
        let only_trains = crawler.purpose == Purpose::Training;
        (crawler.major || rules.is_named()).then_some(AiCrawler { name, only_trains, rules })
    });
    let rules = robots.policy.for_agent("*");
    known.chain([AiCrawler { name: UNNAMED, only_trains: false, rules }])
}

/// Whether a crawler is banned from the whole site, even if the home page or ads.txt is allowed.
fn is_shut_out(crawler: &AiCrawler<'_>, evidence: &Evidence<'_>) -> bool {
    let is_under_blanket = |url: &Url| {
        crawler.rules.decide(url.as_str()).rule().is_some_and(|it| !it.allows() && is_blanket(&it))
    };
    let is_own_page = |url: &Url| evidence.site.owns(url) && url.path() != "/";
    crawler.rules.stance().access == Access::Blocked
        || evidence.present_llms().all(|llms| is_under_blanket(&llms.file.exchange().request.url))
            && evidence.links().all(|link| !is_own_page(&link.url) || is_under_blanket(&link.url))
}

fn note_shut_out(robots: &RobotsFile, shut_out: &[AiCrawler<'_>], findings: &mut Findings) {
    let lines = shut_out.iter().filter_map(|crawler| crawler.rules.decide("/llms.txt").line());
    let Some(line) = lines.min() else { return };
    let names: Vec<&str> = shut_out.iter().map(|crawler| crawler.name).collect();
    let message = format!("robots.txt closes the whole site to {}", join_all(&names));
    let help =
        "they will not follow the links of llms.txt; if that is meant, there is nothing to do";
    findings.at_line(&robots.file, line, &message).severity(Note).help(help);
}

/// The crawlers that may not fetch one URL, and the lines that say so.
struct Ban<'a> {
    robots: &'a FetchedFile,
    lines: Vec<usize>,
    whom: String,
    only_trainers: bool,
}

impl<'a> Ban<'a> {
    fn of(admitted: &Admitted<'a>, url: &Url) -> Option<Self> {
        let (mut by_line, mut only_trainers) = (Vec::new(), true);
        for crawler in &admitted.crawlers {
            let decision = crawler.rules.decide(url.as_str());
            if let Some(line) = decision.line().filter(|_| !decision.is_allowed()) {
                group_under(&mut by_line, line, crawler.name);
                only_trainers &= crawler.only_trains;
            }
        }
        let describe =
            |(line, names): &(usize, Vec<_>)| format!("{} (line {line})", join_all(names));
        let whom = Vec::from_iter(by_line.iter().map(describe)).join("; ");
        let (robots, lines) = (&admitted.robots.file, by_line.iter().map(|it| it.0).collect());
        (!by_line.is_empty()).then_some(Self { robots, lines, whom, only_trainers })
    }

    fn explain(&self, finding: &mut Finding) {
        for &line in self.lines.iter().take(3) {
            finding.cite(self.robots, line, "closed here");
        }
        finding
            .severity(if self.only_trainers { Warning } else { Error })
            .help("open the path with an `Allow` in robots.txt, or stop listing it");
    }
}
