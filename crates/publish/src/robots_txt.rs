//! The robots.txt that means a policy.

use gatepost_crawlers::{Crawler, Registry};
use gatepost_robots::UsageField;
use url::Url;

use crate::Policy;
use crate::policy::{Access, Som};

/// `found_sitemap` is named if the policy has none.
pub fn robots_txt(
    policy: &Policy,
    registry: &Registry,
    base: &Url,
    found_sitemap: Option<Url>,
) -> String {
    let mut paragraphs = vec![group(&["*"], policy.for_others(), policy)];
    for access in [Access::Allow, Access::Block] {
        let tokens = named(policy, registry, access);
        paragraphs.extend((!tokens.is_empty()).then(|| group(&tokens, access, policy)));
    }
    let sitemaps = policy.sitemaps.iter().map(|sitemap| sitemap.on(base));
    let sitemaps = sitemaps.chain(found_sitemap.filter(|_| policy.sitemaps.is_empty()));
    paragraphs.push(sitemaps.map(|url| format!("Sitemap: {url}\n")).collect());
    paragraphs.extend(policy.som.as_ref().map(|som| directives(som, base)));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

fn named<'a>(policy: &'a Policy, registry: &'a Registry, access: Access) -> Vec<&'a str> {
    // Unnamed, it would follow the group of the crawler that it falls back to.
    let unless_misled = |crawler: &Crawler| {
        let inherited = policy.stated_for(registry.get(crawler.fallback.as_ref()?)?)?;
        (inherited != policy.for_others()).then(|| policy.for_others())
    };
    let known = registry
        .iter()
        .filter(|it| policy.stated_for(it).or_else(|| unless_misled(it)) == Some(access));
    let strangers = policy.exceptions.keys().filter(|token| {
        registry.get(token).is_none() && policy.exception_for(token) == Some(access)
    });
    known.map(|crawler| &crawler.token).chain(strangers).map(|token| &**token).collect()
}

/// A crawler reads one group alone, so each that allows anything has all the rules.
fn group(tokens: &[&str], access: Access, policy: &Policy) -> String {
    let mut lines = Vec::from_iter(tokens.iter().map(|token| format!("User-agent: {token}")));
    if access == Access::Block {
        lines.push("Disallow: /".to_owned());
    } else {
        lines.extend(policy.open.iter().map(|path| format!("Allow: {}", &**path)));
        lines.extend(policy.closed.iter().map(|path| format!("Disallow: {}", &**path)));
        // Without a rule, Google would join it to the next group.
        lines.extend(policy.closed.is_empty().then(|| "Allow: /".to_owned()));
        let statement = |field: UsageField| {
            Some(format!("{}: {}", field.name(), policy.usage.statement(field)?))
        };
        lines.extend(
            [UsageField::ContentUsage, UsageField::ContentSignal].into_iter().filter_map(statement),
        );
    }
    lines.join("\n") + "\n"
}

fn directives(som: &Som, base: &Url) -> String {
    let values = [
        ("Endpoint", Some(som.endpoint.on(base).to_string())),
        ("Format", Some(som.format.0.name().to_owned())),
        ("Scope", som.scope.as_ref().map(|scope| scope.0.name().to_owned())),
        ("Freshness", som.freshness.map(|seconds| seconds.to_string())),
        ("Token-Budget", som.token_budget.map(|tokens| tokens.to_string())),
    ];
    values
        .into_iter()
        .filter_map(|(name, value)| Some(format!("SOM-{name}: {}\n", value?)))
        .collect()
}
