//! Reads the named options of a call, in any language.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use gatepost_robots::Use;

use crate::Exception;

/// Each method takes its option out, so that those left at the end are unknown. Names are in snake case.
pub trait Options {
    type Error;

    fn error(exception: Exception) -> Self::Error;

    /// The error for a bad value, with the option's name as the language spells it.
    fn invalid(name: &str, problem: impl Display) -> Self::Error;

    fn text(&self, name: &str) -> Result<Option<String>, Self::Error>;

    /// A single value counts as a list of one.
    fn texts(&self, name: &str) -> Result<Vec<String>, Self::Error>;

    fn flag(&self, name: &str) -> Result<Option<bool>, Self::Error>;

    fn number(&self, name: &str) -> Result<Option<usize>, Self::Error>;

    fn path(&self, name: &str) -> Result<Option<PathBuf>, Self::Error>;

    fn positive(&self, name: &str) -> Result<Option<NonZeroUsize>, Self::Error> {
        let positive = |number| {
            NonZeroUsize::new(number)
                .ok_or_else(|| Self::invalid(name, "expected a number above zero"))
        };
        self.number(name)?.map(positive).transpose()
    }

    fn parse<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Self::Error> {
        self.text(name)?
            .map(|text| parse(&text).map_err(|error| Self::invalid(name, error)))
            .transpose()
    }

    fn parse_each<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, Self::Error> {
        self.texts(name)?
            .iter()
            .map(|text| parse(text).map_err(|error| Self::invalid(name, error)))
            .collect()
    }

    fn one_of<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> Result<Option<T>, Self::Error> {
        self.parse(name, |text| {
            let known = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
            let names = || Vec::from_iter(words.iter().map(|(word, _)| *word)).join(", ");
            known.map(|&(_, value)| value).ok_or_else(|| format!("expected one of {}", names()))
        })
    }

    fn purpose(&self) -> Result<Option<Use>, Self::Error> {
        self.one_of("purpose", &Vec::from_iter(Use::ALL.iter().map(|&kind| (kind.label(), kind))))
    }
}
