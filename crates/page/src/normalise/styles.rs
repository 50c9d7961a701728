//! Who sees an element, as far as its attributes and the page's own styles tell. Linked style sheets
//! are not fetched.

use std::collections::HashMap;

use scraper::{ElementRef, Html};

use crate::tree::{Visibility, parent_tag};

/// The classes by which the common frameworks and themes hide an element.
const HIDING_CLASSES: [&str; 5] = ["d-none", "hidden", "invisible", "is-hidden", "u-hidden"];
const SCREEN_READER_CLASSES: [&str; 8] = [
    "element-invisible",
    "screen-reader-only",
    "screen-reader-text",
    "show-for-sr",
    "sr-only",
    "u-sr-only",
    "visually-hidden",
    "visuallyhidden",
];

/// What the page's style blocks do to each class and id that they may hide.
pub(super) struct Styles {
    classes: HashMap<String, StyleRule>,
    ids: HashMap<String, StyleRule>,
}

struct StyleRule {
    /// The tag that the selector names. It is empty if any tag matches.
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
    /// It is clipped or moved off the screen, where screen readers still read it.
    Clips,
    Hides,
}

impl Styles {
    pub(super) fn of(html: &Html) -> Self {
        let rule =
            |class: &str, effect| (class.to_owned(), StyleRule { tag: String::new(), effect });
        let hiding = HIDING_CLASSES.map(|class| rule(class, Effect::Hides));
        let clipping = SCREEN_READER_CLASSES.map(|class| rule(class, Effect::Clips));
        let mut styles =
            Self { classes: hiding.into_iter().chain(clipping).collect(), ids: HashMap::new() };
        let elements = html.tree.nodes().filter_map(ElementRef::wrap);
        for style in elements.filter(|it| it.value().name() == "style") {
            let is_for_screens =
                style.attr("media").is_none_or(|media| ["", "all", "screen"].contains(&media));
            if is_for_screens && parent_tag(style) != "noscript" {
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
            if let Some((tag, name)) = selector.split_once(mark)
                && tag.chars().chain(name.chars()).all(is_name_char)
            {
                rules.insert(name.to_owned(), StyleRule { tag: tag.to_lowercase(), effect });
            }
        }
    }

    /// `.panel.is-open` shows some panels, so none can be taken for hidden.
    fn show(&mut self, selector: &str) {
        let subject = selector.rsplit([' ', '>', '+', '~']).next().unwrap_or_default();
        let is_well_known =
            |name: &&str| HIDING_CLASSES.contains(name) || SCREEN_READER_CLASSES.contains(name);
        for name in subject.split(|c| !is_name_char(c)).filter(|name| !is_well_known(name)) {
            self.classes.remove(name);
            self.ids.remove(name);
        }
    }

    pub(super) fn visibility(&self, element: ElementRef<'_>) -> Visibility {
        let by_rule = |rules: &HashMap<String, StyleRule>, name: &str| {
            let StyleRule { tag, effect } = rules.get(name)?;
            (tag.is_empty() || tag == element.value().name()).then_some(*effect)
        };
        let (mut by_style, mut by_name) = (None, None);
        let (mut is_hidden, mut is_aria_hidden, mut is_animated) = (false, false, false);
        for (name, value) in element.value().attrs() {
            match name {
                "hidden" => is_hidden = !value.eq_ignore_ascii_case("until-found"),
                "aria-hidden" => is_aria_hidden = value.trim().eq_ignore_ascii_case("true"),
                "style" => by_style = effect(&without_comments(value)),
                "class" if !value.split_ascii_whitespace().any(shows_on_wide_screens) => {
                    let classes = value.split_ascii_whitespace();
                    by_name =
                        by_name.max(classes.filter_map(|it| by_rule(&self.classes, it)).max());
                }
                "id" => by_name = by_name.max(by_rule(&self.ids, value)),
                // Webflow and AOS fade such an element in as it is scrolled to.
                "data-w-id" | "data-aos" => is_animated = true,
                _ => {}
            }
        }
        let may_undo =
            |child: ElementRef<'_>| child.attr("class").or(child.attr("style")).is_some();
        match (element.value().name(), by_style.or(by_name)) {
            // A page that is hidden whole waits for a script, and hides nothing from its readers.
            ("main", _) if !is_hidden => Visibility::Visible,
            ("noscript", _) => Visibility::WithoutScripts,
            _ if is_hidden => Visibility::Hidden,
            (_, Some(Effect::Hides)) => Visibility::Hidden,
            (_, Some(Effect::Fades)) if !is_animated => Visibility::Transparent,
            (_, Some(Effect::Shrinks)) if !element.child_elements().any(may_undo) => {
                Visibility::Hidden
            }
            (_, Some(Effect::Clips)) if is_aria_hidden => Visibility::Hidden,
            (_, Some(Effect::Clips)) => Visibility::ScreenReaderOnly,
            _ if is_aria_hidden => Visibility::ScreenOnly,
            _ => Visibility::Visible,
        }
    }
}

fn effect(declarations: &str) -> Option<Effect> {
    let (mut effect, mut is_animated, mut is_flat, mut is_clipped) = (None, false, false, false);
    for (property, value) in declarations.split(';').filter_map(|it| it.split_once(':')) {
        let property = property.trim().to_ascii_lowercase();
        let value = value.split('!').next().unwrap_or_default().trim().to_ascii_lowercase();
        let digits = value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
        let number = digits.parse::<f32>().ok();
        let is_zero = number == Some(0.0);
        match (property.as_str(), value.as_str()) {
            ("display", "none")
            | ("visibility", "hidden" | "collapse")
            | ("transform", "scale(0)") => return Some(Effect::Hides),
            ("clip-path", "inset(50%)" | "inset(100%)") => effect = Some(Effect::Clips),
            ("clip", value) if value != "auto" => effect = Some(Effect::Clips),
            ("left" | "top" | "text-indent" | "margin-left" | "margin-top", _)
                if number.is_some_and(|offset| offset < -998.0) =>
            {
                effect = Some(Effect::Clips);
            }
            ("font-size", _) if is_zero => effect = effect.max(Some(Effect::Shrinks)),
            ("opacity", _) if is_zero => effect = effect.max(Some(Effect::Fades)),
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

/// Whether the class undoes hiding, as in Tailwind's `hidden md:block` or Bootstrap's `d-none
/// d-md-block`.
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
    let after_comments = parts.filter_map(|part| Some(part.split_once("*/")?.1));
    first.into_iter().chain(after_comments).collect()
}
