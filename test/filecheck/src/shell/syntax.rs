//! Reads a RUN line: words, quotes, redirections, `|`, `&&`, `||` and `;`.

use std::iter::Peekable;
use std::str::Chars;

/// Pipelines, each with the condition on which it runs.
#[derive(Debug, Default)]
pub(crate) struct CommandLine(pub Vec<(When, Vec<Command>)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    Always,
    AfterSuccess,
    AfterFailure,
}

#[derive(Debug, Default)]
pub(crate) struct Command {
    /// Never empty.
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
}

#[derive(Debug, Default)]
pub(crate) struct Word {
    /// Without its quotes.
    pub text: String,
    /// Whether it has a `*` or `?` outside quotes.
    pub is_glob: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Err,
}

#[derive(Debug)]
pub(crate) enum Redirection {
    Read(String),
    Write { stream: Stream, path: String, appends: bool },
    Join { stream: Stream, to: Stream },
}

type Text<'t> = Peekable<Chars<'t>>;

impl CommandLine {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = &mut text.chars().peekable();
        let (mut line, mut pipeline, mut when) = (CommandLine::default(), Vec::new(), When::Always);
        loop {
            pipeline.push(command(text)?);
            let next = match text.next() {
                Some('|') if !eat(text, '|') => continue,
                Some('|') => When::AfterFailure,
                Some('&') if eat(text, '&') => When::AfterSuccess,
                Some('&') => return Err("a command cannot run in the background".into()),
                _ => When::Always,
            };
            line.0.push((std::mem::replace(&mut when, next), std::mem::take(&mut pipeline)));
            if when == When::Always && peek_past_spaces(text).is_none() {
                return Ok(line);
            }
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.0.iter().flat_map(|(_, pipeline)| pipeline)
    }

    /// Rewrites each word and path. The results are not read again, so a path with a space stays one word.
    pub fn rewrite(&mut self, rewrite: impl Fn(&str) -> String) {
        for command in self.0.iter_mut().flat_map(|(_, pipeline)| pipeline) {
            command.words.iter_mut().for_each(|word| word.text = rewrite(&word.text));
            for redirection in &mut command.redirections {
                if let Redirection::Read(path) | Redirection::Write { path, .. } = redirection {
                    *path = rewrite(path);
                }
            }
        }
    }
}

fn eat(text: &mut Text, symbol: char) -> bool {
    text.next_if_eq(&symbol).is_some()
}

fn peek_past_spaces(text: &mut Text) -> Option<char> {
    while text.next_if(char::is_ascii_whitespace).is_some() {}
    text.peek().copied()
}

fn command(text: &mut Text) -> Result<Command, String> {
    let mut command = Command::default();
    while let Some(first) = peek_past_spaces(text) {
        let second = text.clone().nth(1);
        match (first, second) {
            ('<', _) | ('0', Some('<')) => {
                eat(text, '0');
                text.next();
                command.redirections.push(Redirection::Read(path(text)?));
            }
            ('>', _) | ('1' | '2' | '&', Some('>')) => output_redirection(text, &mut command.redirections)?,
            ('|' | '&' | ';', _) => break,
            _ => command.words.push(word(text)?),
        }
    }
    if command.words.is_empty() { Err("expected a command".into()) } else { Ok(command) }
}

fn output_redirection(text: &mut Text, redirections: &mut Vec<Redirection>) -> Result<(), String> {
    let number = text.next_if(|&symbol| symbol != '>');
    let stream = if number == Some('2') { Stream::Err } else { Stream::Out };
    text.next();
    let (appends, joins) = (eat(text, '>'), eat(text, '&'));
    let path = path(text)?;
    match path.as_str() {
        "1" if joins => redirections.push(Redirection::Join { stream, to: Stream::Out }),
        "2" if joins => redirections.push(Redirection::Join { stream, to: Stream::Err }),
        _ => {
            redirections.push(Redirection::Write { stream, path, appends });
            if joins || number == Some('&') {
                redirections.push(Redirection::Join { stream: Stream::Err, to: Stream::Out });
            }
        }
    }
    Ok(())
}

fn path(text: &mut Text) -> Result<String, String> {
    peek_past_spaces(text);
    Some(word(text)?.text).filter(|path| !path.is_empty()).ok_or_else(|| "a redirection needs a file".into())
}

fn word(text: &mut Text) -> Result<Word, String> {
    let mut word = Word::default();
    while let Some(symbol) = text.next_if(|&symbol| !symbol.is_ascii_whitespace() && !"|&;<>".contains(symbol)) {
        match symbol {
            '\'' | '"' => quoted(text, symbol, &mut word.text)?,
            '\\' => word.text.extend(text.next()),
            _ => {
                word.is_glob |= matches!(symbol, '*' | '?');
                word.text.push(symbol);
            }
        }
    }
    Ok(word)
}

fn quoted(text: &mut Text, quote: char, word: &mut String) -> Result<(), String> {
    loop {
        match text.next().ok_or_else(|| format!("a {quote} is never closed"))? {
            '\\' if quote == '"' => word.push(text.next_if(|next| matches!(next, '"' | '\\')).unwrap_or('\\')),
            symbol if symbol == quote => return Ok(()),
            symbol => word.push(symbol),
        }
    }
}
