//! Reads C++ text as tokens, without its comments and preprocessor lines.

use crate::error::{Fault, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    String,
    Character,
    /// One character, so `>>` is two tokens.
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: usize,
}

impl Token<'_> {
    pub fn unexpected(self, wanted: &'static str) -> Fault {
        let found = match self.kind {
            Kind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", self.text.chars().take(40).collect::<String>()),
        };
        Fault(self.at, Problem::Expected { wanted, found })
    }
}

pub struct Tokens<'a> {
    text: &'a str,
    /// The token that [`Tokens::take`] gives next.
    pub next: Token<'a>,
    /// Whether a preprocessor line so far names one of the headers that every integration header
    /// and footer includes.
    pub includes_sycl_detail: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, Fault> {
        let next = Token { kind: Kind::End, text: "", at: 0 };
        let mut tokens = Self { text, next, includes_sycl_detail: false };
        tokens.take()?;
        Ok(tokens)
    }

    pub fn take(&mut self) -> Result<Token<'a>, Fault> {
        let taken = self.next;
        let at = self.skip_blanks(taken.at + taken.text.len())?;
        let rest = &self.text.as_bytes()[at..];
        let in_word =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 128..);
        let (kind, length) = match rest.first() {
            None => (Kind::End, 0),
            Some(b'"') => (Kind::String, literal_length(rest, at)?),
            Some(b'\'') => (Kind::Character, literal_length(rest, at)?),
            Some(b'0'..=b'9') => {
                (Kind::Number, rest.iter().take_while(|b| in_word(b) || **b == b'\'').count())
            }
            Some(byte) if in_word(byte) => {
                (Kind::Word, rest.iter().take_while(|b| in_word(b)).count())
            }
            Some(_) => (Kind::Punctuation, 1),
        };
        self.next = Token { kind, text: &self.text[at..at + length], at };
        Ok(taken)
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> Result<bool, Fault> {
        let matches = self.next.text == text;
        if matches {
            self.take()?;
        }
        Ok(matches)
    }

    /// Takes the next token, which must be `quoted` without its backticks.
    pub fn expect(&mut self, quoted: &'static str) -> Result<(), Fault> {
        if self.eat(quoted.trim_matches('`'))? { Ok(()) } else { Err(self.next.unexpected(quoted)) }
    }

    fn skip_blanks(&mut self, mut at: usize) -> Result<usize, Fault> {
        loop {
            let rest = &self.text.as_bytes()[at..];
            at += match rest {
                [b' ' | b'\t'..=b'\r', ..] | [b'\\', b'\r' | b'\n', ..] => 1,
                [b'/', b'/', ..] => logical_line_length(&self.text[at..]),
                [b'/', b'*', ..] => {
                    self.text[at + 2..].find("*/").ok_or(Fault(at, Problem::Unclosed("comment")))?
                        + 4
                }
                [b'#', ..] => {
                    let length = logical_line_length(&self.text[at..]);
                    self.includes_sycl_detail |=
                        self.text[at..at + length].contains("sycl/detail/");
                    length
                }
                _ => return Ok(at),
            };
        }
    }
}

/// Up to the first line end that no backslash precedes.
fn logical_line_length(text: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let ends_crlf = line == "\n" && text[..length].ends_with('\r');
        length += line.len();
        if !ends_crlf && !line.trim_end().ends_with('\\') {
            break;
        }
    }
    length
}

/// The length of the literal that starts `text`, with both its quotes.
fn literal_length(text: &[u8], at: usize) -> Result<usize, Fault> {
    let mut length = 1;
    loop {
        match text.get(length) {
            None | Some(b'\n') => return Err(Fault(at, Problem::Unclosed("literal"))),
            Some(b'\\') => length += 2,
            Some(&byte) if byte == text[0] => return Ok(length + 1),
            Some(_) => length += 1,
        }
    }
}
