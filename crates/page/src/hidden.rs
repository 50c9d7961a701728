//! What a reader does not see, as far as the page alone tells. Linked style sheets are not fetched.

use std::collections::HashMap;

use scraper::Html;
use scraper::node::Element;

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

/// For each `.class` or `#id` that a style block has a say on, whether it stays hidden.
pub(crate) struct Styles {
    classes: HashMap<String, bool>,
    ids: HashMap<String, bool>,
}

impl Styles {
    pub(crate) fn of(html: &Html) -> Self {
        let classes = HIDING_CLASSES.map(|class| (class.to_owned(), true)).into();
        let mut styles = Self { classes, ids: HashMap::new() };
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
                    Some(Effect::Hides) if depth == 1 => {
                        selectors.for_each(|it| self.hide(it.trim()))
                    }
                    Some(Effect::Shows) => selectors.for_each(|it| self.show(it.trim())),
                    _ => {}
                }
            }
            depth = depth.saturating_sub(1);
        }
    }

    fn hide(&mut self, selector: &str) {
        let is_name = |name: &str| name.chars().all(is_name_char);
        let selector = selector.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        match selector.split_at_checked(1) {
            Some((".", name)) if is_name(name) => self.classes.insert(name.to_owned(), true),
            Some(("#", name)) if is_name(name) => self.ids.insert(name.to_owned(), true),
            _ => None,
        };
    }

    /// `.panel.is-open` shows some panels, so none can be taken for hidden.
    fn show(&mut self, selector: &str) {
        let subject = selector.rsplit([' ', '>', '+', '~']).next().unwrap_or_default();
        for name in
            subject.split(|c| !is_name_char(c)).filter(|name| !HIDING_CLASSES.contains(name))
        {
            for names in [&mut self.classes, &mut self.ids] {
                names.get_mut(name).into_iter().for_each(|is_hidden| *is_hidden = false);
            }
        }
    }

    pub(crate) fn hides(&self, element: &Element) -> bool {
        let (mut by_name, mut by_itself, mut is_revealed) = (false, false, false);
        for (name, value) in element.attrs() {
            match name {
                "hidden" => by_itself |= !value.eq_ignore_ascii_case("until-found"),
                "aria-hidden" => by_itself |= value.trim().eq_ignore_ascii_case("true"),
                "style" => by_itself |= matches!(effect(value), Some(Effect::Hides)),
                "class" => {
                    let classes = || value.split_ascii_whitespace();
                    by_name |= classes().any(|class| self.classes.get(class) == Some(&true))
                        && !classes().any(shows_on_wide_screens);
                }
                "id" => {
                    by_name |= self.ids.get(value) == Some(&true);
                    // React streams a page's parts in hidden, and moves them into place.
                    is_revealed |= value.starts_with("S:");
                }
                // Webflow fades these in.
                "data-w-id" => is_revealed = true,
                _ => {}
            }
        }
        (by_name || by_itself) && !is_revealed
    }
}

enum Effect {
    Hides,
    Shows,
}

fn effect(declarations: &str) -> Option<Effect> {
    let (mut effect, mut is_faded, mut is_animated) = (None, false, false);
    let (mut is_flat, mut is_clipped) = (false, false);
    for (property, value) in declarations.split(';').filter_map(|it| it.split_once(':')) {
        let (property, value) =
            (property.trim(), value.split('!').next().unwrap_or_default().trim());
        let (is, says) =
            (|name| property.eq_ignore_ascii_case(name), |word| value.eq_ignore_ascii_case(word));
        let number = || {
            value
                .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%')
                .parse::<f32>()
                .ok()
        };
        if is("display") && says("none")
            || is("visibility") && says("hidden")
            || is("font-size") && number() == Some(0.0)
            || is("clip") && !says("auto")
            || (is("left") || is("top") || is("text-indent"))
                && number().is_some_and(|offset| offset < -998.0)
        {
            return Some(Effect::Hides);
        }
        if is("display") || is("visibility") || is("opacity") && number() != Some(0.0) {
            effect = Some(Effect::Shows);
        }
        is_faded |= is("opacity") && number() == Some(0.0);
        is_animated |= is("transform") || is("transition") || is("animation");
        is_flat |= (is("height") || is("width")) && number() == Some(0.0);
        is_clipped |= is("overflow") && says("hidden");
    }
    // What is about to fade in or unfold is there to be read.
    if (is_faded || is_flat && is_clipped) && !is_animated { Some(Effect::Hides) } else { effect }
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
