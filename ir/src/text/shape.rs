//! The shape of a line: its text with each name, number, string and comment cut to the shortest of its kind.
//!
//! `%sum.1 = add i32 %12, 1000 ; why` has the shape `%a = add i0 %0, 0`. The grammar cannot tell a line from its
//! shape, so pest parses each shape once and the tree serves every line that has it. A module has a few hundred.

/// A line's shape, and where it was cut.
#[derive(Default)]
pub(super) struct Shape {
    pub text: Vec<u8>,
    pub cuts: Vec<Cut>,
}

/// From `position` of the shape on, the line lies `shift` further right.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub position: u32,
    pub shift: u32,
}

const NAME: u8 = 1;
const DIGIT: u8 = 2;
const HEX: u8 = 4;
const STARTS_CUT: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => NAME | DIGIT | HEX | STARTS_CUT,
            b'A'..=b'F' | b'H' | b'K' | b'L' | b'M' | b'R' => NAME | HEX,
            b'G'..=b'Z' | b'a'..=b'z' | b'.' | b'_' | b'$' | b'-' => NAME,
            b'%' | b'@' | b'"' | b';' | b'/' => STARTS_CUT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The end of the run of this class that starts at `from`.
#[inline]
fn run_end(line: &[u8], mut from: usize, class: u8) -> usize {
    while line.get(from).is_some_and(|&byte| CLASSES[usize::from(byte)] & class != 0) {
        from += 1;
    }
    from
}

/// The end of the name at `from`, and the character that stands for it.
#[inline]
fn name(line: &[u8], from: usize) -> (usize, u8) {
    let digits_end = run_end(line, from, DIGIT);
    let end = run_end(line, digits_end, NAME);
    (end, if end == digits_end { b'0' } else { b'a' })
}

impl Shape {
    /// Counts the cuts that lie before each of a rising series of positions of the shape.
    pub fn cut_counter(&self) -> impl FnMut(u32) -> usize {
        let mut passed = 0;
        move |position| {
            passed += self.cuts[passed..].iter().take_while(|cut| cut.position <= position).count();
            passed
        }
    }

    /// Takes the shape of a line. `None` for one with a block comment or an open string.
    #[inline(never)]
    pub fn read(&mut self, line: &[u8]) -> Option<()> {
        self.cuts.clear();
        if line.len() > self.text.capacity() {
            // Fresh zeros cost nothing until they are touched, and a huge string touches few.
            self.text = vec![0; line.len()];
        }
        self.text.resize(line.len(), 0);
        let text = &mut self.text[..line.len()];
        let (mut read, mut written) = (0, 0);
        let mut cut = |read: usize, written: usize| {
            self.cuts.push(Cut { position: written as u32, shift: (read - written) as u32 })
        };
        if let (end @ 1.., stand_in) = name(line, 0)
            && line.get(end) == Some(&b':')
        {
            (text[0], read, written) = (stand_in, end, 1);
            cut(read, written);
        }
        loop {
            let mut byte = 0;
            let copied = line[read..].iter().zip(&mut text[written..]).position(|(&from, to)| {
                (*to, byte) = (from, from);
                CLASSES[usize::from(from)] & STARTS_CUT != 0
            });
            let Some(copied) = copied else { break };
            (read, written) = (read + copied + 1, written + copied + 1);
            match byte {
                b'%' | b'@' => {
                    let (end, stand_in) = name(line, read);
                    if end == read {
                        continue;
                    }
                    text[written] = stand_in;
                    (read, written) = (end, written + 1);
                }
                b'"' => {
                    read += memchr::memchr(b'"', &line[read..])? + 1;
                    text[written] = b'"';
                    written += 1;
                }
                b';' => read += memchr::memchr(b'\n', &line[read..]).unwrap_or(line.len() - read),
                b'/' => return None,
                _ => {
                    text[written - 1] = b'0';
                    let hex_end =
                        if byte == b'0' && line.get(read) == Some(&b'x') { run_end(line, read + 1, HEX) } else { read };
                    read = if hex_end > read + 1 { hex_end } else { run_end(line, read, DIGIT) };
                }
            }
            cut(read, written);
        }
        self.text.truncate(written + line.len() - read);
        while self.text.pop_if(|last| *last == b';' || last.is_ascii_whitespace()).is_some() {}
        Some(())
    }
}
