//! A fetched page, or a refusal.

use std::io::{self, Write};

use gatepost_agent::{Excerpt, Page, Refusal, Terms, Url};
use gatepost_robots::USAGE_VOCABULARY;
use gatepost_text::{count, printable_lines};
use serde_json::{Value, json};

use super::usage;
use crate::output::{self, Output};

pub fn json(page: &Page, excerpt: &Excerpt) -> Value {
    let known = |url: &Url| url.has_host().then(|| url.to_string());
    let about = json!({
        "url": known(&page.url),
        "final_url": known(&page.final_url),
        "allowed": true,
        "source": page.source.to_string(),
        "route": page.route.to_string(),
        "content_url": known(&page.content_url),
        "status": page.status,
        "content_type": page.content_type,
        "etag": page.etag,
        "last_modified": page.last_modified,
        "title": page.title,
        "lang": page.lang,
        "canonical": page.canonical,
        "needs_script": page.needs_script,
        "content": excerpt.content,
        "tokens": excerpt.tokens,
        "total_tokens": page.tokens(),
        "tokens_saved": page.tokens_saved(),
        "next_index": excerpt.next_index,
        "llms_txt": page.llms_txt,
        "notes": page.notes,
    });
    with_terms(about, &page.terms)
}

pub(crate) fn refusal_json(url: &str, refusal: &Refusal) -> Value {
    let about = json!({
        "url": url,
        "final_url": refusal.url,
        "allowed": false,
        "source": null,
        "route": null,
        "content_url": null,
        "status": null,
        "content_type": null,
        "etag": null,
        "last_modified": null,
        "title": null,
        "lang": null,
        "canonical": null,
        "needs_script": false,
        "content": null,
        "tokens": 0,
        "total_tokens": 0,
        "tokens_saved": null,
        "next_index": null,
        "llms_txt": null,
        "notes": [],
        "reason": refusal.kind.name(),
        "rule": refusal.rule,
        "line": refusal.line,
        "message": refusal.to_string(),
    });
    with_terms(about, &refusal.terms)
}

fn with_terms(mut about: Value, terms: &Terms) -> Value {
    terms.add_to_json(&mut about);
    about["usage_statements"] = terms.usage.statements().iter().map(usage::statement).collect();
    about["usage_vocabulary"] = USAGE_VOCABULARY.into();
    about
}

pub(crate) fn write(page: &Page, excerpt: &Excerpt, output: &mut Output) -> io::Result<()> {
    output.write_all(printable_lines(&excerpt.content).as_bytes())?;
    // So that what follows on a terminal starts on a line of its own.
    if io::IsTerminal::is_terminal(&io::stdout()) && !excerpt.content.ends_with('\n') {
        writeln!(output)?;
    }
    output.flush()?;
    page.summary().iter().for_each(|line| output::report_progress(line));
    if let Some(index) = excerpt.next_index {
        output::report_progress(&format!(
            "cut after {}; continue with --start-index {index}",
            count(excerpt.tokens, "token")
        ));
    }
    Ok(())
}
