//! Makes up the paths at which a robots.txt's usage statements can differ.

use gatepost_robots::Robots;

/// Paths that stand for the pages which no rule names. Few patterns match either by chance.
pub(crate) const ORDINARY_PATHS: [&str; 2] = ["/zq", "/9"];
/// The limit on each kind of path.
const MAX_PATHS: usize = 200;

/// Returns `/`, an ordinary path, each statement's own path, those that an `Allow` opens in a closed site, and those where
/// one statement's wildcard reaches into another's directory. It is empty if there is no statement.
pub(crate) fn usage_paths(policy: &Robots) -> Vec<String> {
    let statements = policy.usage_statements().take(MAX_PATHS);
    let mut patterns = Vec::from_iter(statements.map(|it| it.path.unwrap_or("/".to_owned())));
    if patterns.is_empty() {
        return Vec::new();
    }
    let endings: Vec<String> =
        patterns.iter().filter_map(|pattern| Some(pattern.split_once('*')?.1.to_owned())).collect();
    let openings = policy.groups().flat_map(|group| group.rules()).filter(|rule| rule.allows());
    patterns.extend(openings.filter_map(|rule| rule.example_path()).take(MAX_PATHS));
    let overlaps =
        endings.iter().flat_map(|end| patterns.iter().map(move |start| format!("{start}x{end}")));
    let paths = patterns
        .iter()
        .cloned()
        .chain(overlaps.take(MAX_PATHS))
        .chain(["/", ORDINARY_PATHS[0]].map(str::to_owned));
    let mut seen = std::collections::HashSet::new();
    paths
        .map(|path| path.replace(['*', '$'], ""))
        .filter(|path| seen.insert(path.clone()))
        .collect()
}
