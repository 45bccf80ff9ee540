//! Decides the numbers of values, metadata, attribute groups and types, in the order in which the peers meet them.

use smallvec::SmallVec;

use super::{PARALLEL_ITEMS, PIECE_ITEMS};
use crate::{
    Attachments, AttrList, AttrSet, AttrValue, Body, Const, ConstKind, Context, Dialect, Global, GlobalKind, HandleMap,
    IndexSet, Inst, Md, Module, Node, Op, Schema, Type, TypeKind, Value, ValueKind, parallel,
};

/// The numbers that the text gives to a function's unnamed values.
// Each is stored plus one: first the arguments, then the blocks, then the instructions.
#[derive(Default)]
pub struct Locals(Vec<u32>);

impl Locals {
    /// Numbers a body as it stands.
    pub fn of(body: &Body) -> Self {
        let mut locals = Self(vec![0; body.args().len() + body.block_capacity() + body.inst_capacity()]);
        let mut next = 0;
        let mut visit = |value: Value| {
            if body.name(value).is_empty() {
                next += 1;
                locals.0[Self::place(body, value)] = next;
            }
        };
        body.args().for_each(|arg| visit(arg.into()));
        for block in body.blocks() {
            visit(block.into());
            body.insts(block).filter(|&inst| body.inst(inst).ty != Type::VOID).for_each(|inst| visit(inst.into()));
        }
        locals
    }

    #[inline]
    fn place(body: &Body, value: Value) -> usize {
        match value.kind() {
            ValueKind::Inst(inst) => body.args().len() + body.block_capacity() + inst.index(),
            ValueKind::Block(block) => body.args().len() + block.index(),
            ValueKind::Arg(arg) => arg.index(),
            ValueKind::Const(_) => usize::MAX,
        }
    }

    /// `None` for a value that has a name.
    #[inline]
    pub fn number(&self, body: &Body, value: Value) -> Option<u32> {
        self.0.get(Self::place(body, value))?.checked_sub(1)
    }
}

/// A function, cut into segments that can be printed apart.
pub(super) struct Outline {
    pub function: Global,
    pub locals: Locals,
    /// The first instruction of each segment after the first.
    pub cuts: Vec<Inst>,
    instructions: usize,
}

impl Outline {
    pub fn segments(&self) -> usize {
        self.cuts.len() + 1
    }

    /// The work in each segment.
    pub fn weight(&self) -> usize {
        self.instructions / self.segments() + 3
    }
}

/// The numbers that hold across a module.
#[derive(Default)]
pub(super) struct Numbers {
    /// Each plus one.
    pub nodes: HandleMap<Node, u32>,
    pub node_order: Vec<Node>,
    /// Attributes that have no group are spelt out.
    pub groups: IndexSet<AttrSet>,
    pub numbered_types: IndexSet<Type>,
    /// The text of each block that a `blockaddress` names.
    pub addressed: rustc_hash::FxHashMap<(Global, crate::Block), String>,
}

#[derive(Default)]
pub(super) struct Survey {
    pub numbers: Numbers,
    pub named_types: Vec<Type>,
    /// Variables, aliases and ifuncs, each with whether it is the first of its kind.
    pub data: Vec<(Global, bool)>,
    pub outlines: Vec<Outline>,
    pub instructions: usize,
}

/// Something in which named types may hide.
#[derive(Clone, Copy)]
enum Holder {
    Type(Type),
    Const(Const),
    Node(Node),
    Attributes(AttrList),
}

/// What some functions mention, in order. Repeats are mostly left out.
#[derive(Default)]
struct Mentions {
    outlines: Vec<Outline>,
    nodes: Vec<Node>,
    groups: Vec<AttrSet>,
    holders: Vec<Holder>,
}

#[derive(Default)]
struct Seen {
    types: HandleMap<Type, bool>,
    constants: HandleMap<Const, bool>,
    nodes: HandleMap<Node, bool>,
    attributes: HandleMap<AttrList, bool>,
}

impl Seen {
    #[inline]
    fn is_new(&mut self, holder: Holder) -> bool {
        let seen = match holder {
            Holder::Type(ty) => &mut self.types[ty],
            Holder::Const(constant) => &mut self.constants[constant],
            Holder::Node(node) => &mut self.nodes[node],
            Holder::Attributes(list) => &mut self.attributes[list],
        };
        !std::mem::replace(seen, true)
    }
}

fn attached(cx: &Context, list: Attachments) -> impl Iterator<Item = Node> {
    cx.attachments(list).iter().map(|entry| entry.1)
}

impl Mentions {
    #[inline]
    fn hold(&mut self, seen: &mut Seen, holder: Holder) -> bool {
        let is_new = seen.is_new(holder);
        if is_new {
            self.holders.push(holder);
        }
        is_new
    }

    fn function(&mut self, module: &Module, function: Global, seen: &mut Seen) {
        let (cx, data) = (&module.cx, module.cx.global(function));
        self.nodes.extend(attached(cx, data.attachments));
        self.hold(seen, Holder::Type(data.value_type));
        self.holders.extend(data.function().map(|function| Holder::Attributes(function.attributes)));
        self.holders.extend(data.constants().map(Holder::Const));
        let mut outline = Outline { function, locals: Locals::default(), cuts: Vec::new(), instructions: 0 };
        if let Some(body) = module.body(function) {
            (outline.locals, outline.instructions) = (Locals::of(body), body.inst_count());
            for (index, inst) in body.all_insts().enumerate() {
                if index > 0 && index % PIECE_ITEMS == 0 {
                    outline.cuts.push(inst);
                }
                self.instruction(cx, body, inst, seen);
            }
        }
        self.outlines.push(outline);
    }

    #[inline]
    fn instruction(&mut self, cx: &Context, body: &Body, inst: Inst, seen: &mut Seen) {
        let data = body.inst(inst);
        self.hold(seen, Holder::Type(data.ty));
        for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()) {
            if self.hold(seen, Holder::Const(constant)) {
                self.nodes.extend(cx.as_metadata(constant).and_then(Md::as_node));
            }
        }
        if let Op::Gep(ty) | Op::Alloca { allocated: ty, .. } = data.op {
            self.hold(seen, Holder::Type(ty));
        } else if let Some(signature) = data.op.signature() {
            let list = cx.signature(signature).attributes;
            if seen.is_new(Holder::Attributes(list)) {
                self.holders.push(Holder::Attributes(list));
                self.groups.push(cx.attr_list(list).function);
            }
        }
        if data.location.is_some() && data.location != self.nodes.last().copied() {
            self.nodes.extend(data.location);
        }
        for node in attached(cx, data.attachments) {
            if self.hold(seen, Holder::Node(node)) {
                self.nodes.push(node);
            }
        }
    }
}

impl Survey {
    pub fn of_function(module: &Module, function: Global) -> (Outline, Numbers) {
        let mut mentions = Mentions::default();
        mentions.function(module, function, &mut Seen::default());
        let mut numbers = Numbers::default();
        // Only the nodes that the text names: what they lead to may be most of the module.
        for node in mentions.nodes.into_iter().filter(|&node| !is_inline(&module.cx, node)) {
            numbers.number_node(node);
        }
        (mentions.outlines.swap_remove(0), numbers)
    }

    pub fn of_module(module: &Module) -> Self {
        let cx = &module.cx;
        let mut survey = Self { instructions: module.inst_count(), ..Self::default() };
        let functions: Vec<Global> = cx.functions().collect();
        let weight = |&function: &Global| module.body(function).map_or(0, Body::inst_count) + 3;
        let runs = parallel::runs(&functions, PIECE_ITEMS, weight);
        let mut mentions =
            parallel::map_with(&runs, survey.instructions >= PARALLEL_ITEMS, Seen::default, |seen, run| {
                let mut mentions = Mentions::default();
                run.iter().for_each(|&function| mentions.function(module, function, seen));
                mentions
            });
        survey.outlines = mentions.iter_mut().flat_map(|run| std::mem::take(&mut run.outlines)).collect();

        let rank = |global: Global| match cx.global(global).kind {
            GlobalKind::Variable(_) => Some(0),
            GlobalKind::Alias(_) => Some(1),
            GlobalKind::IFunc(_) => Some(2),
            GlobalKind::Function(_) => None,
        };
        for kind in 0..3 {
            let of_kind = cx.globals().filter(|&global| rank(global) == Some(kind));
            survey.data.extend(of_kind.enumerate().map(|(index, global)| (global, index == 0)));
        }
        let data = || survey.data.iter().map(|entry| entry.0);
        let numbers = &mut survey.numbers;

        let of_variables = data().filter_map(|global| cx.global(global).variable()?.attributes);
        let of_calls = mentions.iter().flat_map(|run| run.groups.iter().copied());
        let groups = of_variables.chain(functions.iter().map(|&function| cx.attrs_of(function))).chain(of_calls);
        numbers.groups = groups.filter(|&set| set != AttrSet::EMPTY).collect();

        let named_nodes = || cx.named_metadata.values().flatten().copied();
        let of_variables = data().flat_map(|global| attached(cx, cx.global(global).attachments));
        let mut orders = OperandOrders::default();
        for root in of_variables.chain(named_nodes()).chain(mentions.iter().flat_map(|run| run.nodes.iter().copied())) {
            numbers.number_from(cx, root, &mut orders);
        }

        for body in module.bodies() {
            for &block in body.addressed_blocks() {
                numbers.addressed.insert((body.function(), block), super::operand_text(cx, body, block));
            }
        }

        if cx.interned_types().any(|ty| matches!(cx.kind(ty), TypeKind::Named { .. })) {
            let of_data = data().flat_map(|global| {
                std::iter::once(Holder::Type(cx.global(global).value_type))
                    .chain(cx.global(global).constants().map(Holder::Const))
            });
            let of_code = mentions.iter().flat_map(|run| run.holders.iter().copied());
            let nodes = named_nodes().chain(numbers.node_order.iter().copied()).map(Holder::Node);
            let (numbered, named) = named_types(cx, of_data.chain(of_code).chain(nodes), &mut orders)
                .into_iter()
                .partition::<Vec<_>, _>(|&ty| cx.struct_name(ty).is_none());
            (numbers.numbered_types, survey.named_types) = (numbered.into_iter().collect(), named);
        }
        survey
    }
}

/// Whether a node is printed where it is used, and so has no number.
pub(super) fn is_inline(cx: &Context, node: Node) -> bool {
    match cx.node_kind(node) {
        Some("") => true,
        Some("DIExpression") => cx.dialect == Dialect::Llvm,
        _ => false,
    }
}

/// For each schema, the order in which the peers store its fields, which is the order in which they number them.
#[derive(Default)]
struct OperandOrders(HandleMap<Schema, Option<SmallVec<[u16; 16]>>>);

impl OperandOrders {
    /// Calls `visit` on the operands of a node, last first, to fill a stack.
    #[inline]
    fn for_each_reversed(&mut self, cx: &Context, node: Node, mut visit: impl FnMut(Md)) {
        let data = cx.node(node);
        match data.schema.map(|schema| self.0[schema].get_or_insert_with(|| stored_order(cx, schema))) {
            Some(order) if !order.is_empty() => {
                order.iter().rev().for_each(|&index| visit(data.operands[usize::from(index)]))
            }
            _ => data.operands.iter().rev().copied().for_each(visit),
        }
    }
}

/// Empty where the fields are stored as they are printed.
fn stored_order(cx: &Context, schema: Schema) -> SmallVec<[u16; 16]> {
    let schema = cx.schema(schema);
    let first: &[&str] = match cx.str(schema.kind) {
        "DISubprogram" if cx.dialect == Dialect::Llvm => {
            &["file", "scope", "type", "unit", "declaration", "retainedNodes"]
        }
        "DISubprogram" | "DIDerivedType" | "DICompositeType" | "DILexicalBlock" | "DILexicalBlockFile"
        | "DINamespace" | "DIModule" | "DISubrangeType" => &["file"],
        _ => return SmallVec::new(),
    };
    let mut order: SmallVec<[u16; 16]> = (0..=u16::MAX).take(schema.keys.len()).collect();
    order.sort_by_key(|&index| {
        first.iter().position(|key| *key == cx.str(schema.keys[usize::from(index)])).unwrap_or(usize::MAX)
    });
    order
}

impl Numbers {
    fn number_node(&mut self, node: Node) {
        if self.nodes[node] == 0 {
            self.node_order.push(node);
            self.nodes[node] = self.node_order.len() as u32;
        }
    }

    /// Numbers a node and then, depth first, what it leads to.
    #[inline]
    fn number_from(&mut self, cx: &Context, root: Node, orders: &mut OperandOrders) {
        let mut stack = SmallVec::<[Node; 32]>::from_slice(&[root]);
        while let Some(node) = stack.pop() {
            if self.nodes[node] == 0 {
                if !is_inline(cx, node) {
                    self.number_node(node);
                }
                orders.for_each_reversed(cx, node, |operand| {
                    stack.extend(operand.as_node().filter(|&next| self.nodes[next] == 0))
                });
            }
        }
    }
}

/// The named structs that these hold, in the order of first mention.
fn named_types(cx: &Context, holders: impl Iterator<Item = Holder>, orders: &mut OperandOrders) -> Vec<Type> {
    let (mut seen, mut found) = (Seen::default(), Vec::new());
    let (mut stack, mut types) = (Vec::new(), Vec::new());
    let of_metadata = |operand: Md| operand.as_node().map(Holder::Node).or(operand.as_const().map(Holder::Const));
    for root in holders {
        stack.push(root);
        while let Some(holder) = stack.pop() {
            if !seen.is_new(holder) {
                continue;
            }
            match holder {
                Holder::Type(ty) => {
                    // The peers mark a type when they queue it, which shows in their order.
                    types.push(ty);
                    while let Some(ty) = types.pop() {
                        found.extend(matches!(cx.kind(ty), TypeKind::Named { .. }).then_some(ty));
                        let parts = cx.contained_types(cx.struct_body(ty).unwrap_or(ty));
                        types.extend(parts.rev().filter(|&part| seen.is_new(Holder::Type(part))));
                    }
                }
                Holder::Const(constant) => match cx.const_kind(constant) {
                    ConstKind::Global(_) | ConstKind::Int(_) | ConstKind::Float(_) => {}
                    ConstKind::Metadata(operand) => stack.extend(of_metadata(*operand)),
                    _ => {
                        stack.extend(cx.const_operands(constant).iter().rev().copied().map(Holder::Const));
                        if let Some(Op::Gep(source)) = cx.as_expr(constant).map(|expr| expr.op) {
                            stack.push(Holder::Type(source));
                        }
                        stack.push(Holder::Type(cx.const_type(constant)));
                    }
                },
                Holder::Node(node) => orders.for_each_reversed(cx, node, |operand| stack.extend(of_metadata(operand))),
                Holder::Attributes(list) => {
                    let list = cx.attr_list(list);
                    for &set in list.params.iter().rev().chain([&list.result, &list.function]) {
                        let types = cx
                            .attrs(set)
                            .iter()
                            .filter_map(|attr| if let AttrValue::Type(ty) = attr.value { Some(ty) } else { None });
                        stack.extend(types.map(Holder::Type));
                    }
                }
            }
        }
    }
    found
}
