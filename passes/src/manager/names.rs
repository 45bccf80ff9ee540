//! How reports name functions.

use std::cell::OnceCell;

use waveopt_ir::{Context, Global, HandleMap};

/// Names functions as the text does, without the `@`. A function with no name goes by its number.
pub struct FunctionNames<'a> {
    cx: &'a Context,
    numbers: OnceCell<HandleMap<Global, usize>>,
}

impl<'a> FunctionNames<'a> {
    /// The names of the functions in `cx`.
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, numbers: OnceCell::new() }
    }

    /// The name of one function.
    pub fn of(&self, function: Global) -> String {
        let cx = self.cx;
        if cx.global(function).name.is_some() {
            return cx.global_name(function).to_owned();
        }
        let numbers = self.numbers.get_or_init(|| {
            let in_text = cx.globals().filter(|&global| cx.global(global).function().is_none()).chain(cx.functions());
            let mut numbers = HandleMap::default();
            for (number, global) in in_text.filter(|&global| cx.global(global).name.is_none()).enumerate() {
                numbers[global] = number;
            }
            numbers
        });
        numbers[function].to_string()
    }
}
