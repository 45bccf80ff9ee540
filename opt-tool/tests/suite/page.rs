use std::process::Command;

use crate::workspace;

/// Its names would end the script, add an element or fill a placeholder if they were not kept as text.
const MODULE: &str = r#"
@note = constant [24 x i8] c"</script><b id=injected>"
define <2 x i32> @"</script><img id=injected src=x>{{script}}"(<2 x i32> %v, i1 %c) {
entry:
  br label %"<b id=injected>"
"<b id=injected>":
  %"<!--" = add <2 x i32> %v, %v
  br i1 %c, label %"<b id=injected>", label %end
end:
  ret <2 x i32> %"<!--"
}
define i32 @numbered(i32) {
  %2 = add i32 %0, 1
  %3 = add i32 %0, 2
  br label %4
4:
  ret i32 %3
}
define void @plain() {
  ret void
}
"#;

#[test]
fn the_page_can_be_clicked_through_without_an_error() {
    let browser = std::env::var_os("WAVEOPT_CHROMIUM").unwrap_or("chromium".into());
    if Command::new(&browser).arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "CI needs Chromium: install it or set WAVEOPT_CHROMIUM");
        return waveopt_test::skip("Chromium was not found; set WAVEOPT_CHROMIUM").unwrap_or(());
    }
    let w = workspace();
    w.write("a.ll", MODULE)
        .succeeds("profile a.ll -passes=scalarizer,dce,simplifycfg -repeat=1 -growth-size=40 -html=page.html");
    w.write(
        "driven.html",
        w.read("page.html").replace("</body>", &format!("<script>{}</script></body>", include_str!("page.js"))),
    );

    let mut command = Command::new(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    command.args(["--disable-component-update", "--disable-sync", "--enable-logging=stderr", "--dump-dom"]);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&w.path("a.ll").metadata().unwrap()) == 0 {
        // Chromium's sandbox refuses to run as root.
        command.arg("--no-sandbox");
    }
    let output = command
        .arg(format!("--user-data-dir={}", w.path("browser").display()))
        .arg(w.path("driven.html"))
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    let console: Vec<_> = log.lines().filter(|line| line.contains(":CONSOLE")).collect();
    assert!(matches!(console[..], [only] if only.contains("\"clicked through\"")), "{log}");
}
