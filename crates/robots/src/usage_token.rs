//! The `User-agent` tokens that name a use, and not a crawler.

use crate::syntax;

/// The `User-agent` token with which a site opts out of AI training, for every operator at once. It
/// comes from draft-kelley-aipref-training-preference-signal.
///
/// In its group, `Disallow` is a preference against training and `Allow` one for it. Neither affects
/// crawling, and `*` never stands in for the group.
///
/// ```
/// use gatepost_robots::{Preference, Robots, Use};
///
/// let robots = Robots::parse("User-agent: __usage_ai-training\nDisallow: /\nAllow: /press/\n");
/// let rules = robots.for_agent("FooBot");
/// assert!(rules.is_allowed("/a"));
/// assert_eq!(rules.usage("/a").preference(Use::TrainAi), Preference::Disallow);
/// assert_eq!(rules.usage("/press/a").preference(Use::TrainAi), Preference::Allow);
/// ```
pub const TRAINING_OPT_OUT: &str = "__usage_ai-training";

/// Whether a token names a use, as [`TRAINING_OPT_OUT`] does. More such tokens may follow, so the
/// prefix decides.
#[inline]
pub fn is_usage_token(token: &str) -> bool {
    syntax::starts_with(token.as_bytes(), b"__usage_")
}
