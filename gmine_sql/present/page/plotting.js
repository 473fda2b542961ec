// What the plots share: their look, the moment when they are drawn, and names made safe for Plotly.

const COLOURS = { ink: "#1c2733", accent: "#0f766e", warm: "#b45309", faint: "#9cc5c0", grid: "#edf0f3" };
const latestDrawings = new Map();
const waitingDrawings = new Set();

// Plotly reads HTML, templates and formulas in its texts, so their signs are written as entities.
// The marks at both ends keep a right-to-left name from reordering what stands beside it.
function plotText(name) {
  const plain = name.replace(/[\u202a-\u202e\u2066-\u2069]/g, "").replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `\u200e\u2068${plain}\u2069\u200e`;
}

// Breaks a name into lines of at most `width` characters, at spaces and slashes where it can.
function wrapped(name, width) {
  return name.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S.{0,${width - 2}}/|\\S.{0,${width - 1}}`, "gsu")) ?? [name];
}

const hoverName = (item) => wrapped(item.label, 36).map(plotText).join("<br>");

function hoverRule(patterns, row) {
  const side = (name) => patterns[name].items(row).map(hoverName).join("<br>+ ");
  return `${side("left")}<br><b>→ ${side("right")}</b>`;
}

// Plots are drawn once the table and the lists are on the screen, and only for the latest selection.
function plotSoon(id, draw) {
  latestDrawings.set(id, draw);
  waitingDrawings.add(id);
  document.body.ariaBusy = "true";
  requestAnimationFrame(() => setTimeout(drawWaitingPlots));
}

function drawWaitingPlots() {
  if (!window.Plotly) return;
  for (const id of waitingDrawings) if (byId(id).offsetWidth) latestDrawings.get(id)();
  waitingDrawings.clear();
  document.body.ariaBusy = "false";
}

// Draws the plots for a new width at once, since printing does not wait.
function redrawPlots() {
  for (const id of latestDrawings.keys()) waitingDrawings.add(id);
  drawWaitingPlots();
}

function plot(id, traces, layout, handlers) {
  const shared = {
    width: byId(id).clientWidth, showlegend: false, dragmode: false, hovermode: "closest",
    font: { family: "system-ui, sans-serif", size: 12, color: COLOURS.ink },
    hoverlabel: { bgcolor: "white", bordercolor: "#c5ced6", font: { color: COLOURS.ink }, align: "left" },
  };
  Plotly.react(id, traces, { ...shared, ...layout }, { displayModeBar: false, doubleClick: false, showTips: false });
  for (const [event, handler] of Object.entries(handlers)) {
    byId(id).removeAllListeners(event);
    byId(id).on(event, handler);
  }
}
