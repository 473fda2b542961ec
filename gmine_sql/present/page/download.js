// Saves the selected rows as CSV, under the column names of the SQL views.

// A side is a JSON array, as in `run.export`, and its bracket keeps a spreadsheet from seeing a
// formula. Some spreadsheets split lines at semicolons, so one that a formula could follow is escaped.
function csvLabel(item) {
  item.csv ??= JSON.stringify(item.label).replace(/;(?=[\s\\"]*[=+\-@])/g, "\\u003b").replaceAll('"', '""');
  return item.csv;
}

const csvNumber = (value) => (Number.isNaN(value) ? "" : value === Infinity ? "inf" : value);

function downloadRows(kind, rows) {
  const patterns = report[kind];
  const names = kind === "rules" ? ["rule_id", "antecedent_labels", "consequent_labels"] : ["itemset_id", "labels"];
  const sides = kind === "rules" ? [patterns.left, patterns.right] : [patterns.left];
  const measures = measuresOf(kind).map((key) => patterns.measure(key));
  const lines = Array.from(rows, (row) => [
    patterns.columns.id[row],
    ...sides.map((side) => `"[${side.items(row).map(csvLabel)}]"`),
    ...measures.map((values) => csvNumber(values[row])),
  ].join());

  // The byte order mark tells Excel that the file is UTF-8.
  const text = `\ufeff${[[...names, ...measuresOf(kind)].join(), ...lines].join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `run-${report.run.run_id}-${kind}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
