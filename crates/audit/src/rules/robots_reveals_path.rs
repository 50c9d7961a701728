//! Reports `Disallow` lines that tell scanners where secrets may be.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-reveals-path",
    severity: Note,
    summary: "robots.txt lists a path that looks secret",
    explanation: r"
robots.txt is public, and scanners read it first. A rule such as `Disallow: /backup/db.sql` keeps
nobody out, and says where to look.

Put the path behind a sign-in or remove it. To keep a page out of search results without naming it,
send `X-Robots-Tag: noindex`. Paths that every site has, such as `/admin`, are not reported.
",
    check,
};

const WORDS: &str = "apikey apikeys backup backups confidential credential credentials dump dumps htpasswd passwd passwords phpmyadmin secret secrets";
const NAMES: [&str; 7] = [".aws", ".env", ".git", ".ssh", ".svn", "api-keys", "id_rsa"];
const EXTENSIONS: [&str; 6] = [".bak", ".key", ".pem", ".sql", ".sql.gz", ".sqlite"];

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let mut reported = HashSet::new();
    for rule in policy.groups().flat_map(|group| group.rules()).filter(|rule| !rule.allows()) {
        if looks_secret(rule.pattern()) && reported.insert(rule.pattern()) {
            let path = shorten(rule.pattern(), 80);
            let message = format!("`{path}` looks secret, and anyone can read robots.txt");
            findings
                .at_line(file, rule.line(), &message)
                .help("protect the path with a sign-in; a `Disallow` only points it out");
        }
    }
}

fn looks_secret(pattern: &str) -> bool {
    let path =
        pattern.split('?').next().unwrap_or_default().trim_end_matches(['$', '*']).to_lowercase();
    // `/*.sql` reveals no location, and a long segment is a headline that happens to hold the word.
    path.split('/').filter(|segment| !segment.contains('*')).any(|segment| {
        let words = segment.split(|c: char| !c.is_ascii_alphabetic());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        NAMES.contains(&segment)
            || EXTENSIONS.iter().any(|extension| segment.ends_with(extension))
            || words.len() <= 3 && WORDS.split(' ').any(|secret| words.contains(&secret))
    })
}
