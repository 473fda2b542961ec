// The table of the selected rules or itemsets. DataTables draws and pages it, and asks for the rows
// of one page at a time as it would ask a server, since it would be slow to hold them all.

const USUAL_MEASURES = { rules: ["count", "confidence", "lift", "adjusted_lift", "improvement"], itemsets: ["count", "support"] };
const MOST_COLUMNS = 7;
const NARROW = matchMedia("screen and (max-width: 760px)");
const table = { layout: "", widget: null, rows: [], conditions: [] };

function showTable(rows, conditions) {
  const kind = shownKind();
  const measures = [...new Set([...USUAL_MEASURES[kind], ...Object.keys(selection.ranges), selection.sort])].filter(Boolean);
  Object.assign(table, { rows, conditions });

  // Where the columns would not fit, the styles turn each row into a card.
  byId("table").classList.toggle("cards", NARROW.matches || measures.length > MOST_COLUMNS);
  if (table.layout === String([kind, measures])) {
    table.widget.draw();
  } else {
    table.widget?.destroy(true);
    table.widget = newTable(report[kind], [...nameColumns(kind), ...measures.map((key) => measureColumn(kind, key))]);
    table.layout = String([kind, measures]);
  }
  for (const heading of byId("table").querySelectorAll("th button")) {
    const direction = selection.rising ? "ascending" : "descending";
    heading.closest("th").ariaSort = heading.value === selection.sort ? direction : null;
  }
}

function newTable(patterns, columns) {
  const headings = columns.map(({ heading }) => element("th", { scope: "col" }, heading));
  const made = element("table", {}, element("thead", {}, element("tr", {}, ...headings)));
  byId("table").replaceChildren(made);
  return new report.DataTable(made, {
    serverSide: true, ordering: false, searching: false, autoWidth: false, pageLength: 20,
    layout: { topStart: null, topEnd: null, bottomStart: "info", bottomEnd: { paging: { buttons: 5, firstLast: false } } },
    language: { info: "Rows _START_ to _END_ of _TOTAL_", infoEmpty: "", infoFiltered: "", zeroRecords: "Nothing matches." },
    ajax: ({ draw, start, length }, answer) => answer({
      draw, recordsTotal: patterns.size, recordsFiltered: table.rows.length,
      data: Array.from(table.rows.subarray(start, start + length), (row) => ({ row })),
    }),
    // DataTables would read a cell's text as HTML, so it makes empty cells and they are filled here.
    columns: columns.map(({ className, fill }) => ({
      className, data: null, render: () => "", createdCell: (cell, _, { row }) => fill(cell, row),
    })),
  });
}

function nameColumns(kind) {
  const column = (side, heading) => ({
    heading, className: `names ${side}`,
    fill: (cell, row) => cell.append(...explainedNames(report[kind], row, side, table.conditions)),
  });
  return kind === "rules" ? [column("left", "Baskets with"), column("right", "also have")] : [column("left", "Baskets with all of")];
}

function measureColumn(kind, key) {
  const { title, format } = MEASURES[key];
  const sort = () => select({ sort: key, rising: selection.sort === key && !selection.rising });
  return {
    heading: button(title, sort, { value: key }), className: "number",
    fill: (cell, row) => {
      const value = report[kind].measure(key)[row];
      cell.dataset.title = title;
      cell.append(Number.isNaN(value) ? "unknown" : format(value));
    },
  };
}
