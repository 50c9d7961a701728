//! Formulas. Each becomes TeX between dollar signs, from whichever form the page has: the TeX source
//! that a typesetter keeps, MathML, or KaTeX's own layout.

mod delimited;
mod katex;
mod mathml;

use scraper::ElementRef;

pub(super) use self::delimited::find_delimited;
use crate::markdown::opens_tag;
use crate::tree::{Construct, Element, Node, Visibility, collapsed, without_invisible};

/// The classes of elements whose text is TeX, for a script to typeset.
const SOURCE_CLASSES: &[&str] =
    &["arithmatex", "book-katex", "math", "math-tex", "mathjax", "stemblock"];
/// TeX is plain text, which a few `br` or `p` elements may break up.
const MAX_PARTS_OF_SOURCE: usize = 100;
/// The classes of MathJax 2's renderings of the `script` that follows them.
const RENDERING_CLASSES: &[&str] = &[
    "MathJax",
    "MathJax_CHTML",
    "MathJax_Display",
    "MathJax_Preview",
    "MathJax_SVG",
    "MathJax_SVG_Display",
    "MJXc-display",
];

pub(super) fn normalise(element: &mut Element<'_>) {
    let Some(source) = element.source else { return };
    match element.name {
        "math" if !is_in_formula(source) => {
            let is_display = element.attribute("display") == Some("block");
            match mathml::source_tex(element).or_else(|| mathml::to_tex(element)) {
                Some(tex) => set_tex(element, &tex, is_display),
                None => set_formula(element, mathml::to_markup(element), is_display),
            }
        }
        "script" => {
            let is_display = element.attribute("type").is_some_and(|it| it.contains("display"));
            set_tex(element, &element.raw_text(), is_display);
        }
        "img" if element.has_class(&["latex", "math", "tex"]) || is_in_math(source) => {
            if let Some(tex) = element.attribute("alt").filter(|_| element.is_visible()) {
                set_source(element, tex);
            }
        }
        "mjx-container" if element.stats.text == 0 || !holds_formula(element) => {
            let is_display = element.attribute("display") == Some("true");
            let tex = source.descendent_elements().take(6).find_map(|it| it.attr("data-latex"));
            let tex = tex.or(element.attribute("aria-label"));
            if let Some(tex) = tex.filter(|_| !holds_formula(element)) {
                set_tex(element, tex, is_display);
            }
        }
        "span" | "div" | "p" | "code" if element.classes().next().is_some() => {
            normalise_wrapper(element, source)
        }
        _ => {}
    }
    // MathML is often hidden beside a drawing of the same formula.
    let siblings = || source.next_siblings().chain(source.prev_siblings()).take(4);
    let has_drawing = || siblings().any(|it| it.value().is_element());
    if !element.is_visible()
        && element.stats.text > 0
        && is_only_a_formula(element)
        && (element.visibility != Visibility::Hidden || has_drawing())
    {
        element.visibility = Visibility::Visible;
    }
    if element.name == "mjx-container" {
        keep_only_formula(element);
    }
}

fn normalise_wrapper(element: &mut Element<'_>, source: ElementRef<'_>) {
    if element.has_class(RENDERING_CLASSES) {
        let mut following = source.next_siblings().filter_map(ElementRef::wrap).take(2);
        if following.any(|it| it.value().name() == "script") {
            element.set_text("");
        } else {
            keep_only_formula(element);
        }
    } else if element.has_class(&["katex"]) {
        if !keep_only_formula(element) {
            let outer_class = source.parent().and_then(|it| it.value().as_element()?.attr("class"));
            let is_display = outer_class.is_some_and(|it| it.starts_with("katex-display"));
            set_tex(element, &katex::to_tex(source), is_display);
        }
    } else if element.has_class(SOURCE_CLASSES)
        && element.elements().nth(MAX_PARTS_OF_SOURCE).is_none()
        && element.elements().all(|it| it.construct.is_none() && it.elements().next().is_none())
        && element.stats.links == 0
        && element.stats.code_blocks == 0
    {
        let text = element.raw_text();
        if delimited::strip(&text).is_some()
            || text.contains('\\')
            || element.has_class(&["inline", "display", "math-inline", "math-display"])
                && element.elements().next().is_none()
        {
            set_source(element, &text);
        }
    }
}

/// Only the outermost `math` element is converted.
fn is_in_formula(math: ElementRef<'_>) -> bool {
    let parent = math.parent().and_then(|it| it.value().as_element());
    parent.is_some_and(|it| it.name.ns == html5ever::ns!(mathml))
}

fn is_in_math(image: ElementRef<'_>) -> bool {
    let mut ancestors = image.ancestors().take(2).filter_map(|it| it.value().as_element());
    ancestors.any(|it| it.name() == "div" && it.attr("class") == Some("math"))
}

fn is_formula(element: &Element<'_>) -> bool {
    matches!(element.construct, Some(Construct::Formula { .. }))
}

fn holds_formula(element: &Element<'_>) -> bool {
    element.descendants().any(is_formula)
}

fn is_only_a_formula(element: &Element<'_>) -> bool {
    let is_math = |it: &Element<'_>| it.source.is_some_and(|it| it.value().name() == "math");
    element.leading_chain().any(|it| is_math(it) && it.stats.text == element.stats.text)
}

/// Drops a typesetter's drawing of a formula, and returns whether the formula was beside it.
fn keep_only_formula(wrapper: &mut Element<'_>) -> bool {
    let has_formula = holds_formula(wrapper);
    if has_formula && !is_formula(wrapper) {
        wrapper.children.retain(|it| it.as_element().is_some_and(holds_formula));
        wrapper.measure();
    }
    has_formula
}

/// Sets TeX that may still have its delimiters.
fn set_source(element: &mut Element<'_>, source: &str) {
    let (tex, is_display) = delimited::strip(source)
        .unwrap_or((source, element.is_block() || element.has_class(&["display", "math-display"])));
    set_tex(element, tex, is_display);
}

fn set_tex(element: &mut Element<'_>, tex: &str, is_display: bool) {
    set_formula(element, with_dollars(tex, is_display), is_display);
}

fn set_formula(element: &mut Element<'_>, text: String, is_display: bool) {
    (element.name, element.construct) = ("span", Some(Construct::Formula { is_display }));
    element.set_text(text);
}

fn formula<'h>(tex: &str, is_display: bool) -> Node<'h> {
    let mut element = Element::default();
    set_tex(&mut element, tex, is_display);
    element.into()
}

/// Puts TeX on one line between dollar signs. Its comments go, since they end with their line.
fn with_dollars(tex: &str, is_display: bool) -> String {
    let has_lines = tex.trim().contains('\n');
    let tex = without_invisible(tex);
    let lines = tex.lines().map(|line| {
        let comment =
            line.match_indices('%').find(|&(at, _)| has_lines && !line[..at].ends_with('\\'));
        &line[..comment.map_or(line.len(), |(at, _)| at)]
    });
    // These changes keep a Markdown parser that knows no TeX from seeing a tag, a link or code.
    let tex =
        collapsed(&Vec::from_iter(lines).join(" ")).replace("](", "] (").replace('`', "\\text{‘}");
    let mut safe = String::with_capacity(tex.len());
    for c in tex.chars() {
        safe.extend((safe.ends_with('<') && opens_tag(c)).then_some(' '));
        safe.push(c);
    }
    let dollars = if is_display { "$$" } else { "$" };
    if safe.is_empty() { safe } else { format!("{dollars}{safe}{dollars}") }
}
