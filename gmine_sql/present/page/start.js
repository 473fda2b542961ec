// Opens the page, and has every part of it show the selection. All scripts here share one scope.

// This is the data of report_data.py, with its patterns unpacked and its g-items linked.
let report;

async function start() {
  try {
    await openReport();
  } catch (error) {
    Object.assign(byId("status"), { hidden: false, textContent: `This browser cannot open the report: ${error.message}` });
    throw error;
  }
}

async function openReport() {
  const [data, libraries] = ["data", "libraries"].map((id) => JSON.parse(byId(id).textContent));
  report = {
    ...data,
    isWhole: document.body.classList.contains("report"),
    kinds: data.run.rule_count ? ["rules", "itemsets"] : ["itemsets"],
    byLabel: new Map(data.items.map((item) => [item.label, item])),
    item: (no) => data.items[no - 1],
  };
  for (const item of report.items) item.children = [];
  for (const item of report.items) for (const no of item.parents) report.item(no).children.push(item);
  await Promise.all([
    report.isWhole && loadDataTable(libraries.itables).then((DataTable) => Object.assign(report, { DataTable })),
    ...["findings", "rules", "itemsets"].filter((kind) => data[kind]).map(async (kind) => {
      report[kind] = new Patterns(data[kind], await unpackColumns(data[kind].columns));
    }),
  ]);
  document.body.classList.add("open");
  setUpAsking();
  if (report.isWhole) {
    showHeader();
    showGlossary();
    setUpTools();
  }
  followWindow();
  byId("status").hidden = true;

  // Plotly takes the longest to load, so the findings and the table do not wait for it.
  await loadPlotly(libraries.plotly);
  drawWaitingPlots();
}

function followWindow() {
  onpopstate = () => {
    selection = selectionAt(location.hash.slice(1));
    showSelection();
  };
  onpopstate();
  NARROW.onchange = () => report.isWhole && showTable(table.rows, table.conditions);
  matchMedia("print").onchange = redrawPlots;
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width !== document.body.clientWidth) redrawPlots();
    width = document.body.clientWidth;
    if (!report.isWhole && frameElement) frameElement.style.height = `${document.body.offsetHeight + 1}px`;
  }).observe(document.body);
}

function showHeader() {
  const { run, findings } = report;
  const sizes = [[run.baskets, "baskets"]];
  if (run.rules) sizes.push([findings.total, "findings"], [run.rule_count, "rules"]);
  for (const [size, name] of [...sizes, [run.itemset_count, "itemsets"]]) {
    byId("sizes").append(element("div", {}, element("dt", {}, name), element("dd", {}, whole(size))));
  }
  const commonest = levelUnder(topCategory()).slice(0, 3).map((item) => nameOf(item.label));
  if (commonest.length) byId("subject").append("The baskets most often have ", ...joined(commonest, ", "), ".");
}

function showSelection() {
  const conditions = conditionsOf(selection);
  const patterns = report[report.isWhole ? shownKind() : "rules"];
  const rows = patterns.matching(conditions, selection.ranges, patterns.order(selection.sort, selection.rising));

  // The taxonomy stands beside the answer about a g-item, and otherwise after the findings.
  byId(subjectItem() && report.isWhole ? "about" : "graph-card").after(byId("taxonomy-card"));
  showAsking();
  showFindings(conditions);
  showTaxonomy();
  showScatter(rows);
  if (!report.isWhole) return;
  showAbout(rows);
  showTools(rows);
  showQuery(conditions);
  showTable(rows, conditions);
}
