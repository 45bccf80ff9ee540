//! Lays a control-flow graph out, as geometry that the page's script draws.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde::Serialize;

/// The width of one character of the page's 12 px monospace labels.
const CHARACTER_WIDTH: f64 = 7.3;
/// The layout library pads each box by a fixed amount, so the graph is laid out enlarged to bring boxes closer.
const ENLARGEMENT: f64 = 2.0;

/// What decides a layout. Functions and versions with the same shape share one drawing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The length of each block's label.
    pub widths: Vec<usize>,
    /// The edges, in an order in which those that close a cycle come last.
    pub edges: Vec<(usize, usize)>,
}

#[derive(Default, Serialize)]
pub struct Drawing {
    /// Left, top, width and height of each block.
    boxes: Vec<[i32; 4]>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Edge {
    /// SVG path data.
    path: String,
    /// Whether the arrowhead is at the path's start.
    backward: bool,
}

pub fn draw(shape: &Shape) -> Drawing {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let add = |&width: &usize| {
        let size = Point::new(width as f64 * CHARACTER_WIDTH + 16.0, 24.0).scale(ENLARGEMENT);
        graph.add_node(Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::TopToBottom, size))
    };
    let nodes: Vec<_> = shape.widths.iter().map(add).collect();
    for &(from, to) in &shape.edges {
        graph.add_edge(Arrow::simple(""), nodes[from], nodes[to]);
    }
    let mut drawing = Drawing::default();
    graph.do_it(false, false, false, &mut drawing);
    drawing
}

fn pixels(length: f64) -> i32 {
    (length / ENLARGEMENT).round() as i32
}

impl RenderBackend for Drawing {
    fn draw_rect(&mut self, at: Point, size: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {
        self.boxes.push([at.x, at.y, size.x, size.y].map(pixels));
    }

    /// `path` is a start and its control point, then each further point after its control point.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        head: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let spell = |point: Point| format!("{} {}", pixels(point.x), pixels(point.y));
        let segments = path.iter().enumerate().map(|(index, &(a, b))| match index {
            0 => format!("M{}C{}", spell(a), spell(b)),
            1 => format!(" {} {}", spell(a), spell(b)),
            _ => format!("S{} {}", spell(a), spell(b)),
        });
        self.edges.push(Edge { path: segments.collect(), backward: head.0 });
    }

    // A graph of unlabelled boxes has none of these.
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}
    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
