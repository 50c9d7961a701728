//! Converts MathML to TeX.

use crate::tree::{Element, Node, collapsed};

/// The attributes that change what MathML means, and so are kept where it is written out.
const MEANINGFUL: &[&str] =
    &["close", "linethickness", "mathvariant", "notation", "open", "separators"];
#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "arccos", "arcsin", "arctan", "arg", "cos", "cosh", "cot", "csc", "deg", "det", "dim", "exp",
    "gcd", "inf", "ker", "lg", "lim", "ln", "log", "max", "min", "sec", "sin", "sinh", "sup", "tan",
    "tanh",
];
/// Signs that TeX spells as commands. Any other stays as it is.
#[rustfmt::skip]
const SYMBOLS: &[(char, &str)] = &[
    ('α', "alpha"), ('β', "beta"), ('γ', "gamma"), ('δ', "delta"), ('ε', "varepsilon"),
    ('ϵ', "epsilon"), ('ζ', "zeta"), ('η', "eta"), ('θ', "theta"), ('ι', "iota"), ('κ', "kappa"),
    ('λ', "lambda"), ('μ', "mu"), ('ν', "nu"), ('ξ', "xi"), ('π', "pi"), ('ρ', "rho"),
    ('σ', "sigma"), ('τ', "tau"), ('υ', "upsilon"), ('φ', "varphi"), ('ϕ', "phi"), ('χ', "chi"),
    ('ψ', "psi"), ('ω', "omega"), ('Γ', "Gamma"), ('Δ', "Delta"), ('Θ', "Theta"), ('Λ', "Lambda"),
    ('Ξ', "Xi"), ('Π', "Pi"), ('Σ', "Sigma"), ('Φ', "Phi"), ('Ψ', "Psi"), ('Ω', "Omega"),
    ('±', "pm"), ('∓', "mp"), ('×', "times"), ('÷', "div"), ('⋅', "cdot"), ('·', "cdot"),
    ('∘', "circ"), ('≤', "le"), ('≥', "ge"), ('≠', "ne"), ('≈', "approx"), ('≡', "equiv"),
    ('∼', "sim"), ('∝', "propto"), ('∞', "infty"), ('∂', "partial"), ('∇', "nabla"), ('∑', "sum"),
    ('∏', "prod"), ('∫', "int"), ('∮', "oint"), ('∈', "in"), ('∉', "notin"), ('⊂', "subset"),
    ('⊆', "subseteq"), ('∪', "cup"), ('∩', "cap"), ('∅', "emptyset"), ('∀', "forall"),
    ('∃', "exists"), ('¬', "neg"), ('∧', "land"), ('∨', "lor"), ('→', "to"), ('←', "leftarrow"),
    ('⇒', "Rightarrow"), ('⇔', "Leftrightarrow"), ('↦', "mapsto"), ('…', "ldots"), ('⋯', "cdots"),
    ('⟨', "langle"), ('⟩', "rangle"), ('\\', "backslash"),
];

/// The TeX that the formula was made from, where the page kept it.
pub(super) fn source_tex(math: &Element<'_>) -> Option<String> {
    let is_tex = |it: &&Element<'_>| {
        it.name == "annotation"
            && it.attribute("encoding").is_none_or(|it| it.to_lowercase().ends_with("tex"))
    };
    let annotation = math.descendants().find(is_tex).map(Element::raw_text);
    // An `alttext` may also be the formula in words, or only say that there is one.
    let is_spoken = |text: &&str| !text.contains(['\\', '^', '{']);
    let alternative = math.attribute("alttext").filter(|it| !is_spoken(it)).map(str::to_owned);
    let tex = annotation.or(alternative).filter(|tex| !tex.trim().is_empty())?;
    let bare = tex.trim().strip_prefix("{\\displaystyle ").and_then(|it| it.strip_suffix('}'));
    Some(bare.map_or(tex.clone(), str::to_owned))
}

/// Returns `None` if the formula has an element that we cannot convert.
pub(super) fn to_tex(element: &Element<'_>) -> Option<String> {
    match element.name {
        "mi" | "mn" | "mo" => return Some(token(element)),
        "mtext" | "ms" => return Some(format!("\\text{{{}}}", escaped(&element.raw_text()))),
        "mspace" => return Some("\\ ".to_owned()),
        "annotation" | "annotation-xml" | "mphantom" => return Some(String::new()),
        _ => {}
    }
    let parts: Vec<String> = element.elements().map(to_tex).collect::<Option<_>>()?;
    let is_zero = |width: &str| width.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0);
    let is_group =
        matches!(element.name, "math" | "mrow" | "mstyle" | "mpadded" | "semantics" | "mtd");
    Some(match (element.name, &parts[..]) {
        _ if is_group && !element.has_own_text() => joined(&parts),
        ("mfrac", [above, below]) if element.attribute("linethickness").is_some_and(is_zero) => {
            format!("{{{above} \\atop {below}}}")
        }
        ("mfrac", [above, below]) => format!("\\frac{{{above}}}{{{below}}}"),
        ("msqrt", _) => format!("\\sqrt{{{}}}", joined(&parts)),
        ("mroot", [radicand, degree]) => format!("\\sqrt[{degree}]{{{radicand}}}"),
        ("msup", [base, power]) => format!("{}^{{{power}}}", grouped(base)),
        ("msub", [base, index]) => format!("{}_{{{index}}}", grouped(base)),
        ("msubsup" | "munderover", [base, index, power]) => {
            format!("{}_{{{index}}}^{{{power}}}", grouped(base))
        }
        ("mover", [base, above]) => match accent(above) {
            Some(command) => format!("\\{command}{{{base}}}"),
            None => format!("\\overset{{{above}}}{{{base}}}"),
        },
        ("munder", [base, below]) if is_command(base) => format!("{base}_{{{below}}}"),
        ("munder", [base, below]) => format!("\\underset{{{below}}}{{{base}}}"),
        ("mtable", rows) => format!("\\begin{{matrix}} {} \\end{{matrix}}", rows.join(" \\\\ ")),
        ("mtr", cells) => cells.join(" & "),
        ("mfenced", _) => {
            let sign = |name, default| symbols(element.attribute(name).unwrap_or(default));
            let separator = element.attribute("separators").unwrap_or(",").trim().chars().take(1);
            let inside = parts.join(&symbols(&String::from_iter(separator)));
            joined(&[sign("open", "("), inside, sign("close", ")")])
        }
        _ => return None,
    })
}

fn token(element: &Element<'_>) -> String {
    let text = element.text();
    let is_word = text.len() > 1 && text.bytes().all(|it| it.is_ascii_alphabetic());
    let tex = match text.as_str() {
        name if FUNCTIONS.contains(&name) => format!("\\{name}"),
        name if is_word && element.name != "mn" => format!("\\mathrm{{{name}}}"),
        text => symbols(text),
    };
    match element.attribute("mathvariant") {
        Some("bold") => format!("\\mathbf{{{tex}}}"),
        Some("double-struck") => format!("\\mathbb{{{tex}}}"),
        Some("script") => format!("\\mathcal{{{tex}}}"),
        Some("fraktur") => format!("\\mathfrak{{{tex}}}"),
        _ => tex,
    }
}

fn symbols(text: &str) -> String {
    let symbol = |c: char| match SYMBOLS.iter().find(|(sign, _)| *sign == c) {
        Some((_, command)) => format!("\\{command}"),
        None if c == '−' => "-".to_owned(),
        // The invisible signs for "applied to" and "times".
        None if ('\u{2061}'..='\u{2064}').contains(&c) => String::new(),
        None => escaped(c.encode_utf8(&mut [0; 4])),
    };
    text.chars().map(symbol).fold(String::new(), |tex, part| {
        let needs_space = ends_in_command(&tex) && part.starts_with(char::is_alphanumeric);
        tex + if needs_space { " " } else { "" } + &part
    })
}

pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| "{}%#&$_".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

/// Joins the parts, with a space where a command or a number would run into what follows.
fn joined(parts: &[String]) -> String {
    let mut tex = String::new();
    for part in parts {
        let is_digit = |c: char| c.is_ascii_digit();
        if tex.ends_with(is_digit) && part.starts_with(is_digit) {
            tex.push_str("\\,");
        } else if ends_in_command(&tex) && part.starts_with(char::is_alphanumeric) {
            tex.push(' ');
        }
        tex.push_str(part);
    }
    tex
}

fn ends_in_command(tex: &str) -> bool {
    let mut name = tex.bytes().rev().take(20).skip_while(u8::is_ascii_alphabetic);
    tex.ends_with(|c: char| c.is_ascii_alphabetic()) && name.next() == Some(b'\\')
}

fn is_command(tex: &str) -> bool {
    tex.strip_prefix('\\').is_some_and(|name| name.bytes().all(|it| it.is_ascii_alphabetic()))
}

/// Puts `base` in braces, unless a superscript or subscript would already apply to all of it.
fn grouped(base: &str) -> String {
    let is_whole = base.chars().count() == 1 || is_command(base) || base.parse::<u64>().is_ok();
    if is_whole { base.to_owned() } else { format!("{{{base}}}") }
}

fn accent(sign: &str) -> Option<&'static str> {
    Some(match sign {
        "^" | "ˆ" | "\u{302}" => "hat",
        "¯" | "‾" | "―" | "ˉ" | "\\_" => "overline",
        "\\to" | "\u{20D7}" => "vec",
        "~" | "˜" | "\\sim" => "tilde",
        "˙" | "." => "dot",
        "¨" => "ddot",
        _ => return None,
    })
}

/// The MathML itself, on one line. Only MathML's own elements and a few attributes are written, so
/// that nothing in it can run where the Markdown is shown.
pub(super) fn to_markup(element: &Element<'_>) -> String {
    let mut markup = String::new();
    push_markup(element, &mut markup);
    collapsed(&markup)
}

fn push_markup(element: &Element<'_>, markup: &mut String) {
    let as_text = |text: &str| -> String {
        let entity = |c: char| {
            if "&<>\"[]*`\\".contains(c) { format!("&#{};", u32::from(c)) } else { c.into() }
        };
        text.trim().chars().map(entity).collect()
    };
    let is_mathml = element.source.is_some_and(|it| it.value().name.ns == html5ever::ns!(mathml));
    let has_tags = is_mathml
        && element.name.bytes().all(|it| it.is_ascii_lowercase())
        && !["a", "form", "iframe", "object", "input", "base", "button"].contains(&element.name);
    if has_tags {
        markup.extend(["<", element.name]);
        for (name, value) in element.attributes().filter(|(name, _)| MEANINGFUL.contains(name)) {
            markup.extend([" ", name, "=\"", &as_text(value), "\""]);
        }
        markup.push('>');
    }
    for child in &element.children {
        match child {
            Node::Text(text) => markup.push_str(&as_text(text)),
            Node::Element(child) => push_markup(child, markup),
        }
    }
    if has_tags {
        markup.extend(["</", element.name, ">"]);
    }
}
