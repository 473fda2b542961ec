// The controls above the table: what it shows, its order, and the range of a measure.

const RULES_NOTE = "Rules are counts, and many only reflect large baskets or common items; the findings allow for that. " +
  "Confidence is how often the right side comes with the left, and lift how many times as often as usual. " +
  "All measures are explained below the table.";

// A measure that is shown as a percentage is typed as one.
const typedInPercent = (key) => MEASURES[key].format === percent;

function setUpTools() {
  const kinds = report.kinds.map((kind) => [kind, `${report.run[kind]} ${kind}`]);
  fillSelect(byId("kind"), Object.fromEntries(kinds), shownKind()).parentElement.hidden = kinds.length < 2;
  byId("kind").onchange = ({ target }) => select({ kind: target.value, ranges: {}, sort: "" });
  byId("sort").onchange = ({ target }) => select({ sort: target.value, rising: false });
  byId("reverse").onclick = () => select({ rising: !selection.rising });
  byId("download").onclick = () => downloadRows(shownKind(), table.rows);
  byId("range-measure").onchange = showRange;
  byId("range").onsubmit = (event) => {
    event.preventDefault();
    applyRange();
  };
}

function showTools(rows) {
  const kind = shownKind();
  const { size, total } = report[kind];
  const titles = (title) => Object.fromEntries(measuresOf(kind).map((key) => [key, title(key)]));
  const ranged = measuresOf(kind).includes(byId("range-measure").value) ? byId("range-measure").value : "count";
  const noun = `${report.run[kind]} ${kind.slice(0, -1)}`;
  byId("shown").textContent = rows.length === total ? counted(total, noun) : `${whole(rows.length)} of ${counted(total, noun)}`;
  byId("table-note").textContent = kind === "rules" ? RULES_NOTE : report.run.rules ? TERMS.Itemset : report.advice;
  byId("kind").value = kind;
  const usualOrder = kind === "rules" ? "Most telling" : "Most baskets";
  fillSelect(byId("sort"), { "": usualOrder, ...titles((key) => MEASURES[key].title) }, selection.sort);
  Object.assign(byId("reverse"), { hidden: !selection.sort, textContent: selection.rising ? "Lowest first" : "Highest first" });
  fillSelect(byId("range-measure"), titles((key) => MEASURES[key].title + (typedInPercent(key) ? " (%)" : "")), ranged);
  byId("download").disabled = !rows.length || !size;
  showRange();
}

function showRange() {
  const key = byId("range-measure").value;
  for (const bound of ["low", "high"]) {
    const value = selection.ranges[key]?.[bound];
    byId(`range-${bound}`).value = value === undefined ? "" : shifted(value, typedInPercent(key) ? 2 : 0);
  }
}

function applyRange() {
  const key = byId("range-measure").value;
  const bounds = ["low", "high"].filter((bound) => byId(`range-${bound}`).value !== "")
    .map((bound) => [bound, shifted(byId(`range-${bound}`).valueAsNumber, typedInPercent(key) ? -2 : 0)]);
  const { [key]: _, ...others } = selection.ranges;
  select({ ranges: bounds.length ? { ...others, [key]: Object.fromEntries(bounds) } : others });
}

// Moves the decimal point in the text, since dividing 57.7 by 100 does not give exactly 0.577.
function shifted(number, places) {
  const [digits, exponent] = number.toExponential().split("e");
  return Number(`${digits}e${Number(exponent) + places}`);
}
