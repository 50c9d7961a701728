//! What a reader does not see, as far as the page alone tells. Linked style sheets are not fetched.

use std::collections::HashMap;

use scraper::{ElementRef, Html};

/// What the common frameworks and themes hide.
const HIDING_CLASSES: [&str; 12] = [
    "d-none",
    "element-invisible",
    "hidden",
    "invisible",
    "is-hidden",
    "screen-reader-only",
    "screen-reader-text",
    "show-for-sr",
    "sr-only",
    "u-hidden",
    "visually-hidden",
    "visuallyhidden",
];

/// What the page's style blocks do to each class and id that they may hide.
pub(crate) struct Styles {
    classes: HashMap<String, Rule>,
    ids: HashMap<String, Rule>,
}

struct Rule {
    /// Empty for any.
    tag: String,
    effect: Effect,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Effect {
    Shows,
    /// `font-size: 0`, which layouts also use, and undo on the children.
    Shrinks,
    /// `opacity: 0`, which scripts also use, and then fade the element in.
    Fades,
    Hides,
}

impl Styles {
    pub(crate) fn of(html: &Html) -> Self {
        let hiding =
            |class: &str| (class.to_owned(), Rule { tag: String::new(), effect: Effect::Hides });
        let mut styles = Self { classes: HIDING_CLASSES.map(hiding).into(), ids: HashMap::new() };
        for style in
            html.root_element().descendent_elements().filter(|it| it.value().name() == "style")
        {
            let is_for_screens =
                style.attr("media").is_none_or(|media| ["", "all", "screen"].contains(&media));
            let is_fallback = style
                .parent()
                .and_then(|it| it.value().as_element())
                .is_some_and(|it| it.name() == "noscript");
            if is_for_screens && !is_fallback {
                style.text().for_each(|sheet| styles.read(sheet));
            }
        }
        styles
    }

    /// Only a plain selector outside any at-rule hides, and a later rule of any kind may show it again.
    fn read(&mut self, sheet: &str) {
        let (sheet, mut depth) = (without_comments(sheet), 0_usize);
        for rule in sheet.split('}') {
            depth += rule.matches('{').count();
            let mut parts = rule.rsplit('{');
            if let (Some(declarations), Some(selectors)) = (parts.next(), parts.next()) {
                let selectors = selectors.rsplit(';').next().unwrap_or_default().split(',');
                match effect(declarations) {
                    Some(Effect::Shows) => selectors.for_each(|it| self.show(it.trim())),
                    Some(effect) if depth == 1 => {
                        selectors.for_each(|it| self.hide(it.trim(), effect))
                    }
                    _ => {}
                }
            }
            depth = depth.saturating_sub(1);
        }
    }

    fn hide(&mut self, selector: &str, effect: Effect) {
        for (mark, rules) in [('.', &mut self.classes), ('#', &mut self.ids)] {
            let parts = selector
                .split_once(mark)
                .filter(|(tag, name)| tag.chars().chain(name.chars()).all(is_name_char));
            rules
                .extend(parts.map(|(tag, name)| {
                    (name.to_owned(), Rule { tag: tag.to_lowercase(), effect })
                }));
        }
    }

    /// `.panel.is-open` shows some panels, so none can be taken for hidden.
    fn show(&mut self, selector: &str) {
        let subject = selector.rsplit([' ', '>', '+', '~']).next().unwrap_or_default();
        for name in
            subject.split(|c| !is_name_char(c)).filter(|name| !HIDING_CLASSES.contains(name))
        {
            self.classes.remove(name);
            self.ids.remove(name);
        }
    }

    pub(crate) fn hides(&self, element: ElementRef<'_>) -> bool {
        let by_rule = |rules: &HashMap<String, Rule>, name: &str| {
            rules
                .get(name)
                .filter(|rule| ["", element.value().name()].contains(&rule.tag.as_str()))
                .map(|rule| rule.effect)
        };
        let (mut by_attribute, mut by_style, mut by_name, mut is_animated) =
            (false, None, None, false);
        for (name, value) in element.value().attrs() {
            match name {
                "hidden" => by_attribute |= !value.eq_ignore_ascii_case("until-found"),
                "aria-hidden" => by_attribute |= value.trim().eq_ignore_ascii_case("true"),
                "style" => by_style = effect(&without_comments(value)),
                "class" if !value.split_ascii_whitespace().any(shows_on_wide_screens) => {
                    by_name = by_name.max(
                        value
                            .split_ascii_whitespace()
                            .filter_map(|class| by_rule(&self.classes, class))
                            .max(),
                    );
                }
                // React streams a page's parts in hidden, and moves them into place.
                "id" if value.starts_with("S:") => return false,
                "id" => by_name = by_name.max(by_rule(&self.ids, value)),
                // Another tab is one click away.
                "role" if value == "tabpanel" => return false,
                "data-w-id" => is_animated = true,
                _ => {}
            }
        }
        let may_undo =
            |child: ElementRef<'_>| child.attr("class").or(child.attr("style")).is_some();
        let is_hidden = by_attribute
            || match by_style.or(by_name) {
                None | Some(Effect::Shows) => false,
                Some(Effect::Shrinks) => !element.child_elements().any(may_undo),
                Some(Effect::Fades) => !is_animated,
                Some(Effect::Hides) => true,
            };
        // A formula is often shown as a picture, with its MathML hidden beside it.
        is_hidden && !holds_only_a_formula(element)
    }
}

fn holds_only_a_formula(element: ElementRef<'_>) -> bool {
    let mut children = element
        .children()
        .map(|child| child.value())
        .filter(|it| it.as_text().is_none_or(|text| !text.trim().is_empty()));
    children.next().and_then(|only| only.as_element()).is_some_and(|only| only.name() == "math")
        && children.next().is_none()
}

fn effect(declarations: &str) -> Option<Effect> {
    let (mut effect, mut is_animated, mut is_flat, mut is_clipped) = (None, false, false, false);
    for (property, value) in declarations.split(';').filter_map(|it| it.split_once(':')) {
        let property = property.trim().to_ascii_lowercase();
        let value = value.split('!').next().unwrap_or_default().trim().to_ascii_lowercase();
        let number = value
            .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%')
            .parse::<f32>()
            .ok();
        let is_zero = number == Some(0.0);
        match (property.as_str(), value.as_str()) {
            ("display", "none")
            | ("visibility", "hidden" | "collapse")
            | ("transform", "scale(0)")
            | ("clip-path", "inset(50%)" | "inset(100%)") => {
                return Some(Effect::Hides);
            }
            ("clip", value) if value != "auto" => return Some(Effect::Hides),
            ("left" | "top" | "text-indent" | "margin-left" | "margin-top", _)
                if number.is_some_and(|offset| offset < -998.0) =>
            {
                return Some(Effect::Hides);
            }
            ("font-size", _) if is_zero => effect = effect.max(Some(Effect::Shrinks)),
            ("opacity", _) if is_zero => effect = Some(Effect::Fades),
            ("display" | "visibility" | "opacity", _) => effect = effect.max(Some(Effect::Shows)),
            ("transform" | "transition" | "animation", value) => is_animated |= value != "none",
            ("height" | "width" | "max-height" | "max-width", _) => is_flat |= is_zero,
            ("overflow", "hidden") => is_clipped = true,
            _ => {}
        }
    }
    // What is about to fade in or unfold is there to be read.
    match effect {
        Some(Effect::Fades) if is_animated => None,
        _ if is_flat && is_clipped && !is_animated => Some(Effect::Hides),
        effect => effect,
    }
}

/// Tailwind's `hidden md:block` and Bootstrap's `d-none d-md-block`.
fn shows_on_wide_screens(class: &str) -> bool {
    let sizes = ["sm", "md", "lg", "xl"];
    let parts = class.split_once(':').or_else(|| class.strip_prefix("d-")?.split_once('-'));
    parts.is_some_and(|(size, display)| {
        sizes.contains(&size)
            && ["block", "flex", "grid", "inline", "table"].iter().any(|it| display.starts_with(it))
    })
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

fn without_comments(sheet: &str) -> String {
    let mut parts = sheet.split("/*");
    let first = parts.next();
    first
        .into_iter()
        .chain(parts.map(|part| part.split_once("*/").map_or("", |(_, after)| after)))
        .collect()
}
