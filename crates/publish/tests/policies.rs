//! For random policies, the generated files say what the policy says.

#![allow(clippy::unwrap_used)]

use gatepost_crawlers::{Purpose, Registry};
use gatepost_llms::LlmsTxt;
use gatepost_publish::{GenerateOptions, SitePolicy, generate, import_robots_txt, robots_txt};
use gatepost_robots::{Dialect, Options, Preference, Robots, Use};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

const PAGES: [&str; 6] =
    ["index.html", "a/index.html", "a/b.html", "a/b/c.html", "ab.html", "d e/é.html"];
const PATTERNS: [&str; 9] =
    ["/", "/a", "/a/", "/a/b", "/*.md$", "/*c.html", "/d e/", "/llms-", "/ab.html$"];
const EXCEPTIONS: [&str; 5] = ["GPTBot", "googlebot", "Applebot", "Google-Extended", "Stranger"];

/// A policy as plain values, from which a test works out the right answers on its own.
#[derive(Debug)]
struct PolicyModel {
    /// For training, search, user fetches and others, whether they are allowed.
    purposes: [Option<bool>; 4],
    exceptions: [Option<bool>; 5],
    train_ai: Option<bool>,
    closed: Vec<&'static str>,
    open: Vec<&'static str>,
}

impl PolicyModel {
    fn policy(&self) -> SitePolicy {
        let lines = |keys: &[&str], values: &[Option<bool>]| {
            let line = |(key, value): (&&str, &Option<bool>)| {
                Some(format!("{key} = '{}'\n", if (*value)? { "allow" } else { "block" }))
            };
            String::from_iter(keys.iter().zip(values).filter_map(line))
        };
        let (purposes, exceptions) = (
            lines(&["training", "search", "user-fetch", "others"], &self.purposes),
            lines(&EXCEPTIONS, &self.exceptions),
        );
        let Self { closed, open, .. } = self;
        let usage = lines(&["train-ai"], &[self.train_ai]);
        toml::from_str(&format!("{purposes}closed = {closed:?}\nopen = {open:?}\nllms.max-links = 3\n[exceptions]\n{exceptions}[usage]\n{usage}")).unwrap()
    }

    fn allows(&self, token: &str, registry: &Registry) -> bool {
        let stated = |token: &str| {
            self.exceptions[EXCEPTIONS.iter().position(|it| it.eq_ignore_ascii_case(token))?]
        };
        // Googlebot-Image and its like are branches of Googlebot.
        let exception = stated(token)
            .or(token.starts_with("Googlebot-").then(|| stated("Googlebot")).flatten());
        let purpose = [Purpose::Training, Purpose::Search, Purpose::UserFetch]
            .iter()
            .position(|&it| registry.get(token).is_some_and(|crawler| crawler.serves() == it));
        exception
            .or(purpose.and_then(|nth| self.purposes[nth]))
            .or(self.purposes[3])
            .unwrap_or(true)
    }

    /// The longest pattern that matches decides, and `open` wins a tie.
    fn is_open(&self, path: &str) -> bool {
        let matches = |pattern: &str| match pattern.strip_prefix("/*") {
            Some(end) => path.ends_with(end.trim_end_matches('$')),
            None => format!("{path}$").starts_with(pattern),
        };
        let longest = |patterns: &[&str]| {
            patterns.iter().filter(|it| matches(it)).map(|it| it.replace(' ', "%20").len()).max()
        };
        longest(&self.open) >= longest(&self.closed)
    }
}

fn model() -> impl Strategy<Value = PolicyModel> {
    let open = proptest::collection::vec(select(&PATTERNS[1..]), 0..2);
    (
        any::<([Option<bool>; 4], [Option<bool>; 5], Option<bool>)>(),
        subsequence(&PATTERNS[..], 0..3),
        open,
    )
        .prop_map(|((purposes, exceptions, train_ai), closed, open)| PolicyModel {
            purposes,
            exceptions,
            train_ai,
            closed,
            open,
        })
}

fn tokens(registry: &Registry) -> impl Iterator<Item = &str> {
    registry.iter().map(|crawler| &*crawler.token).chain(["Stranger", "Unheard"])
}

fn url(path: &str) -> url::Url {
    url::Url::parse("https://a.test").unwrap().join(path).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 150, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn robots_txt_means_the_policy_in_both_dialects_and_reads_back(model in model()) {
        let registry = Registry::builtin();
        let text = robots_txt(&model.policy(), &registry, &url("/"), None);
        for dialect in [Dialect::Rfc9309, Dialect::Google] {
            let robots = Robots::parse_with(&text, Options::new().dialect(dialect));
            let opts_out = model.purposes[0] == Some(false) || model.train_ai == Some(false);
            let lines = robots.training_opt_out().map(|rules| rules.groups().flat_map(|group| group.agents()).count());
            prop_assert_eq!(lines, opts_out.then_some(1), "it stands apart, and only then:\n{}", text);
            // Google cuts a token at a digit, a stop or a space.
            for token in tokens(&registry).filter(|it| dialect == Dialect::Rfc9309 || !it.contains(|c: char| c.is_ascii_digit() || c == '.' || c == ' ')) {
                let rules = registry.rules_for(token, &robots);
                for path in PAGES.map(|page| format!("/{page}")) {
                    let (url, is_allowed) = (url(&path).to_string(), model.allows(token, &registry) && model.is_open(&path));
                    prop_assert_eq!(rules.is_allowed(&url), is_allowed, "{} at {} in {:?}:\n{}", token, path, dialect, text);
                    let stated = model.train_ai.filter(|_| is_allowed).map(|is_yes| if is_yes { Preference::Allow } else { Preference::Disallow });
                    prop_assert_eq!(rules.usage(&url).preference(Use::TrainAi), if opts_out { Preference::Disallow } else { stated.unwrap_or_default() });
                }
            }
        }
        prop_assert_eq!(import_robots_txt(&Robots::parse(&text), &registry).losses, [""; 0], "{}", text);
    }

    #[test]
    fn every_link_leads_to_a_file_that_each_allowed_crawler_may_fetch(model in model()) {
        let (registry, folder) = (Registry::builtin(), tempfile::tempdir().unwrap());
        for page in PAGES.map(|page| folder.path().join(page)) {
            std::fs::create_dir_all(page.parent().unwrap()).unwrap();
            std::fs::write(&page, format!("<h1>Page</h1>{}", page.display())).unwrap();
        }
        let options = GenerateOptions { folder: folder.path(), out: None, base: &url("/"), policy: &model.policy(), registry: &registry, write_twins: true, inject: false, force: false, dry_run: false };
        let (generated, read) = (generate(&options).unwrap(), |name: &str| std::fs::read(folder.path().join(name)).unwrap());
        let robots = Robots::parse(read("robots.txt"));
        prop_assert!(generated.pages == PAGES.len() || !model.closed.is_empty() || !tokens(&registry).any(|it| model.allows(it, &registry)));
        for name in generated.changes.keys().filter(|name| name.starts_with("llms") && *name != "llms-full.txt") {
            for link in LlmsTxt::parse(read(name)).links() {
                let path = percent_encoding::percent_decode_str(&url(&link.url).path()[1..]).decode_utf8().unwrap().into_owned();
                prop_assert!(folder.path().join(path).exists(), "{}", link.url);
                for token in tokens(&registry).filter(|token| model.allows(token, &registry)) {
                    prop_assert!(registry.rules_for(token, &robots).is_allowed(&link.url), "{} to {}", link.url, token);
                }
            }
        }
    }
}
