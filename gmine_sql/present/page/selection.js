// The one selection that every part of the page shows and changes, with the way back.

// `chosen` lists g-items as { label, side, exact }, and `ranges` gives measures a { low, high }.
const NOTHING_SELECTED = { chosen: [], search: "", searchSide: "either", ranges: {}, kind: "", sort: "", rising: false };
const SIDES = { either: "on either side", left: "on the left", right: "on the right" };

// A notebook's frame has no address of its own, so there the earlier selections are kept in a list.
const HAS_ADDRESS = location.protocol !== "about:";
const earlierSelections = [];
let selection = NOTHING_SELECTED;

const stepsTaken = () => (HAS_ADDRESS ? history.state?.steps ?? 0 : earlierSelections.length);

// With `amend`, the change joins the last step, so that going back undoes a typed word at once.
function select(change, { amend = false } = {}) {
  const before = selection;
  selection = { ...selection, ...change };
  if (addressOf(selection) === addressOf(before)) return;
  if (HAS_ADDRESS) {
    const state = { steps: stepsTaken() + (amend ? 0 : 1) };
    history[amend ? "replaceState" : "pushState"](state, "", `#${addressOf(selection)}`);
  } else if (!amend) {
    earlierSelections.push(before);
  }
  showSelection();
}

function goBack() {
  if (HAS_ADDRESS) return history.back();
  selection = earlierSelections.pop();
  showSelection();
}

// Makes a g-item the subject of the page, in place of those chosen so far or beside them.
function askAbout(item, { beside = false } = {}) {
  const others = beside ? selection.chosen.filter(({ label }) => label !== item.label) : [];
  select({ chosen: [...others, { label: item.label, side: "either", exact: false }], search: "" });
  byId(report.isWhole ? "about-title" : "taxonomy-title").focus({ preventScroll: true });
  if (report.isWhole) byId("ask").scrollIntoView();
}

const subjectItem = () => report.byLabel.get(selection.chosen.at(-1)?.label);
const shownKind = () => selection.kind || report.kinds[0];

// Returns what the selection asks of a pattern's g-items: a condition for each chosen g-item and each
// searched word. `accepted[no]` is the asked g-item that g-item `no` is or lies under, and else 0.
function conditionsOf({ chosen, search, searchSide }) {
  const asked = [
    ...chosen.map(({ label, side, exact }) => ({ items: [report.byLabel.get(label)].filter(Boolean), side, exact })),
    ...searchWords(search).map((items) => ({ items, side: searchSide, exact: false })),
  ];
  return asked.map(({ items, side, exact }) => {
    const nos = new Set(items.map((item) => item.no));
    const accepted = new Uint32Array(report.items.length + 1);
    for (const { no, ancestors } of report.items) {
      if (nos.has(no)) accepted[no] = no;
      else if (!exact) accepted[no] = ancestors.find((above) => nos.has(above)) ?? 0;
    }
    return { items, exact, accepted, side: shownKind() === "rules" ? side : "either" };
  });
}
