// Shows one level of the taxonomy as bars, below the path that leads to it. The bars are buttons,
// so that the keyboard reaches them and a name of any length wraps.

const BARS_AT_ONCE = 10;

// Returns the commonest g-items first, of a category's children or else of the top level.
function levelUnder(category) {
  const level = category?.children ?? report.items.filter((item) => !item.parents.length);
  return level.toSorted((a, b) => b.count - a.count);
}

// A lone root says nothing, so the first view is of the level below it.
function topCategory() {
  const roots = levelUnder();
  return roots.length === 1 && roots[0].children.length ? roots[0] : undefined;
}

// Where a g-item has several parents, the path goes through the first.
const pathTo = (item) => (item ? [...pathTo(report.item(item.parents[0])), item] : []);

function showTaxonomy() {
  const item = subjectItem();
  const category = !item ? topCategory() : item.children.length ? item : report.item(item.parents[0]);
  const level = levelUnder(category);
  const everything = button("Everything", () => select({ chosen: [] }), { className: "name" });
  const otherParents = (item?.parents ?? []).slice(1).map((no) => askButton(report.item(no)));
  byId("taxonomy-card").hidden = !level.length;
  byId("breadcrumb").replaceChildren(
    ...joined([everything, ...pathTo(item ?? category).map(askButton)], "›"),
    otherParents.length ? element("div", { className: "strip" }, "Also under", ...otherParents) : "",
  );
  byId("taxonomy-note").replaceChildren(
    ...(category ? ["What is frequent under ", nameOf(category.label)] : ["What is frequent at the top level"]),
    ", as a share of all baskets. Choose one to ask about.",
  );
  const bar = (each) => {
    const made = button(nameOf(each.label), () => askAbout(each), { ariaCurrent: each === item ? "true" : null });
    made.append(element("span", {}, percent(each.count / report.run.baskets)));
    made.style.setProperty("--share", `${(100 * each.count) / level[0].count}%`);
    return element("li", {}, made);
  };
  paginate(byId("taxonomy-pages"), level, BARS_AT_ONCE, (page) => byId("taxonomy").replaceChildren(...page.map(bar)));
}
