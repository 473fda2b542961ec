// Finds g-items by the words of their labels, whatever the case, the accents or the English plural.

// Unicode does not count these as a plain letter with an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const PLURALS = [
  [/s$/, ""], [/(s|x|z|ch|sh|o)es$/, "$1"], [/ies$/, "y"], [/ves$/, "f"], [/ves$/, "fe"],
  [/eet$/, "oot"], [/eeth$/, "ooth"], [/men$/, "man"], [/ae$/, "a"], [/^children$/, "child"],
];
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

function folded(text) {
  const unaccented = text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’]/gu, "");
  return unaccented.replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter]);
}

const wordsOf = (text) => folded(text).match(/[\p{L}\p{N}]+|\p{Extended_Pictographic}/gu) ?? [];

// Returns a word with each singular that it may be the plural of.
function formsOf(word) {
  return word.length < 4 ? [word] : [...new Set([word, ...PLURALS.map((rule) => word.replace(...rule))])];
}

// A typed word matches the start of a word, or the same word in the other number.
function itemsWithWord(word) {
  const forms = formsOf(word);
  const anywhere = UNSPACED_SCRIPT.test(word);
  const matches = (form) => form.startsWith(word) || forms.includes(form) || (anywhere && form.includes(word));
  return report.items.filter((item) => (item.forms ??= wordsOf(item.label).flatMap(formsOf)).some(matches));
}

// Returns the g-items that each word of a search matches. Signs alone are looked for as they are.
function searchWords(text) {
  const [words, typed] = [wordsOf(text), text.trim()];
  if (words.length || !typed) return words.map(itemsWithWord);
  return [report.items.filter((item) => item.label.includes(typed))];
}

// Returns the g-items that match every word: those with no other words first, then the commonest.
function suggestionsFor(text) {
  const [first = [], ...others] = searchWords(text).map((items) => new Set(items));
  const typed = wordsOf(text).length;
  const isWhole = (item) => wordsOf(item.label).length === typed;
  return [...first].filter((item) => others.every((items) => items.has(item)))
    .sort((a, b) => isWhole(b) - isWhole(a) || b.count - a.count);
}
