//! The options a pass declares, and the values a pipeline gives them.

/// An option that a pass accepts, as in `scalarizer<load-store>` or `hoist<max=4>`.
#[derive(Clone, Copy, Debug)]
pub struct PassOption {
    /// The name. Case, `-` and `_` are ignored in matching, so DXC's `ReplaceAllVectors` finds `replace-all-vectors`.
    pub name: &'static str,
    /// One line for `--help`.
    pub help: &'static str,
    /// The value when the pipeline gives none. It also fixes the option's type.
    pub default: OptionValue,
    /// A command-line switch that sets this option for every use of the pass, as in DXC's `-scalarize-load-store`.
    pub switch: Option<&'static str>,
}

/// The value of a [`PassOption`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionValue {
    /// On or off: `name`, `no-name`, `name=0`, `name=true`.
    Flag(bool),
    /// A whole number: `name=8`.
    Number(u64),
}

impl PassOption {
    /// A flag that is off by default.
    pub const fn flag(name: &'static str, help: &'static str) -> Self {
        Self { name, help, default: OptionValue::Flag(false), switch: None }
    }

    /// A flag that is on by default.
    pub const fn flag_on(name: &'static str, help: &'static str) -> Self {
        Self { name, help, default: OptionValue::Flag(true), switch: None }
    }

    /// A whole number.
    pub const fn number(name: &'static str, default: u64, help: &'static str) -> Self {
        Self { name, help, default: OptionValue::Number(default), switch: None }
    }

    /// Lets the command-line switch `-NAME` set this option too.
    pub const fn switch(mut self, name: &'static str) -> Self {
        self.switch = Some(name);
        self
    }

    fn is_named(&self, name: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|byte| !matches!(byte, b'-' | b'_')).map(|byte| byte.to_ascii_lowercase())
        }
        letters(self.name).eq(letters(name))
    }

    fn read(&self, text: Option<&str>) -> Result<OptionValue, String> {
        match (self.default, text) {
            (OptionValue::Flag(_), None | Some("1" | "true")) => Ok(OptionValue::Flag(true)),
            (OptionValue::Flag(_), Some("0" | "false")) => Ok(OptionValue::Flag(false)),
            (OptionValue::Flag(_), Some(text)) => {
                Err(format!("option `{}` takes 0, 1, true or false, not `{text}`", self.name))
            }
            (OptionValue::Number(default), text) => text
                .and_then(|text| text.parse().ok())
                .map(OptionValue::Number)
                .ok_or_else(|| format!("option `{0}` takes a whole number, as in `{0}={default}`", self.name)),
        }
    }
}

/// The checked option values of one use of a pass.
#[derive(Clone, Debug)]
pub struct Options {
    declared: &'static [PassOption],
    values: Vec<OptionValue>,
}

impl Options {
    pub(super) fn defaults(declared: &'static [PassOption]) -> Self {
        Self { declared, values: declared.iter().map(|option| option.default).collect() }
    }

    /// The value of a flag.
    ///
    /// # Panics
    /// If the pass declares no such flag.
    pub fn flag(&self, name: &str) -> bool {
        match self.get(name) {
            Some(OptionValue::Flag(value)) => value,
            _ => panic!("the pass declares no flag `{name}`"),
        }
    }

    /// The value of a number.
    ///
    /// # Panics
    /// If the pass declares no such number.
    pub fn number(&self, name: &str) -> u64 {
        match self.get(name) {
            Some(OptionValue::Number(value)) => value,
            _ => panic!("the pass declares no number `{name}`"),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.declared.iter().position(|option| option.is_named(name))
    }

    fn get(&self, name: &str) -> Option<OptionValue> {
        self.position(name).map(|index| self.values[index])
    }

    /// Applies `name` or `name=text`, or says why `pass` cannot take it.
    pub(super) fn set(&mut self, pass: &str, name: &str, text: Option<&str>) -> Result<(), String> {
        if let Some(index) = self.position(name) {
            self.values[index] = self.declared[index].read(text)?;
            return Ok(());
        }
        let negated = name.strip_prefix("no-").and_then(|name| self.position(name));
        match negated {
            Some(index) if text.is_none() && matches!(self.values[index], OptionValue::Flag(_)) => {
                self.values[index] = OptionValue::Flag(false);
                Ok(())
            }
            _ if self.declared.is_empty() => Err(format!("`{pass}` takes no options")),
            _ => {
                let names: Vec<_> = self.declared.iter().map(|option| format!("`{}`", option.name)).collect();
                Err(format!("`{pass}` has no option `{name}`; it takes {}", names.join(", ")))
            }
        }
    }

    /// Applies a command-line switch, if one of these options answers to it.
    pub(super) fn set_switch(&mut self, switch: &str, text: Option<&str>) -> Result<(), String> {
        if let Some(index) = self.declared.iter().position(|option| option.switch == Some(switch)) {
            self.values[index] = self.declared[index].read(text)?;
        }
        Ok(())
    }
}

/// Spells the values that differ from the defaults as a pipeline does: `<a;no-b;c=3>`, or nothing.
impl std::fmt::Display for Options {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let changed = self.declared.iter().zip(&self.values).filter(|(option, value)| option.default != **value);
        let spelt: Vec<_> = changed
            .map(|(option, value)| match value {
                OptionValue::Flag(true) => option.name.to_owned(),
                OptionValue::Flag(false) => format!("no-{}", option.name),
                OptionValue::Number(number) => format!("{}={number}", option.name),
            })
            .collect();
        if spelt.is_empty() { Ok(()) } else { write!(f, "<{}>", spelt.join(";")) }
    }
}
