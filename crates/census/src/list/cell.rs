//! Parses one cell of a list as a domain or as a rank.

use url::Host;

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub(crate) enum CellError {
    #[error("not a domain name")]
    NotAName,
    #[error("a name without a dot is no site")]
    OneLabel,
    #[error("an IP address, not a domain")]
    Address,
    #[error("an e-mail address, not a domain")]
    Email,
    #[error("not UTF-8; save the list as UTF-8")]
    Encoding,
    #[error("the rank is not a whole number")]
    Rank,
}

/// Returns the host of a name or URL, in lower case and punycode.
pub(crate) fn domain(cell: &str) -> Result<String, CellError> {
    let cell = trimmed(cell);
    let after_scheme = cell
        .split_once("://")
        .filter(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let rest = after_scheme.map_or(cell.trim_start_matches("//"), |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let authority = match authority.rsplit_once('@') {
        Some(_) if after_scheme.is_none() => return Err(CellError::Email),
        Some((_, host)) => host,
        None => authority,
    };
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = match Host::parse(with_port.map_or(authority, |(host, _)| host)) {
        Ok(Host::Domain(name)) => name,
        Ok(_) if authority.matches(['.', ':']).count() > 1 => return Err(CellError::Address),
        _ if authority.contains(char::REPLACEMENT_CHARACTER) => return Err(CellError::Encoding),
        _ => return Err(CellError::NotAName),
    };
    let name = name.strip_suffix('.').unwrap_or(&name);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    match name.split('.').all(is_label) && name.len() <= 253 {
        false => Err(CellError::NotAName),
        true if !name.contains('.') => Err(CellError::OneLabel),
        true => Ok(name.to_owned()),
    }
}

/// Parses a rank as spreadsheets show it: `1,000`, `1.000`, `1 000`, `7.00`, `1E+06`, `#7`, `7.`.
pub(super) fn rank(cell: &str) -> Result<u32, CellError> {
    let cell = trimmed(cell).trim_start_matches('#').trim_end_matches(['.', ')']);
    if let Ok(rank) = cell.parse() {
        return Ok(rank);
    }
    let mut groups: Vec<&str> =
        cell.split([',', '.', ' ', '\'', '’', '\u{A0}', '\u{202F}']).collect();
    groups.pop_if(|decimals| matches!(*decimals, "0" | "00"));
    let is_grouped = groups.iter().skip(1).all(|group| group.len() == 3);
    let scientific = || {
        let number: f64 =
            cell.replace(',', ".").parse().ok().filter(|_| cell.contains(['e', 'E']))?;
        Some(number as u32).filter(|&rank| f64::from(rank) == number)
    };
    groups.concat().parse().ok().filter(|_| is_grouped).or_else(scientific).ok_or(CellError::Rank)
}

pub(super) fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "\"'<>‘’“”\u{200B}\u{FEFF}\u{1A}".contains(c))
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Entry {
    /// The domain in lower case and punycode, without a final dot.
    pub name: String,
    pub rank: Option<u32>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_domain_gives_one_name() {
        for cell in [
            "xn--mnchen-3ya.test",
            "München.TEST.",
            "münchen。test",
            " \"münchen.test\"\u{A0}",
            "münchen.test:8443",
            "HTTPS://me:pw@münchen.test/a?b=http://c.test",
            "münchen.test/?u=http://c.test",
            "//münchen.test",
        ] {
            assert_eq!(domain(cell).as_deref(), Ok("xn--mnchen-3ya.test"), "{cell}");
        }
    }

    #[test]
    fn what_is_no_domain_says_why() {
        let long = format!("{}.test", "a".repeat(64));
        for (cell, problem) in [
            ("com", CellError::OneLabel),
            ("127.0.0.1", CellError::Address),
            ("http://[::1]/", CellError::Address),
            ("me@a.test", CellError::Email),
            ("m\u{FFFD}nchen.test", CellError::Encoding),
            ("a b.test", CellError::NotAName),
            ("*.a.test", CellError::NotAName),
            ("a..test", CellError::NotAName),
            ("1.5", CellError::NotAName),
            ("a.254..", CellError::NotAName),
            ("1,a.test", CellError::NotAName),
            (&long, CellError::NotAName),
            ("", CellError::NotAName),
        ] {
            assert_eq!(domain(cell), Err(problem), "{cell}");
        }
    }

    #[test]
    fn ranks_are_read_as_spreadsheets_show_them() {
        for cell in [
            "1000",
            "1,000",
            "1.000",
            "1\u{A0}000",
            "1'000",
            "1000.0",
            "1.000,00",
            "1E+03",
            "1,00E+03",
            "#1000",
            "1000.",
        ] {
            assert_eq!(rank(cell), Ok(1000), "{cell}");
        }
        assert!(["1.5", "-1", "first", "", "1e30"].iter().all(|cell| rank(cell).is_err()));
    }
}
