
// The top of the page: the warnings, the findings and the summary.

function showOverview() {
  document.title = `${report.title} · isopass`;
  Object.assign(byId("title"), { textContent: report.title, title: report.title });
  byId("warnings").append(...report.warnings.map((warning) => element("li", {}, warning)));
  byId("findings").append(...report.findings.map((finding) => element("li", {}, findingPieces(finding))));
  showSummary();
  showTroubles();
}

/** The role in a search of each kind of subject that is not a span's own name. */
const SUBJECT_ROLES = { function: "symbol", pattern: "pattern", location: "location", process: "process" };

/** A finding's text, in which each subject stands between backticks, with those as links. */
function findingPieces({ text, subjects }) {
  const mentions = [];
  let [done, tick] = [0, text.indexOf("`")];
  while (tick >= 0) {
    // A name may hold a backtick, come twice, or belong to both a pass and a pattern.
    const fitting = subjects.filter(({ name }) => text.startsWith(`\`${name}\``, tick));
    const subject = fitting.find((it) => !mentions.some((earlier) => earlier.subject === it)) ?? fitting[0];
    if (subject) {
      mentions.push({ subject, before: text.slice(done, tick), name: subject.name, role: SUBJECT_ROLES[subject.kind] ?? "name" });
      done = tick + subject.name.length + 2;
    }
    tick = text.indexOf("`", Math.max(done, tick + 1));
  }
  // In "`AddZero` in `cse` on `f1`", a name leads to the spans that also have the names after it.
  const targetOf = (at) => {
    const isPlaced = [" on ", " in "].includes(mentions[at + 1]?.before);
    return { ...(isPlaced && targetOf(at + 1)), [mentions[at].role]: mentions[at].name };
  };
  const pieces = mentions.flatMap(({ before, name }, at) => [before, element("code", {}, link(name, targetOf(at)))]);
  return [...pieces, text.slice(done)];
}

function showSummary() {
  const { columns } = report.tables.find(({ name }) => name === "summary");
  const [figures] = recordsOf("summary");
  // Over several processes, the first of each pair is a sum and the second is what the clock showed.
  const replacements = { wall_ns: "elapsed_ns", critical_path_ns: "longest_path_ns" };
  const isSum = spans.processes.length > 1;
  const hidden = Object.entries(replacements).map(([sum, real]) => (isSum ? sum : real));
  for (const { name, heading, unit } of columns) {
    if (figures[name] === null || name === "tasks" || (name === "processes" && !isSum) || hidden.includes(name)) continue;
    byId("summary").append(element("div", {}, element("dt", {}, heading), element("dd", {}, formatted(figures[name], unit))));
  }
}

/** The timeline's legend lists only what the trace has. */
function showTroubles() {
  for (const state of ["failed", "unfinished"]) {
    const count = spans.troubled.filter((span) => spans.description(span)[state]).length;
    const entryOfLegend = element("span", { className: `key ${state}` }, link(`${formatted(count)} ${state}`, { state }));
    if (count > 0) byId("legend").append(entryOfLegend);
  }
  const waits = spans.rows.some(({ thread }) => thread.waits.ends.length > 0);
  if (waits) byId("legend").append(element("span", { className: "key waiting" }, "waiting for other threads"));
}
