// Writes the selection into the page's address and reads it back, as in #right=PASTRY&min_lift=2.

const BOUNDS = { min: "low", max: "high" };

function addressOf({ chosen, search, searchSide, ranges, kind, sort, rising }) {
  const parts = chosen.map(({ label, side, exact }) => [exact ? `${side}_exact` : side, label]);
  if (search) parts.push([searchSide === "either" ? "search" : `search_${searchSide}`, search]);
  for (const [key, range] of Object.entries(ranges)) {
    for (const [prefix, bound] of Object.entries(BOUNDS)) {
      if (range[bound] !== undefined) parts.push([`${prefix}_${key}`, range[bound]]);
    }
  }
  if (kind) parts.push(["show", kind]);
  if (sort) parts.push([rising ? "lowest" : "highest", sort]);
  return new URLSearchParams(parts).toString();
}

// Anyone may have written the address, so only known keys, measures and finite numbers are taken.
function selectionAt(address) {
  const parts = new URLSearchParams(address);
  const read = structuredClone(NOTHING_SELECTED);
  if (report.kinds.includes(parts.get("show"))) read.kind = parts.get("show");
  const measures = measuresOf(read.kind || report.kinds[0]);
  for (const [key, value] of parts) {
    const [, head, tail] = key.match(/^([^_]*)_?(.*)$/s);
    if (Object.hasOwn(SIDES, head)) {
      read.chosen.push({ label: value, side: head, exact: tail === "exact" });
    } else if (head === "search") {
      Object.assign(read, { search: value, searchSide: Object.hasOwn(SIDES, tail) ? tail : "either" });
    } else if (Object.hasOwn(BOUNDS, head) && measures.includes(tail) && Number.isFinite(parseFloat(value))) {
      (read.ranges[tail] ??= {})[BOUNDS[head]] = parseFloat(value);
    } else if (["lowest", "highest"].includes(key) && measures.includes(value)) {
      Object.assign(read, { sort: value, rising: key === "lowest" });
    }
  }
  return read;
}
