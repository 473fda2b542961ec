// The bar with the search, its suggestions, and each part of the selection with its controls.

const SUGGESTIONS = 6;

function setUpAsking() {
  const search = byId("search");
  search.oninput = () => select({ search: search.value }, { amend: Boolean(selection.search && search.value) });
  search.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) byId("suggestions").querySelector(".name")?.click();
  };
  byId("back").onclick = goBack;
  byId("clear").onclick = () => select(NOTHING_SELECTED);
}

function showAsking() {
  if (byId("search").value !== selection.search) byId("search").value = selection.search;
  byId("back").disabled = !stepsTaken();
  byId("clear").disabled = !addressOf(selection);
  showSuggestions();

  // The controls are made anew, so the keyboard's focus is handed to the one in the same place.
  const controls = () => [...byId("chosen").querySelectorAll("select, input, button")];
  const focused = controls().indexOf(document.activeElement);
  byId("chosen").replaceChildren(
    ...selection.chosen.map(chosenPart),
    ...(selection.search ? [searchPart()] : []),
    ...Object.entries(selection.ranges).map(rangePart),
  );
  if (focused >= 0) (controls()[focused] ?? byId("search")).focus();
}

function showSuggestions() {
  const found = suggestionsFor(selection.search);
  const offers = found.slice(0, SUGGESTIONS).map((item) => {
    const add = button("+", () => askAbout(item, { beside: true }), { ariaLabel: `Add ${item.label} to the selection` });
    return element("span", { className: "offer" }, askButton(item), selection.chosen.length ? add : "");
  });
  const rest = found.length > SUGGESTIONS ? `and ${whole(found.length - SUGGESTIONS)} more` : "";
  const isUnknown = searchWords(selection.search).some((items) => !items.length);
  byId("suggestions").replaceChildren(...(found.length ? ["Ask about", ...offers, rest] : []));
  if (isUnknown) byId("suggestions").append("Nothing of that name is frequent enough to be in this run.");
}

function selectionPart(contents, removal) {
  const remove = button("×", () => select(removal), { ariaLabel: "Remove from the selection" });
  return element("span", { className: "part" }, ...contents, remove);
}

function sideControl(side, change) {
  const control = element("select", { ariaLabel: "Side of the rule", onchange: () => change(control.value) });
  return shownKind() === "rules" ? fillSelect(control, SIDES, side) : "";
}

function chosenPart(choice) {
  const item = report.byLabel.get(choice.label);
  const alter = (change) =>
    select({ chosen: selection.chosen.map((each) => (each === choice ? { ...each, ...change } : each)) });
  const box = element("input", { type: "checkbox", checked: !choice.exact, onchange: () => alter({ exact: !box.checked }) });
  return selectionPart([
    element("strong", {}, nameOf(choice.label)),
    item ? sideControl(choice.side, (side) => alter({ side })) : "is not in this run",
    item?.children.length ? element("label", {}, box, "and all under it") : "",
  ], { chosen: selection.chosen.filter((each) => each !== choice) });
}

function searchPart() {
  const side = sideControl(selection.searchSide, (searchSide) => select({ searchSide }));
  return selectionPart(["Names like", element("strong", {}, nameOf(selection.search)), side], { search: "" });
}

function rangePart([key, { low, high }]) {
  const { title, format } = MEASURES[key];
  const bounds = [low === undefined ? "" : `from ${format(low)}`, high === undefined ? "" : `up to ${format(high)}`];
  const { [key]: _, ...ranges } = selection.ranges;
  return selectionPart([element("strong", {}, title), bounds.join(" ")], { ranges });
}
