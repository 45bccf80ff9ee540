//! Inline ray tracing. The integer that stands for a query in DXIL is a `RayQuery` variable.

use waveopt_ir::Inst;
use waveopt_ir::dxil::{self, DxOp};

use super::{Helper, Writer};

impl Writer<'_> {
    pub(super) fn declare_query(&mut self, inst: Inst, name: &str) {
        self.require(5, "a ray query");
        let flags = dxil::op_args(self.body, inst).iter().map(|&flags| Some(self.cx.as_uint(flags)?.to_string()));
        match flags.collect::<Option<Vec<_>>>() {
            Some(flags) => self.line += &format!("RayQuery<{}> {name}", flags.join(", ")),
            None => self.fail("the flags of a ray query must be constant"),
        }
    }

    /// The template of a method, if the operation is one.
    pub(super) fn query_method(&mut self, inst: Inst, op: DxOp) -> Option<String> {
        let method = op.name().strip_prefix("RayQuery_")?;
        let query = dxil::op_args(self.body, inst)[0].as_inst().and_then(|query| self.plan.facts[query].operation);
        if !matches!(query, Some(DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2)) {
            self.fail("HLSL cannot choose a ray query at run time");
        }
        Some(match (op, op.info().class) {
            (DxOp::RayQuery_TraceRayInline, _) => {
                self.helper(Helper::RayDesc);
                "$0.TraceRayInline($1, $2, $3, ray_desc(float3($4, $5, $6), $7, float3($8, $9, $a), $b))".into()
            }
            (DxOp::RayQuery_CommitProceduralPrimitiveHit, _) => format!("$0.{method}($1)"),
            (_, "rayQuery_StateVector") => format!("$0.{method}()[$1]"),
            (_, "rayQuery_StateMatrix") => format!("$0.{method}()[$1][$2]"),
            _ => format!("$0.{method}()"),
        })
    }
}
