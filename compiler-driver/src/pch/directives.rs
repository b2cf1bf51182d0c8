//! Finds a source's preprocessor directives, without running them.

/// The directives of a source, each without its `#`, comments and line splices.
pub struct Directives<'a> {
    rest: &'a [u8],
}

impl<'a> Directives<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { rest: source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source) }
    }

    fn skip(&mut self, count: usize) {
        self.rest = &self.rest[count.min(self.rest.len())..];
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = self.rest.windows(end.len()).position(|window| window == end);
        self.skip(found.map_or(self.rest.len(), |at| at + end.len()));
    }

    /// The next line as the preprocessor sees it.
    fn line(&mut self) -> Vec<u8> {
        let mut line = Vec::new();
        let (mut quote, mut in_comment) = (None, false);
        loop {
            match *self.rest {
                [] => return line,
                [b'\\', b'\n', ..] => self.skip(2),
                [b'\\', b'\r', b'\n', ..] => self.skip(3),
                [b'\n', ..] => {
                    self.skip(1);
                    return line;
                }
                _ if in_comment => self.skip(1),
                [b'\\', _, ..] if quote.is_some() => self.skip(2),
                [b'/', b'/', ..] if quote.is_none() => in_comment = true,
                [b'/', b'*', ..] if quote.is_none() => {
                    self.skip(2);
                    self.skip_past(b"*/");
                    line.push(b' ');
                }
                [b'R', b'"', ..] if quote.is_none() => {
                    self.skip(2);
                    let delimiter =
                        self.rest.split(|&byte| byte == b'(').next().unwrap_or_default();
                    self.skip_past(&[b")", &delimiter[..delimiter.len().min(16)], b"\""].concat());
                    line.extend(b"\"\"");
                }
                [byte, ..] => {
                    // After a digit, an apostrophe separates digits.
                    let in_number = byte == b'\'' && line.last().is_some_and(u8::is_ascii_hexdigit);
                    if quote == Some(byte) {
                        quote = None;
                    } else if quote.is_none() && matches!(byte, b'"' | b'\'') && !in_number {
                        quote = Some(byte);
                    }
                    line.push(byte);
                    self.skip(1);
                }
            }
        }
    }
}

impl Iterator for Directives<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        while !self.rest.is_empty() {
            let line = String::from_utf8_lossy(&self.line()).into_owned();
            let line = line.trim();
            if let Some(directive) = line.strip_prefix('#').or_else(|| line.strip_prefix("%:")) {
                return Some(directive.trim_start().to_owned());
            }
            if let Some((_, operand)) = line.split_once("_Pragma") {
                return Some(format!("pragma {}", operand.trim_start_matches(['(', '"', ' '])));
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_splices_hide_nothing_and_invent_nothing() {
        let source = "\u{feff}#a\r\n/* \n#no */ # b /* c */ d // e \\\n#no\n\
                      s = \"/*\"; n = 1'000; /*\n#no\n*/ r = R\"x(\n#no)\"\n)x\";\n#f \\\r\ng";
        let found: Vec<_> = Directives::new(source.as_bytes()).collect();
        assert_eq!(found, ["a", "b   d", "f g"]);
    }

    #[test]
    fn any_text_gives_at_most_a_directive_a_line() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let text: Vec<u8> =
                (0..40).map(|_| b"#/*\\\n\r\"'R(\xff"[random.usize(..11)]).collect();
            assert!(Directives::new(&text).count() <= text.split(|&byte| byte == b'\n').count());
        }
    }
}
