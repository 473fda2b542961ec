// Says what goes with the g-item that is asked about, and what goes instead of it.

const COMPANIONS_AT_ONCE = 5;
const DIRECTIONS = {
  more: { title: "What goes with it", none: "Nothing is in its baskets clearly more often than their size explains." },
  less: { title: "What goes instead of it", none: "Nothing is in its baskets clearly less often than their size explains." },
};

function showAbout(rows) {
  const item = subjectItem();
  byId("about").hidden = !item;
  if (!item) return;
  const { size, total } = report[shownKind()];
  const held = counted(rows.length, shownKind().slice(0, -1)) + (size < total ? " that this page holds" : "");
  const toTable = button(`See the ${held}`, () => byId("shown").focus(), { className: "link" });
  byId("about-title").replaceChildren(nameOf(item.label));
  byId("about-note").replaceChildren(
    `It is in ${counted(item.count, "basket")}, ${percent(item.count / report.run.baskets)} of all. `,
    rows.length ? toTable : "",
  );
  const { missing_because, untested, untested_because } = report.companions;
  const reason = missing_because ?? (untested.includes(item.no) ? untested_because : null);
  byId("companions").replaceChildren(
    ...(reason ? [element("p", { className: "notice" }, reason)] : Object.keys(DIRECTIONS).map((way) => companionList(item, way))),
    element("p", {}, reason ? "" : untested_because ?? ""),
  );
}

function howOften(ratio) {
  if (ratio >= 2) return `${figure(ratio)} times as often`;
  if (ratio < 0.005) return ratio ? "almost never" : "never";
  return `${whole(100 * Math.abs(ratio - 1))}% ${ratio > 1 ? "more" : "less"} often`;
}

function companionList(item, direction) {
  const { title, none } = DIRECTIONS[direction];
  const found = report.companions.rows.filter((row) => row[0] === item.no && row[4] === direction);
  const total = report.companions.totals[`${item.no} ${direction}`] ?? 0;
  const [list, pages] = [element("ul", {}), element("div", { className: "strip controls" })];
  const entry = ([, other, count, expected]) => element("li", {},
    askButton(report.item(other)),
    element("strong", {}, howOften(count / expected)),
    element("p", {}, `Both are in ${counted(count, "basket")}; baskets of like size would give ${figure(expected)}.`));
  paginate(pages, found, COMPANIONS_AT_ONCE, (rows) => list.replaceChildren(...rows.map(entry)));
  const cut = `The page holds the first ${whole(found.length)} of ${whole(total)}. In Python, db.affinities gives the rest.`;
  const note = element("p", {}, !total ? none : total > found.length ? cut : "");
  return element("div", { className: direction }, element("h3", {}, title), list, pages, note);
}
