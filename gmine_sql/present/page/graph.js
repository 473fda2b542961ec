// Draws findings in three columns: the g-items on their left, their ranks, and those on their right.

const LINE_HEIGHT = 16;
const MOST_LINES = 5;

// Returns the lines of a label, each as long as the room allows.
function fittedLines(label, room, fontSize) {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  ruler.font = `${fontSize}px system-ui, sans-serif`;
  for (let letters = 40; ; letters--) {
    const lines = wrapped(label, letters);
    if (letters === 4 || lines.every((line) => ruler.measureText(line).width <= room)) return lines;
  }
}

// Returns the g-items of one side, each near its findings and with the lines of its label.
function graphColumn(rows, side, room, fontSize) {
  const sides = rows.map((row) => report.findings[side].items(row));
  const middle = (item) => {
    const places = sides.flatMap((items, place) => (items.includes(item) ? [place] : []));
    return places.reduce((a, b) => a + b) / places.length;
  };
  const nodes = [...new Set(sides.flat())].sort((a, b) => middle(a) - middle(b)).map((item) => {
    const lines = fittedLines(item.label, room, fontSize);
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
  const margin = Math.round(0.37 * byId("graph").clientWidth);
  const fontSize = margin < 150 ? 11 : 13;
  const [left, right] = ["left", "right"].map((side) => graphColumn(rows, side, margin - 10, fontSize));
  const ys = rows.map((_, place) => (place + 0.5) / rows.length);
  const links = rows.flatMap((row, place) => [
    ...report.findings.left.items(row).map((item) => ({ from: [-1, left.yOf(item)], to: [0, ys[place]] })),
    ...report.findings.right.items(row).map((item) => ({ from: [0, ys[place]], to: [1, right.yOf(item)] })),
  ]);

  // The arrows are one trace, in which each has a start, an end with a head, and then a gap.
  const arrows = {
    x: links.flatMap(({ from, to }) => [from[0], to[0], null]), y: links.flatMap(({ from, to }) => [from[1], to[1], null]),
    mode: "lines+markers", hoverinfo: "skip", line: { color: COLOURS.faint, width: 1.3 },
    marker: {
      symbol: "arrow", angleref: "previous", color: COLOURS.faint, opacity: 1, size: links.flatMap(() => [0, 9, 0]),
      standoff: links.flatMap(({ to }) => [0, to[0] ? 5 : 13, 0]),
    },
  };
  const labels = ({ nodes }, x, anchor) => nodes.map(({ item, lines, y }) => ({
    x, y, xanchor: anchor, align: anchor, xshift: 6 * x, yanchor: "middle", showarrow: false, font: { size: fontSize },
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
  plot("graph", [arrows, dots(left, -1, "#5d6b7a"), dots(right, 1, COLOURS.warm), ranks], {
    height: Math.max(left.height, right.height, 72 * rows.length), margin: { l: margin, r: margin, t: 0, b: 0 },
    xaxis: axis([-1.02, 1.02]), yaxis: axis([1, 0]),
    annotations: [...labels(left, -1, "right"), ...labels(right, 1, "left")],
  }, {
    plotly_click: ({ points: [{ customdata: no }] }) => no && askAbout(report.item(no)),
    plotly_clickannotation: ({ annotation }) => askAbout(report.item(Number(annotation.name))),
  });
}
