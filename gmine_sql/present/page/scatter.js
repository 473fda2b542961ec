// Draws the selected rules by their baskets and confidence: as points or, if they are many, as a grid.

const MOST_POINTS = 600;
const GRID = { columns: 30, rows: 20 };

function showScatter(rows) {
  byId("scatter-card").hidden = shownKind() !== "rules" || !rows.length;
  const isCrowded = rows.length > MOST_POINTS;
  const { size, total } = report.rules;
  byId("scatter-note").textContent = (isCrowded
    ? `${counted(rows.length, "rule")}, in a grid that is darker where they are many. Choose a cell to select its rules.`
    : `${counted(rows.length, "rule")}, each a point coloured by its lift. Choose a point to select it.`) +
    (size < total ? ` They come from the ${whole(size)} that are held here, of the run's ${whole(total)}.` : "");
  plotSoon("scatter", () => drawScatter(isCrowded ? ruleGrid(rows) : rulePoints(rows)));
}

// Each mark has the ranges of its rules as its `customdata`.
function drawScatter(trace) {
  const axis = (text) => ({ title: { text }, gridcolor: COLOURS.grid, zeroline: false, fixedrange: true, automargin: true });
  plot("scatter", [{ ...trace, hoverinfo: "text" }], {
    height: 400, margin: { l: 56, r: 0, t: 8, b: 48 },
    xaxis: { ...axis("Baskets with both sides"), type: "log", tickformat: ",d", ...basketTicks(trace.x) },
    yaxis: { ...axis("Confidence"), tickformat: "~%", ticklabeloverflow: "allow" },
  }, {
    plotly_click: ({ points: [{ customdata }] }) => {
      if (!customdata) return;
      select({ ranges: { ...selection.ranges, ...customdata } });
      if (report.isWhole) byId("shown").focus();
    },
  });
}

// Plotly's own ticks crowd on a logarithmic axis, so four round numbers are spread along it.
function basketTicks(counts) {
  const [low, high] = [Math.min(...counts), Math.max(...counts)];
  const ticks = [0.05, 0.35, 0.65, 0.95].map((part) => low * (high / low) ** part);
  return { tickvals: [...new Set(ticks.map((tick) => Math.round(tick.toPrecision(high > 2 * low ? 2 : 6))))] };
}

const colourBar = (text) => ({ title: { text, side: "right" }, thickness: 10, outlinewidth: 0 });

function rulePoints(selected) {
  const [count, confidence, lift] = ["count", "confidence", "lift"].map((key) => report.rules.measure(key));
  const rows = [...selected].sort((a, b) => lift[a] - lift[b]);
  const only = (value) => ({ low: value, high: value });
  return {
    type: "scatter", mode: "markers", x: rows.map((row) => count[row]), y: rows.map((row) => confidence[row]),
    customdata: rows.map((row) => ({ count: only(count[row]), confidence: only(confidence[row]) })),
    hovertext: rows.map((row) => `${hoverRule(report.rules, row)}<br>${counted(count[row], "basket")}, ` +
      `confidence ${percent(confidence[row])}, lift ${twoPlaces(lift[row])}`),
    marker: {
      size: rows.length > 150 ? 7 : 11, opacity: 0.85, color: rows.map((row) => lift[row]), colorbar: colourBar("Lift"),
      colorscale: [[0, COLOURS.faint], [0.5, COLOURS.accent], [1, COLOURS.warm]],
    },
  };
}

const emptyRange = () => ({ low: Infinity, high: -Infinity });

function widen(range, value) {
  if (value < range.low) range.low = value;
  if (value > range.high) range.high = value;
}

function ruleGrid(rows) {
  const [count, confidence] = ["count", "confidence"].map((key) => report.rules.measure(key));
  const [across, up] = [emptyRange(), emptyRange()];
  for (let i = 0; i < rows.length; i++) {
    widen(across, count[rows[i]]);
    widen(up, confidence[rows[i]]);
  }
  const width = Math.log((across.high + 1) / across.low) / GRID.columns;
  const height = (up.high - up.low || 0.01) / GRID.rows;
  const series = (length, make) => Array.from({ length }, (_, i) => make(i));
  const cells = series(GRID.rows, () => series(GRID.columns, () => ({ size: 0, count: emptyRange(), confidence: emptyRange() })));
  for (let i = 0; i < rows.length; i++) {
    const x = count[rows[i]];
    const y = confidence[rows[i]];
    const line = cells[Math.min(GRID.rows - 1, Math.floor((y - up.low) / height))];
    const cell = line[Math.floor(Math.log(x / across.low) / width)];
    cell.size++;
    widen(cell.count, x);
    widen(cell.confidence, y);
  }
  const each = (value) => cells.map((line) => line.map((cell) => (cell.size ? value(cell) : null)));
  const powers = series(7, (power) => power);
  return {
    type: "heatmap", hoverongaps: false, xgap: 1, ygap: 1, zmin: 0,
    x: series(GRID.columns + 1, (i) => across.low * Math.exp(i * width)),
    y: series(GRID.rows + 1, (i) => up.low + i * height),
    z: each((cell) => Math.log10(cell.size)),
    customdata: each((cell) => ({ count: cell.count, confidence: cell.confidence })),
    hovertext: each((cell) => counted(cell.size, "rule")),
    colorscale: [[0, "#cfe8e4"], [0.6, COLOURS.accent], [1, "#12343b"]],
    colorbar: { ...colourBar("Rules"), tickvals: powers, ticktext: powers.map((power) => whole(10 ** power)) },
  };
}
