//! Errors that point into the text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// Why a text could not be read. It displays as the message, the place and the source line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{rendered}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The cause, on its own.
    pub message: String,
    rendered: String,
}

/// An error at a slice of the text. It is one pointer wide, so that a `Result` is cheap where nothing goes wrong.
pub(super) struct Fault(Box<Details>);

struct Details {
    address: usize,
    len: usize,
    message: String,
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

/// How much of a long line is shown on each side of the place, in bytes.
const SHOWN: usize = 400;

impl Fault {
    /// `at` must be a slice of the text being read: its address is the place.
    #[cold]
    pub fn new(at: &str, message: impl Into<String>) -> Self {
        Self(Box::new(Details { address: at.as_ptr().addr(), len: at.len(), message: message.into() }))
    }

    pub fn locate(self, text: &str, name: &str) -> ParseError {
        let Details { address, len, message } = *self.0;
        let offset = text.floor_char_boundary(address.saturating_sub(text.as_ptr().addr()));
        let (before, after) = text.split_at(offset);
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let before = before.rsplit('\n').next().unwrap_or("");
        let after = after.split(['\n', '\r']).next().unwrap_or("");
        let column = before.chars().count() + 1;

        let before = &before[before.floor_char_boundary(before.len().saturating_sub(SHOWN))..];
        let after = &after[..after.floor_char_boundary(SHOWN)];
        let shown = format!("{before}{after} ");
        let span = before.len()..before.len() + after.floor_char_boundary(len);
        let snippet = Snippet::source(&shown).line_start(line).annotation(AnnotationKind::Primary.span(span));
        let title = format!("{name}:{line}:{column}: error: {message}");
        let rendered = Renderer::plain().render(&[Level::ERROR.no_name().primary_title(&title).element(snippet)]);
        ParseError { line, column, message, rendered }
    }
}

/// Returns a [`Fault`] at a piece of syntax.
macro_rules! fail {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::text::error::Fault::new($at.as_ref(), format!($($message)+)))
    };
}
pub(super) use fail;
