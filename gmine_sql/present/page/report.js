// The summary and the table of rules. Names reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const PAGE = 50;
const COLUMNS = [
  { key: "place", title: "#", format: whole, hint: "Findings first, then the most frequent" },
  { key: "antecedent", title: "Baskets with", hint: "The antecedent" },
  { key: "consequent", title: "also have", hint: "The consequent" },
  { key: "count", title: "Baskets", format: whole, hint: "Baskets with both sides" },
  { key: "support", title: "Support", format: percent, hint: "Their share of all baskets" },
  { key: "confidence", title: "Confidence", format: percent, hint: "How often the rule holds" },
  { key: "adjusted_lift", title: "Adjusted lift", format: times, hint: "Lift beyond what the taxonomy explains" },
  { key: "focus_lift", title: "Focus lift", format: times, hint: "That of the consequent's best g-item" },
  { key: "improvement", title: "Improvement", format: percent, hint: "Confidence above the best simpler rule" },
];
const view = { key: "place", direction: 1, limit: PAGE };

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function showSummary({ run, summary, rules, items, top }) {
  const sizes = [[run.baskets, "baskets"], [run.itemset_count, `${run.itemsets} itemsets`]];
  if (run.rules) sizes.push([run.rule_count, `${run.rules} rules`]);
  for (const [size, name] of sizes) {
    byId("sizes").append(element("div", element("dt", name), element("dd", whole(size))));
  }
  byId("findings-title").textContent = summary.heading;
  if (summary.advice) byId("findings-note").textContent = summary.advice;
  for (const [claim, ...details] of summary.findings) {
    byId("findings").append(element("li", element("strong", claim), ...details.filter(Boolean).map((line) => element("p", line))));
  }
  for (const [need, size] of Object.entries({ top: top.length, rules: rules.length, items: items.length })) {
    for (const section of document.querySelectorAll(`.needs-${need}`)) section.hidden = !size;
  }
}

// A rule is found by the names of its g-items and of the categories over them.
function indexRules({ rules, items }) {
  const names = new Map();
  for (const { label, ancestors } of items) {
    names.set(label, [label, ...ancestors.map((above) => items[above].label)].join("\n").toLowerCase());
  }
  rules.forEach((rule, i) => {
    rule.place = i + 1;
    rule.words = [...rule.antecedent, ...rule.consequent].map((label) => names.get(label)).join("\n");
  });
}

function compare(one, other) {
  const [a, b] = [one[view.key], other[view.key]];
  return view.direction * (Array.isArray(a) ? a.join().localeCompare(b.join()) : a - b);
}

function showRules() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = data.rules.filter((rule) => words.every((word) => rule.words.includes(word)));
  const rows = found.sort(compare).slice(0, view.limit);
  const cell = (value, format) =>
    format ? element("td", value === null ? "unknown" : format(value)) : element("td", ...value.map((name) => element("span", name)));
  byId("rows").replaceChildren(
    ...rows.map((rule) => element("tr", ...COLUMNS.map(({ key, format }) => cell(rule[key], format)))),
  );
  COLUMNS.forEach(({ key }, i) => {
    byId("head").children[i].ariaSort = key !== view.key ? null : view.direction > 0 ? "ascending" : "descending";
  });
  const [held, all] = [data.rules.length, data.run.rule_count];
  byId("shown").textContent =
    `Showing ${whole(rows.length)} of ${whole(found.length)} ${words.length ? "matching " : ""}rules.` +
    (held < all ? ` This page holds ${whole(held)} of the run's ${whole(all)}: findings first, then the most frequent.` : "");
  byId("more").hidden = rows.length === found.length;
}

function change(settings) {
  Object.assign(view, { limit: PAGE }, settings);
  showRules();
}

for (const { key, title, format, hint } of COLUMNS) {
  const first = format && key !== "place" ? -1 : 1;
  const button = Object.assign(element("button", title), { title: hint });
  button.onclick = () => change({ key, direction: key === view.key ? -view.direction : first });
  byId("head").append(element("th", button));
}
byId("search").oninput = () => change({});
byId("more").onclick = () => change({ limit: view.limit + 4 * PAGE });
showSummary(data);
indexRules(data);
showRules();
