//! Writes the robots.txt that expresses a policy.

use gatepost_crawlers::{Crawler, Registry};
use gatepost_robots::UsageField;
use url::Url;

use crate::policy::{Permission, SitePolicy, SomSettings};

/// `found_sitemap` is listed after the policy's own sitemaps.
pub fn robots_txt(
    policy: &SitePolicy,
    registry: &Registry,
    base: &Url,
    found_sitemap: Option<Url>,
) -> String {
    let mut paragraphs = vec![group(&["*"], policy.default_permission(), policy)];
    for permission in [Permission::Allow, Permission::Block] {
        let tokens = tokens_to_name(policy, registry, permission);
        paragraphs.extend((!tokens.is_empty()).then(|| group(&tokens, permission, policy)));
    }
    // Each group above has a rule, which keeps the next one apart from it.
    paragraphs.extend(policy.usage_groups().into_iter().map(|(token, permission)| {
        let rule = if permission == Permission::Block { "Disallow" } else { "Allow" };
        format!("User-agent: {token}\n{rule}: /\n")
    }));
    let sitemaps = policy.sitemaps.iter().map(|it| it.resolve(base)).chain(found_sitemap);
    paragraphs.push(sitemaps.map(|url| format!("Sitemap: {url}\n")).collect());
    paragraphs.extend(policy.som.as_ref().map(|som| som_directives(som, base)));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

/// The crawlers that the group with `permission` must name.
fn tokens_to_name<'a>(
    policy: &'a SitePolicy,
    registry: &'a Registry,
    permission: Permission,
) -> Vec<&'a str> {
    // Some crawlers obey another's group when they have none, as Applebot does Googlebot's. If that
    // group differs from the default, they must be named to get the default.
    let default_despite_fallback = |crawler: &Crawler| {
        let inherited =
            policy.stated_permission(registry.get(crawler.fallback.as_ref()?)?, registry)?;
        Some(policy.default_permission()).filter(|&default| default != inherited)
    };
    let known = registry.iter().filter(|it| {
        policy.stated_permission(it, registry).or_else(|| default_despite_fallback(it))
            == Some(permission)
    });
    known.map(|it| &*it.token).chain(policy.unknown_tokens(registry, permission)).collect()
}

/// A crawler obeys only one group, so every group that allows anything repeats all the rules.
fn group(tokens: &[&str], permission: Permission, policy: &SitePolicy) -> String {
    let mut lines = Vec::from_iter(tokens.iter().map(|token| format!("User-agent: {token}")));
    if permission == Permission::Block {
        lines.push("Disallow: /".to_owned());
    } else {
        lines.extend(policy.open.iter().map(|path| format!("Allow: {}", path.text)));
        lines.extend(policy.closed.iter().map(|path| format!("Disallow: {}", path.text)));
        // Google would join a group that has no rule to the next group.
        lines.extend(policy.closed.is_empty().then(|| "Allow: /".to_owned()));
        for field in [UsageField::ContentUsage, UsageField::ContentSignal] {
            lines.extend(policy.usage_statement(field).map(|it| format!("{}: {it}", field.name())));
        }
    }
    lines.join("\n") + "\n"
}

fn som_directives(som: &SomSettings, base: &Url) -> String {
    let values = [
        ("Endpoint", Some(som.endpoint.resolve(base).to_string())),
        ("Format", Some(som.format.name().to_owned())),
        ("Scope", som.scope.map(|scope| scope.name().to_owned())),
        ("Freshness", som.freshness.map(|seconds| seconds.to_string())),
        ("Token-Budget", som.token_budget.map(|tokens| tokens.to_string())),
    ];
    values.iter().filter_map(|(key, it)| Some(format!("SOM-{key}: {}\n", it.as_ref()?))).collect()
}
