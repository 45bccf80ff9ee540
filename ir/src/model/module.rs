//! A module: a context and the function bodies.

use crate::{Body, Context, Editor, Global, HandleMap};

/// A unit of IR. Cloning one copies its globals and bodies, and shares what is interned.
#[derive(Clone)]
pub struct Module {
    /// Everything but the bodies.
    pub cx: Context,
    bodies: HandleMap<Global, Option<Box<Body>>>,
}

impl Module {
    /// A module with no bodies yet.
    pub fn new(cx: Context) -> Self {
        Self { cx, bodies: HandleMap::default() }
    }

    /// The body of a defined function.
    #[inline]
    pub fn body(&self, function: Global) -> Option<&Body> {
        self.bodies[function].as_deref()
    }

    /// The bodies, in the order of their functions.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &Body> + Clone {
        self.cx.globals().filter_map(|function| self.body(function))
    }

    /// The defined functions, in order, as a list that outlives changes to the module.
    pub fn defined_functions(&self) -> Vec<Global> {
        self.bodies().map(Body::function).collect()
    }

    /// An editor for a defined function. Call [`Module::commit_declarations`] if it declares any.
    pub fn edit(&mut self, function: Global) -> Option<Editor<'_>> {
        Some(Editor::new(&self.cx, self.bodies[function].as_deref_mut()?))
    }

    /// An editor for each defined function, in order. They can work in parallel.
    /// Call [`Module::commit_declarations`] afterwards.
    pub fn editors(&mut self) -> Vec<Editor<'_>> {
        let mut bodies: Vec<_> = self.bodies.values_mut().map(|body| body.as_deref_mut()).collect();
        let cx = &self.cx;
        cx.globals().filter_map(|function| Some(Editor::new(cx, bodies.get_mut(function.index())?.take()?))).collect()
    }

    /// Makes `body` the body of the function that it was created for.
    pub fn set_body(&mut self, body: impl Into<Box<Body>>) {
        let body = body.into();
        let function = body.function();
        self.cx.set_has_body(function, true);
        self.bodies[function] = Some(body);
    }

    /// Takes a function's body out, leaving a declaration. To edit one function while reading others, take its body,
    /// edit it with [`Editor::new`], and set it again.
    pub fn take_body(&mut self, function: Global) -> Option<Box<Body>> {
        self.cx.set_has_body(function, false);
        self.bodies[function].take()
    }

    /// Removes a global that nothing uses any more.
    pub fn remove_global(&mut self, global: Global) {
        self.take_body(global);
        self.cx.unlist_global(global);
    }

    /// Adds the functions that editors declared to the module, in the order of the functions that asked for them.
    pub fn commit_declarations(&mut self) {
        if !self.cx.has_requests() {
            return;
        }
        for function in self.defined_functions() {
            for declaration in self.bodies[function].as_deref_mut().map(Body::take_requests).unwrap_or_default() {
                self.cx.list_requested(declaration);
            }
        }
    }

    /// Whether this is a clone of `other`, or the reverse, and both still hold the same.
    pub fn is_unchanged_from(&self, other: &Module) -> bool {
        let same_global = |global| {
            self.cx.global(global) == other.cx.global(global)
                && match (self.body(global), other.body(global)) {
                    (Some(ours), Some(theirs)) => ours.is_unchanged_from(theirs),
                    (ours, theirs) => ours.is_none() && theirs.is_none(),
                }
        };
        self.cx.has_lines_of(&other.cx)
            && self.cx.globals().eq(other.cx.globals())
            && self.cx.globals().all(same_global)
    }

    /// The number of instructions in all bodies.
    pub fn inst_count(&self) -> usize {
        self.bodies().map(Body::inst_count).sum()
    }
}
