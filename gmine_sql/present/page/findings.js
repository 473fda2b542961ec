// Lists the findings that mention what is selected, in plain words, and has them drawn.

const FINDINGS_AT_ONCE = 8;

function showFindings(conditions) {
  const { findings, advice, run } = report;
  const rows = [...findings.matching(conditions)];
  const isNarrowed = conditions.length > 0 && findings.total > 0;
  byId("findings-title").textContent =
    isNarrowed ? `Findings on this selection: ${whole(rows.length)} of ${whole(findings.total)}` : "Findings";
  const lead = !findings.total ? "" : rows.length ? "These hold beyond basket size, chance, the taxonomy and simpler rules." :
    "No finding mentions this selection.";
  byId("findings-note").textContent = [lead, isNarrowed ? "" : advice].join(" ");
  byId("findings-card").hidden = !run.rules && run.itemset_count > 0;
  byId("findings-card").classList.toggle("wide", !rows.length);
  byId("graph-card").hidden = !rows.length;
  paginate(byId("findings-pages"), rows, FINDINGS_AT_ONCE, (page) => {
    byId("findings").replaceChildren(...page.map((row) => findingEntry(row, conditions)));
    plotSoon("graph", () => drawGraph(page));
  });
}

function findingEntry(row, conditions) {
  const side = (name) => joined(explainedNames(report.findings, row, name, conditions), " + ");
  const outcome = element("span", { className: "outcome" }, element("span", { className: "arrow" }, "→"), ...side("right"));
  return element("li", {},
    element("span", { className: "rank" }, whole(row + 1)),
    element("div", { className: "claim" }, ...side("left"), " ", outcome),
    ...report.evidence[row].filter(Boolean).map((line) => element("p", {}, `${line}.`)));
}

// Returns the names on one side of a pattern. Those that made it match are marked, and one that
// matched through a category is followed by that category.
function explainedNames(patterns, row, side, conditions) {
  return patterns[side].items(row).map((item) => {
    const reasons = new Set(conditions.filter((each) => [side, "either"].includes(each.side))
      .map(({ accepted }) => accepted[item.no]).filter(Boolean));
    if (!reasons.size) return askButton(item);
    reasons.delete(item.no);
    const notes = [...reasons].map((no) => element("small", {}, " under ", nameOf(report.item(no).label)));
    return element("mark", {}, askButton(item), ...notes);
  });
}
