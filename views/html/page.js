// Shows the data that views/html/page.c writes. All of a recording's text enters the page as text
// nodes, through `make`, so none of it can become markup.
//
// `findings`, `passes` and `notes` are the rows of `why`, `passes` and `notes`. The steps repeat much,
// so they refer to the array `shared` by index. A star marks such an index here:
//   step: [number, *heading, *file, line, [inserted, erased, changed, moved], is cut, hunks]
//   hunk: [*symbol, is first, is last, [*row]]
//   row:  [sign, indent, text, runs of roles, *file, line, *line of C++ if known]
// `sources` has, for each file, the text of some lines by their numbers.
"use strict";

const byId = (id) => document.getElementById(id);
const { recording, findings, passes, notes, shared, sources, left_out, steps: packed } =
  JSON.parse(byId("data").textContent);
const steps = packed
  .map(([number, heading, file, line, counts, isCut, hunks]) => ({
    ...shared[heading], number, location: { file: shared[file], line }, counts, isCut: Boolean(isCut), hunks,
  }))
  .sort((a, b) => a.number - b.number);
const stepByNumber = new Map(steps.map((step) => [step.number, step]));
const state = { step: null, row: null, isFolded: true, showsIdlePasses: false };

// ---- Parts ----

// `what` is a tag with classes, such as "div.card.error". Children that are null or false are skipped.
function make(what, ...children) {
  const [tag, ...classes] = what.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ").trim();
  for (const child of children.flat(Infinity))
    if (child || child === 0) node.append(child instanceof Node ? child : visible(String(child)));
  return node;
}

// Control and format characters could hide or reorder text.
const visible = (text) => text.replace(/[^\P{Cc}\n\t]|\p{Cf}/gu,
  (character) => "\\" + character.codePointAt(0).toString(16).toUpperCase().padStart(2, "0"));
const withProperties = Object.assign;
const fill = (node, ...children) => node.replaceChildren(...make("div", children).childNodes);
const numeral = (number) => number.toLocaleString("en");
const counted = (count, noun, plural = noun + "s") => `${numeral(count)} ${count === 1 ? noun : plural}`;
const baseName = (file) => file.slice(file.lastIndexOf("/") + 1);
const placeText = (place) => `${baseName(place.file)}:${place.line}`;
const passPath = (holder) => (holder.passes ?? []).join(" › ");
const firstLine = (text) => (text ?? "").split("\n")[0];
const shortName = (title) => (title ?? "").replace(/(?:(?:\w+|\(anonymous namespace\))::)+(?=\w)/g, "");
const badge = (tone, text) => make(`span.badge.${tone}`, text);
const link = (target, ...children) => withProperties(make("a", children), { href: "#" + target });
const toneOf = (finding) => (finding.severity === "error" ? "error" : "warning");
const findingsAt = (number) => findings.filter((each) => each.step === number || each.shown_at === number);

function stepLink(number, text = `step ${number}`) {
  return stepByNumber.has(number) ? link(`step-${number}`, text) : make("span", text);
}

function setCurrent(node, container) {
  container.querySelector("[aria-current]")?.removeAttribute("aria-current");
  node?.setAttribute("aria-current", "true");
}

function excerpt(label, place) {
  if (!place?.file) return null;
  const lines = Object.hasOwn(sources, place.file) ? sources[place.file] : {};
  const numbers = [-3, -2, -1, 0, 1, 2, 3].map((offset) => place.line + offset).filter((at) => at in lines);
  const margin = Math.min(...numbers.map((at) => lines[at].search(/\S/)).filter((at) => at >= 0));
  const caption = make("div.caption", make("b", label), " ", placeText(place),
    make("span.dim", place.function && ` in ${shortName(place.function)}`,
      lines.newer && " (this file is newer than the recording)"));
  caption.title = place.file;
  return make("div.excerpt", caption, numbers.map((at) =>
    make(at === place.line ? "pre.here" : "pre", make("span.number", at), lines[at].slice(margin))));
}

// ---- Findings ----

function summary() {
  const status = recording.exit_status;
  const missing = [["step", recording.steps - steps.length], ["finding", left_out.findings],
    ["pass", left_out.passes, "passes"], ["note", left_out.notes]]
    .filter(([, count]) => count).map(([noun, count, plural]) => counted(count, noun, plural));
  const kept = findings.length ? "those that bear on the findings" : "the start, the end and where each pass begins";
  return [
    make("div.card", make("div",
      make("div.line", make("h2", counted(findings.length + left_out.findings, "finding"), " in ", counted(recording.steps, "step")),
        status !== null && badge(status ? "error" : "good", `exit status ${status}`),
        make("span.dim.end", `irstep ${recording.irstep_version}`)),
      recording.command && make("code.command", recording.command))),
    (recording.remarks ?? []).map((remark) => make("p.notice", remark)),
    missing.length > 0 && withProperties(make("p.notice.note",
      `To stay small, this page leaves out ${missing.join(", ")}. It keeps ${kept}. The recording has them all.`),
    { id: "left-out" }),
  ];
}

function quotation(holder) {
  const source = holder.source && [...holder.source.text];
  const caret = holder.source?.caret;
  const word = source ? [...source.slice(caret).join("").match(/^[^\s(),]*/)[0]].length : 0;
  const isSame = holder.ir && holder.source?.text.trim() === holder.ir.trim();
  if (!holder.location && !holder.ir) return null;
  return make("dl.quoted",
    holder.location && [withProperties(make("dt", placeText(holder.location)), { title: holder.location.file }),
      make("dd", source && make("code", source.slice(0, caret).join(""),
        make("u", source.slice(caret, caret + word).join("")), source.slice(caret + word).join("")))],
    holder.ir && !isSame && [make("dt", "IR"), make("dd", make("code", holder.ir))]);
}

function explanation(finding, note, index) {
  const repeats = index === 0 && note.message?.startsWith(finding.message);
  const text = repeats ? note.message.slice(finding.message.length).replace(/^\n/, "") : note.message;
  const [lead, ...rest] = (text ?? "").split("\n");
  return make("div",
    make("div.line", make("span", lead), stepByNumber.has(note.step) && make("span.end", stepLink(note.step))),
    rest.length > 0 && make("pre.quoted", rest.join("\n")), quotation(note));
}

function findingCard(finding, index) {
  const [first, last] = finding.range ?? [];
  const [headline, ...more] = (finding.message ?? "").split("\n");
  const fields = [
    ["Culprit", finding.step != null && [stepLink(finding.step), `: ${finding.step_kind} `, make("code", finding.title)]],
    ["Pattern", finding.step == null && finding.name && make("code", finding.name)],
    ["Steps", first !== last && [stepLink(first, first), " to ", stepLink(last, last)]],
    ["Pass", passPath(finding)],
    ["Function", finding.symbol && make("code", "@" + finding.symbol)],
    ["Transform", finding.transform && make("code", finding.transform.op)],
  ].filter(([, value]) => value);
  const excerpts = [excerpt("Source", finding.location), excerpt("C++", finding.cxx)].filter(Boolean);
  const card = make(`article.card.${toneOf(finding)}`,
    make("div", make("div.line", badge("", finding.severity), link(`finding-${index + 1}`, finding.kind),
      stepByNumber.has(finding.shown_at) && make("span.end", stepLink(finding.shown_at, "Show in the IR →"))),
    make("h2", headline), more.length > 0 && make("pre.quoted", more.join("\n"))),
    (fields.length > 0 || excerpts.length > 0) &&
      make("div", make("dl", fields.map(([name, value]) => [make("dt", name), make("dd", value)])), excerpts),
    finding.notes?.length > 0 && make("div.explanation", finding.notes.map((note, at) => explanation(finding, note, at))),
    finding.shortened && make("div.dim", "This finding is shortened. irstep why prints all of it."));
  card.dataset.finding = index + 1;
  return card;
}

function drawFindings() {
  fill(byId("findings-view"), summary(), findings.map(findingCard),
    notes.length > 0 && make("div.card", make("h2", "Notes"),
      make("dl", notes.map((note) => [make("dt", stepLink(note.step)), make("dd", note.text)]))));
}

// ---- Passes ----

const COLORS = ["#4c86e8", "#ee9533", "#3fae6f", "#d65c8b", "#9272dd", "#2fb3c4", "#c4b034", "#b5714e", "#7fbf4a"];
const OTHER_COLOR = "#8b94a3";

function painted(node, color) {
  node.style.background = color;
  return node;
}

// The dialects that ever have the largest share of the IR get the colours.
function chooseColors() {
  const shares = new Map();
  for (const pass of passes)
    for (const [name, count] of Object.entries(pass.dialects ?? {}))
      shares.set(name, Math.max(shares.get(name) ?? 0, count / Math.max(pass.ops_after, 1)));
  const chosen = [...shares].sort((a, b) => b[1] - a[1]).slice(0, COLORS.length).map(([name]) => name);
  return new Map([...shares.keys()].filter((name) => chosen.includes(name)).map((name, at) => [name, COLORS[at]]));
}

function dialectBar(pass, colors, mostOps) {
  const order = [...colors.keys()];
  const rank = (name) => (colors.has(name) ? order.indexOf(name) : order.length);
  const bar = make("div.bar", Object.entries(pass.dialects ?? {}).sort(([a], [b]) => rank(a) - rank(b)).map(([name, count]) => {
    const part = painted(make("span"), colors.get(name) ?? OTHER_COLOR);
    part.style.flex = count;
    return withProperties(part, { title: `${name}: ${counted(count, "op")}` });
  }));
  bar.style.width = `${12 + (88 * pass.ops_after) / mostOps}%`;
  return bar;
}

function passRow(pass, colors, mostOps) {
  const first = steps.find((step) => step.number >= (pass.first_change ?? pass.first_step));
  const growth = pass.ops_after - pass.ops_before;
  const tone = pass.failed || pass.errors ? "error" : pass.findings ? "warning" : "";
  return make(`tr.${tone}`,
    make("td", first && first.number <= pass.last_step ? link(`step-${first.number}`, pass.name) : pass.name, " ",
      pass.only_on && make("span.dim", `on ${pass.only_on.join(", ")} `),
      pass.failed && badge("", "failed"), " ", pass.findings > 0 && badge("", counted(pass.findings, "finding"))),
    make("td", numeral(pass.ops_after ?? 0)),
    make("td.dim", growth ? (growth > 0 ? "+" : "−") + numeral(Math.abs(growth)) : ""),
    make("td", numeral(pass.steps ?? 0)),
    make("td", pass.nanoseconds ? (pass.partly_timed ? "≥ " : "") + (pass.nanoseconds / 1e6).toFixed(1) : ""),
    make("td", dialectBar(pass, colors, mostOps)));
}

function drawPasses() {
  const isBusy = (pass) => pass.changed || pass.slow || pass.failed || pass.findings;
  const shown = passes.filter((pass) => state.showsIdlePasses || isBusy(pass));
  const idle = passes.length - passes.filter(isBusy).length;
  const colors = chooseColors();
  const mostOps = passes.reduce((most, pass) => Math.max(most, pass.ops_after ?? 0), 1);
  const hasRuns = passes.some((pass) => pass.run !== passes[0].run);
  const toggle = make("button.end", `${state.showsIdlePasses ? "Hide" : "Show"} ${numeral(idle)} that changed nothing`);
  toggle.onclick = () => { state.showsIdlePasses = !state.showsIdlePasses; drawPasses(); };
  fill(byId("passes-view"), findings.length === 0 && summary(), make("div.card",
    make("div", make("div.line", make("h2", counted(passes.length + left_out.passes, "pass", "passes")),
      left_out.passes > 0 && make("span.dim", `${numeral(left_out.passes)} are left out of this page`), idle > 0 && toggle),
    make("div.line.legend", [...colors, ...(colors.size === COLORS.length ? [["other", OTHER_COLOR]] : [])]
      .map(([name, color]) => make("span", painted(make("span.swatch"), color), name)))),
    make("div.table", make("table",
      make("thead", make("tr", ["Pass", "Ops after", "Change", "Steps", "ms", "Dialects"].map((name) => make("th", name)))),
      make("tbody", shown.map((pass, at) => [
        hasRuns && pass.run !== shown[at - 1]?.run &&
          make("tr.run", withProperties(make("th", `Run ${pass.run}`, pass.run_symbol && ` @${pass.run_symbol}`), { colSpan: 6 })),
        passRow(pass, colors, mostOps)]))))));
}

// ---- Steps ----

const SIGN_TONES = { "+": "inserted", "~": "inserted", "-": "erased", "×": "erased", ">": "moved", "✗": "error", "!": "warning" };
const IR_SIGNS = " +~->×";
const FOLD_CONTEXT = 4;

const stepName = (step) => (step.kind === "pattern" ? "" : `${step.kind} `) + shortName(step.title);
const listed = () => steps.filter((step) => step.entry?.isConnected);

function drawList() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const tones = new Map(findings.toReversed().flatMap((each) => [[each.step, toneOf(each)], [each.shown_at, toneOf(each)]]));
  const gap = (count) => count > 0 && words.length === 0 && make("div.gap", `⋯ ${counted(count, "step")} left out`);
  let previous = null;
  const entries = steps.map((step) => {
    const text = `${step.number} ${step.kind} ${step.title} ${passPath(step)} @${step.symbol}`.toLowerCase();
    if (!words.every((word) => text.includes(word))) return null;
    const tone = tones.get(step.number) ?? (step.undone_by != null ? "undone" : "");
    step.entry = withProperties(make(`a.${tone}`, make("span.number", step.number), stepName(step)),
      { href: `#step-${step.number}`, title: step.title });
    const parts = [gap(step.number - (previous?.number ?? -1) - 1),
      passPath(step) !== passPath(previous ?? {}) && make("h3", step.passes?.at(-1) ?? "outside any pass"), step.entry];
    previous = step;
    return parts;
  });
  fill(byId("list"), entries, gap(recording.steps - 1 - steps.at(-1).number));
  markEntry();
}

function markEntry() {
  setCurrent(state.step?.entry, byId("list"));
  const box = state.step?.entry.getBoundingClientRect();
  const list = byId("list").getBoundingClientRect();
  if (box && (box.top < list.top + 2 * box.height || box.bottom > list.bottom)) state.step.entry.scrollIntoView({ block: "center" });
}

function drawRow([sign, indent, text, runs, file, line, cxx], toneAbove) {
  const isRemark = !IR_SIGNS.includes(sign);
  const characters = [...text];
  const code = make("code", [...runs.matchAll(/(\d+)(\D)/g)].map(([, count, role]) =>
    make(`span.${role.toLowerCase()}${role < "a" ? ".differs" : ""}`, characters.splice(0, count).join(""))),
  characters.join(""));
  code.style.marginLeft = `${Math.min(indent, 60) + (isRemark ? 0 : 4)}ch`;
  const tone = SIGN_TONES[sign] ?? (isRemark ? (sign === "│" && toneAbove) || "note" : "");
  const mark = { "~": "+", "-": "−", "│": "", "╰": "" }[sign] ?? sign;
  const node = make(`div.row.${tone}${isRemark ? ".remark" : ""}`, make("span.sign", mark), code);
  node.onclick = () => selectRow(node);
  return withProperties(node, { tone, isRemark, place: { file: shared[file], line }, cxx: shared[cxx] });
}

// Folds each long run of unchanged rows behind a button.
function fold(rows) {
  const isNear = (at) => rows.slice(Math.max(at - FOLD_CONTEXT, 0), at + FOLD_CONTEXT + 1).some((row) => row.tone);
  for (let start = 0, end; start < rows.length; start = end + 1) {
    for (end = start; end < rows.length && !isNear(end);) end++;
    const run = rows.slice(start, end);
    if (run.length <= FOLD_CONTEXT) continue;
    const button = make("button.gap", `⋯ ${counted(run.length, "unchanged line")}`);
    button.onclick = () => { run.forEach((row) => (row.hidden = false)); button.remove(); };
    run.forEach((row) => (row.hidden = true));
    run[0].before(button);
  }
}

function drawHunk([symbol, isFirst, isLast, indices], at, hunks) {
  let tone = "";
  const rows = indices.map((index) => {
    const row = drawRow(shared[index], tone);
    tone = row.isRemark ? row.tone : "";
    return row;
  });
  const node = make("div", !isFirst && make("div.gap", "⋯", shared[symbol] && ` in @${shared[symbol]}`), rows,
    !isLast && at === hunks.length - 1 && make("div.gap", "⋯ the rest of the IR is not on this page"));
  if (state.isFolded && rows.length > 30 && rows.some((row) => row.tone)) fold(rows);
  return node;
}

function selectRow(row) {
  const step = state.step;
  state.row = row;
  setCurrent(row, byId("listing"));
  fill(byId("origins"), excerpt("Source", row?.place.file ? row.place : step.location),
    excerpt("C++", row?.cxx ?? step.cxx), excerpt("Transform", step.transform?.location));
}

function drawHeading(step) {
  const at = steps.indexOf(step);
  const button = (other, text, title) => withProperties(make("a.button", text), { title }, other && { href: `#step-${other.number}` });
  const counts = ["inserted", "erased", "changed", "moved"].map((word, index) =>
    step.counts[index] > 0 && make(`span.toned.${word}`, `${numeral(step.counts[index])} ${word}`)).filter(Boolean);
  const hasError = findingsAt(step.number).some((finding) => finding.severity === "error");
  fill(byId("heading"),
    make("div.line", stepLink(step.number, `Step ${step.number}`), badge("", step.kind),
      withProperties(make("h2", shortName(step.title)), { title: step.title }),
      step.verdict !== "valid" && badge(hasError && step.verdict === "invalid" ? "error" : "", step.verdict),
      step.undone_by != null && make("span", "undone by ", stepLink(step.undone_by)),
      make("span.end", button(steps[at - 1], "←", "Step back (b)"), " ", button(steps[at + 1], "→", "Step (s)"))),
    make("div.line", make("span.dim", passPath(step), step.symbol && ` in @${step.symbol}`),
      counts.length ? counts : step.kind !== "load" && make("span.dim", "no op changed")),
    findingsAt(step.number).map((finding) => make(`p.notice.${toneOf(finding)}`,
      link(`finding-${findings.indexOf(finding) + 1}`, finding.kind), " ", firstLine(finding.message))),
    notes.filter((note) => note.step === step.number).map((note) => make("p.notice.note", "Note: ", note.text)),
    (step.remarks ?? []).map(([sign, text]) => make(`p.notice.${SIGN_TONES[sign] ?? "note"}`, make("code", text))));
}

function drawStep(step, asked) {
  state.step = step;
  drawHeading(step);
  if (asked !== step.number)
    byId("heading").append(make("p.notice", `Step ${asked} is not on this page. This is the nearest that is.`));
  fill(byId("listing"), step.hunks.map(drawHunk),
    step.isCut && make("p.notice", `This step is too large to show whole. Run: irstep diff REC ${step.number}`));
  const rows = [...byId("listing").querySelectorAll(".row")];
  const error = rows.findIndex((row) => row.tone === "error");
  const focus = rows.slice(0, Math.max(error, 0)).findLast((row) => !row.isRemark) ??
    rows.find((row) => row.tone === "inserted") ?? rows.find((row) => row.tone);
  selectRow(focus);
  byId("listing").scrollTop = 0;
  focus?.scrollIntoView({ block: "center" });
  markEntry();
}

// ---- Moving about. The address holds the position, so each has a link. ----

function follow() {
  const [, name, number] = location.hash.match(/^#(finding|step|passes)s?(?:-(\d+))?$/) ?? [];
  const view = { finding: "findings", step: "steps", passes: "passes" }[name] ??
    (findings.length ? "findings" : passes.length > 1 ? "passes" : "steps");
  for (const each of ["findings", "passes", "steps"]) byId(`${each}-view`).hidden = each !== view;
  setCurrent(byId(`tab-${view}`), document.querySelector("nav"));
  if (view === "findings") document.querySelector(`[data-finding="${number}"]`)?.scrollIntoView();
  if (view !== "steps") return;
  const asked = number ? Number(number) : currentStep().number;
  const distance = (step) => Math.abs(step.number - asked);
  drawStep(steps.reduce((best, step) => (distance(step) < distance(best) ? step : best)), asked);
}

const currentStep = () => state.step ?? stepByNumber.get(findings[0]?.shown_at) ?? steps[0];

// Held keys would otherwise fill the browser's history.
function go(target) {
  const staysInView = target.startsWith("step") && !byId("steps-view").hidden;
  if (staysInView) location.replace("#" + target);
  else location.hash = target;
  follow();
}

function goToStep(direction, test = () => true) {
  if (byId("steps-view").hidden) return go(`step-${currentStep().number}`);
  const from = state.step.number;
  const found = listed().filter((step) => (step.number - from) * direction > 0 && test(step)).at(direction > 0 ? 0 : -1);
  if (found) go(`step-${found.number}`);
}

function moveRow(direction) {
  if (byId("steps-view").hidden) return document.querySelector(".sheet:not([hidden])").scrollBy(0, 60 * direction);
  const rows = [...byId("listing").querySelectorAll(".row:not([hidden])")];
  const row = rows[rows.indexOf(state.row) + direction];
  if (row) selectRow(row);
  row?.scrollIntoView({ block: "nearest" });
}

function toggleTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

const passStarts = new Set(steps.filter((step, at) => passPath(step) !== passPath(steps[at - 1] ?? {})));
const startsPass = (step) => passStarts.has(step);
const hasFinding = (step) => findingsAt(step.number).length > 0;

// They are the keys of irstep's own screen, where it has one.
const KEYS = [
  ["s ArrowRight", "Next step", () => goToStep(1)],
  ["b ArrowLeft", "Previous step", () => goToStep(-1)],
  ["o", "Next pass", () => goToStep(1, startsPass)],
  ["O", "Start of the pass, or the one before", () => goToStep(-1, startsPass)],
  ["c", "Next step with a finding", () => goToStep(1, hasFinding)],
  ["C", "Previous step with a finding", () => goToStep(-1, hasFinding)],
  ["<", "First step", () => go(`step-${steps[0].number}`)],
  [">", "Last step", () => go(`step-${steps.at(-1).number}`)],
  ["j ArrowDown", "Next line, with its source", () => moveRow(1)],
  ["k ArrowUp", "Previous line", () => moveRow(-1)],
  ["z", "Unfold or fold the unchanged lines", () => { state.isFolded = !state.isFolded; follow(); }],
  ["/", "Filter the steps", () => { go(`step-${currentStep().number}`); byId("filter").focus(); }],
  ["w x", "Findings", () => go("findings")],
  ["P", "Passes", () => go("passes")],
  ["T", "Light or dark", toggleTheme],
  ["?", "These keys", () => (byId("keys").open ? byId("keys").close() : byId("keys").showModal())],
];
const ARROWS = { ArrowRight: "→", ArrowLeft: "←", ArrowDown: "↓", ArrowUp: "↑" };

function onKey(event) {
  if (event.target === byId("filter")) {
    if (event.key === "Enter" && listed().length) go(`step-${listed()[0].number}`);
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const action = KEYS.find(([keys]) => keys.split(" ").includes(event.key))?.[2];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

document.title = `${recording.name} · irstep`;
fill(byId("name"), recording.name);
byId("tab-findings").append(badge(findings.some((each) => each.severity === "error") ? "error" : findings.length ? "warning" : "",
  numeral(findings.length + left_out.findings)));
byId("tab-steps").append(badge("", (steps.length < recording.steps ? `${numeral(steps.length)} of ` : "") + numeral(recording.steps)));
fill(byId("keys").querySelector("dl"), KEYS.map(([keys, meaning]) =>
  [make("dt", keys.split(" ").map((key) => make("kbd", ARROWS[key] ?? key))), make("dd", meaning)]));
byId("theme").onclick = toggleTheme;
byId("show-keys").onclick = () => byId("keys").showModal();
byId("keys").onclick = () => byId("keys").close();
byId("filter").oninput = drawList;
addEventListener("keydown", onKey);
addEventListener("hashchange", () => {
  if (location.hash !== `#step-${state.step?.number}` || byId("steps-view").hidden) follow();
});
drawFindings();
drawPasses();
drawList();
follow();
