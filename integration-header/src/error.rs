//! Why a header cannot be read, and where.

use kernel_desc::RegistryError;

/// A fault in a header's text.
#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
#[non_exhaustive]
pub struct ReadError {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub problem: Problem,
}

/// A fault in a text that may be a header or a JSON registry.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub enum EitherError {
    /// It was taken for a header.
    Header(#[from] ReadError),
    /// It was taken for JSON.
    Json(#[from] RegistryError),
}

/// What is wrong with a header.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Problem {
    #[error(
        "this is not an integration header or footer: it has no `kernel_signatures` table (a registry starts with `{{`)"
    )]
    NotAHeader,
    #[error("expected {wanted}, found {found}")]
    Expected { wanted: &'static str, found: String },
    #[error("this {0} is never closed; is the file cut short?")]
    Unclosed(&'static str),
    #[error("`{0}` is not a number that fits here")]
    Number(String),
    #[error("this literal has an escape that is not valid, or is not UTF-8")]
    Literal,
    #[error("`{0}` is no descriptor kind that this olsycl knows")]
    UnknownKind(String),
    #[error("this specialisation has no `{0}` member")]
    MissingMember(&'static str),
    #[error("`getName` gives {returned:?}, but the template's arguments spell {spelled:?}")]
    NameDiffers { returned: String, spelled: String },
    #[error(
        "kernel {name:?} takes {count} descriptors from entry {first}, but the table has {table}"
    )]
    PastTable { name: String, first: usize, count: usize, table: usize },
    #[error("kernel {0:?} takes descriptors that belong to another kernel")]
    SharedDescriptors(String),
    #[error("kernel {0:?} is listed, but nothing says which descriptors are its own")]
    Undescribed(String),
    #[error("there is a second `kernel_signatures` table; read each header on its own")]
    SecondTable,
    #[error(transparent)]
    Registry(#[from] RegistryError),
}

/// A [`Problem`] at a byte offset, which becomes a line and column only if it is reported.
pub(crate) struct ProblemAt(pub usize, pub Problem);

impl ProblemAt {
    pub fn locate(self, text: &str) -> ReadError {
        let before = &text[..text.floor_char_boundary(self.0)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        ReadError { line, column: before[line_start..].chars().count() + 1, problem: self.1 }
    }
}
