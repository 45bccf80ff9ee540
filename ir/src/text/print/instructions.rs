//! Blocks and instructions.

use super::survey::Outline;
use super::{Code, Printer};
use crate::{Access, Block, Flags, Inst, InstData, Module, Op, Signature, Type, Value};

/// Where the comment after a label starts.
const COMMENT_COLUMN: usize = 50;
/// What starts the later lines of `invoke` and `landingpad`.
const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    /// One segment of a function. The first has its header, the last its closing brace.
    pub(super) fn segment(&mut self, module: &Module, outline: &Outline, segment: usize) {
        let code = module.body(outline.function).map(|body| Code { body, locals: &outline.locals });
        if segment == 0 {
            self.function_header(outline.function, code);
        }
        let Some(code @ Code { body, .. }) = code else { return self.text("\n") };
        let (first, end) = (segment.checked_sub(1).map(|cut| outline.cuts[cut]), outline.cuts.get(segment).copied());
        let mut block = first.map(|inst| body.block_of(inst)).or_else(|| body.blocks().next());
        let mut next = first;
        while let Some(current) = block {
            next = next.or(body.first_inst(current));
            if next == body.first_inst(current) && (next != end || end.is_none()) {
                self.label(code, current);
            }
            while let Some(inst) = next {
                if next == end {
                    return;
                }
                self.text(if matches!(body.op(inst), Op::DebugRecord(_)) { "    " } else { "  " });
                self.instruction(code, inst);
                self.instruction_metadata(body.inst(inst));
                self.text("\n");
                next = body.next_inst(inst);
            }
            block = body.next_block(current);
        }
        self.text("}\n");
    }

    fn label(&mut self, code: Code<'_>, block: Block) {
        let (body, is_entry) = (code.body, block == code.body.entry());
        let has_name = !body.name(block).is_empty();
        let mut line_start = self.out.len() + 1;
        if has_name || self.current && !is_entry {
            self.local(code, "\n", block.into());
            self.text(":");
        } else if !is_entry && body.is_used(block) {
            self.local(code, "\n; <label>:", block.into());
        } else {
            line_start -= 1;
        }
        if !is_entry {
            self.out.resize((line_start + COMMENT_COLUMN).max(self.out.len() + 1), b' ');
            self.text(if body.is_used(block) { "; preds = " } else { "; No predecessors!" });
            self.list(body.predecessors(block), |this, predecessor| this.value(code, predecessor.into()));
        }
        self.text("\n");
    }

    #[inline]
    fn instruction_metadata(&mut self, data: &InstData) {
        if let Some(location) = data.location.filter(|_| !matches!(data.op, Op::DebugRecord(_))) {
            self.text(", !dbg ");
            self.node(location);
        }
        self.attachments(", ", data.attachments);
    }

    #[inline]
    fn typed_list(&mut self, code: Code<'_>, values: &[Value]) {
        self.list(values, |this, &value| this.typed(code, value));
    }

    fn bracketed(&mut self, code: Code<'_>, before: &str, values: &[Value]) {
        self.text(before);
        self.text("[");
        self.typed_list(code, values);
        self.text("]");
    }

    pub(super) fn instruction(&mut self, code: Code<'_>, inst: Inst) {
        let (&InstData { op, ty, flags, .. }, operands) = (code.body.inst(inst), code.body.operands(inst));
        if ty != Type::VOID {
            self.local(code, "%", inst.into());
            self.text(" = ");
        }
        if let Some(signature) = op.signature() {
            return self.call(code, inst, signature);
        }
        self.operation(op, flags);
        match (op, operands) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.text(" ");
                self.typed(code, left);
                self.text(", ");
                self.value(code, right);
            }
            (Op::Load(_), _) => self.type_and_operands(code, ty, operands),
            (Op::Gep(source), _) => self.type_and_operands(code, source, operands),
            (Op::Alloca { allocated, align }, _) => {
                self.type_and_operands(code, allocated, operands);
                self.alignment(", ", align);
                self.address_space(", ", self.cx.address_space(ty).unwrap_or(0), "");
            }
            (Op::Phi, _) => {
                self.type_and_operands(code, ty, &[]);
                self.text(" ");
                self.list(operands.chunks(2), |this, pair| {
                    this.text("[ ");
                    this.list(pair, |this, &value| this.value(code, value));
                    this.text(" ]");
                });
            }
            (Op::Ret, []) => self.text(" void"),
            (Op::ShuffleVector, &[left, right, mask]) if let Some(mask) = mask.as_const() => {
                self.text(" ");
                self.typed_list(code, &[left, right]);
                self.text(", ");
                self.ty(self.cx.const_type(mask));
                self.text(" ");
                self.lane_by_lane(mask);
            }
            (Op::Switch, [value, default, cases @ ..]) => {
                self.text(" ");
                self.typed_list(code, &[*value, *default]);
                self.text(" [");
                for case in cases.chunks(2) {
                    self.text("\n    ");
                    self.typed_list(code, case);
                }
                self.text("\n  ]");
            }
            (Op::DebugRecord(_), _) => {
                self.text("(");
                self.metadata_operands(code, inst, "");
                self.text(", ");
                self.metadata(code.body.inst(inst).location.into(), "!");
                self.text(")");
            }
            (Op::IndirectBr | Op::VaArg | Op::CatchSwitch | Op::CatchPad | Op::CleanupPad, [first, rest @ ..])
            | (Op::CatchRet | Op::CleanupRet, [first, rest @ ..]) => self.rare(code, inst, *first, rest),
            (Op::LandingPad, _) => self.landing_pad(code, inst),
            _ => {
                self.text_if(!operands.is_empty(), " ");
                self.typed_list(code, operands);
                self.immediates(op, ty);
            }
        }
        if let Some(access) = op.access() {
            self.access(op, access);
        }
    }

    #[inline]
    fn type_and_operands(&mut self, code: Code<'_>, ty: Type, operands: &[Value]) {
        self.text(" ");
        self.ty(ty);
        self.text_if(!operands.is_empty(), ", ");
        self.typed_list(code, operands);
    }

    #[inline]
    fn access(&mut self, op: Op, access: Access) {
        match self.cx.sync_scope_name(access.scope) {
            Some(scope) if !self.current && self.cx.str(scope) == "singlethread" => self.text(" singlethread"),
            Some(scope) => {
                self.text(" syncscope(");
                self.quoted(scope);
                self.text(")");
            }
            None => {}
        }
        access.ordering.into_iter().for_each(|ordering| self.spaced(ordering.keyword()));
        if let Op::CmpXchg(_, failure) = op {
            self.spaced(failure.keyword());
        }
        self.alignment(", ", access.align);
    }

    fn landing_pad(&mut self, code: Code<'_>, inst: Inst) {
        let data = code.body.inst(inst);
        self.type_and_operands(code, data.ty, &[]);
        if data.flags.contains(Flags::CLEANUP) {
            self.text(CONTINUATION);
            self.text("cleanup");
        }
        for &clause in code.body.operands(inst) {
            self.text(CONTINUATION);
            self.text(if self.cx.as_array(code.body.value_type(self.cx, clause)).is_some() {
                "filter "
            } else {
                "catch "
            });
            self.typed(code, clause);
        }
    }

    fn rare(&mut self, code: Code<'_>, inst: Inst, first: Value, rest: &[Value]) {
        let InstData { op, ty, flags, .. } = *code.body.inst(inst);
        if matches!(op, Op::IndirectBr | Op::VaArg) {
            self.text(" ");
            self.typed(code, first);
            self.text(",");
            return if op == Op::VaArg {
                self.type_and_operands(code, ty, &[])
            } else {
                self.bracketed(code, " ", rest)
            };
        }
        self.text(if matches!(op, Op::CatchRet | Op::CleanupRet) { " from " } else { " within " });
        self.value(code, first);
        let unwinds = match op {
            Op::CatchPad | Op::CleanupPad => return self.bracketed(code, " ", rest),
            Op::CatchSwitch => {
                let to_block = usize::from(!flags.contains(Flags::UNWINDS_TO_CALLER));
                let (handlers, unwinds) = rest.split_at(rest.len().saturating_sub(to_block));
                self.bracketed(code, " ", handlers);
                unwinds
            }
            _ => rest,
        };
        self.text(if op == Op::CatchRet { " to " } else { " unwind " });
        self.text_if(unwinds.is_empty(), "to caller");
        self.typed_list(code, unwinds);
    }

    fn call(&mut self, code: Code<'_>, inst: Inst, signature: Signature) {
        let (cx, body) = (self.cx, code.body);
        let (&InstData { op, flags, .. }, operands) = (body.inst(inst), body.operands(inst));
        let (function, signature) = (cx.signature_type(signature), cx.signature(signature));
        let attributes = cx.attr_list(signature.attributes);
        self.word((flags - Flags::FAST).keywords().next());
        self.operation(op, flags & Flags::FAST);
        self.before_result(signature.convention, signature.attributes);
        if self.current {
            self.address_space(" ", cx.address_space(body.value_type(cx, operands[0])).unwrap_or(0), "");
        }
        self.text(" ");
        self.ty(if function.variadic { signature.ty } else { function.result });
        self.text(" ");
        self.value(code, operands[0]);
        self.text("(");
        let args = body.call_args(cx, inst);
        if flags.contains(Flags::ARG_LIST) {
            self.metadata_operands(code, inst, "metadata ");
        } else {
            self.list(args.iter().enumerate(), |this, (index, &arg)| {
                let ty = body.value_type(cx, arg);
                this.text_if(ty != Type::METADATA && function.params.get(index) == Some(&Type::METADATA), "metadata ");
                this.ty(ty);
                this.attributes(attributes.param(index));
                this.text(" ");
                this.value(code, arg);
            });
        }
        let is_variadic =
            || cx.as_function(cx.global(body.function()).value_type).is_some_and(|caller| caller.variadic);
        self.ellipsis(flags.contains(Flags::MUST_TAIL) && is_variadic(), args.len());
        self.text(")");
        self.group(attributes.function);

        let mut rest = &operands[1 + args.len()..];
        self.text_if(!signature.bundles.is_empty(), " [ ");
        self.list(&signature.bundles, |this, &(tag, count)| {
            this.quoted(tag);
            this.text("(");
            this.typed_list(code, rest.split_off(..count as usize).unwrap_or_default());
            this.text(")");
        });
        self.text_if(!signature.bundles.is_empty(), " ]");
        if let [normal, others @ ..] = rest {
            self.text(CONTINUATION);
            self.text("to ");
            self.typed(code, *normal);
            if matches!(op, Op::CallBr(_)) {
                return self.bracketed(code, " ", others);
            }
            self.text(" unwind ");
            self.typed_list(code, others);
        }
    }

    /// The operands of a debug instruction, each after `prefix`, with an argument list gathered.
    fn metadata_operands(&mut self, code: Code<'_>, inst: Inst, prefix: &str) {
        let (operands, locations) = (code.body.operands(inst), code.body.debug_locations(self.cx, inst));
        let mut rest = &operands[locations.start..];
        if code.body.inst(inst).flags.contains(Flags::ARG_LIST) {
            self.text(prefix);
            self.text("!DIArgList(");
            self.typed_list(code, rest.split_off(..locations.len()).unwrap_or_default());
            self.text("), ");
        }
        self.list(rest, |this, &operand| {
            this.text(prefix);
            if this.cx.as_metadata(operand).is_some() { this.value(code, operand) } else { this.typed(code, operand) }
        });
    }
}
