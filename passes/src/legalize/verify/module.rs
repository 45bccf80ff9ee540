//! The rules on a module as a whole, its globals and its control flow.

use waveopt_ir::analysis::{Analyses, CallGraph, irreducible_cycle};
use waveopt_ir::dxil::{GROUPSHARED, Metadata, ShaderFlags, Version, is_op_function, validator_version};
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::text::operand_text;
use waveopt_ir::{Body, HandleMap};

use super::types::Verdicts;
use super::{Checker, Place, Rule};
use crate::legalize::finalize::missing_features;
use crate::util::globals::{Reached, is_exported};

impl Checker<'_> {
    pub(super) fn check_module(&mut self) {
        let (module, cx) = (self.module, &self.module.cx);
        if self.target.is_offline() {
            self.is_shader = false;
            return module.bodies().for_each(|body| self.check_flow(body));
        }
        let metadata = Metadata::read(cx).unwrap_or_else(|error| {
            self.report(Place::Module, Rule("Meta.WellFormed", None), || error.to_string());
            Metadata::default()
        });
        let mut verdicts = Verdicts::default();
        for variable in cx.variables() {
            let data = cx.global(variable);
            if data.linkage.is_local() || data.address_space == GROUPSHARED {
                self.check_stored_type(&mut verdicts, Place::Global(variable), data.value_type);
            }
        }
        let mut stages = HandleMap::default();
        metadata.shaders().for_each(|(function, entry)| stages[function] = entry.stage(cx));
        for body in module.bodies() {
            self.check_flow(body);
            self.check_body(&mut verdicts, body, stages[body.function()]);
        }
        if self.is_shader {
            self.check_symbols();
            self.check_metadata(&metadata);
        }
    }

    fn check_flow(&mut self, body: &Body) {
        let (cx, place, mut analyses) = (&self.module.cx, Place::Global(body.function()), Analyses::default());
        let cfg = analyses.cfg(body);
        if !cfg.has_cycle() {
            return;
        }
        if let Some(header) = irreducible_cycle(&cfg) {
            return self.report(place, Rule("Flow.Reducible", Some("fix-irreducible")), || {
                format!("the cycle through {} has more than one entry", operand_text(cx, body, header))
            });
        }
        let loops = analyses.loops(body);
        for outermost in loops.iter().filter(|&candidate| loops.parent(candidate).is_none()) {
            if self.is_shader && loops.exits(&cfg, outermost).next().is_none() {
                self.report(place, Rule("Flow.DeadLoop", None), || {
                    format!("the loop at {} has no exit", operand_text(cx, body, loops.header(outermost)))
                });
            }
        }
    }

    fn check_symbols(&mut self) {
        let (module, cx) = (self.module, &self.module.cx);
        let roots = cx.globals().filter(|&global| module.body(global).is_some() || is_exported(cx, global));
        let reached = Reached::from(module, roots);
        for global in cx.globals() {
            let (data, name, place) = (cx.global(global), cx.global_name(global), Place::Global(global));
            let is_declared_function = data.function().is_some() && cx.is_declaration(global);
            let is_marker = Intrinsic::from_name(name).is_some_and(Intrinsic::is_lifetime_marker);
            if name.starts_with("llvm.dbg.") || is_marker && self.target.has_lifetime_markers() {
                continue;
            }
            if reached.contains(global) {
                if is_declared_function && !is_op_function(cx, global) && !self.target.is_library() {
                    let fix = match Intrinsic::from_name(name) {
                        Some(intrinsic) if intrinsic.fills_memory() => Some("sroa"),
                        Some(Intrinsic::Arithmetic) | None => None,
                        Some(_) => Some("dxil-lower-ops"),
                    };
                    self.report(place, Rule("Decl.DxilFnExtern", fix), || {
                        "a finished shader calls a function that is neither defined nor a DXIL operation".to_owned()
                    });
                }
            } else if is_declared_function {
                self.report(place, Rule("Decl.UsedExternalFunction", Some("globaldce")), || {
                    "unused declaration".to_owned()
                });
            } else if data.linkage.is_local() || data.address_space == GROUPSHARED {
                let fix = Some("globaldce");
                self.report(place, Rule("Decl.UsedInternal", fix), || "unused variable".to_owned());
            }
        }
        let calls = CallGraph::new(module);
        for component in calls.bottom_up().into_iter().filter(|component| calls.is_recursive(component)) {
            self.report(Place::Global(component[0]), Rule("Flow.NoRecursion", None), || {
                "recursive function".to_owned()
            });
        }
    }

    fn check_metadata(&mut self, metadata: &Metadata) {
        let (module, cx, target) = (self.module, &self.module.cx, self.target);
        if let Some(declared) = Version::of_dxil(cx).filter(|&declared| declared != target.dxil_version()) {
            self.report(Place::Module, Rule("Sm.DxilVersion", None), || {
                format!("dx.version is {declared}, but shader model {} needs {}", target.model, target.dxil_version())
            });
        }
        for problem in missing_features(module, metadata, target) {
            self.report(Place::Module, Rule("Sm.Opcode", None), || problem);
        }
        let (declared, actual) = (ShaderFlags::declared(cx, metadata), ShaderFlags::of_module(module, metadata));
        if declared & ShaderFlags::all() != actual && !metadata.entries.is_empty() && validator_version(cx).major != 0 {
            self.report(Place::Module, Rule("Meta.FlagsUsage", Some("dxil-finalize")), || {
                let differences = [("lack", actual - declared), ("claim", declared - actual)].map(|(verb, flags)| {
                    flags.descriptions().map(|what| format!("; they {verb} {what}")).collect::<String>()
                });
                format!("the shader flags are {}, not {}{}", declared.bits(), actual.bits(), differences.concat())
            });
        }
    }
}
