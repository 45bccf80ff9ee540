//! `split-file`: writes out the parts of a file that start with `;--- NAME` or `//--- NAME`.

use std::fs;
use std::io;
use std::path::{Component, Path};

use crate::Source;

/// With `keeps_line_numbers`, each part starts with as many empty lines as precede it.
pub(super) fn split(bytes: &[u8], folder: &Path, keeps_line_numbers: bool) -> io::Result<()> {
    let mut parts: Vec<(&str, String)> = Vec::new();
    let source = Source::decode("", bytes);
    for (index, line) in source.text().split_inclusive('\n').enumerate() {
        let Some(name) = part_name(line) else {
            if let Some((_, text)) = parts.last_mut() {
                text.push_str(line);
            }
            continue;
        };
        let refuse = |cause| Err(io::Error::other(format!("line {}: the part '{name}' {cause}", index + 1)));
        if name.is_empty() || !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return refuse("needs a name inside the output folder");
        }
        if parts.iter().any(|(earlier, _)| *earlier == name) {
            return refuse("occurs twice");
        }
        parts.push((name, "\n".repeat(if keeps_line_numbers { index + 1 } else { 0 })));
    }
    for (name, text) in parts {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn part_name(line: &str) -> Option<&str> {
    let after_comment = line.strip_prefix("//").or(line.get(1..))?;
    Some(after_comment.strip_prefix("--- ")?.trim())
}
