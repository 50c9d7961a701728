//! Builds a SOM's `structured_data` from the page's metadata.

use serde_json::{Map, Value, json};

use crate::{Head, HeadLink};

const METAS: [&str; 8] = [
    "description",
    "author",
    "keywords",
    "robots",
    "viewport",
    "generator",
    "theme-color",
    "charset",
];
const RELATIONS: [&str; 12] = [
    "canonical",
    "icon",
    "shortcut icon",
    "apple-touch-icon",
    "manifest",
    "alternate",
    "amphtml",
    "preconnect",
    "dns-prefetch",
    "author",
    "license",
    "search",
];

pub(super) fn of(head: &Head) -> Map<String, Value> {
    let metas = |is_wanted: fn(&str) -> bool| {
        Value::from_iter(head.metas.iter().filter(|(name, _)| is_wanted(name)).cloned())
    };
    let links = head.links.iter().filter(|link| RELATIONS.contains(&link.rel.as_str()));
    let parts = [
        ("json_ld", head.json_ld.clone().into()),
        ("open_graph", metas(|name| name.starts_with("og:"))),
        ("twitter_card", metas(|name| name.starts_with("twitter:"))),
        ("meta", metas(|name| METAS.contains(&name))),
        ("links", links.map(link).collect()),
    ];
    let filled = parts.into_iter().filter(|(_, part)| *part != json!([]) && *part != json!({}));
    filled.map(|(key, part)| (key.to_owned(), part)).collect()
}

fn link(HeadLink { rel, href, media_type, language }: &HeadLink) -> Value {
    let (media_type, language) = (media_type.as_ref(), language.as_ref());
    let keys =
        [("rel", Some(rel)), ("href", Some(href)), ("type", media_type), ("hreflang", language)];
    keys.into_iter().filter_map(|(key, value)| Some((key, value?.as_str()))).collect()
}
