//! Replaces a file's generated lines with new ones.

use indexmap::IndexSet;

use super::edit::LineEditor;
use super::naming::variable_names;
use super::ownership::{Existing, MARKER, checksum};
use super::plan::Placed;

/// FileCheck refuses a prefix that has no directive, so one that needs none forbids this.
const PLACEHOLDER: &str = "(nothing is particular to this prefix)";

struct NewLine<'p> {
    above: Option<usize>,
    prefix: &'p str,
    name: String,
    pattern: String,
}

/// Removes the directives of every prefix that is not `kept`, and adds `placed`, which has the `written` ones.
pub(super) fn rewrite(
    mut editor: LineEditor,
    existing: &Existing,
    kept: &IndexSet<String>,
    written: &IndexSet<&str>,
    placed: &[Placed],
) -> Vec<u8> {
    let leader = existing.leader;
    for directive in existing.directives.iter().filter(|directive| !kept.contains(directive.prefix)) {
        editor.remove_comment(directive.line - 1, leader, directive.name);
    }
    if let Some(index) = existing.marker {
        editor.remove(index);
    }

    // When every line is added at the end, the line numbers in the output stay true.
    let top = placed.iter().any(|placed| placed.above.is_some()).then_some(0);
    let lines = new_lines(existing, written, placed, top);
    let entry = |&prefix: &&str| {
        let own = lines.iter().filter(|line| line.prefix == prefix);
        format!(" {prefix}={}", checksum(own.map(|line| (line.name.as_str(), line.pattern.as_str()))))
    };
    let untouched = existing.generated.iter().filter(|(prefix, _)| kept.contains(*prefix));
    let entries: String =
        written.iter().map(entry).chain(untouched.map(|(prefix, sum)| format!(" {prefix}={sum}"))).collect();
    editor.add_above(top, &format!("{leader} {MARKER}{entries}"));
    for NewLine { above, prefix, name, pattern } in lines {
        let width = prefix.len() + "-LABEL:".len();
        editor.add_above(above, &format!("{leader} {:width$} {pattern}", name + ":"));
    }
    editor.finish()
}

fn new_lines<'p>(
    existing: &Existing,
    written: &IndexSet<&'p str>,
    placed: &[Placed<'p>],
    top: Option<usize>,
) -> Vec<NewLine<'p>> {
    let (mut lines, mut names) = (Vec::new(), Vec::new());
    for &prefix in written {
        let blocks: Vec<_> =
            placed.iter().filter(|placed| placed.prefix == prefix).map(|placed| placed.block).collect();
        if blocks.is_empty() {
            lines.push(NewLine { above: top, prefix, name: format!("{prefix}-NOT"), pattern: PLACEHOLDER.into() });
        }
        names.push(variable_names(&blocks, prefix, existing).into_iter());
    }
    for &Placed { prefix, block, above } in placed {
        let names = written.get_index_of(prefix).and_then(|index| names[index].next()).unwrap_or_default();
        lines.extend(block.lines.iter().map(|line| NewLine {
            above,
            prefix,
            name: format!("{prefix}{}", line.suffix),
            pattern: line.pattern(|value| &names[value]),
        }));
    }
    lines
}
