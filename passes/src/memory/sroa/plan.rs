//! Choosing the pieces of a variable, from its type and from the bytes that are accessed.

use smallvec::SmallVec;
use waveopt_ir::dxil::Target;
use waveopt_ir::{Context, Type};

use crate::memory::storage::expand::is_composite;
use crate::memory::storage::{Address, MAX_DEPTH, child_at, sequence};
use crate::util::bits::plain_bits;
use crate::util::lanes::{MAX_LANES, lanes_are_addressable};

/// A vector in memory is split by lane up to this width, that of the largest matrix. A wider one suits an array.
const MOST_SEPARATE_LANES: u32 = 16;

/// An access, at its address in the part of the variable that is being planned.
#[derive(Clone)]
pub struct Touch {
    pub address: Address,
    pub ty: Type,
    /// A plain load or store, which may become several.
    pub divisible: bool,
    /// Anything but a plain store.
    pub observes: bool,
}

/// What may be done to one variable.
#[derive(Clone, Copy)]
pub struct Policy {
    pub target: Target,
    /// Its scalars can be promoted, so it pays to split arrays by element and scalars by byte.
    pub is_local: bool,
    /// Its vectors stay whole.
    pub keeps_vectors: bool,
}

/// An array around a piece: its stride in the old variable, and its length.
pub type Dimension = (u64, u64);

/// A new variable: one `element` from each position in the old arrays around it.
pub struct Piece {
    /// `.0.1` for field 1 of field 0.
    pub suffix: String,
    /// Where the first element was.
    pub offset: u64,
    /// The outermost comes first.
    pub dimensions: SmallVec<[Dimension; 2]>,
    pub element: Type,
    /// An access may go on into the next piece.
    pub is_slice: bool,
    /// Whether its contents matter.
    pub observed: bool,
}

impl Piece {
    /// The type of the new variable.
    pub fn ty(&self, cx: &Context) -> Type {
        self.dimensions.iter().rev().fold(self.element, |ty, &(_, len)| cx.array_type(ty, len))
    }
}

enum Node {
    Piece(usize),
    /// Each part with its offset, in order. Parts that nothing touches are left out.
    Parts(Vec<(u64, Node)>),
    /// An array whose elements are all split alike.
    Each {
        stride: u64,
        element: Box<Node>,
    },
}

pub struct Plan {
    pub pieces: Vec<Piece>,
    root: Node,
}

impl Plan {
    pub fn new(cx: &Context, ty: Type, touches: Vec<Touch>, policy: Policy) -> Self {
        let mut planner = Planner { cx, policy, pieces: Vec::new(), path: Vec::new(), dimensions: SmallVec::new() };
        let root = planner.split(ty, 0, touches);
        Self { pieces: planner.pieces, root }
    }

    /// Whether the variable stays as it is.
    pub fn changes_nothing(&self, ty: Type) -> bool {
        matches!(self.root, Node::Piece(piece) if self.pieces[piece].observed && self.pieces[piece].element == ty)
    }

    /// The piece that holds the first byte of a planned access, and the address in that piece.
    pub fn find(&self, cx: &Context, address: &Address) -> (usize, Address) {
        let (mut node, mut rest, mut indices) = (&self.root, address.clone(), SmallVec::<[Address; 2]>::new());
        let piece = loop {
            node = match node {
                Node::Piece(piece) => break *piece,
                Node::Each { stride, element } => {
                    indices.push(rest.take_multiples(*stride));
                    element
                }
                Node::Parts(parts) => {
                    let (start, part) = &parts[parts.partition_point(|part| part.0 as i64 <= rest.offset) - 1];
                    rest.offset -= *start as i64;
                    part
                }
            };
        };
        let Piece { dimensions, element, .. } = &self.pieces[piece];
        let mut stride = cx.alloc_size(*element);
        for (index, &(_, len)) in indices.iter().zip(dimensions).rev() {
            rest.add_scaled(index, stride);
            stride = stride.saturating_mul(len);
        }
        (piece, rest)
    }
}

/// Whether a value is nothing but its bytes, so that it can be read as any other such type of its size.
pub fn is_bytes(cx: &Context, ty: Type) -> bool {
    let is_number = plain_bits(cx, cx.scalar_type(ty)).is_some_and(|bits| bits.is_multiple_of(8));
    cx.is_pointer(ty) || is_number && cx.primitive_bits(ty) == Some(cx.store_size(ty) * 8)
}

struct Planner<'a> {
    cx: &'a Context,
    policy: Policy,
    pieces: Vec<Piece>,
    path: Vec<u64>,
    dimensions: SmallVec<[Dimension; 2]>,
}

impl Planner<'_> {
    fn piece(&mut self, element: Type, offset: u64, is_slice: bool, observed: bool) -> Node {
        let suffix = self.path.iter().flat_map(|index| [".".into(), index.to_string()]).collect();
        self.pieces.push(Piece { suffix, offset, dimensions: self.dimensions.clone(), element, is_slice, observed });
        Node::Piece(self.pieces.len() - 1)
    }

    fn slice(&mut self, number: u64, element: Type, offset: u64, observed: bool) -> Node {
        self.path.push(number);
        let node = self.piece(element, offset, true, observed);
        self.path.pop();
        node
    }

    fn split(&mut self, ty: Type, offset: u64, touches: Vec<Touch>) -> Node {
        let (cx, observed) = (self.cx, touches.iter().any(|touch| touch.observes));
        let promotes = self.policy.is_local && self.dimensions.is_empty();
        // Its only field would hold all that a call is handed, but under another type.
        if is_composite(cx, ty) && touches.iter().any(|touch| touch.ty == ty && !touch.divisible) {
            return self.piece(ty, offset, false, observed);
        }
        if is_composite(cx, ty) && self.path.len() + self.dimensions.len() < MAX_DEPTH {
            let by_child = promotes || cx.fields(ty).is_some();
            if by_child && touches.iter().all(|touch| self.child_of(ty, touch).is_some()) {
                return self.split_children(ty, offset, touches);
            }
            if let Some(node) = self.split_each(ty, offset, &touches) {
                return node;
            }
        } else if touches.iter().all(|touch| self.is_whole_or_lane(ty, touch)) {
            let lanes = self.split_lanes(ty, offset, &touches, observed);
            return lanes.unwrap_or_else(|| self.piece(ty, offset, false, observed));
        }
        let slices = promotes.then(|| self.split_bytes(ty, offset, &touches)).flatten();
        slices.unwrap_or_else(|| self.piece(ty, offset, false, observed))
    }

    /// The field or element that holds all that an access can reach.
    fn child_of(&self, ty: Type, touch: &Touch) -> Option<(u64, Type, u64)> {
        let child = child_at(self.cx, ty, u64::try_from(touch.address.offset).ok()?)?;
        (touch.address.end(self.cx.store_size(touch.ty))? - child.2 <= self.cx.alloc_size(child.1)).then_some(child)
    }

    fn is_whole_or_lane(&self, ty: Type, touch: &Touch) -> bool {
        let is_whole = touch.address.is_zero() && self.cx.store_size(touch.ty) == self.cx.store_size(ty);
        is_whole || touch.address.lane(self.cx, ty, touch.ty).is_some()
    }

    fn split_children(&mut self, ty: Type, offset: u64, mut touches: Vec<Touch>) -> Node {
        touches.sort_by_key(|touch| touch.address.offset);
        let (mut touches, mut parts) = (touches.into_iter().peekable(), Vec::new());
        while let Some((index, child, start)) = touches.peek().and_then(|touch| self.child_of(ty, touch)) {
            let room = self.cx.alloc_size(child);
            let inside = std::iter::from_fn(|| touches.next_if(|touch| touch.address.offset as u64 - start < room));
            let inside =
                inside.map(|touch| Touch { address: touch.address.plus(start.wrapping_neg()), ..touch }).collect();
            self.path.push(index);
            parts.push((start, self.split(child, offset + start, inside)));
            self.path.pop();
        }
        Node::Parts(parts)
    }

    /// Turns an array of structs into one array for each field. `None` if that gains nothing or cannot be done.
    fn split_each(&mut self, ty: Type, offset: u64, touches: &[Touch]) -> Option<Node> {
        let cx = self.cx;
        let (element, stride, len) =
            sequence(cx, ty).filter(|&(element, stride, _)| stride > 0 && cx.element_count(element).is_some())?;
        let within = |touch: &Touch| {
            let mut touch = touch.clone();
            touch.address.take_multiples(stride);
            (touch.address.end(cx.store_size(touch.ty))? <= stride).then_some(touch)
        };
        let inner = touches.iter().map(within).collect::<Option<_>>()?;
        self.dimensions.push((stride, len));
        let node = self.split(element, offset, inner);
        self.dimensions.pop();
        if let Node::Piece(_) = node {
            self.pieces.pop();
            return None;
        }
        Some(Node::Each { stride, element: Box::new(node) })
    }

    /// Gives each lane of a vector that stays in memory a variable of its own.
    fn split_lanes(&mut self, ty: Type, offset: u64, touches: &[Touch], observed: bool) -> Option<Node> {
        let (cx, policy) = (self.cx, self.policy);
        let (element, lanes) =
            cx.as_vector(ty).filter(|&(element, _)| element != Type::I1 && lanes_are_addressable(cx, element))?;
        let stays = policy.keeps_vectors || policy.target.keeps_vector(lanes.into()) || lanes > MOST_SEPARATE_LANES;
        let is_promoted = policy.is_local && self.dimensions.is_empty();
        if stays || is_promoted || !touches.iter().all(|touch| touch.ty == element || touch.ty == ty && touch.divisible)
        {
            return None;
        }
        let starts = (0..u64::from(lanes)).map(|lane| (lane, lane * cx.alloc_size(element)));
        Some(Node::Parts(
            starts.map(|(lane, start)| (start, self.slice(lane, element, offset + start, observed))).collect(),
        ))
    }

    /// Cuts a local at the edges of its accesses, where those do not follow its type: a union, or a bag of bytes.
    fn split_bytes(&mut self, ty: Type, offset: u64, touches: &[Touch]) -> Option<Node> {
        let (cx, size) = (self.cx, self.cx.alloc_size(ty));
        let range = |touch: &Touch| {
            let end = touch.address.end(cx.store_size(touch.ty)).filter(|&end| end <= size)?;
            (touch.divisible && touch.address.terms.is_empty()).then_some((touch.address.offset as u64, end, touch.ty))
        };
        let mut ranges = touches.iter().map(range).collect::<Option<Vec<_>>>()?;
        ranges.sort_by_key(|&(start, end, ty)| (start, end, !cx.is_pointer(ty)));
        ranges.dedup();
        let cuts = cut_points(cx, &mut ranges)?;
        let index = |point: u64| cuts.partition_point(|&cut| cut < point);
        // For each run between two cuts: the type of an access of just that run, and whether a longer one covers it.
        let mut runs = vec![(None, false); cuts.len()];
        for &(start, end, ty) in ranges.iter().filter(|range| range.0 < range.1) {
            match &mut runs[index(start)..index(end)] {
                [(exact, _)] => {
                    let first = *exact.get_or_insert(ty);
                    (first == ty || is_bytes(cx, first) && is_bytes(cx, ty)).then_some(())?;
                }
                several => {
                    (is_bytes(cx, ty) && !cx.is_pointer(ty) && !cx.layout().is_big_endian()).then_some(())?;
                    several.iter_mut().for_each(|run| run.1 = true);
                }
            }
        }
        if ranges.iter().any(|range| range.0 == range.1)
            || runs.iter().any(|&(exact, covered)| covered && exact.is_some_and(|ty| !is_bytes(cx, ty)))
        {
            return None;
        }
        let used = cuts.windows(2).zip(runs).filter(|(_, (exact, covered))| exact.is_some() || *covered);
        let parts = used.enumerate().map(|(number, (ends, (exact, _)))| {
            let ty = exact.unwrap_or_else(|| cx.int_type((ends[1] - ends[0]) as u32 * 8));
            (ends[0], self.slice(number as u64, ty, offset + ends[0], true))
        });
        Some(Node::Parts(parts.collect()))
    }
}

/// The edges of the ranges, in order. A vector that an edge falls in is replaced by its lanes, whose edges count too.
fn cut_points(cx: &Context, ranges: &mut Vec<(u64, u64, Type)>) -> Option<Vec<u64>> {
    const ROUNDS: usize = 4;
    for _ in 0..ROUNDS {
        let mut cuts: Vec<u64> = ranges.iter().flat_map(|range| [range.0, range.1]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let is_cut = |start, end| cuts.get(cuts.partition_point(|&cut| cut <= start)).is_some_and(|&cut| cut < end);
        let vectors: Vec<_> =
            ranges.extract_if(.., |&mut (start, end, ty)| cx.as_vector(ty).is_some() && is_cut(start, end)).collect();
        if vectors.is_empty() {
            return Some(cuts);
        }
        for (start, _, ty) in vectors {
            let (element, stride, lanes) = sequence(cx, ty).filter(|vector| vector.2 <= MAX_LANES.into())?;
            let starts = (0..lanes).map(|lane| start + lane * stride);
            ranges.extend(starts.map(|start| (start, start + cx.store_size(element), element)));
        }
    }
    None
}
