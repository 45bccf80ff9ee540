//! Finding where globals are named. They have no use lists, so one table answers for every constant.

use rustc_hash::FxHashSet;
use waveopt_ir::{CastOp, Const, ConstKind, Context, Global, HandleMap, Md, Module, Node, Op, Type};

use super::Address;

/// How a global is named where no address in an instruction shows it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hidden {
    #[default]
    Nowhere,
    /// Only as a whole operand of metadata or of a debug instruction, which takes any type.
    InMetadata,
    /// In an initializer, or inside a constant.
    InConstant,
}

/// What a constant has to do with the wanted globals.
#[derive(Clone, Copy, Default, PartialEq)]
enum Relation {
    /// It is newer than the table.
    #[default]
    Unknown,
    Unrelated,
    /// It points into one: the number of its entry in `addresses`.
    Points(u32),
    /// It names one in some other way.
    Contains,
}

/// The addresses in some globals that constants stand for.
pub struct GlobalIndex {
    wanted: HandleMap<Global, bool>,
    relations: HandleMap<Const, Relation>,
    addresses: Vec<(Global, Address)>,
    /// False if it is certain that no wanted global is [`Hidden`].
    may_hide: bool,
}

impl GlobalIndex {
    /// An index of every global that works out each answer when asked.
    pub fn on_demand() -> Self {
        Self {
            wanted: HandleMap::filled(0, true),
            relations: HandleMap::default(),
            addresses: Vec::new(),
            may_hide: true,
        }
    }

    /// An index of these globals. `None` if there are none.
    pub fn new(cx: &Context, globals: &[Global]) -> Option<Self> {
        globals.first()?;
        let mut index = Self { wanted: HandleMap::default(), may_hide: false, ..Self::on_demand() };
        globals.iter().for_each(|&global| index.wanted[global] = true);
        // A constant is interned after its operands, so theirs are known by then.
        for constant in cx.interned_constants() {
            index.relations[constant] =
                if cx.may_name_global(constant) { index.relate(cx, constant) } else { Relation::Unrelated };
        }
        let in_nodes = cx.interned_nodes().flat_map(|node| &node.operands).filter_map(|md| md.as_const());
        let mut held = cx.globals().flat_map(|global| cx.global(global).constants()).chain(in_nodes);
        index.may_hide |= held.any(|constant| index.relations[constant] != Relation::Unrelated);
        Some(index)
    }

    fn relate(&mut self, cx: &Context, constant: Const) -> Relation {
        let place = match cx.const_kind(constant) {
            ConstKind::Global(global) if self.wanted[*global] => Some((*global, Address::default())),
            // There may be debug instructions, which name globals directly.
            ConstKind::Metadata(_) => {
                self.may_hide = true;
                return Relation::Unrelated;
            }
            _ if cx.const_operands(constant).iter().all(|&operand| self.relations[operand] == Relation::Unrelated) => {
                return Relation::Unrelated;
            }
            _ => constant_address(cx, constant).filter(|(global, _)| self.wanted[*global]),
        };
        self.may_hide |= place.is_none();
        place.map_or(Relation::Contains, |place| {
            self.addresses.push(place);
            Relation::Points(self.addresses.len() as u32 - 1)
        })
    }

    /// The wanted global that a constant points into, and where.
    #[inline]
    pub fn address(&self, cx: &Context, constant: Const) -> Option<(Global, Address)> {
        match self.relations[constant] {
            Relation::Unrelated | Relation::Contains => None,
            Relation::Points(number) => Some(self.addresses[number as usize].clone()),
            Relation::Unknown => constant_address(cx, constant).filter(|(global, _)| self.wanted[*global]),
        }
    }

    /// How each wanted global is hidden.
    pub fn hidden_uses(&self, module: &Module) -> HandleMap<Global, Hidden> {
        // What is interned need not be in use, so a suspicion is settled by a walk from the module.
        if self.may_hide { hidden_uses(module) } else { HandleMap::default() }
    }
}

/// The global that a constant points into, and where.
fn constant_address(cx: &Context, mut constant: Const) -> Option<(Global, Address)> {
    let mut address = Address::default();
    while let Some(expr) = cx.as_expr(constant).filter(|_| cx.is_pointer(cx.const_type(constant))) {
        match expr.op {
            Op::Gep(source) => {
                address = address.step(cx, source, expr.operands[1..].iter().map(|&c| c.into()), None)?
            }
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
            _ => return None,
        }
        constant = expr.operands[0];
    }
    Some((cx.as_global(constant)?, address))
}

/// How each global is named outside of the addresses in instructions.
fn hidden_uses(module: &Module) -> HandleMap<Global, Hidden> {
    let cx = &module.cx;
    let mut work: Vec<Md> = cx.named_metadata.values().flatten().map(|&node| node.into()).collect();
    let mut constants = Vec::new();
    for data in cx.globals().map(|global| cx.global(global)) {
        constants.extend(data.constants());
        work.extend(cx.attachments(data.attachments).iter().map(|entry| Md::from(entry.1)));
    }
    let (mut seen_operands, mut seen_lists) = (FxHashSet::default(), FxHashSet::default());
    for body in module.bodies() {
        for inst in body.all_insts() {
            let (data, is_debug) = (body.inst(inst), body.op(inst).is_debug());
            if !cx.attachments(data.attachments).is_empty() && seen_lists.insert(data.attachments) {
                work.extend(cx.attachments(data.attachments).iter().map(|entry| Md::from(entry.1)));
            }
            for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()) {
                let is_plain = cx.const_operands(constant).is_empty() && cx.const_type(constant) != Type::METADATA;
                if is_debug {
                    work.push(constant.into());
                } else if !is_plain && seen_operands.insert(constant) && constant_address(cx, constant).is_none() {
                    constants.push(constant);
                }
            }
        }
    }
    let mut hidden = HandleMap::<Global, Hidden>::default();
    let (mut seen_constants, mut seen_nodes) =
        (HandleMap::<Const, bool>::default(), HandleMap::<Node, bool>::default());
    loop {
        if let Some(constant) = constants.pop() {
            match *cx.const_kind(constant) {
                _ if std::mem::replace(&mut seen_constants[constant], true) => {}
                ConstKind::Global(global) => hidden[global] = Hidden::InConstant,
                ConstKind::Metadata(inner) => work.push(inner),
                _ => constants.extend(cx.const_operands(constant)),
            }
            continue;
        }
        match work.pop() {
            Some(Md::Node(node)) if !std::mem::replace(&mut seen_nodes[node], true) => {
                work.extend(cx.node_operands(node))
            }
            Some(Md::Const(constant)) => match cx.as_global(constant) {
                Some(global) => hidden[global] = hidden[global].max(Hidden::InMetadata),
                None => constants.push(constant),
            },
            Some(_) => {}
            None => break,
        }
    }
    hidden
}
