//! A growing forest that answers ancestor queries in logarithmic time.

/// Nodes are numbered in the order they are added, parents first.
///
/// Each keeps one long pointer, whose lengths follow the skew-binary numbers (Myers, "An applicative
/// random-access stack"), so a deep tree costs no more to build than a flat one.
#[derive(Clone, Debug, Default)]
pub struct Forest {
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    parent: u32,
    jump: u32,
    depth: u32,
}

impl Forest {
    /// An empty forest with room for `nodes`.
    pub fn with_capacity(nodes: usize) -> Self {
        Self { links: Vec::with_capacity(nodes) }
    }

    /// Adds a node and returns its number.
    pub fn push(&mut self, parent: Option<u32>) -> u32 {
        let node = self.links.len() as u32;
        let link = parent.map_or(Link { parent: node, jump: node, depth: 0 }, |parent| {
            let near = self.link(parent);
            let far = self.link(near.jump);
            let equal_strides = near.depth - far.depth == far.depth - self.depth(far.jump);
            Link { parent, jump: if equal_strides { far.jump } else { parent }, depth: near.depth + 1 }
        });
        self.links.push(link);
        node
    }

    #[inline]
    fn link(&self, node: u32) -> Link {
        self.links[node as usize]
    }

    /// The parent of `node`, unless it is a root.
    #[inline]
    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.link(node).parent).filter(|&parent| parent != node)
    }

    /// The number of edges between `node` and its root.
    #[inline]
    pub fn depth(&self, node: u32) -> u32 {
        self.link(node).depth
    }

    /// The deepest of `node` and its ancestors that passes `test`, or else the root. Whatever is above a node
    /// that passes must pass too.
    pub fn climb(&self, mut node: u32, test: impl Fn(u32) -> bool) -> u32 {
        while self.depth(node) > 0 && !test(node) {
            let Link { parent, jump, .. } = self.link(node);
            node = if test(jump) { parent } else { jump };
        }
        node
    }

    /// The ancestor of `node` at `depth`, or `node` itself if it is no deeper.
    pub fn ancestor(&self, node: u32, depth: u32) -> u32 {
        self.climb(node, |above| self.depth(above) <= depth)
    }

    /// The nearest common ancestor of two nodes of one tree.
    pub fn meet(&self, a: u32, b: u32) -> u32 {
        let (mut a, mut b) = (self.ancestor(a, self.depth(b)), self.ancestor(b, self.depth(a)));
        while a != b && self.depth(a) > 0 {
            let (x, y) = (self.link(a), self.link(b));
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        a
    }
}
