//! Depth-first search over numbered nodes, without recursion.

pub(super) const NONE: u32 = u32::MAX;

/// A depth-first spanning tree.
#[derive(Clone, Debug)]
pub(super) struct Search {
    /// For each node its place in `preorder`, or `NONE` if it was not reached.
    pub number: Vec<u32>,
    pub preorder: Vec<Visit>,
    pub postorder: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub node: u32,
    /// The preorder number of the parent.
    pub parent: u32,
    /// One past the preorder number of the last descendant.
    pub end: u32,
}

impl Search {
    pub fn new(nodes: usize) -> Self {
        Self { number: vec![NONE; nodes], preorder: Vec::with_capacity(nodes), postorder: Vec::with_capacity(nodes) }
    }

    /// Numbers `node` as a child of the node numbered `parent`, without following its edges.
    pub fn add(&mut self, node: u32, parent: u32) -> u32 {
        let number = self.preorder.len() as u32;
        self.number[node as usize] = number;
        self.preorder.push(Visit { node, parent, end: 0 });
        number
    }

    /// Visits all that `root` reaches. `edge(node, k)` is the target of the node's `k`th edge.
    pub fn explore(&mut self, root: u32, parent: u32, edge: impl Fn(u32, usize) -> Option<u32>) {
        let mut current = self.add(root, parent);
        while current != parent {
            // Until a node is finished, `end` counts the edges followed, which saves a stack.
            let visit = &mut self.preorder[current as usize];
            let next = edge(visit.node, visit.end as usize);
            visit.end += 1;
            match next {
                Some(next) if self.number[next as usize] == NONE => current = self.add(next, current),
                Some(_) => {}
                None => {
                    let end = self.preorder.len() as u32;
                    let visit = &mut self.preorder[current as usize];
                    visit.end = end;
                    self.postorder.push(visit.node);
                    current = visit.parent;
                }
            }
        }
    }

    /// Whether the node numbered `descendant` is the one numbered `ancestor`, or below it.
    pub fn is_ancestor(&self, ancestor: u32, descendant: u32) -> bool {
        (ancestor..self.preorder[ancestor as usize].end).contains(&descendant)
    }
}
