//! The tool under test is `cat` of a prepared output, so each test chooses exactly what it prints.

use std::path::PathBuf;

use waveopt_filecheck::runner::{Config, Outcome, run_test};
use waveopt_filecheck::update::{HandWritten, Update, regenerate};

use crate::{Folder, as_saved, assert_contains};

const RUN: &str = "; RUN: cat %S/out | FileCheck %s\n";
const MODULE: &str = r#"%pair = type { i32, i32 }

@table = constant [2 x [1 x i8]] [[1 x i8] c"{", [1 x i8] c";"], !note !3

; Counts up.
define i32 @count(i32 %n, %pair* %"the p") #0 {
entry:
  %0 = load %pair, %pair* %"the p"
  br label %loop

loop:                                             ; preds = %loop, %entry
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %1, !llvm.loop !7

; <label>:1                                       ; preds = %loop
  ret i32 %i
}
"#;
const CHECKS: &str = r#"; CHECK-LABEL: define i32 @count(
; CHECK-SAME:  i32 [[N:%[^ ,)]+]], %pair* [[THE_P:%"[^"]*"]]) #{{[0-9]+}} {
; CHECK-NEXT:  [[ENTRY:[^ ,)]+]]:
; CHECK-NEXT:  [[TMP0:%.*]] = load %pair, %pair* [[THE_P]]{{$}}
; CHECK-NEXT:  br label %[[LOOP:[^ ,)]+]]{{$}}
; CHECK-EMPTY:
; CHECK-NEXT:  [[LOOP]]:
; CHECK-NEXT:  [[I:%.*]] = phi i32 [ 0, %[[ENTRY]] ], [ [[NEXT:%[^ ,)]+]], %[[LOOP]] ]
; CHECK-NEXT:  [[NEXT]] = add i32 [[I]], 1{{$}}
; CHECK-NEXT:  [[MORE:%.*]] = icmp ult i32 [[NEXT]], [[N]]{{$}}
; CHECK-NEXT:  br i1 [[MORE]], label %[[LOOP]], label %[[TMP1:[^ ,)]+]], !llvm.loop !{{[0-9]+}}{{$}}
; CHECK-EMPTY:
; CHECK-NEXT:  ; <label>:[[TMP1]]
; CHECK-NEXT:  ret i32 [[I]]{{$}}
; CHECK-NEXT:  }
"#;

struct Test {
    folder: Folder,
    path: PathBuf,
}

impl Test {
    fn new(contents: impl AsRef<[u8]>, output: &str) -> Self {
        let folder = Folder::new();
        folder.write("out", output);
        Test { path: folder.write("test.ll", contents), folder }
    }

    fn regenerate(&self, hand_written: HandWritten) -> Result<Update, String> {
        regenerate(&self.path, &Config::default(), hand_written).map_err(|error| error.to_string())
    }

    /// Updates the file, which must then pass and be current.
    fn update_bytes(&self, hand_written: HandWritten) -> Vec<u8> {
        let update = self.regenerate(hand_written).unwrap_or_else(|error| panic!("{error}"));
        let Update::Stale(contents) = update else { panic!("{update:?}") };
        std::fs::write(&self.path, &contents).unwrap();
        let report = run_test(&self.path, &Config::default());
        assert_eq!(report.outcome, Outcome::Passed, "{}", report.log);
        assert_eq!(self.regenerate(HandWritten::Keep), Ok(Update::Current));
        contents
    }

    fn update(&self) -> String {
        String::from_utf8(self.update_bytes(HandWritten::Keep)).unwrap()
    }

    fn passes_on(&self, output: &str) -> bool {
        self.folder.write("out", output);
        run_test(&self.path, &Config::default()).outcome == Outcome::Passed
    }
}

#[test]
fn checks_go_above_each_function_and_survive_renaming() {
    let test = Test::new(format!("{RUN}{MODULE}"), MODULE);
    assert_contains(&test.update(), &format!("; Counts up.\n{CHECKS}define i32 @count("));
    assert!(test.passes_on(&MODULE.replace("%next", "%17").replace("!7", "!12").replace("entry", "top")));
}

#[test]
fn any_change_to_the_code_fails_the_checks() {
    let test = Test::new(format!("{RUN}{MODULE}@gone = global i8 0\ndefine void @dead() {{\n  ret void\n}}\n"), MODULE);
    test.update();
    for (old, new) in [
        ("%i, 1", "%i, 10"),
        ("add i32", "add nsw i32"),
        ("ret i32 %i", "ret i32 %next"),
        ("ret i32 %i", "ret i32 %i2"),
        ("label %loop, label %1", "label %1, label %loop"),
        ("  %more", "  call void @extra()\n  %more"),
        ("c\"{\"", "c\"}\""),
        ("  ret i32 %i\n}\n", "  ret i32 %i\n}\ndefine void @dead() {\n}\n"),
        ("; Counts up.", "@gone = global i8 0"),
    ] {
        assert!(!test.passes_on(&MODULE.replace(old, new)), "{new}");
    }
}

#[test]
fn a_refresh_keeps_variable_names_and_changes_only_what_changed() {
    let test = Test::new(format!("{RUN}{MODULE}"), MODULE);
    let before = test.update().replace("[[I:", "[[index:").replace("[[I]]", "[[index]]");
    test.folder.write("test.ll", &before);
    test.folder.write("out", MODULE.replace("%0", "%5").replace("  %5 =", "  %0 = alloca i8\n  %5 ="));
    let after = test.update().replace("; CHECK-NEXT:  [[TMP0_1:%.*]] = alloca i8{{$}}\n", "");
    let below_marker = |text: &str| text.split_once('\n').unwrap().1.to_owned();
    assert_eq!(below_marker(&after), below_marker(&before));
}

#[test]
fn hand_written_checks_stay_unless_forced() {
    let test = Test::new(format!("{RUN}; CHECK: add\n{MODULE}@g = global i8 0 ; CHECK: ret\n"), MODULE);
    assert_eq!(
        test.regenerate(HandWritten::Keep),
        Ok(Update::Skipped("its CHECK lines were written or edited by hand; --force replaces them".into()))
    );
    let forced = String::from_utf8(test.update_bytes(HandWritten::Replace)).unwrap();
    assert!(forced.ends_with("\n@g = global i8 0\n") && !forced.contains("CHECK: add"), "{forced}");

    for edited in
        [format!("{forced}; CHECK: more"), forced.replace("]], 1", "]], 2"), forced.replace("MORE:%.*", "MORE:%m.*")]
    {
        test.folder.write("test.ll", &edited);
        assert!(matches!(test.regenerate(HandWritten::Keep), Ok(Update::Skipped(_))), "{edited}");
    }

    let mixed =
        Test::new(format!("{RUN}; RUN: cat %S/out | FileCheck %s -check-prefix=MINE\n; MINE: add\n{MODULE}"), MODULE);
    assert_contains(&mixed.update(), "; MINE: add\n");
}

#[test]
fn runs_share_a_prefix_where_they_agree() {
    let function = |name, value| format!("define i8 @{name}() {{\n  ret i8 {value}\n}}\n");
    let module = function("same", 0) + &function("differs", 1);
    let runs = "; RUN: cat %S/out | FileCheck %s -check-prefixes=CHECK,A\n; RUN: cat %S/b | FileCheck %s -check-prefixes=CHECK,B\n";
    let test = Test::new(format!("{runs}{module}"), &module);
    test.folder.write("b", function("new", 3) + &function("same", 0) + &function("differs", 2));
    let updated = test.update();
    for line in ["CHECK-LABEL: define i8 @same", "A-NEXT:  ret i8 1", "B-NEXT:  ret i8 2", "B-LABEL: define i8 @new"] {
        assert_contains(&updated, line);
    }
    test.folder.write("b", &module);
    assert_contains(&test.update(), "; B-NOT:   (nothing");

    test.folder.write("test.ll", runs.replace(",A", "").replace(",B", "") + &module);
    test.folder.write("b", function("same", 0) + &function("differs", 2));
    assert_contains(&test.regenerate(HandWritten::Keep).unwrap_err(), "disagree about @differs");
}

#[test]
fn values_and_text_never_read_as_directives() {
    let module = "define void @f(i8 %run, i8 %rerun, i8 %xfail, i8 %b, i8 %b.next) {\n  call void asm \"B: x\"()\n}\n";
    let test = Test::new("; RUN: cat %S/out | FileCheck %s\n; RUN: echo b | FileCheck %s -check-prefix=B\n", module);
    assert_contains(&test.update(), "[[RUN_1:");
}

#[test]
fn output_in_another_order_or_under_full_lines_is_still_checked() {
    let other = "define void @other() {\n  ret void\n}\n";
    Test::new(format!("{RUN}{other}{MODULE}"), &format!("{MODULE}{other}")).update();
    Test::new(RUN.replace('\n', " -match-full-lines\n") + MODULE, MODULE).update();
    Test::new(RUN.replace('\n', " -strict-whitespace -enable-var-scope\n") + MODULE, MODULE).update();
}

#[test]
fn other_output_is_checked_as_text() {
    let output = "Report:\n    {{a}} [[b]] {\n\n RUN: false\nEND.\n";
    let test = Test::new("// RUN: echo in %s: | cat %S/out - | FileCheck %s", output);
    assert_contains(&test.update(), "// CHECK-NEXT:  in {{.*}}:\n");
    assert!(!test.passes_on(&output.replace("{{a}}", "a")));
}

#[test]
fn a_failing_run_is_reported() {
    assert_contains(
        &Test::new("; RUN: cat %S/absent | FileCheck %s", "").regenerate(HandWritten::Keep).unwrap_err(),
        "absent",
    );
    assert_contains(&Test::new(RUN, "").regenerate(HandWritten::Keep).unwrap_err(), "nothing to check");
}

#[test]
fn a_file_keeps_its_encoding_and_line_breaks() {
    let text = format!("{RUN}; caf\u{e9}\n{MODULE}");
    let clean = Test::new(&text, MODULE).update();
    for (saved, expected) in as_saved(&text).into_iter().zip(as_saved(&clean)) {
        assert_eq!(Test::new(saved, MODULE).update_bytes(HandWritten::Keep), expected);
    }
}
