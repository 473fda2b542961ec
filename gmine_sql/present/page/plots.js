// The three plots. Plotly reads some HTML in labels, so every name passes through `plain`.

const ACCENT = "#0f766e";
const GRID = "#edf0f3";
const MOST_TILES = 1500;

const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(Math.abs(share) < 0.02 ? 2 : 1)}%`;
const times = (lift) => lift.toFixed(2);
const plain = (name) => name.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
// The end of a long name is kept, since that is where a path is most specific.
const short = (name, most) => plain([...name].length > most ? `…${[...name].slice(1 - most).join("")}` : name);

function describe(rule) {
  const side = (names) => names.map(plain).join("<br>+ ");
  return `${side(rule.antecedent)}<br><b>→ ${side(rule.consequent)}</b><br>` +
    `${whole(rule.count)} baskets, confidence ${percent(rule.confidence)}, focus lift ${times(rule.focus_lift)}`;
}

function plot(id, traces, layout) {
  const shared = {
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2733" },
    margin: { l: 0, r: 0, t: 0, b: 0 },
    hoverlabel: { bgcolor: "white", bordercolor: "#c5ced6", font: { color: "#1c2733" }, align: "left" },
    showlegend: false,
  };
  Plotly.newPlot(id, traces, { ...shared, ...layout }, { displayModeBar: false, responsive: true });
}

// Three columns: antecedents' g-items, the rules, and consequents' g-items, each near its rules.
function drawGraph({ top: rules, summary }) {
  const height = (i, count) => (i + 0.5) / count;
  const column = (side) => {
    const middle = (name) => {
      const places = rules.flatMap((rule, i) => (rule[side].includes(name) ? [i] : []));
      return places.reduce((a, b) => a + b) / places.length;
    };
    const names = [...new Set(rules.flatMap((rule) => rule[side]))].sort((a, b) => middle(a) - middle(b));
    return new Map(names.map((name, i) => [name, height(i, names.length)]));
  };
  const [left, right] = [column("antecedent"), column("consequent")];
  const arrow = (ax, ay, x, y, standoff) => ({
    ax, ay, x, y, standoff, startstandoff: 19 - standoff, axref: "x", ayref: "y", text: "",
    arrowhead: 2, arrowwidth: 1.2, arrowcolor: "#8fb3b0",
  });
  const arrows = rules.flatMap((rule, i) => [
    ...rule.antecedent.map((name) => arrow(-1, left.get(name), 0, height(i, rules.length), 13)),
    ...rule.consequent.map((name) => arrow(0, height(i, rules.length), 1, right.get(name), 6)),
  ]);
  const items = (heights, x, textposition, color) => ({
    x: [...heights].map(() => x), y: [...heights.values()], mode: "markers+text", textposition,
    text: [...heights.keys()].map((name) => short(name, 24)), hovertext: [...heights.keys()].map(plain),
    hoverinfo: "text", marker: { size: 9, color }, cliponaxis: false,
  });
  const numbers = {
    x: rules.map(() => 0), y: rules.map((_, i) => height(i, rules.length)), mode: "markers+text",
    text: rules.map((_, i) => String(i + 1)), textfont: { color: "white" },
    hovertext: summary.findings.map(([claim]) => plain(claim)), hoverinfo: "text", marker: { size: 24, color: ACCENT },
  };
  const longest = (heights) => Math.min(24, Math.max(...[...heights.keys()].map((name) => name.length)));
  const axis = (range) => ({ range, visible: false, fixedrange: true });
  plot("graph", [items(left, -1, "middle left", "#5d6b7a"), items(right, 1, "middle right", "#d97706"), numbers], {
    xaxis: axis([-1.05, 1.05]), yaxis: axis([1, 0]), annotations: arrows,
    margin: { l: 16 + 8 * longest(left), r: 16 + 8 * longest(right), t: 0, b: 0 },
  });
}

function drawScatter({ rules, density, run }) {
  const shown = rules.toSorted((a, b) => a.focus_lift - b.focus_lift);
  const partial = rules.length < run.rule_count;
  const wide = density.at(-1)[0] > 8 * density[0][0];
  const rest = {
    x: density.map((cell) => cell[0]), y: density.map((cell) => cell[1]),
    mode: "markers", hoverinfo: "skip", marker: { size: 4, color: "#d5dbe1" },
  };
  const points = {
    x: shown.map((rule) => rule.support), y: shown.map((rule) => rule.confidence),
    mode: "markers", hovertext: shown.map(describe), hoverinfo: "text",
    marker: {
      size: shown.length > 300 ? 5 : 11, opacity: 0.85, color: shown.map((rule) => rule.focus_lift),
      colorscale: [[0, "#a7d8d0"], [0.5, ACCENT], [1, "#d97706"]],
      colorbar: { title: { text: "Focus lift", side: "right" }, thickness: 10, outlinewidth: 0 },
    },
  };
  const axis = (text) => ({ title: { text }, tickformat: "~%", gridcolor: GRID, zeroline: false });
  byId("scatter-note").textContent =
    (partial ? `The table's ${whole(rules.length)} rules in colour, and the range of all ${whole(run.rule_count)} in grey.`
      : "Each point is a rule.") + " Drag to zoom, and double-click to go back.";
  plot("scatter", partial ? [rest, points] : [points], {
    xaxis: { ...axis("Support"), type: "log", dtick: wide ? "D2" : undefined },
    yaxis: axis("Confidence"),
    margin: { l: 56, r: 0, t: 8, b: 44 },
  });
}

// A basket counts for several children, so tiles share out their parent's area by their supports.
function drawTaxonomy({ items, run }) {
  const order = items.map((item, id) => ({ ...item, id }))
    .sort((a, b) => b.count - a.count || a.ancestors.length - b.ancestors.length)
    .slice(0, MOST_TILES);
  const parentOf = (item) => item.parents[0] ?? "all";
  const siblings = Map.groupBy(order, parentOf);
  const area = new Map([["all", 1]]);
  for (const item of order) {
    const total = siblings.get(parentOf(item)).reduce((sum, each) => sum + each.count, 0);
    const room = Math.max(total, items[parentOf(item)]?.count ?? 0);
    area.set(item.id, (0.9999 * area.get(parentOf(item)) * item.count) / room);
  }
  byId("taxonomy-note").textContent =
    `The ${whole(order.length)} most frequent g-items, with their supports. Click a category to open it.`;
  const share = (item) => percent(item.count / run.baskets);
  plot("taxonomy", [{
    type: "icicle", branchvalues: "total", maxdepth: 3, leaf: { opacity: 0.75 }, root: { color: GRID },
    marker: { line: { width: 0.4 } },
    ids: ["all", ...order.map((item) => String(item.id))],
    parents: ["", ...order.map((item) => String(parentOf(item)))],
    values: [1, ...order.map((item) => area.get(item.id))],
    labels: ["All baskets", ...order.map((item) => `${short(item.label, 20)} ${share(item)}`)],
    hovertext: ["", ...order.map((item) => `${plain(item.label)}<br>${whole(item.count)} baskets, ${share(item)}`)],
    hoverinfo: "text", textinfo: "label",
  }], {
    extendiciclecolors: false,
    iciclecolorway: ["#7cc4b9", "#f2c078", "#9db8d9", "#c9b3d9", "#b5cf8f", "#eba79b", "#b8c2cc"],
    uniformtext: { minsize: 9, mode: "hide" },
  });
}

function drawPlots(data) {
  if (data.top.length) drawGraph(data);
  if (data.rules.length) drawScatter(data);
  if (data.items.length) drawTaxonomy(data);
}
