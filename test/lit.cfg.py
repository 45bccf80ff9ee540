# Lets LLVM's own lit and FileCheck run this tree:
#
#     lit test -Dwaveopt=target/release/waveopt
#
# It offers the tools and features that `waveopt test` does (opt-tool/src/commands/suite.rs).

import atexit
import os
import platform
import shlex
import shutil
import tempfile

import lit.formats

config.name = "waveopt"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".ll", ".test"]
config.excludes = ["Inputs", "Output"]
config.test_source_root = os.path.dirname(os.path.abspath(__file__))
config.test_exec_root = tempfile.mkdtemp(prefix="waveopt-lit-")
atexit.register(shutil.rmtree, config.test_exec_root, ignore_errors=True)

debug_build = os.path.join(config.test_source_root, "..", "target", "debug", "waveopt")
waveopt = shutil.which(lit_config.params.get("waveopt", debug_build))
if not waveopt:
    lit_config.fatal("no waveopt executable: run `cargo build`, or pass -Dwaveopt=PATH")

# `waveopt` and `opt` are found through PATH, ahead of LLVM's opt; FileCheck, not and split-file are LLVM's.
tools = os.path.join(config.test_exec_root, "bin")
os.mkdir(tools)
for name in ["waveopt", "opt"]:
    link = shutil.copy if os.name == "nt" else os.symlink
    link(os.path.abspath(waveopt), os.path.join(tools, name + os.path.splitext(waveopt)[1]))
llvm = os.environ.get("WAVEOPT_LLVM_DIR", "/usr/lib/llvm-22/bin")
config.environment["PATH"] = os.pathsep.join([tools, os.path.abspath(llvm), os.environ["PATH"]])

config.substitutions += [(name, "waveopt") for name in ["%waveopt", "%opt-exe", "%opt", "%dxopt"]]
config.substitutions.append(("%FileCheck", "FileCheck"))
config.available_features.update(f"dxil-1-{minor}" for minor in range(11))
config.available_features.add("system-" + platform.system().lower())


def offer(feature, folder, names):
    folders = os.pathsep.join([folder, os.path.join(folder, "bin")]) if folder else ""
    paths = {name: shutil.which(tool, path=folders) for name, tool in names.items()}
    config.substitutions += [(name, shlex.quote(os.path.abspath(path))) for name, path in paths.items() if path]
    if all(paths.values()):
        config.available_features.add(feature)


offer("llvm", llvm, {"%lli": "lli", "%llvm-opt": "opt"})
offer("dxc", os.environ.get("WAVEOPT_DXC_DIR"), {"%dxc": "dxc", "%dxv": "dxv"})
