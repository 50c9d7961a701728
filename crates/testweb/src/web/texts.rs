//! Bodies of about the real sizes, different for each host.

use std::fmt::Write;

const WORDS: [&str; 32] = [
    "tea", "kettle", "harbour", "guide", "order", "garden", "spring", "blend", "price", "account",
    "lantern", "river", "market", "journal", "paper", "stone", "winter", "recipe", "travel",
    "studio", "motor", "island", "coffee", "design", "letter", "forest", "signal", "museum",
    "ticket", "copper", "school", "window",
];

struct Dice(fastrand::Rng);

impl Dice {
    fn of(host: &str) -> Self {
        Self(fastrand::Rng::with_seed(
            host.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(131) ^ u64::from(byte)),
        ))
    }

    fn words(&mut self, count: usize, between: &str) -> String {
        (0..count).map(|_| WORDS[self.0.usize(..WORDS.len())]).collect::<Vec<_>>().join(between)
    }
}

pub(super) fn robots(host: &str) -> String {
    let (mut dice, mut text) = (Dice::of(host), "User-agent: *\n".to_owned());
    for _ in 0..dice.0.usize(1..40) {
        writeln!(text, "Disallow: /{}/", dice.words(2, "/")).unwrap();
    }
    for agent in ["GPTBot", "CCBot", "ClaudeBot", "Google-Extended", "Bytespider"] {
        text.extend(
            (dice.0.u8(..10) == 0).then(|| format!("\nUser-agent: {agent}\nDisallow: /\n")),
        );
    }
    format!("{text}\nSitemap: https://{host}/sitemap.xml\n")
}

pub(super) fn llms(host: &str) -> String {
    let mut dice = Dice::of(host);
    let mut text = format!("# {host}\n\n> {}.\n\n## Pages\n\n", dice.words(12, " "));
    for _ in 0..dice.0.usize(3..100) {
        writeln!(
            text,
            "- [{}](https://{host}/{}): {}",
            dice.words(2, " "),
            dice.words(3, "-"),
            dice.words(8, " ")
        )
        .unwrap();
    }
    text
}

pub(super) fn html(host: &str, title: &str, paragraphs: usize) -> String {
    let mut dice = Dice::of(host);
    let body: String = (0..paragraphs)
        .map(|_| format!("<p class=\"c{:x}\">{}</p>\n", dice.0.u16(..), dice.words(30, " ")))
        .collect();
    format!(
        "<!doctype html>\n<html><head><title>{title} | {host}</title></head>\n<body><h1>{title}</h1>\n{body}</body></html>\n"
    )
}
