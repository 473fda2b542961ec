// Gives the SQL for the selection, and says how much of its answer the page lacks.

const SIDE_COLUMNS = { either: "antecedent || consequent", left: "antecedent", right: "consequent" };

// Quotes are doubled. Characters that would not survive display and copying are given by number.
function sqlText(text) {
  const spelledOut = (sign) => `' || chr(${sign.codePointAt(0)}) || '`;
  return `'${text.replaceAll("'", "''").replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u00a0]/gu, spelledOut)}'`;
}

// The templates come from sql/present/report.sql. Each is filled in one pass, so no name is read as one.
function queryFor(kind, conditions, ranges) {
  const shared = { schema: report.sql.schema, run: report.run.run_id, view: kind };
  const fill = (template, parts) => template.replace(/\{(\w+)\}/g, (_, name) => ({ ...shared, ...parts })[name]);
  const onItems = conditions.map(({ items, side, exact }) => !items.length ? "false" : fill(
    exact ? report.sql.exact : report.sql.under,
    { side: kind === "rules" ? SIDE_COLUMNS[side] : "items", names: items.map((item) => sqlText(item.name)).join(", ") },
  ));
  const onMeasures = Object.entries(ranges).flatMap(([key, { low, high }]) => [
    ...(low === undefined ? [] : [`${key} >= ${sqlNumber(low)}`]),
    ...(high === undefined ? [] : [`${key} <= ${sqlNumber(high)}`]),
  ]);
  return [fill(report.sql.query), ...onItems, ...onMeasures].join("\n  AND ");
}

// With an exponent DuckDB reads a long number as the same DOUBLE, and not as a DECIMAL near it.
const sqlNumber = (number) => (String(number).length > 12 ? number.toExponential() : String(number));

// The number is exact for the whole run and for one g-item. Otherwise the page knows only a bound.
function lackingFrom(patterns, conditions, ranges) {
  const bounds = conditions.map(({ items, side, exact }) =>
    items.reduce((sum, { no }) => sum + (patterns.lacking[no]?.[exact ? `${side}_exact` : side] ?? 0), 0));
  const isExact = !Object.keys(ranges).length && conditions.flatMap(({ items }) => items).length <= 1;
  return { most: Math.min(patterns.total - patterns.size, ...bounds), isExact };
}

function showQuery(conditions) {
  const kind = shownKind();
  const patterns = report[kind];
  const { most, isExact } = lackingFrom(patterns, conditions, selection.ranges);
  const held = `The page holds ${whole(patterns.size)} of the run's ${whole(patterns.total)} ${kind}, ` +
    "with a fair share for every item and category.";
  byId("lacking").hidden = patterns.size === patterns.total;
  byId("lacking").textContent = !most ? `This answer is complete. ${held}` :
    `This answer and its download lack ${isExact ? "" : "up to "}${counted(most, kind.slice(0, -1))}. ` +
    `${held} The query below gives the whole answer.`;
  if (most) byId("query-box").open = true;
  byId("query").textContent = queryFor(kind, conditions, selection.ranges);
}
