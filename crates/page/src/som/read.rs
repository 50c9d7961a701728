//! Reads a site's own SOM, and writes it as Markdown.

use serde_json::Value;
use url::Url;

use super::{Item, Region, Som};
use crate::Coverage;
use crate::markdown::{self, Gap, Writer, table};

/// A compiler with SOM's default budgets cuts text to these lengths, marked by an ellipsis.
const CUT_FROM_CHARS: usize = 50;

impl Som {
    /// Returns `None` unless `json` is a SOM of a version that we know.
    pub fn read(json: &str) -> Option<Self> {
        let som: Self = serde_json::from_str(json).ok()?;
        matches!(som.som_version.trim_start_matches("SOM/").split('.').next(), Some("0" | "1"))
            .then_some(som)
    }

    /// Whether its compiler's budgets cut any of the wanted text, as far as that is marked.
    pub fn has_dropped_text(&self, coverage: Coverage) -> bool {
        self.wanted(coverage).flat_map(|region| &region.elements).any(Item::has_dropped_text)
    }

    pub fn to_markdown(&self, coverage: Coverage, page: &Url) -> String {
        let mut writer = Writer::default();
        self.wanted(coverage).for_each(|region| write_items(&region.elements, page, &mut writer));
        writer.finish()
    }

    fn wanted(&self, coverage: Coverage) -> impl Iterator<Item = &Region> {
        const BOILERPLATE: [&str; 6] =
            ["navigation", "search", "header", "footer", "aside", "dialog"];
        let is_content = |region: &Region| !BOILERPLATE.contains(&&*region.role);
        let has_content = self.regions.iter().any(|it| is_content(it) && !it.elements.is_empty());
        let wants_all = coverage == Coverage::FullPage || !has_content;
        self.regions.iter().filter(move |region| wants_all || is_content(region))
    }
}

impl Item {
    fn inner(&self) -> impl Iterator<Item = &[Self]> {
        let in_shadow = self.shadow.as_ref().map(|shadow| &shadow.elements[..]);
        self.children.as_deref().into_iter().chain(in_shadow)
    }

    fn has_dropped_text(&self) -> bool {
        let cells = array(&self.attrs["rows"]).flat_map(array);
        self.text.as_deref().is_some_and(is_cut)
            || array(&self.attrs["items"]).chain(cells).map(text_of).any(is_cut)
            || self.inner().flatten().any(Self::has_dropped_text)
    }

    fn words(&self) -> &str {
        let own = self.text.as_deref().or(self.label.as_deref());
        let mut keys = ["summary", "legend", "section_label"].iter();
        own.or_else(|| keys.find_map(|key| self.attrs[key].as_str())).unwrap_or_default()
    }
}

/// Whether it is `[3 more items]`, `[2 more paragraphs, ~900 chars]`, or long and ends in `...`.
fn is_cut(text: &str) -> bool {
    let count =
        text.strip_prefix('[').and_then(|text| text.strip_suffix(']')?.split_once(" more "));
    count.is_some_and(|(number, _)| number.parse::<usize>().is_ok())
        || text.ends_with("...") && (CUT_FROM_CHARS..=203).contains(&text.chars().count())
}

fn write_items(items: &[Item], page: &Url, writer: &mut Writer) {
    for item in items {
        writer.gap(Gap::Paragraph);
        write_item(item, page, writer);
        item.inner().for_each(|items| write_items(items, page, writer));
    }
}

fn write_item(item: &Item, page: &Url, writer: &mut Writer) {
    let (attrs, words) = (&item.attrs, item.words());
    let target =
        |key: &str| Some(markdown::destination(&markdown::absolute(page, attrs[key].as_str()?)?));
    match item.role.as_str() {
        "heading" => {
            writer.begin_heading(attrs["level"].as_u64().unwrap_or(2).clamp(1, 6) as usize);
            writer.text(words);
            writer.end_heading();
        }
        "link" if let Some(url) = target("href") => {
            writer.begin_link(&url);
            writer.text(words);
            writer.end_span();
        }
        "image" => {
            if let Some(url) = target("src") {
                writer.image(attrs["alt"].as_str().unwrap_or(words), &url);
            }
        }
        "list" => {
            writer.text(words);
            for (nth, entry) in array(&attrs["items"]).enumerate() {
                writer.begin_item((attrs["ordered"] == true).then_some(nth + 1));
                writer.text(text_of(entry));
                writer.end_container();
            }
        }
        "table" => {
            writer.text(words);
            let rows = [&attrs["headers"]].into_iter().chain(array(&attrs["rows"]));
            let rows =
                rows.map(|row| Vec::from_iter(array(row).map(cell))).filter(|row| !row.is_empty());
            writer.lines(table::lines(rows.collect()).iter().map(String::as_str));
        }
        // SOM has no role for code, but only code has lines.
        "paragraph" | "code" if words.trim().contains('\n') || item.role == "code" => {
            writer.code_block(words, "")
        }
        _ => writer.text(words),
    }
}

fn array(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text_of(value: &Value) -> &str {
    value.as_str().or(value["text"].as_str()).unwrap_or_default()
}

fn cell(value: &Value) -> String {
    let mut writer = Writer::for_one_line();
    writer.text(&value.as_number().map_or_else(|| text_of(value).to_owned(), ToString::to_string));
    writer.finish()
}
