//! Shows rules as their author wrote them. The parser keeps only the form that it compares.

use std::collections::HashMap;

use gatepost_robots::{Key, Robots, Rule};

pub(crate) struct Written<'r>(HashMap<usize, &'r [u8]>);

impl<'r> Written<'r> {
    pub(crate) fn of(robots: &'r Robots) -> Self {
        let values = robots.lines().filter_map(|line| {
            let field =
                line.field.filter(|field| matches!(field.key, Key::Allow | Key::Disallow))?;
            Some((line.number, &line.text[field.value]))
        });
        Self(values.collect())
    }

    pub(crate) fn rule(&self, rule: &Rule<'_>) -> String {
        match self.0.get(&rule.line()).filter(|&&value| value != rule.pattern().as_bytes()) {
            None => rule.to_string(),
            Some(value) => {
                let key = if rule.allows() { "Allow" } else { "Disallow" };
                format!("{key}: {}, compared as {}", String::from_utf8_lossy(value), rule.pattern())
            }
        }
    }
}
