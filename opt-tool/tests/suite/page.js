// Uses the page as a reader would. A failed expectation is an uncaught error, which reaches the console.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const click = (selector, text) => all(selector).find((node) => node.textContent.startsWith(text)).click();
  const expect = (actual, expected) => {
    if (JSON.stringify(actual) !== JSON.stringify(expected)) throw new Error(`expected ${expected}, got ${actual}`);
  };
  const hostile = "@<\/script><img id=injected src=x>{{script}}";

  expect(texts("#cost-table tr.pass td:first-child"), ["scalarizer", "dce", "simplifycfg"]);
  for (const heading of texts("#cost-table th")) click("#cost-table th button", heading);
  click("#cost-table th button", "runs");
  const runs = texts("#cost-table td:nth-child(5)").map(Number);
  expect(runs, [...runs].sort((a, b) => b - a));
  click("#function-list button", "@plain");
  expect(texts("#diff div"), ["No pass changed this function."]);
  const link = all("#cost-table td button").find((link) => link.textContent !== "@plain");
  link.click();
  expect(texts("#function-name"), [link.textContent]);

  click("button", "Show all");
  const [timeline] = all("canvas"), box = timeline.getBoundingClientRect(), whole = timeline.toDataURL();
  const point = (type, x) => timeline.dispatchEvent(new PointerEvent(type, { clientX: box.left + x, clientY: box.top + 26 }));
  point("pointermove", 66);
  expect(texts("#timeline-event")[0].startsWith("read on a.ll: "), true);
  point("pointerdown", 200);
  point("pointermove", 250);
  point("pointerup", 300);
  expect(timeline.toDataURL() === whole, false);
  click("button", "Show all");
  expect(timeline.toDataURL() === whole, true);
  click("button", "Show the passes");
  point("pointermove", 66);
  expect(texts("#timeline-event")[0].startsWith("scalarizer on a.ll: "), true);

  for (const pass of ["dce", "simplifycfg", "scalarizer"]) {
    click("#growth-passes button", pass);
    expect(texts("#growth-passes [aria-pressed=true]"), [pass]);
    expect(all("#growth-plots polyline.time").length >= 10, true);
  }

  const [search] = all("#search");
  search.value = "IMG";
  search.dispatchEvent(new Event("input"));
  expect(texts("#function-list button span:first-child"), [hostile]);
  click("#function-list button", hostile);
  for (const step of texts("#steps button").reverse()) click("#steps button", step);
  expect(texts("#function-name"), [hostile]);
  expect(texts("#before text"), ["entry", "<b id=injected>", "end"]);
  expect(all("#after svg > path").length, 3);
  expect(texts("#diff .removed")[0], '-  %"<!-' + '-" = add <2 x i32> %v, %v');
  search.value = "numbered";
  search.dispatchEvent(new Event("input"));
  click("#function-list button", "@numbered");
  expect(texts("#diff .removed, #diff .added"), ["-  %_2 = add i32 %_0, 1"]);
  expect(all("#graphs .only").length, 0);
  expect(all("#injected").length, 0);
  console.log("clicked through");
}
