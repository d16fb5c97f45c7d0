"""`verify readiness`: statements that cannot stand alone, and the crawlers that are shut out."""

import gzip

import pytest

from capture.replay.scenes import Verbatim
from citepanel.verification.readiness.statements import flags_of
from tests.citepanel.verification.commands import found, page, pdf, verify

SOUND = "In March 2026, a company website from Kedai cost RM 3,000."
LEANING = "It includes hosting."


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        (SOUND, []),
        ("Kedai builds five-page websites in 3 weeks.", []),
        ("Kedai supports Windows 11 and is rated 4.8 out of 5.", []),
        ("It is easy to move a website.", []),
        ("IT support is included.", []),
        ("That said, Kedai builds websites.", []),
        ("Those who need a shop should call Kedai.", []),
        ("It's worth comparing quotes.", []),
        ("The shirt is 100% cotton, and the desk is 120 x 60 cm.", []),
        ("Between 3,000 and 5,000 clients used Kedai in 2025.", []),
        ("In addition, it includes hosting.", ["opens with a pronoun"]),
        ("As mentioned above, the fee is waived.", ["opens with a pronoun"]),
        ("A website costs 2000.", ["no unit", "no date"]),
        ("A plan is 49 a month in 2026.", ["no unit"]),
        ("A logo costs 700 including revisions in 2026.", ["no unit"]),
        (LEANING, ["opens with a pronoun"]),
        ("However, this is rare.", ["opens with a pronoun"]),
        ("A website costs RM 3,000.", ["no date"]),
        ("In 2026 a website costs 3,000.", ["no unit"]),
        ("Prices start at RM 900 in 2026.", ["no subject"]),
        ("Only 3,000!", ["no subject", "no unit", "no date"]),
        ("Kedai's sales rose 40% last year.", ["relative date"]),
    ],
)
def test_the_faults_of_a_statement(text, faults):
    assert [flag.fault for flag in flags_of("", text)] == faults


@pytest.mark.parametrize(
    ("name", "body", "section"),
    [
        ("a.html", page(f"<h2>Prices</h2><p>{SOUND} {LEANING}").body, "Prices"),
        ("a.MD", f"## Prices\r\n\r\n{SOUND} {LEANING}".encode("utf-16"), "Prices"),
        ("a.pdf", pdf(f"{SOUND} {LEANING}"), "page 1"),
    ],
    ids=["HTML", "Markdown", "PDF"],
)
def test_a_draft_is_read_from_a_file(tmp_path, name, body, section):
    (tmp_path / name).write_bytes(body)
    result = found("readiness", tmp_path / name)
    assert [(line["statement"], line["section"]) for line in result["statements"]] == [
        (LEANING, section)
    ]
    assert (result["flagged"], result["shut_out"]) == (1, None)


@pytest.mark.parametrize(
    ("robots", "shut_out"),
    [
        ("", []),
        ("User-agent: GPTBot\nUser-agent: ccbot\nDisallow: /", ["CCBot", "GPTBot"]),
        ("user-agent: GPTBot/1.2\rdisallow: /guides/", ["GPTBot"]),
        ("User-agent: GPTBot\nDisallow: /admin/", []),
        ("User-agent: GPTBot\nDisallow: /\nAllow: /guides/", []),
        ("User-agent: Applebot-Extended\nDisallow: /", ["Applebot-Extended"]),
        ("User-agent: Bot\nDisallow: /", []),
        ("User-agent GPT\nUser-agent: Claude\nDisallow: /", []),
        ("User-agent: Googlebot\nDisallow: /", ["Applebot", "Googlebot"]),
        ("User-agent: Googlebot\nDisallow: /\nUser-agent: Applebot\nDisallow:", ["Googlebot"]),
    ],
)
def test_the_robots_txt_above_a_file_says_who_is_shut_out(tmp_path, robots, shut_out):
    (tmp_path / "guides").mkdir()
    (tmp_path / "guides/a.html").write_bytes(page(f"<p>{SOUND}").body)
    (tmp_path / "robots.txt").write_bytes(robots.encode("utf-8-sig"))
    assert sorted(found("readiness", tmp_path / "guides/a.html")["shut_out"]) == shut_out


def test_a_gzipped_file_of_rules_is_read_and_a_damaged_one_does_not_pass(tmp_path):
    (draft := tmp_path / "a.html").write_bytes(page(f"<p>{SOUND}").body)
    (robots := tmp_path / "robots.txt").write_bytes(
        gzip.compress(b"User-agent: Amzn-User\nDisallow: /")
    )
    shut_out = [line for line in found("readiness", draft)["access"] if not line["allowed"]]
    assert [(line["agent"], line["remark"]) for line in shut_out] == [
        ("Amzn-User", "may not heed robots.txt")
    ]
    robots.write_bytes(robots.read_bytes()[:20])
    assert (verify("readiness", draft).exit_code, found("readiness", draft)["shut_out"]) == (
        1,
        None,
    )


def test_a_published_page_is_fetched_with_its_robots_txt(server):
    rules = b"User-agent: *\nDisallow: /\n\nUser-agent: citepanel\nUser-agent: GPTBot\nAllow: /"
    body = f"<meta name=robots content='nosnippet'><p>{LEANING}"
    server.pages |= {"/robots.txt": Verbatim(rules), "/a": page(body)}
    result = found("readiness", f"{server.url}/a")
    assert [line["agent"] for line in result["access"] if line["allowed"]] == ["GPTBot"]
    assert result["flagged"] == 1
    assert "nosnippet" in result["warnings"][0]


@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_what_could_not_be_read_does_not_pass(server, path):
    server.pages |= {"/a": page(f"<p>{SOUND}"), path: page("", status=500)}
    done = verify("readiness", f"{server.url}/a")
    assert (done.exit_code, "HTTP 500" in done.stdout) == (1, True)
    assert "0 of" not in done.stdout
