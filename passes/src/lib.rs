//! Wave-safe passes over LLVM IR and DXIL, and the manager that runs them.
