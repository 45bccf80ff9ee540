//! Raw buffer accesses before shader model 6.3, which has no 64-bit elements, and before 6.2, which has only the
//! operations of typed buffers.

use waveopt_ir::dxil::{DxOp, Target, op_args, overload_of};
use waveopt_ir::{BinaryOp, Builder, Editor, Inst, Type, Value};

use super::operations::replace_fields;

/// The place that an access starts at.
#[derive(Clone, Copy)]
struct Access {
    target: Target,
    handle: Value,
    index: Value,
    /// `undef` for a byte-address buffer, whose index counts bytes.
    offset: Value,
    align: u64,
}

/// Replaces a `RawBufferLoad` or `RawBufferStore`, or changes nothing and gives `None`.
pub(super) fn lower(ed: &mut Editor<'_>, call: Inst, op: DxOp, target: Target) -> Option<()> {
    let (cx, args, element) = (ed.cx, op_args(ed, call).to_vec(), overload_of(ed.cx, ed, call, op));
    let (mask, align) = (cx.as_uint(args[args.len() - 2])? & 15, cx.as_uint(args[args.len() - 1])?);
    let access = Access { target, handle: args[0], index: args[1], offset: args[2], align };
    let is_wide = matches!(element, Type::I64 | Type::DOUBLE);
    // Two wide elements fill one access, so the two halves of the mask are two accesses.
    let doubled = |half: u64| [0, 0b0011, 0b1100, 0b1111][(mask >> (2 * half) & 3) as usize];
    match op {
        DxOp::RawBufferLoad if is_wide => {
            let mut loads = [None; 2];
            return replace_fields(ed, call, |b, field| {
                let mut load = |b: &mut Builder<'_, '_>, half: u64| {
                    let mask = if doubled(half) > 3 { 15 } else { 3 };
                    *loads[half as usize].get_or_insert_with(|| access.advanced(b, 16 * half).load(b, Type::I32, mask))
                };
                if field == 4 {
                    let last = load(b, u64::from(mask > 3));
                    return b.extract_value(last, &[4]).into();
                }
                let words = load(b, u64::from(field / 2));
                let [low, high] = [0, 1].map(|word| b.extract_value(words, &[field % 2 * 2 + word]).into());
                join(b, element, low, high)
            });
        }
        DxOp::RawBufferLoad => {
            let load = access.load(&mut ed.before(call), element, mask);
            ed.take_name(load, call);
            ed.replace_all_uses(call, load);
        }
        _ if is_wide => {
            let b = &mut ed.before(call);
            for half in (0..2).filter(|&half| doubled(half) != 0) {
                let words = [2 * half, 2 * half + 1].map(|lane| match mask >> lane & 1 {
                    0 => [cx.const_undef(Type::I32).into(); 2],
                    _ => split(b, args[3 + lane as usize]),
                });
                access.advanced(b, 16 * half).store(b, words.as_flattened(), doubled(half));
            }
        }
        _ => access.store(&mut ed.before(call), &args[3..7], mask),
    }
    ed.erase(call);
    Some(())
}

impl Access {
    fn advanced(mut self, b: &mut Builder<'_, '_>, bytes: u64) -> Access {
        let cx = b.editor.cx;
        if bytes != 0 {
            let place = if cx.is_undefined(self.offset) { &mut self.index } else { &mut self.offset };
            *place = match cx.as_uint(*place) {
                Some(start) => cx.const_i32((start + bytes) as u32).into(),
                None => b.binary(BinaryOp::Add, *place, cx.const_i32(bytes as u32)).into(),
            };
            self.align = self.align.min(bytes);
        }
        self
    }

    fn mask_and_align(self, b: &Builder<'_, '_>, mask: u64) -> [Value; 2] {
        [b.editor.cx.const_int(Type::I8, mask.into()).into(), b.editor.cx.const_i32(self.align as u32).into()]
    }

    fn load(self, b: &mut Builder<'_, '_>, element: Type, mask: u64) -> Inst {
        let op = if self.target.has_op(DxOp::RawBufferLoad) { DxOp::RawBufferLoad } else { DxOp::BufferLoad };
        let args = [&[self.handle, self.index, self.offset][..], &self.mask_and_align(b, mask)].concat();
        b.dx_op(op, element, &args[..op.info().params.len()])
    }

    fn store(self, b: &mut Builder<'_, '_>, values: &[Value], mask: u64) {
        let op = if self.target.has_op(DxOp::RawBufferStore) { DxOp::RawBufferStore } else { DxOp::BufferStore };
        let args = [&[self.handle, self.index, self.offset][..], values, &self.mask_and_align(b, mask)].concat();
        b.dx_op(op, b.editor.ty(values[0]), &args[..op.info().params.len()]);
    }
}

fn join(b: &mut Builder<'_, '_>, element: Type, low: Value, high: Value) -> Value {
    if element == Type::DOUBLE {
        return b.dx_op(DxOp::MakeDouble, element, &[low, high]).into();
    }
    let [low, high] = [low, high].map(|word| b.resize(word, element, false));
    let high = b.binary(BinaryOp::Shl, high, b.editor.cx.const_int(element, 32));
    b.binary(BinaryOp::Or, low, high).into()
}

fn split(b: &mut Builder<'_, '_>, wide: Value) -> [Value; 2] {
    if b.editor.ty(wide) == Type::DOUBLE {
        let words = b.dx_op(DxOp::SplitDouble, Type::DOUBLE, &[wide]);
        return [0, 1].map(|word| b.extract_value(words, &[word]).into());
    }
    let high = b.binary(BinaryOp::LShr, wide, b.editor.cx.const_int(Type::I64, 32));
    [wide, high.into()].map(|word| b.resize(word, Type::I32, false))
}
