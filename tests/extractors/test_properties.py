"""Changes that Google makes without changing an answer, and files that are cut off."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html

from citepanel import extract_page
from extractors.rules import RULES
from tests.extractors.fixture_folders import NAMES, expected_of, names_with, page_of, read_fixture

WHOLE = [name for name in names_with("rendered", "zero-link", "absent") if "encoding" not in name]
NO_WRAPPER_FITS = {"html", "head", "table", "tr", "ol"}
TOKENS = st.text("abcdefghijklmnopqrstuvwxyzABCDEFGH", min_size=4, max_size=8)


def assert_same_or_unrecognised(name, changed):
    before, after = read_fixture(name), extract_page(changed)
    if after.outcome != "unrecognised":
        assert (after.outcome, after.citations) == (before.outcome, before.citations)
    return after


def tree_of(name):
    return html.document_fromstring(page_of(name).decode())


@given(st.sampled_from(WHOLE), TOKENS)
def test_renaming_every_class_changes_nothing(name, token):
    tree = tree_of(name)
    for number, element in enumerate(tree.iter("div", "span", "a", "li", "h3")):
        element.set("class", f"{token}{number % 7}")
    assert extract_page(html.tostring(tree, encoding="utf-8")) == read_fixture(name)


@pytest.mark.parametrize("name", WHOLE)
@given(random=st.randoms(use_true_random=False), tag=st.sampled_from(["div", "span"]))
@settings(max_examples=8)
def test_adding_wrappers_changes_no_citation(name, random, tag):
    tree = tree_of(name)
    nodes = [node for node in tree.iter() if node.getparent() is not None]
    nodes = [node for node in nodes if node.getparent().tag not in NO_WRAPPER_FITS]
    for node in random.sample(nodes, len(nodes) // 3):
        wrapper = etree.Element(tag)
        wrapper.tail, node.tail = node.tail, None
        node.getparent().replace(node, wrapper)
        wrapper.append(node)
    assert_same_or_unrecognised(name, html.tostring(tree, encoding="utf-8"))


@given(
    st.sampled_from([name for name in WHOLE if b'id="rso"' in page_of(name)]),
    st.lists(st.tuples(TOKENS, st.integers(0, 3), st.booleans()), min_size=1, max_size=5),
)
def test_adding_organic_results_changes_nothing_else(name, results):
    tree = tree_of(name)
    for token, place, opaque in results:
        href = f"/goto?url={token}" if opaque else f"https://{token}.example/"
        result = (
            f'<div><a href="{href}"><h3>AI Overview</h3></a><ul><li><a href="{href}"></a></div>'
        )
        tree.get_element_by_id("rso").insert(place, html.fragment_fromstring(result))
    ranks = {"organic": True, "citations": {"__all__": {"organic_rank"}}}
    after = extract_page(html.tostring(tree, encoding="utf-8"))
    assert after.model_dump(exclude=ranks) == read_fixture(name).model_dump(exclude=ranks)


@pytest.mark.parametrize("name", names_with("rendered", "zero-link"))
def test_renaming_any_one_attribute_never_makes_an_answer_absent(name):
    page = page_of(name)
    for attribute in set(re.findall(rb" (data-[a-z-]+|jsname|id|role)\b", page)):
        changed = re.sub(rb" %b\b" % attribute, b" data-renamed", page)
        assert extract_page(changed).outcome != "absent", attribute


@given(st.sampled_from(NAMES), st.sampled_from(list(RULES)), st.floats(0, 1))
def test_a_truncated_page_never_crashes_any_rule(name, rule, share):
    page = page_of(name)
    assert extract_page(page[: int(len(page) * share)], rule=rule).rule == rule


@pytest.mark.parametrize("name", names_with("rendered"))
def test_a_truncated_answer_is_never_a_lower_count(name):
    page, whole = page_of(name), read_fixture(name)
    for length in range(0, len(page), 97):
        cut = extract_page(page[:length], engine=expected_of(name)["engine"])
        if cut.outcome.status != "error":
            assert cut.text == whole.text, length
            assert {c.key for c in cut.citations} == {c.key for c in whole.citations}, length
