// Builds the page's elements and writes its numbers. Names reach the page only as text nodes.

const byId = (id) => document.getElementById(id);
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = (number) => WHOLE.format(number);
const figure = (number) => (Math.abs(number) >= 1000 ? whole(number) : DIGITS.format(number));
const twoPlaces = (number) => (number === Infinity ? "∞" : number.toFixed(2));
const percent = (share) => `${(100 * share).toFixed(Math.abs(share) < 0.02 ? 2 : 1)}%`;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (content, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, content);

// Each name is laid out in a box of its own, so one that runs right to left moves nothing around it.
const nameOf = (label) => element("bdi", {}, label);

const askButton = (item) => button(nameOf(item.label), () => askAbout(item), { className: "name" });

const joined = (nodes, separator) => nodes.flatMap((node, i) => (i ? [separator, node] : [node]));

function fillSelect(select, titles, value) {
  select.replaceChildren(...Object.entries(titles).map(([key, title]) => new Option(title, key)));
  select.value = value;
  return select;
}

// Shows a list a page at a time. `show` is given the entries of a page, and `bar` gets the buttons.
function paginate(bar, entries, size, show) {
  let first = 0;
  const place = element("span", { ariaLive: "polite" });
  const previous = button("Previous", () => turn(-size, next));
  const next = button("Next", () => turn(size, previous));
  function turn(step, other) {
    first += step;
    previous.disabled = first === 0;
    next.disabled = first + size >= entries.length;
    if (step && (step < 0 ? previous : next).disabled) other.focus();
    place.textContent =
      `${whole(first + 1)} to ${whole(Math.min(first + size, entries.length))} of ${whole(entries.length)}`;
    show(entries.slice(first, first + size));
  }
  bar.replaceChildren(...(entries.length > size ? [previous, next, place] : []));
  turn(0);
}
