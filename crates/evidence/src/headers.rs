//! Response headers, with the parsing of Content-Type.

/// The headers in the order received, with names in lower case.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Headers(Vec<(String, String)>);

impl<N: AsRef<str>, V: Into<String>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let lowered = |(name, value): (N, V)| (name.as_ref().to_ascii_lowercase(), value.into());
        Self(pairs.into_iter().map(lowered).collect())
    }
}

impl Headers {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().filter(move |(found, _)| found == name).map(|(_, value)| value.trim())
    }

    pub fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    /// The Content-Type without parameters, in lower case. If there are several, the last counts,
    /// as in browsers.
    pub fn media_type(&self) -> Option<String> {
        let essence = self.all("content-type").next_back()?.split([';', ',']).next()?.trim();
        (!essence.is_empty()).then(|| essence.to_ascii_lowercase())
    }

    pub fn charset(&self) -> Option<&str> {
        self.all("content-type")
            .rev()
            .flat_map(|value| value.split([';', ',']))
            .map(|part| part.split_once('=').unwrap_or((part, "")))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))
            .map(|(_, value)| value.trim().trim_matches(['"', '\'']))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_in_any_case_and_quoting() {
        let headers = Headers::from_iter([("Content-Type", "Text/Plain ;Charset=\"UTF-8\"")]);
        assert_eq!(
            (headers.media_type().as_deref(), headers.charset()),
            (Some("text/plain"), Some("UTF-8"))
        );
    }
}
