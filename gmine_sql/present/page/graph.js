// Draws findings in three columns: the g-items on their left, their ranks, and those on their right.

const LINE_HEIGHT = 16;
const LETTER_WIDTH = 8;
const MOST_LINES = 5;

// Returns the g-items of one side, each near its findings and with the lines of its label.
function graphColumn(rows, side, letters) {
  const sides = rows.map((row) => report.findings[side].items(row));
  const middle = (item) => {
    const places = sides.flatMap((items, place) => (items.includes(item) ? [place] : []));
    return places.reduce((a, b) => a + b) / places.length;
  };
  const nodes = [...new Set(sides.flat())].sort((a, b) => middle(a) - middle(b)).map((item) => {
    const lines = wrapped(item.label, letters);
    if (lines.length > MOST_LINES) lines.splice(MOST_LINES - 2, lines.length - MOST_LINES + 1, "…");
    return { item, lines, room: (lines.length + 1) * LINE_HEIGHT };
  });
  const height = nodes.reduce((sum, node) => sum + node.room, 0);
  let above = 0;
  for (const node of nodes) {
    node.y = (above + node.room / 2) / height;
    above += node.room;
  }
  return { nodes, height, yOf: (item) => nodes.find((node) => node.item === item).y };
}

function drawGraph(rows) {
  const margin = Math.round(0.35 * byId("graph").clientWidth);
  const letters = Math.max(6, Math.floor((margin - 10) / LETTER_WIDTH));
  const [left, right] = ["left", "right"].map((side) => graphColumn(rows, side, letters));
  const ys = rows.map((_, place) => (place + 0.5) / rows.length);
  const arrow = (ax, ay, x, y, standoff) => ({
    ax, ay, x, y, standoff, startstandoff: 18 - standoff, axref: "x", ayref: "y", text: "",
    arrowhead: 2, arrowwidth: 1.3, arrowcolor: COLOURS.faint,
  });
  const arrows = rows.flatMap((row, place) => [
    ...report.findings.left.items(row).map((item) => arrow(-1, left.yOf(item), 0, ys[place], 13)),
    ...report.findings.right.items(row).map((item) => arrow(0, ys[place], 1, right.yOf(item), 5)),
  ]);
  const labels = ({ nodes }, x, anchor) => nodes.map(({ item, lines, y }) => ({
    x, y, xanchor: anchor, align: anchor, xshift: 6 * x, yanchor: "middle", showarrow: false,
    text: lines.map(plotText).join("<br>"), captureevents: true, name: String(item.no),
  }));
  const dots = ({ nodes }, x, color) => ({
    x: nodes.map(() => x), y: nodes.map((node) => node.y), customdata: nodes.map((node) => node.item.no),
    mode: "markers", hovertext: nodes.map((node) => hoverName(node.item)), hoverinfo: "text",
    marker: { size: 9, color }, cliponaxis: false,
  });
  const ranks = {
    x: rows.map(() => 0), y: ys, mode: "markers+text", text: rows.map((row) => String(row + 1)),
    textfont: { color: "white", size: 11 }, marker: { size: 25, color: COLOURS.accent },
    hovertext: rows.map((row) => hoverRule(report.findings, row)), hoverinfo: "text",
  };
  const axis = (range) => ({ range, visible: false, fixedrange: true });
  plot("graph", [dots(left, -1, "#5d6b7a"), dots(right, 1, COLOURS.warm), ranks], {
    height: Math.max(left.height, right.height, 64 * rows.length), margin: { l: margin, r: margin, t: 0, b: 0 },
    xaxis: axis([-1.02, 1.02]), yaxis: axis([1, 0]),
    annotations: [...arrows, ...labels(left, -1, "right"), ...labels(right, 1, "left")],
  }, {
    plotly_click: ({ points: [{ customdata: no }] }) => no && askAbout(report.item(no)),
    plotly_clickannotation: ({ annotation }) => askAbout(report.item(Number(annotation.name))),
  });
}
