//! Cutting a text to a number of tokens.

use gatepost_page::{count_tokens, fitting_start};

const TEXT: &str = "# Title\n\nOne two three.\n\n```\nfour\n\nfive\n```\n\n- six\n- 七 八 nine\n\n| a | b |\n|---|---|\n| c | d |\n";

fn parts(max_tokens: usize) -> Vec<&'static str> {
    let mut start = 0;
    let next = || {
        let part = (start < TEXT.len())
            .then(|| &TEXT[start..start + fitting_start(TEXT, start, max_tokens)])?;
        start += part.len();
        Some(part)
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn a_block_that_fits_is_never_cut() {
    assert_eq!(parts(10)[..2], ["# Title\n\nOne two three.\n\n", "```\nfour\n\nfive\n```\n\n"]);
    assert_eq!(parts(1000), [TEXT]);
}

#[test]
fn the_parts_fit_and_join_to_the_whole() {
    for max_tokens in 1..40 {
        let parts = parts(max_tokens);
        assert_eq!(parts.concat(), TEXT);
        assert!(
            parts.iter().all(|part| count_tokens(part) <= max_tokens || part.chars().count() == 1),
            "{parts:?}"
        );
    }
}

#[test]
fn a_heading_comes_with_the_start_of_a_block_that_is_too_large() {
    let text = format!("# T\n\n{}", "word ".repeat(100));
    assert_eq!(&text[..fitting_start(&text, 0, 6)], "# T\n\nword word ");
}
