//! Recovers TeX from KaTeX's layout, for pages that have neither MathML nor the source. The layout
//! stacks parts from the bottom up, so its text alone would run their digits together.

use scraper::ElementRef;

/// Deeper parts give their text with spaces between, so that recursion is bounded.
const MAX_DEPTH: usize = 100;

pub(super) fn to_tex(formula: ElementRef<'_>) -> String {
    part(formula, 0)
}

fn part(element: ElementRef<'_>, depth: usize) -> String {
    if depth == MAX_DEPTH {
        return Vec::from_iter(element.text()).join(" ");
    }
    let has_two_rows = |stack| has_class(stack, "vlist-t2");
    let layouts = ["mfrac", "msupsub", "sqrt", "op-limits", "vlist"];
    match element.value().classes().find(|class| layouts.contains(class)) {
        Some("sqrt") => {
            let parts = Vec::from_iter(element.child_elements().map(|it| part(it, depth + 1)));
            match &parts[..] {
                [degree, radicand] => format!("\\sqrt[{}]{{{}}}", degree.trim(), radicand.trim()),
                parts => format!("\\sqrt{{{}}}", parts.concat().trim()),
            }
        }
        Some(layout) => match (layout, &stacked(element, depth)[..]) {
            ("mfrac", [below, above]) => format!("\\frac{{{above}}}{{{below}}}"),
            ("msupsub", [index, power]) => format!("_{{{index}}}^{{{power}}}"),
            // A stack that reaches below the line has two rows.
            ("msupsub", [index]) if element.child_elements().any(has_two_rows) => {
                format!("_{{{index}}}")
            }
            ("msupsub", [power]) => format!("^{{{power}}}"),
            ("op-limits", [below, operator, above]) => {
                format!("{operator}_{{{below}}}^{{{above}}}")
            }
            (_, [part]) => part.clone(),
            (_, parts) => {
                let rows = Vec::from_iter(parts.iter().rev().map(String::as_str));
                format!("\\substack{{{}}}", rows.join(" \\\\ "))
            }
        },
        None => (element.children())
            .map(|child| match (ElementRef::wrap(child), child.value().as_text()) {
                (Some(child), _) if child.attr("hidden").is_some() => String::new(),
                (Some(child), _) => part(child, depth + 1),
                (_, text) => text.map(|it| super::mathml::escaped(it)).unwrap_or_default(),
            })
            .collect(),
    }
}

/// The parts of the first stack in `element` that have text, from the bottom up.
fn stacked(element: ElementRef<'_>, depth: usize) -> Vec<String> {
    let stack = element.descendent_elements().take(8).find(|it| has_class(*it, "vlist"));
    let parts = stack.unwrap_or(element).child_elements().map(|it| part(it, depth + 1));
    let parts = parts.map(|it| it.trim_matches([' ', '\u{200B}']).to_owned());
    parts.filter(|it| !it.is_empty()).collect()
}

fn has_class(element: ElementRef<'_>, wanted: &str) -> bool {
    element.value().classes().any(|class| class == wanted)
}
