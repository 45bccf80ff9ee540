//! Conditions on features: `llvm && !(system-windows || dxil-1-{{[0-5]}})`.

use std::collections::BTreeMap;

use crate::posix::Regex;

const MAX_DEPTH: usize = 100;

/// Evaluates conditions, and remembers the names in them that are no feature.
pub(super) struct Conditions<'c> {
    features: &'c BTreeMap<String, bool>,
    pub unknown: Vec<String>,
}

impl<'c> Conditions<'c> {
    pub fn new(features: &'c BTreeMap<String, bool>) -> Self {
        Conditions { features, unknown: Vec::new() }
    }

    pub fn holds(&mut self, mut text: &str) -> Result<bool, String> {
        let holds = self.any(&mut text, 0)?;
        if text.is_empty() { Ok(holds) } else { Err(format!("expected '&&' or '||' before '{text}'")) }
    }

    fn any(&mut self, text: &mut &str, depth: usize) -> Result<bool, String> {
        let mut any = false;
        loop {
            let mut all = self.operand(text, depth)?;
            while eat(text, "&&") {
                all &= self.operand(text, depth)?;
            }
            any |= all;
            if !eat(text, "||") {
                return Ok(any);
            }
        }
    }

    fn operand(&mut self, text: &mut &str, depth: usize) -> Result<bool, String> {
        if depth == MAX_DEPTH {
            return Err("the condition nests more than 100 deep".into());
        }
        if eat(text, "!") {
            return Ok(!self.operand(text, depth + 1)?);
        }
        if eat(text, "(") {
            let holds = self.any(text, depth + 1)?;
            return if eat(text, ")") { Ok(holds) } else { Err("a '(' is never closed".into()) };
        }
        self.feature(text)
    }

    fn feature(&mut self, text: &mut &str) -> Result<bool, String> {
        let (start, mut regex) = (*text, String::new());
        loop {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-+=._".contains(c));
            regex += &text[..text.len() - rest.len()].replace('.', "\\.").replace('+', "\\+");
            *text = rest;
            let Some((block, rest)) = rest.strip_prefix("{{").and_then(|block| block.split_once("}}")) else { break };
            regex += &format!("({block})");
            *text = rest;
        }
        match &start[..start.len() - text.len()] {
            "" => Err(format!("expected a feature at '{start}'")),
            "true" => Ok(true),
            "false" => Ok(false),
            name if name.contains('{') => {
                let regex = Regex::new(&format!("^{regex}$")).map_err(|cause| format!("invalid regex: {cause}"))?;
                Ok(self.features.iter().any(|(feature, &is_present)| is_present && regex.occurs_in(feature)))
            }
            name => Ok(self.features.get(name).copied().unwrap_or_else(|| {
                self.unknown.push(name.to_owned());
                false
            })),
        }
    }
}

fn eat(text: &mut &str, symbol: &str) -> bool {
    *text = text.trim_start();
    text.strip_prefix(symbol).map(|rest| *text = rest).is_some()
}
