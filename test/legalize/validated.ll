; DXC's validator accepts what the other tests here produce.

; REQUIRES: dxc
; RUN: waveopt %S/older-forms.ll -passes=legalize-dxil -o %t.ll && %dxv %t.ll
; RUN: waveopt %S/older-forms.ll -shader-model=6.6 -passes=legalize-dxil -o %t.ll && %dxv %t.ll
; RUN: waveopt %S/older-forms.ll -shader-model=6.2 -passes=legalize-dxil -o %t.ll && %dxv %t.ll
; RUN: waveopt %S/older-forms.ll -shader-model=6.0 -passes=legalize-dxil -o %t.ll && %dxv %t.ll
; RUN: waveopt %S/pixel.ll -passes=legalize-dxil -o %t.ll && %dxv %t.ll
; RUN: waveopt %S/pixel.ll -shader-model=6.0 -passes=legalize-dxil -o %t.ll && %dxv %t.ll
; RUN: waveopt %S/aliasing-promise.ll -shader-model=6.7 -passes=legalize-dxil -o %t.ll && %dxv %t.ll
