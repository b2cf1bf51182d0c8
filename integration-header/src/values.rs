//! Reads the constants that headers hold: numbers, text and lists.

use crate::error::{Fault, Problem};
use crate::tokens::{Kind, Token, Tokens};

impl Tokens<'_> {
    pub fn number<T: TryFrom<i64>>(&mut self) -> Result<T, Fault> {
        let sign = if self.eat("-")? { "-" } else { "" };
        let token = self.take()?;
        if token.kind != Kind::Number {
            return Err(token.unexpected("a number"));
        }
        let digits = token.text.trim_end_matches(['u', 'U', 'l', 'L']).replace('\'', "");
        let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            Some(hex) => i64::from_str_radix(hex, 16),
            None => i64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let value = magnitude.ok().map(|value| if sign.is_empty() { value } else { -value });
        let too_wide = || Fault(token.at, Problem::Number(format!("{sign}{}", token.text)));
        value.and_then(|value| value.try_into().ok()).ok_or_else(too_wide)
    }

    pub fn boolean(&mut self) -> Result<bool, Fault> {
        Ok(self.eat("true")? || !self.eat("false")? && self.number::<i64>()? != 0)
    }

    /// Adjacent literals are joined, as clang-format splits long ones.
    pub fn string(&mut self) -> Result<String, Fault> {
        let first = self.next;
        if first.kind != Kind::String {
            return Err(first.unexpected("a string"));
        }
        let mut bytes = Vec::new();
        while self.next.kind == Kind::String {
            unescape(self.take()?, &mut bytes)?;
        }
        String::from_utf8(bytes).map_err(|_| Fault(first.at, Problem::Literal))
    }

    /// The text that a template's character arguments spell, through the closing `>`.
    pub fn spelled_text(&mut self) -> Result<String, Fault> {
        let (at, mut bytes) = (self.next.at, Vec::new());
        self.list("`>`", |tokens| match tokens.take()? {
            token if token.kind == Kind::Character => unescape(token, &mut bytes),
            token => Err(token.unexpected("a character")),
        })?;
        String::from_utf8(bytes).map_err(|_| Fault(at, Problem::Literal))
    }

    /// Items with commas between them, through `close`.
    pub fn list<T>(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::new();
        while self.next.text != close.trim_matches('`') {
            items.push(item(self)?);
            if !self.eat(",")? {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    /// A template's arguments through the closing `>`, spaced the same however the file was.
    pub fn template_arguments(&mut self) -> Result<String, Fault> {
        let start = self.next.at;
        let (mut text, mut angles, mut brackets, mut after_word) = (String::new(), 1, 0i64, false);
        loop {
            let token = self.take()?;
            match token.text {
                "" => return Err(Fault(start, Problem::Unclosed("list of template arguments"))),
                "(" | "{" | "[" => brackets += 1,
                ")" | "}" | "]" => brackets -= 1,
                "<" if brackets == 0 => angles += 1,
                ">" if brackets == 0 => angles -= 1,
                _ => {}
            }
            if angles == 0i64 {
                return Ok(text);
            }
            let is_word = matches!(token.kind, Kind::Word | Kind::Number);
            if is_word && after_word {
                text.push(' ');
            }
            text += token.text;
            after_word = is_word;
        }
    }
}

fn unescape(literal: Token<'_>, bytes: &mut Vec<u8>) -> Result<(), Fault> {
    let invalid = || Fault(literal.at, Problem::Literal);
    let mut rest = &literal.text[1..literal.text.len() - 1];
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let numeric = |digits: &str, radix, most| {
            let count = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
            u8::from_str_radix(&digits[..count], radix)
                .map(|byte| (byte, count))
                .map_err(|_| invalid())
        };
        let (byte, length) = match escape.bytes().next() {
            Some(byte @ (b'"' | b'\'' | b'\\' | b'?')) => (byte, 1),
            Some(b'n') => (b'\n', 1),
            Some(b'r') => (b'\r', 1),
            Some(b't') => (b'\t', 1),
            Some(b'x') => numeric(&escape[1..], 16, usize::MAX).map(|(byte, n)| (byte, n + 1))?,
            _ => numeric(escape, 8, 3)?,
        };
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Ok(())
}
