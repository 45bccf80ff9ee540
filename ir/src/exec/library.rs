//! The intrinsics that have effects, and the part of the C library that test programs use.

use super::code::Call;
use super::fault::Trap;
use super::hash;
use super::machine::{Lane, Machine};
use super::memory::{Role, Target};
use super::printf::{self, Field, Piece};
use super::trace::Seen;
use crate::effects::Intrinsic;
use crate::eval::{Kind, Scalar, intrinsic_stem};
use crate::generics::Reserved;

#[derive(Clone, Copy, PartialEq, Debug)]
#[rustfmt::skip]
pub(super) enum Library {
    Nothing, True, False, Assume, Lifetime, StackSave, StackRestore, MaskedLoad, MaskedStore,
    Memmove, Memset, Memcmp, Strlen, Strcmp, Malloc, Calloc, Realloc, Free, Printf, Puts, Putchar, Exit, Abort,
    Generic(Reserved),
}

impl Library {
    pub(super) fn named(name: &str) -> Option<Library> {
        use Library::*;
        Some(match (Intrinsic::from_name(name), intrinsic_stem(name), name) {
            (Some(Intrinsic::Memcpy | Intrinsic::Memmove), ..) | (.., "memcpy" | "memmove") => Memmove,
            (Some(Intrinsic::Memset), ..) | (.., "memset") => Memset,
            (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), ..) => Lifetime,
            (_, Some("assume"), _) => Assume,
            (Some(Intrinsic::Hint), ..) | (.., "dx.noop" | "fflush") => Nothing,
            (_, Some("donothing" | "sideeffect" | "prefetch" | "invariant.start" | "invariant.end"), _) => Nothing,
            (_, Some("is.constant"), _) => False,
            (_, Some("stacksave"), _) => StackSave,
            (_, Some("stackrestore"), _) => StackRestore,
            (_, Some("masked.load"), _) => MaskedLoad,
            (_, Some("masked.store"), _) => MaskedStore,
            (_, Some("trap" | "ubsantrap"), _) | (.., "abort") => Abort,
            // DXC guards a `break` with it, so that the work before the `break` stays in the loop.
            (.., "dx.break") => True,
            (.., "memcmp" | "bcmp") => Memcmp,
            (.., "strlen") => Strlen,
            (.., "strcmp") => Strcmp,
            (.., "malloc" | "_Znwm" | "_Znam") => Malloc,
            (.., "calloc") => Calloc,
            (.., "realloc") => Realloc,
            (.., "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm") => Free,
            (.., "printf") => Printf,
            (.., "puts") => Puts,
            (.., "putchar") => Putchar,
            (.., "exit") => Exit,
            _ => Generic(Reserved::from_name(name)?),
        })
    }
}

const BYTE: Kind = Kind::Int(8);

impl<'a> Machine<'a> {
    pub(super) fn library(&mut self, lane: &mut Lane<'a>, call: &Call, function: Library) -> Result<(), Trap> {
        use Library::*;
        let first = lane.argument(call, 0);
        let result = match function {
            Nothing | False => Scalar::ZERO,
            True => Scalar::new(1),
            Generic(function) => self.reserved(lane, call, function),
            Assume if self.number(lane, call, 0)? == 0 => {
                return Err(Trap::undefined("an assumption that does not hold"));
            }
            Assume => Scalar::ZERO,
            Lifetime => {
                let pointer = lane.argument(call, call.arguments.len().saturating_sub(1));
                if let Some(Target::Inside { object, offset: 0, .. }) =
                    self.memory.target(pointer).filter(|_| pointer.is_defined())
                    && object.key == 0
                {
                    let size = if call.arguments.len() > 1 { first.bits.min(object.size) } else { object.size };
                    self.memory.fill(pointer, Scalar::undef(BYTE), size)?;
                }
                Scalar::ZERO
            }
            StackSave => Scalar::new(self.memory.private.mark().into()),
            StackRestore => {
                self.memory.private.release((first.bits as u32).max(self.program.private.mark()));
                Scalar::ZERO
            }
            MaskedLoad | MaskedStore => return self.masked_access(lane, call, function == MaskedStore),
            Memmove | Memset => {
                let size = self.number(lane, call, 2)?;
                let to = if size == 0 { first } else { self.pointer(lane, call, 0)? };
                match function {
                    _ if size == 0 => {}
                    Memset => self.memory.fill(to, lane.argument(call, 1), size)?,
                    _ => {
                        let from = self.pointer(lane, call, 1)?;
                        self.memory.copy(to, from, size)?;
                    }
                }
                to
            }
            Memcmp | Strcmp => {
                let size = if function == Memcmp { self.number(lane, call, 2)? } else { u64::MAX };
                let mut difference = 0;
                for skip in 0..size {
                    let (a, b) = (self.byte(first, skip)?, self.byte(lane.argument(call, 1), skip)?);
                    difference = i64::from(a) - i64::from(b);
                    if difference != 0 || function == Strcmp && a == 0 {
                        break;
                    }
                }
                Scalar::new(difference as u64)
            }
            Strlen => Scalar::new(self.string(first, None)?.len() as u64),
            Malloc | Calloc | Realloc => self.allocate(lane, call, function)?,
            Free => self.memory.free(first).map(|()| Scalar::ZERO)?,
            Printf => return self.printf(lane, call),
            Puts => {
                let text = [self.string(first, None)?, b"\n".into()].concat();
                self.print(lane, call, &text, Vec::new())?;
                Scalar::new(text.len() as u64)
            }
            Putchar => {
                let character = self.number(lane, call, 0)? as u8;
                self.print(lane, call, &[character], Vec::new())?;
                Scalar::new(character.into())
            }
            Abort if self.output.is_some() => return Err(Trap::failed("the program aborted")),
            Exit | Abort => {
                lane.note(call, call.key, vec![Seen { kind: Kind::I32, value: first }]);
                lane.result = self.output.iter().map(|_| first).collect();
                lane.end();
                return Ok(());
            }
        };
        lane.set_result(call, 0, result);
        Ok(())
    }

    fn allocate(&mut self, lane: &Lane<'a>, call: &Call, function: Library) -> Result<Scalar, Trap> {
        let size = match function {
            Library::Calloc => self.number(lane, call, 0)?.saturating_mul(self.number(lane, call, 1)?),
            _ => self.number(lane, call, usize::from(function == Library::Realloc))?,
        };
        let new = self.memory.shared.allocate(size, 16, Role::Heap, 0)?;
        self.memory.bulk_work += size / 64;
        let old = lane.argument(call, 0);
        match (function, self.memory.target(old)) {
            (Library::Calloc, _) => self.memory.fill(new, Scalar::ZERO, size)?,
            (Library::Realloc, Some(Target::Inside { object, .. })) => {
                self.memory.copy(new, old, size.min(object.size))?;
                self.memory.free(old)?;
            }
            _ => {}
        }
        Ok(new)
    }

    fn masked_access(&mut self, lane: &mut Lane<'a>, call: &Call, is_store: bool) -> Result<(), Trap> {
        // Older releases pass an alignment after the pointer, so the mask is found from the end.
        let (pointer, values, mask) = match &call.arguments[..] {
            [values, pointer, .., mask] if is_store => (pointer, values, mask),
            [pointer, .., mask, values] if !is_store => (pointer, values, mask),
            _ => return Err(Trap::unsupported("a masked access with these arguments")),
        };
        let pointer = lane.register(pointer.start as usize);
        for (index, (leaf, (flag, _))) in values.leaves.iter().zip(mask.scalars()).enumerate() {
            let (value, skip) = (lane.register(values.start as usize + index), leaf.bit_offset / 8);
            match (self.settle(lane.register(flag), "a masked access whose mask is")?.bits != 0, is_store) {
                (true, _) if leaf.is_packed => {
                    return Err(Trap::unsupported("a masked access to lanes that share bytes"));
                }
                (true, true) => self.memory.store(pointer, skip, leaf.kind, value)?,
                (true, false) => lane.set_result(call, index, self.memory.load(pointer, skip, leaf.kind)?),
                (false, _) => lane.set_result(call, index, value),
            }
        }
        Ok(())
    }

    fn byte(&mut self, pointer: Scalar, skip: u64) -> Result<u8, Trap> {
        const LONGEST_SEEDED: u64 = 4096;
        if skip > LONGEST_SEEDED
            && !matches!(self.memory.target(pointer), Some(Target::Inside { object, .. }) if object.role != Role::Declared)
        {
            return Err(Trap::limit(format!("a seeded string of over {LONGEST_SEEDED} bytes")));
        }
        self.memory.bulk_work += 1;
        let byte = self.memory.load(pointer, skip, BYTE)?;
        Ok(self.settle(byte, "a string with a byte that is")?.bits as u8)
    }

    fn string(&mut self, pointer: Scalar, longest: Option<usize>) -> Result<Vec<u8>, Trap> {
        (0..longest.unwrap_or(usize::MAX) as u64)
            .map(|skip| self.byte(pointer, skip))
            .take_while(|byte| !matches!(byte, Ok(0)))
            .collect()
    }

    /// In a compared run the numbers stay apart from the text, so that they are compared as numbers.
    fn printf(&mut self, lane: &mut Lane<'a>, call: &Call) -> Result<(), Trap> {
        let format = self.string(lane.argument(call, 0), None)?;
        let (mut text, mut numbers) = (Vec::new(), Vec::new());
        let mut arguments = call.arguments.iter().skip(1).flat_map(|argument| argument.scalars());
        let mut next = || {
            let (register, kind) =
                arguments.next().ok_or_else(|| Trap::undefined("a printf with too few arguments"))?;
            Ok::<_, Trap>((lane.register(register), kind))
        };
        for piece in printf::pieces(&format).map_err(Trap::unsupported)? {
            let mut conversion = match piece {
                Piece::Conversion(conversion) => conversion,
                Piece::Text(plain) => {
                    text.extend(plain);
                    continue;
                }
            };
            for field in [&mut conversion.width, &mut conversion.precision] {
                if *field == Field::FromArgument {
                    *field = Field::Given(Kind::I32.signed(next()?.0.bits));
                }
            }
            conversion.check().map_err(Trap::limit)?;
            let (value, kind) = next()?;
            if conversion.letter == b's' {
                conversion.write_text(&self.string(value, conversion.precision())?, &mut text);
            } else if self.output.is_none() {
                text.extend([b'%', conversion.letter]);
                numbers.push(self.seen(kind, value));
            } else if conversion.takes_float() != (kind == Kind::Double) {
                return Err(Trap::undefined(format!(
                    "a printf whose `%{}` has an argument of another type",
                    conversion.letter as char
                )));
            } else {
                conversion.write_number(self.settle(value, "printing a value that is")?.bits, kind, &mut text);
            }
        }
        self.print(lane, call, &text, numbers)?;
        lane.set_result(call, 0, Scalar::new(text.len() as u64));
        Ok(())
    }

    fn print(&mut self, lane: &mut Lane<'a>, call: &Call, text: &[u8], mut numbers: Vec<Seen>) -> Result<(), Trap> {
        self.memory.bulk_work += 16 + text.len() as u64;
        match &mut self.output {
            Some(output) => {
                output.write_all(text).map_err(|cause| Trap::failed(format!("cannot write the output: {cause}")))
            }
            None => {
                numbers.push(Seen { kind: Kind::Pointer(64), value: Scalar::new(hash::of_name(text)) });
                lane.note(call, hash::of_name("print"), numbers);
                Ok(())
            }
        }
    }
}
