// Holds rules, itemsets or findings as columns, and finds the rows that a selection asks for.

// One side of every pattern. The g-items of row r are `nos` from `starts[r]` up to `starts[r + 1]`.
class PatternSide {
  constructor(lengths, nos) {
    this.nos = nos;
    this.starts = new Uint32Array(lengths.length + 1);
    for (let row = 0; row < lengths.length; row++) this.starts[row + 1] = this.starts[row] + lengths[row];
  }

  items(row) {
    return Array.from(this.nos.subarray(this.starts[row], this.starts[row + 1]), (no) => report.item(no));
  }

  hasAny(row, accepted) {
    for (let i = this.starts[row]; i < this.starts[row + 1]; i++) if (accepted[this.nos[i]]) return true;
    return false;
  }
}

class Patterns {
  #orders = new Map();

  constructor({ total, lacking }, columns) {
    Object.assign(this, { total, lacking, columns, size: columns.left_lengths.length });
    this.left = new PatternSide(columns.left_lengths, columns.left_nos);
    this.right = new PatternSide(columns.right_lengths, columns.right_nos);
  }

  // Returns a measure of every row, with NaN where the database has NULL.
  measure(key) {
    if (!this.columns[key]) {
      const values = new Float64Array(this.size);
      const [{ of }, { baskets }] = [MEASURES[key], report.run];
      for (let row = 0; row < this.size; row++) values[row] = of(sharesOf(this.columns, row, baskets));
      this.columns[key] = values;
    }
    return this.columns[key];
  }

  // Returns all rows by a measure, with unknown values last, or with no measure as they are stored.
  order(key, rising) {
    const name = `${key} ${rising}`;
    if (!this.#orders.has(name)) {
      const rows = new Uint32Array(this.size).map((_, row) => row);
      if (key) {
        const sign = rising ? 1 : -1;
        const values = new Float64Array(this.measure(key)).map((value) => (Number.isNaN(value) ? Infinity : sign * value));
        rows.sort((a, b) => (values[a] < values[b] ? -1 : values[a] > values[b] ? 1 : a - b));
      }
      this.#orders.set(name, rows);
    }
    return this.#orders.get(name);
  }

  // Returns the rows that meet every condition on g-items and lie within every range of a measure.
  matching(conditions, ranges = {}, rows = this.order()) {
    for (const { side, accepted } of conditions) {
      rows = kept(rows, (row) =>
        (side !== "right" && this.left.hasAny(row, accepted)) || (side !== "left" && this.right.hasAny(row, accepted)));
    }
    for (const [key, { low = -Infinity, high = Infinity }] of Object.entries(ranges)) {
      const values = this.measure(key);
      rows = kept(rows, (row) => values[row] >= low && values[row] <= high);
    }
    return rows;
  }
}

// This is several times as fast as a typed array's own `filter`.
function kept(rows, test) {
  const passed = new Uint32Array(rows.length);
  let size = 0;
  for (let i = 0; i < rows.length; i++) if (test(rows[i])) passed[size++] = rows[i];
  return passed.subarray(0, size);
}
