; REQUIRES: dxc
; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -entry=main -o %t.ll && %dxv %t.ll
; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -entry=main -shader-model=6.6 -o %t.dxil && %dxv %t.dxil
; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -entry=main -shader-model=6.0 -o %t.ll && %dxv %t.ll
