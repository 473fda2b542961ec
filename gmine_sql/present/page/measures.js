// The measures, under the names of their columns in SQL, and the glossary that explains them.
//
// Storing them all would triple the page, so most are worked out here from the counts. The steps are
// those of sql/views.sql, and a test compares every measure with that view.

const MEASURES = {
  count: {
    title: "Baskets", format: whole,
    meaning: "The number of baskets that have all of a rule's or an itemset's names.",
  },
  support: {
    title: "Support", format: percent, of: (rule) => rule.support,
    meaning: "Those baskets as a share of all baskets.",
  },
  confidence: {
    title: "Confidence", format: percent, of: (rule) => rule.confidence,
    meaning: "Of the baskets with the left side, the share that also have the right side.",
  },
  lift: {
    title: "Lift", format: twoPlaces, of: (rule) => rule.confidence / rule.right,
    meaning: "How many times as common the right side is with the left side as in all baskets. " +
      "1 is no difference. Large baskets alone can raise it.",
  },
  adjusted_lift: {
    title: "Adjusted lift", format: twoPlaces,
    of: (rule) => rule.confidence / (rule.rightCount / rule.sharedCount),
    meaning: "Lift among the baskets that have the categories which both sides share. " +
      "A rule that only restates the taxonomy scores 1.",
  },
  improvement: {
    title: "Improvement", format: percent,
    meaning: "Confidence less that of the best rule with a simpler left side. At or below 0, the simpler " +
      "rule does as well. It is unknown where there are over a million simpler rules.",
  },
  focus_lift: {
    title: "Focus lift", format: twoPlaces,
    meaning: "The highest adjusted lift that any one name of the right side has on its own.",
  },
  interest: {
    title: "Interest", format: twoPlaces,
    meaning: "Confidence over what the same rule predicts one category higher. At 1, the category explains it.",
  },
  antecedent_count: {
    title: "Left baskets", format: whole, meaning: "The number of baskets with the left side.",
  },
  consequent_count: {
    title: "Right baskets", format: whole, meaning: "The number of baskets with the right side.",
  },
  antecedent_support: {
    title: "Left support", format: percent, of: (rule) => rule.left,
    meaning: "The share of all baskets that have the left side.",
  },
  consequent_support: {
    title: "Right support", format: percent, of: (rule) => rule.right,
    meaning: "The share of all baskets that have the right side.",
  },
  leverage: {
    title: "Leverage", format: figure, of: (rule) => rule.leverage,
    meaning: "Support less what it would be if the two sides were unrelated.",
  },
  conviction: {
    title: "Conviction", format: twoPlaces,
    of: (rule) => (rule.confidence < 1 ? (1 - rule.right) / (1 - rule.confidence) : Infinity),
    meaning: "How many times as often the rule would fail if the two sides were unrelated.",
  },
  jaccard: {
    title: "Jaccard", format: figure, of: (rule) => rule.count / (rule.leftCount + rule.rightCount - rule.count),
    meaning: "Of the baskets with either side, the part that has both, from 0 to 1.",
  },
  kulczynski: {
    title: "Kulczynski", format: figure, of: (rule) => (rule.confidence + rule.count / rule.rightCount) / 2,
    meaning: "The mean of the rule's confidence and that of its reverse, from 0 to 1.",
  },
  certainty: {
    title: "Certainty", format: figure, of: (rule) => ratioOrZero(rule.confidence - rule.right, 1 - rule.right),
    meaning: "How far confidence goes from the right side's usual share (0) to always (1).",
  },
  zhangs_metric: {
    title: "Zhang's metric", format: figure,
    of: ({ leverage, support, left, right }) =>
      ratioOrZero(leverage, Math.max(support * (1 - left), left * (right - support))),
    meaning: "From −1, where the sides never meet, to 1, where the right side comes only with the left.",
  },
  chi_square: {
    title: "Chi-square", format: figure, of: chiSquare,
    meaning: "How far the counts are from those of unrelated sides. It grows with the number of baskets.",
  },
  p_value: {
    title: "p-value", format: (p) => p.toPrecision(2), of: (rule) => chiSquareTail(chiSquare(rule)),
    meaning: "How often chance would give so high a chi-square. It allows neither for basket size " +
      "nor for the many rules that were tried, as findings do.",
  },
};

const TERMS = {
  Basket: "One set of items that were recorded together, such as an order, a visit or a case. " +
    "It has a category if it has anything under that category.",
  Finding: "An association that basket size, chance, the taxonomy and simpler rules do not explain.",
  "Baskets of like size": "Large baskets have more of everything. So a finding's count is set against " +
    "what baskets with about as many items would give if its two sides were unrelated.",
  Rule: "Baskets with the left side often have the right side too. That is a count, and no proof of a link.",
  "Most telling": "The usual order of rules: findings first, then by the confidence that a rule gains " +
    "over both simpler rules and the taxonomy.",
  Itemset: "Items and categories that many baskets have together. A maximal one is part of no larger one.",
};

// The coefficients of the macro `chi_square_p`.
const TAIL_FIT = [
  -0.000008121254, 0.000020723071, 0.000041795893, -0.00015463379, -0.000071197308,
  0.000657953847, -0.000156134276, -0.002339277724, 0.001761339366, 0.008823558178,
  -0.009872980459, -0.046895482161, 0.047343320367, 0.672643220546, -0.67179408416,
];

const ratioOrZero = (above, below) => (below ? above / below : 0);

function chiSquare({ baskets, leverage, left, right }) {
  return ratioOrZero(baskets * leverage * leverage, left * (1 - left) * right * (1 - right));
}

function chiSquareTail(x) {
  const scale = 1 + Math.sqrt(x / 8);
  return Math.min(1, Math.exp(TAIL_FIT.reduce((total, next) => total * (2 / scale - 1) + next) - x / 2) / scale);
}

// Returns the counts of one pattern, and the shares that several measures start from.
function sharesOf(columns, row, baskets) {
  const count = columns.count[row];
  const leftCount = columns.antecedent_count?.[row];
  const rightCount = columns.consequent_count?.[row];
  return {
    baskets, count, leftCount, rightCount, sharedCount: columns.shared_count?.[row],
    support: count / baskets, confidence: count / leftCount,
    left: leftCount / baskets, right: rightCount / baskets,
    leverage: (count * baskets - leftCount * rightCount) / baskets / baskets,
  };
}

const measuresOf = (kind) => (kind === "rules" ? Object.keys(MEASURES) : ["count", "support"]);

function showGlossary() {
  const measures = measuresOf(report.kinds[0]).map((key) => [MEASURES[key].title, MEASURES[key].meaning]);
  for (const [term, meaning] of [...Object.entries(TERMS), ...measures]) {
    byId("glossary").append(element("div", {}, element("dt", {}, term), element("dd", {}, meaning)));
  }
}
