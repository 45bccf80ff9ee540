//! Prints the buffers with the spacing and line breaks of LLVM's YAML writer, which CHECK lines depend on.

use std::fmt::{self, Display, Formatter};

use super::{Entry, Pipeline};

/// A list continues on a new line once it has passed this column.
const WRAP_COLUMN: usize = 70;

impl Display for Pipeline {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "---\nShaders:")?;
        field(f, "  - ", "Stage:", "Compute")?;
        field(f, "    ", "Entry:", scalar(self.launch.entry.as_deref().unwrap_or_default()))?;
        writeln!(f, "Buffers:")?;
        self.entries.iter().try_for_each(|entry| self.write_entry(f, entry))?;
        writeln!(f, "...")
    }
}

impl Pipeline {
    fn write_entry(&self, f: &mut Formatter<'_>, entry: &Entry) -> fmt::Result {
        let buffers = &self.launch.buffers[entry.buffers.clone()];
        field(f, "  - ", "Name:", scalar(&entry.name))?;
        field(f, "    ", "Format:", format_args!("{:?}", entry.format))?;
        for (key, value, default) in
            [("Channels:", entry.channels, 1), ("Stride:", entry.stride, 0), ("ArraySize:", buffers.len() as u32, 1)]
        {
            if value != default {
                field(f, "    ", key, value)?;
            }
        }
        let numbers = |index: usize| entry.format.numbers(&buffers[index].bytes).map(|bits| entry.format.show(bits));
        if let [buffer] = buffers {
            if entry.has_counter {
                field(f, "    ", "Counter:", buffer.counter)?;
            }
            list(f, "    Data:            ", numbers(0))?;
        } else {
            if entry.has_counter {
                list(f, "    Counters:        ", buffers.iter().map(|buffer| buffer.counter.to_string()))?;
            }
            writeln!(f, "    Data:")?;
            (0..buffers.len()).try_for_each(|index| list(f, "      - ", numbers(index)))?;
        }
        writeln!(f, "    OutputProps:")?;
        field(f, "      ", "Height:", entry.output_props.height)?;
        field(f, "      ", "Width:", entry.output_props.width)?;
        field(f, "      ", "Depth:", entry.output_props.depth)
    }
}

fn field(f: &mut Formatter<'_>, indent: &str, key: &str, value: impl Display) -> fmt::Result {
    writeln!(f, "{indent}{key:<17}{value}")
}

/// A name, quoted unless it is an identifier.
fn scalar(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word {
        return name.to_owned();
    }
    let escaped = name.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn list(f: &mut Formatter<'_>, lead: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    write!(f, "{lead}[ ")?;
    let indent = lead.len() + 2;
    let mut column = indent;
    for (index, item) in items.enumerate() {
        if index > 0 {
            f.write_str(", ")?;
            column += 2;
        }
        if column > WRAP_COLUMN {
            write!(f, "\n{:indent$}", "")?;
            column = indent;
        }
        f.write_str(&item)?;
        column += item.len();
    }
    writeln!(f, " ]")
}
