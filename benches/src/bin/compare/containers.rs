//! Times the work on compiled shaders beside DXC's tools.

use std::path::{Path, PathBuf};
use std::process::Command;

use waveopt_test::{Dxc, corpus};

use crate::measure::{self, Cost};
use crate::table::{Row, Table};
use crate::{Bench, LARGE_BYTES, Result};

/// The passes of `default` that `dxopt` has too.
const LIKE_DEFAULT: &str =
    "-always-inline -sroa -scalarizer -early-cse -simplifycfg -licm -dxil-gvn-hoist -adce -globaldce";

fn command(mut command: Command, arguments: &str, file: &Path) -> Command {
    command.args(arguments.split_whitespace()).arg(file);
    command
}

impl Bench<'_> {
    pub fn containers(&self, dxc: &Dxc) -> Result<()> {
        let shared = corpus::shared("corpus/shaders/containers");
        let shaders = match &self.args.files[..] {
            [] => shared.iter().flat_map(|folder| corpus::walk(folder, "dxil")).collect(),
            files => files.to_vec(),
        };
        let ours = |arguments, file: &Path| command(Command::new(&self.waveopt), arguments, file);
        let [text, container] = ["ll", "dxil"].map(|extension| self.scratch.with_extension(extension));
        self.each("Container to text beside dxc -dumpbin", &shaders, |shader| {
            Ok([ours("-S", shader), command(dxc.tool("dxc"), "-dumpbin", shader)])
        })?;
        self.each("Text to bitcode beside DXC's llvm-as", &shaders, |shader| {
            measure::process(&mut ours("-S", shader), &text)?;
            Ok([ours("-emit=bitcode", &text), command(dxc.tool("llvm-as"), "-o -", &text)])
        })?;
        self.each("Text to container beside dxa", &shaders, |shader| {
            measure::process(&mut ours("-S", shader), &text)?;
            let mut dxa = command(dxc.tool("dxa"), "-o", &container);
            dxa.arg(&text);
            Ok([ours("-emit=container", &text), dxa])
        })?;
        self.each("dxil-verify beside dxv", &shaders, |shader| {
            Ok([ours("-dxil-verify -disable-output", shader), command(dxc.tool("dxv"), "", shader)])
        })?;
        let is_first_of_pair = |shader: &&PathBuf| shader.to_string_lossy().ends_with(".a.dxil");
        self.each("link beside dxl", &shaders.iter().filter(is_first_of_pair).cloned().collect::<Vec<_>>(), |a| {
            let b = a.with_extension("").with_extension("b.dxil");
            let mut link = ours("link -entry=main -shader-model=cs_6_6 -emit=container", a);
            let mut dxl = command(dxc.tool("dxl"), "-E main -T cs_6_6 -Fo", &container);
            link.arg(&b);
            dxl.arg(format!("{};{}", a.display(), b.display()));
            Ok([link, dxl])
        })?;
        corpus::public_shaders().or(shared).map_or(Ok(()), |folder| self.folder(dxc, &folder))
    }

    fn each(&self, title: &str, shaders: &[PathBuf], commands: impl Fn(&Path) -> Result<[Command; 2]>) -> Result<()> {
        let mut table = Table::processes(title);
        for shader in shaders {
            let [mut ours, mut theirs] = commands(shader)?;
            let costs = self.args.repeats.in_turn(
                || measure::process(&mut ours, &self.scratch),
                || measure::process(&mut theirs, &self.scratch),
            );
            let (name, bytes) = (shader.file_stem().unwrap_or_default().to_string_lossy(), shader.metadata()?.len());
            table.add(Row { name: &name, bytes, costs }, bytes >= LARGE_BYTES);
        }
        table.finish();
        Ok(())
    }

    /// `dxopt` writes bare bitcode, while waveopt also checks each shader and builds its container.
    fn folder(&self, dxc: &Dxc, folder: &Path) -> Result<()> {
        // Both write new files, since some file systems flush one that replaces another.
        let (shaders, outputs) = (corpus::walk(folder, "dxil"), self.scratch.with_extension("out"));
        let mut ours = command(Command::new(&self.waveopt), "-passes=default -emit=container --out-dir", &outputs);
        ours.args(self.args.jobs.map(|jobs| format!("-j{jobs}"))).args(&shaders);
        let in_a_loop = || {
            shaders.iter().try_fold(Cost::of_pass(0.0), |sum, shader| {
                let mut dxopt = dxc.tool("dxopt");
                let output = outputs.join(shader.file_name().unwrap_or_default()).with_extension("bc");
                dxopt.arg(format!("-o={}", output.display())).arg(shader);
                let cost = measure::process(dxopt.args(LIKE_DEFAULT.split(' ')), &self.scratch)?;
                Ok(Cost { wall: sum.wall + cost.wall, cpu: sum.cpu + cost.cpu, memory: sum.memory.max(cost.memory) })
            })
        };
        let in_one_call = || {
            _ = std::fs::remove_dir_all(&outputs);
            measure::process(&mut ours, &self.scratch)
        };
        let costs = self.args.repeats.in_turn(in_one_call, in_a_loop);
        let bytes =
            shaders.iter().map(|shader| shader.metadata().map(|file| file.len())).sum::<std::io::Result<_>>()?;
        let mut table = Table::processes("A folder through `default` in one call, beside a loop over dxopt");
        table.add(Row { name: &format!("{} shaders", shaders.len()), bytes, costs }, true);
        table.finish();
        Ok(())
    }
}
