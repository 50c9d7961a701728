//! Writes a document as one HTML file, with no script and nothing to fetch. CSS draws the charts.

use std::io::{self, Write};

use gatepost_text::{grouped, printable};
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use super::{Block, Document, Entry, Grid, Part, Percent, Series, Tone, percent};

/// A cell up to this long, such as a date or a token, is not wrapped at its hyphens.
const LONGEST_WORD: usize = 20;
const STYLE: &str = include_str!("style.css");
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// Text that is escaped for HTML, with no bidi control character that could reorder its neighbours.
struct Text<'a>(&'a str);

impl Render for Text<'_> {
    fn render_to(&self, html: &mut String) {
        printable(self.0).render_to(html);
    }
}

impl Document {
    pub(crate) fn write_html(&self, output: &mut impl Write) -> io::Result<()> {
        let is_heading = |block: &Block| matches!(block, Block::Heading(_));
        let mut parts = self.blocks.chunk_by(|_, next| !is_heading(next));
        let (top, sections) = (parts.next().unwrap_or_default(), &Vec::from_iter(parts));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    @if let Some(Block::Title(title)) = top.first() { title { (Text(title)) } }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    header { @for block in top { (block) } }
                    nav aria-label="Contents" {
                        @for section in sections {
                            @if let Block::Heading(text) = &section[0] { a href={ "#" (anchor(text)) } { (Text(text)) } }
                        }
                    }
                    main { @for section in sections { section { @for block in *section { (block) } } } }
                }
            }
        };
        writeln!(output, "{}", page.into_string())
    }
}

fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
}

impl Render for Block {
    fn render(&self) -> Markup {
        html! {
            @match self {
                Self::Title(text) => h1 { (Text(text)) },
                Self::Heading(text) => h2 id=(anchor(text)) { (Text(text)) },
                Self::Subheading(text) => h3 { (Text(text)) },
                Self::Paragraph(text) => p { (prose(text)) },
                Self::Warning(text) => p.warning { (prose(text)) },
                Self::Bullets(items) => ul { @for item in items { li { (prose(item)) } } },
                Self::Figures(figures) => div.figures {
                    @for figure in figures {
                        div { strong { (Text(&figure.value)) } " " span { (Text(&figure.label)) } " " small { (Text(&figure.note)) } }
                    }
                },
                Self::Facts(facts) => dl { @for (name, value) in facts { dt { (Text(name)) } dd { (Text(value)) } } },
                Self::Grid(grid) => (grid),
                Self::Command(command) => pre.command { (Text(command)) },
                Self::Quote { caption, text } => figure.quote {
                    figcaption { (Text(caption)) }
                    @if !text.is_empty() { pre { @for line in text.lines() { (Text(line)) "\n" } } }
                },
                Self::Stack(parts) => (stack(parts)),
                Self::Series(series) => (series),
            }
        }
    }
}

/// Renders text in which the parts between backticks are code.
fn prose(text: &str) -> Markup {
    html! {
        @for (nth, part) in text.split('`').enumerate() {
            @if nth % 2 == 1 { code { (Text(part)) } } @else { (Text(part)) }
        }
    }
}

impl Render for Grid {
    fn render(&self) -> Markup {
        let (shown, folded) = self.rows.split_at(self.shown);
        html! {
            @if !shown.is_empty() { (self.table(shown)) }
            @if !folded.is_empty() {
                details {
                    summary { (grouped(folded.len())) @if shown.is_empty() { " rows" } @else { " more" } }
                    (self.table(folded))
                }
            }
        }
    }
}

impl Grid {
    fn table(&self, rows: &[Vec<Entry>]) -> Markup {
        let bar_end = |entry: &Entry| match entry {
            Entry::Bar(share, _) => share.interval.map(|[_, high]| high).or(share.fraction),
            _ => None,
        };
        let entries = self.rows[..self.shown].iter().chain(rows).flatten();
        let scale = entries.filter_map(bar_end).fold(f64::MIN_POSITIVE, f64::max);
        let is_bar = |column: usize| matches!(rows[0].get(column), Some(Entry::Bar(..)));
        html! {
            div.scroll tabindex="0" {
                table {
                    thead { tr {
                        @for (nth, heading) in self.headings.iter().enumerate() {
                            th scope="col" .number[self.is_numeric(nth) && !is_bar(nth)] .chart[is_bar(nth)] { (Text(heading)) }
                        }
                    } }
                    tbody { @for row in rows { tr { @for entry in row {
                        @match entry {
                            Entry::Text(text) => td .word[text.len() <= LONGEST_WORD && !text.contains(' ')] { (Text(text)) },
                            Entry::Number(text) => td.number { (Text(text)) },
                            Entry::Percent(share) => td.number { (share.value()) (range(*share)) },
                            Entry::Bar(share, tone) => td.chart { (bar(*share, *tone, scale)) },
                        }
                    } } } }
                }
            }
        }
    }
}

fn range(share: Percent) -> Markup {
    html! { @if let Some(range) = share.brief_range() { " " small { (range) } } }
}

fn bar(share: Percent, tone: Tone, scale: f64) -> Markup {
    let scaled = |fraction: f64| css_percent(fraction / scale);
    html! {
        div {
            span { (share.value()) (range(share)) }
            span.track aria-hidden="true" {
                i class=(tone) style={ "width:" (scaled(share.fraction.unwrap_or(0.0))) } {}
                @if let Some([low, high]) = share.interval {
                    b style={ "left:" (scaled(low)) ";right:" (scaled(scale - high)) } {}
                }
            }
        }
    }
}

fn stack(parts: &[Part]) -> Markup {
    let parts = Vec::from_iter(parts.iter().filter(|part| part.fraction > 0.0));
    html! {
        figure.stack {
            div aria-hidden="true" { @for part in &parts { i class=(part.tone) style={ "width:" (css_percent(part.fraction)) } {} } }
            figcaption { @for part in &parts { span { i class=(part.tone) {} (Text(&part.label)) " " (percent(part.fraction)) } " " } }
        }
    }
}

impl Render for Series {
    fn render(&self) -> Markup {
        let highest = self.highest();
        html! {
            figure.series {
                figcaption { (Text(&self.label)) " " small { "at most " (percent(highest)) } }
                div role="img" aria-label={ (Text(&self.label)) " over time" } {
                    @for point in &self.points {
                        i class=(if point.is_flagged { Tone::Red } else { Tone::Grey })
                            style={ "height:" (css_percent(point.fraction / highest.max(f64::MIN_POSITIVE))) }
                            title={ (Text(&point.label)) ": " (percent(point.fraction)) } {}
                    }
                }
                footer { @for end in &self.ends { small { (Text(end)) } } }
            }
        }
    }
}

fn css_percent(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction.clamp(0.0, 1.0))
}
