"""The paper's worked examples, with their exact values."""

import numpy as np
import pytest

from gmine_sql.published.egr_class import EgrClass
from gmine_sql.published.forest import Forest
from gmine_sql.published.itemset_tree import Node, children, corresponding, root_node
from gmine_sql.published.mfgi_class import MfgiClass
from gmine_sql.published.rule_tree import (
    RuleNode,
    maxconf,
    minconf,
    minconf_processing,
    root_rule_node,
    rule_children,
)
from gmine_sql.published.scans import Scanner

NAMES = dict(enumerate("XCZABDEY", 1))
X, C, Z, A, B, D, E, Y = NAMES
FIG_1 = Forest({X: Y, C: Y, Z: Y, A: X, B: X, D: Z, E: Z, Y: None})
FIG_2 = FIG_1.above((A, C))
BASKETS = [(A, C), (A, C), (A, B, C), (C,), (D,), (E,)]


def written(nodes):
    return [node.written(NAMES) for node in nodes]


def letters(items):
    return "".join(sorted(NAMES[item] for item in items))


def support(itemset):
    wanted = FIG_1.closure(itemset)
    return sum(FIG_1.closure(basket) & wanted == wanted for basket in BASKETS)


def scanner(num=1, sigma=-1):
    def count(batch):
        asked = zip(batch.heads.tolist(), batch.start, batch.stop)
        return np.array(
            [support([*head, i]) for head, a, b in asked for i in batch.items[a:b].tolist()]
        )

    return Scanner(FIG_1, len(BASKETS), count, num, sigma)


def test_the_children_of_section_5_2():
    assert written(children(FIG_2, root_node(FIG_2))) == ["()(X)(C)", "(C)()()", "(Y)()()"]
    assert written(children(FIG_2, Node((), (X,), (C,)))) == ["(A)()(C)", "(X)()(C)"]
    assert written(children(FIG_2, Node((A,), (), (C,)))) == ["(A, C)()()", "(A)()()"]
    assert written(children(FIG_1, Node((A,), (), (C, Z)))) == ["(A)(Z)(C)", "(A)()(C)"]
    assert written(children(FIG_2, Node((X, C), (), ()))) == []


def test_every_g_itemset_is_one_leaf_and_supersets_come_first():
    def leaves(node):
        return [node.s1] if node.is_leaf else [s for n in children(FIG_1, node) for s in leaves(n)]

    closures = list(map(FIG_1.closure, leaves(root_node(FIG_1))))
    assert len(closures) == len(set(closures)) == 5 * 2 * 5
    assert not any(a & b == a for i, a in enumerate(closures) for b in closures[i + 1 :])


def test_definition_6():
    assert letters(corresponding(FIG_2, Node((X,), (), (C,)))) == "CX"
    assert letters(corresponding(FIG_2, root_node(FIG_2))) == "AC"


def test_the_children_of_section_6_3():
    assert written(rule_children(FIG_2, root_rule_node(FIG_2))) == [
        "(Y)()() → ()(X)(C)",
        "(Y)()() → (C)()()",
        "(C)()() → ()(X)()",
        "()(X)(C) → ()(X)(C)",
        "()(X)() → (C)()()",
    ]


def test_the_four_rules_of_section_6_4_2():
    node = RuleNode(Node((), (X,), (C, Z)), Node((A,), (Z,), ()))
    rules = {
        (letters(FIG_1.most_specific(left)), letters(FIG_1.most_specific(both & ~left)))
        for left, both in minconf_processing(FIG_1, node)
    }
    assert rules == {("X", "ADE"), ("B", "ADE"), ("CX", "ADE"), ("BC", "ADE")}


def test_the_bounds_of_section_6_4_4():
    def value(ratio):
        return support(ratio.numerator) / support(ratio.denominator)

    root = root_rule_node(FIG_2)
    assert (value(minconf(FIG_2, root)), value(maxconf(FIG_2, root))) == (1 / 2, 2)
    nodes = list(rule_children(FIG_2, root))
    assert [value(maxconf(FIG_2, node)) for node in nodes[:3]] == [1 / 2, 2 / 3, 3 / 4]
    assert value(minconf(FIG_2, nodes[3])) == 1


@pytest.mark.parametrize("num", [1, 1000])
def test_the_prunings_of_section_6_4_4(num):
    egr, outcomes = EgrClass(FIG_1, scanner(num), 1), []
    rules = egr.rules([(A, C)], lambda _, visit: outcomes.append(visit.step.outcome))
    assert rules == [(FIG_1.closure([X]), FIG_1.closure([A, C]))]
    assert outcomes == [
        "expanded",
        *["maxconf_pruning"] * 3,
        "minconf_pruning",
        "implication_pruning",
    ]
    assert list(egr.prunings.values()) == [3, 1, 1]


@pytest.mark.parametrize("sigma", [-1, 0, 1])
def test_one_frequency_a_scan_wastes_none_and_more_take_fewer_scans(sigma):
    one, five = scanner(1, sigma), scanner(5, sigma)
    found = [list(MfgiClass(FIG_1, each, 2).candidates(lambda _: None)) for each in (one, five)]
    assert found[0] == found[1]
    assert [letters(each.itemset) for each in found[0] if not each.witness] == ["AC", "Z"]
    assert five.scans < one.scans == one.frequencies <= five.frequencies <= 5 * five.scans


@pytest.mark.parametrize(
    ("sigma", "weights"),
    [
        (-1, [0, 0, 0, 1]),
        (-0.8, [0.2**3, 0.2**2, 0.2, 1]),
        (0, [1, 1, 1, 1]),
        (0.8, [1, 0.2, 0.2**2, 0.2**3]),
        (1, [1, 0, 0, 0]),
    ],
)
def test_the_table_of_phdbs_probabilities(sigma, weights):
    chooser = scanner(sigma=sigma)
    drawn = np.bincount([chooser.choose_level([0, 1, 2, 3]) for _ in range(20_000)], minlength=4)
    assert drawn / 20_000 == pytest.approx(np.divide(weights, sum(weights)), abs=0.01)
