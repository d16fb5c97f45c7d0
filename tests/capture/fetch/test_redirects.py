"""Following opaque redirects, against servers on this machine."""

import asyncio
import socket
from contextlib import closing
from datetime import timedelta
from ipaddress import ip_address

import pytest
from httpx2 import URL

from capture.fetch import request
from capture.fetch.redirects import follow_link
from capture.replay.scenes import HangUp, NoBlock, Verbatim, redirect
from capture.replay.server import ReplayServer
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import Resolution, now
from capture.study.redirects import read_resolutions
from capture.study.status import study_status
from capture.window.listener import Listener
from capture.window.request import Request
from capture.window.resolving import resolve_links
from capture.window.run import collect_window
from capture.window.stopping import Interruption
from citepanel import read_rows
from tests.samples import (
    CAPTCHA,
    card,
    check_faults,
    first_run,
    in_thread,
    overview_page,
    plan_for,
    write_settings,
)

LINK = "/goto?url=T"
PAGE = "https://a.example/page?id=7"


@pytest.fixture
def server():
    with ReplayServer(lambda _: NoBlock()) as server:
        # The same server under another name stands in for a site beyond the redirector.
        server.site = f"http://localhost:{server.server_port}"
        yield server


def meta_refresh(content):
    return Verbatim(f'<META content="{content}" HTTP-EQUIV=Refresh>'.encode())


def header_refresh(content, status=200):
    return Verbatim(b"", status, (("Refresh", content),))


def followed(server, pages, site=None, link=LINK):
    server.pages |= pages
    return in_thread(asyncio.run, follow_link(link, site, server.url))


@pytest.mark.parametrize("link", [LINK, f"https://www.google.com{LINK}"])
def test_a_destination_that_refuses_is_kept_with_its_status(server, link):
    pages = {LINK: redirect(f"{server.site}/shut"), "/shut": Verbatim(b"No", 403)}
    result = followed(server, pages, link=link)
    assert (result.raw_url, result.url, result.http_status) == (link, f"{server.site}/shut", 403)


@pytest.mark.parametrize(
    "answer",
    [
        redirect(PAGE),
        redirect("https://translate.google.com/translate?u=https://a.example/page?id=7&tl=ms"),
        redirect("https://a-example.translate.goog/page?id=7&_x_tr_tl=ms"),
        redirect("https://www.google.com/url?q=https://a.example/page%3Fid%3D7"),
        Verbatim(rb'<script>location.replace("https:\/\/a.example/page?id\x3d7")</script>'),
        Verbatim(b"<script>window.location.href = 'https://a.example/page?id=7'</script>"),
        Verbatim(b'<meta http-equiv="refresh" content="0;url=https://a.example/page?id=7">'),
        meta_refresh(f"40; URL='{PAGE}'"),
        meta_refresh(f"0.5, {PAGE}"),
        meta_refresh("0;url=/url?sa=t&amp;q=https://a.example/page%3Fid%3D7"),
        header_refresh(f"40; url={PAGE}"),
    ],
)
def test_each_kind_of_redirect_is_followed(server, answer):
    assert followed(server, {LINK: answer}).url == PAGE


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (Verbatim(b"<p>Redirect notice</p>"), "stayed"),
        (Verbatim(b"Expired", 400), "stayed"),
        (redirect(LINK), "stayed"),
        (redirect("/expired"), "stayed"),
        (redirect("file:///etc/hostname"), "stayed"),
        (redirect("javascript:alert(1)"), "stayed"),
        (redirect("http://[broken"), "stayed"),
        (redirect("https://www.google.com/"), "failed"),
        (redirect("https://www.google.com.my/search?q=a"), "failed"),
        (redirect("https://ipv4.google.com/goto?url=U"), "failed"),
        (Verbatim(b"Down", 503), "failed"),
        (HangUp(), "failed"),
        (redirect("/sorry/index"), "walled"),
        (redirect("https://consent.google.com/ml"), "walled"),
        (Verbatim(b"", 429), "walled"),
        (Verbatim(CAPTCHA.encode()), "walled"),
        (Verbatim(CAPTCHA.encode(), headers=(("Refresh", "5"),)), "walled"),
        (header_refresh("5", 429), "walled"),
        (header_refresh("0; url=/sorry/index"), "walled"),
        (header_refresh("5", 404), "stayed"),
        (meta_refresh("5; url=/"), "stayed"),
        (meta_refresh("soon"), "stayed"),
        (Verbatim(b'<meta name="version" content="5">'), "stayed"),
    ],
)
def test_a_link_that_never_left_has_no_address(server, answer, ending):
    result = followed(server, {LINK: answer})
    assert (result.url, result.ending, result.refresh_seconds) == (None, ending, None)
    assert result.reason


def test_five_hops_at_most(server):
    pages = {f"/{n}": redirect(f"/{n + 1}") for n in range(9)}
    result = followed(server, pages | {LINK: redirect(f"{server.site}/1")})
    assert (len(server.visits), result.url) == (5, f"{server.site}/1")


def test_the_time_limit_keeps_what_is_known(server, monkeypatch):
    monkeypatch.setattr("capture.fetch.redirects.LIMIT_SECONDS", 1)
    slow = {"/slow": Verbatim(b"", delay=60), "/goto?url=S": Verbatim(b"", delay=60)}
    assert followed(server, slow | {LINK: redirect(f"{server.site}/slow")}).url.endswith("/slow")
    assert followed(server, {}, link="/goto?url=S").ending == "failed"


@pytest.mark.parametrize(
    ("site", "onward", "kept"),
    [
        ("localhost", "/moved", "/article"),
        (None, "/login?next=article", "/article"),
        (None, "https://bot-check.example/", "/article"),
    ],
)
def test_what_a_site_does_with_a_stranger_is_not_the_citation(server, site, onward, kept):
    pages = {LINK: redirect(f"{server.site}/article"), "/article": redirect(onward)}
    assert followed(server, pages, site).url == server.site + kept


def test_an_intermediate_site_gives_way_to_the_site_that_google_shows(server):
    pages = {LINK: redirect(f"{server.site}/short"), "/short": redirect(PAGE)}
    assert followed(server, pages, "a.example").url == PAGE


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_another_local_server_is_never_asked_at_any_hop(server, host):
    with ReplayServer(lambda _: NoBlock()) as other:
        other.pages["/admin"] = Verbatim(b"secret")
        target = redirect(f"http://{host}:{other.server_port}/admin")
        first = followed(server, {LINK: target})
        later = followed(server, {LINK: redirect(f"{server.site}/on"), "/on": target})
    assert other.visits == []
    assert all("not requested" in result.reason for result in (first, later))


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "127.0.0.2", "::1", "fc00::1", "fe80::1", "fec0::1", "::10.0.0.1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not request.is_public(ip_address(address))


def test_a_name_is_judged_by_all_its_addresses(monkeypatch):
    names = {"a.example": ["8.8.4.4", "2001:4860::1"], "b.example": ["8.8.4.4", "10.0.0.1"]}

    def look_up(host, port, *_, **__):
        return [(0, 0, 0, "", (address, port)) for address in names[host]]

    def reached(url):
        base = URL("https://www.google.com")
        return in_thread(asyncio.run, request.allowed_addresses(URL(url), base))

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    assert reached("https://a.example/") == names["a.example"]
    with pytest.raises(request.NotRequestedError):
        reached("https://b.example/")


@pytest.fixture
def study(study, server):
    links = [f"/goto?url=T{n}" for n in range(3)]
    pages = [overview_page("An answer.", "".join(map(card, links)))] * 2
    first_run(study, pages, base_url=server.url)
    server.pages |= {link: redirect(f"https://a.example/{n}") for n, link in enumerate(links)}
    return study


def resolve(study, **options):
    return in_thread(lambda: resolve_links(Study(study), None, Listener(), pause=0, **options))


def urls(study):
    return [citation.url for citation in read_rows(study)[1].citations]


def test_the_stage_stops_at_a_wall_and_goes_on_without_asking_twice(study, server):
    way_out, server.pages["/goto?url=T1"] = server.pages["/goto?url=T1"], redirect("/sorry/index")
    assert "captcha" in resolve(study).reason
    assert urls(study) == ["https://a.example/0", None, None]
    assert study_status(Study(study))[0].total("unresolved") == 4
    server.pages["/goto?url=T1"] = way_out
    assert resolve(study) is resolve(study) is None
    assert [visit[-1] for visit in server.visits] == ["0", "1", "2", "1"]
    assert urls(study) == [f"https://a.example/{n}" for n in range(3)]
    assert check_faults(study) == []


def test_a_dead_end_is_asked_once_and_a_failure_three_times(study, server):
    server.pages |= {"/goto?url=T0": Verbatim(b"", 404), "/goto?url=T1": Verbatim(b"", 500)}
    for _ in range(4):
        resolve(study)
    assert sorted(visit[-1] for visit in server.visits) == ["0", "1", "1", "1", "2"]
    assert [citation.site for citation in read_rows(study)[0].citations] == [
        None,
        None,
        "a.example",
    ]
    resolve(study, retry=True)
    assert len(read_resolutions(Study(study))) == 7


class Waits(list):
    """The waits that were asked for. None is made: each calls `passing` instead."""

    def passing(self):
        pass


@pytest.fixture
def waits(monkeypatch):
    async def sleep(_, seconds):
        if seconds:
            asked.append(seconds)
            asked.passing()

    asked = Waits()
    monkeypatch.setattr(Interruption, "sleep", sleep)
    return asked


def requests_for(server, token):
    return server.visits.count(f"/goto?url={token}")


@pytest.mark.parametrize("refresh", [meta_refresh, header_refresh])
@pytest.mark.parametrize("target", ["", "; url=/goto?url=T0", ";URL='?url=T0'"])
def test_a_new_link_is_asked_again_when_it_says(study, server, waits, refresh, target):
    ready = dict(server.pages)
    waits.passing = lambda: server.pages.update(ready)
    server.pages["/goto?url=T0"] = refresh(f"38{target}")
    assert resolve(study) is None
    assert (waits, requests_for(server, "T0"), urls(study)[0]) == ([38], 2, "https://a.example/0")
    assert check_faults(study) == []


def test_a_refresh_to_another_token_is_asked_in_its_place(study, server, waits):
    server.pages |= {
        "/goto?url=T0": meta_refresh("5;url=/goto?url=U"),
        "/goto?url=U": redirect(PAGE),
    }
    resolve(study)
    assert (waits, urls(study)[0]) == ([5], PAGE)


@pytest.mark.parametrize(("seconds", "asks"), [(0, 9), (50, 3), (86_400, 1)])
def test_waits_are_bounded_and_a_new_link_is_never_given_up(study, server, waits, seconds, asks):
    server.pages["/goto?url=T2"] = header_refresh(str(seconds))
    for runs in range(1, 5):
        resolve(study)
        assert requests_for(server, "T2") == runs * asks
    assert study_status(Study(study))[0].links_to_follow == 1


def test_an_old_link_that_only_refreshes_has_failed(study, server, waits, monkeypatch):
    monkeypatch.setattr("capture.fetch.redirects.now", lambda: now() + timedelta(hours=2))
    server.pages["/goto?url=T2"] = header_refresh("500")
    for _ in range(4):
        resolve(study)
    assert requests_for(server, "T2") == 3


def test_links_that_all_keep_refreshing_stop_the_stage(study, server, waits):
    write_settings(study, "max_failures = 2")
    server.pages |= dict.fromkeys(server.pages, header_refresh("500"))
    assert "said to ask again in 500 s" in resolve(study).reason
    assert len(server.visits) == 2


@pytest.mark.parametrize(("age", "wait"), [(10, 35), (-3600, 45), (50, 0)])
def test_google_is_asked_once_a_link_is_old_enough(study, server, waits, monkeypatch, age, wait):
    later = read_rows(study)[0].finished_at + timedelta(seconds=age)
    monkeypatch.setattr("capture.study.opaque_links.is_loopback", lambda _: False)
    monkeypatch.setattr(
        "capture.study.opaque_links.now", lambda: later + timedelta(seconds=sum(waits))
    )
    resolve(study)
    assert waits[:1] == [wait] * bool(wait)


def test_a_link_that_an_earlier_version_gave_up_at_a_200_is_asked_once_more(study, server):
    with closing(Ledger(Study(study).resolutions)) as ledger:
        for n, status in enumerate((200, 200, 404)):
            outcome = {"reason": f"the redirector answered HTTP {status}", "http_status": status}
            link = {"raw_url": f"/goto?url=T{n}", "url": None, "resolved_at": now()}
            ledger.append(Resolution(ending="stayed", **link, **outcome))
    server.pages["/goto?url=T1"] = Verbatim(b"<p>Redirect notice")
    assert resolve(study) is resolve(study) is None
    assert server.visits == ["/goto?url=T0", "/goto?url=T1"]
    assert urls(study) == ["https://a.example/0", None, None]


def test_run_follows_them_unless_told_not_to_or_pointed_elsewhere(study, server):
    for options in ({"resolve": False, "base_url": server.url}, {"base_url": server.site}):
        assert in_thread(collect_window, Request("W1", study, **options), Listener()).finished
        assert server.visits == []
    in_thread(collect_window, Request("W1", study, base_url=server.url, pause=0), Listener())
    assert None not in urls(study)


def test_the_command_says_how_to_go_on(study, server, cli):
    server.pages["/goto?url=T2"] = Verbatim(b"", 429)
    done = cli("study", "resolve", "--study", study, "--pause", "0")
    assert done.returncode == 1
    assert "2 of 6 (33.3%)" in done.stderr
    assert "citepanel study resolve --study" in done.stderr


def test_two_links_to_one_page_are_one_citation_in_the_status_too(study, server):
    server.pages |= {"/goto?url=T1": server.pages["/goto?url=T0"], "/goto?url=T2": Verbatim(b"")}
    resolve(study)
    (window,) = study_status(Study(study))
    assert urls(study) == ["https://a.example/0", None]
    assert (window.total("citations"), window.total("unresolved")) == (4, 2)


def test_next_stays_with_a_window_whose_links_are_still_to_be_followed(study, server):
    assert plan_for(study, None, base_url=server.url).window == "W1"
    resolve(study)
    assert plan_for(study, None, base_url=server.url).window != "W1"
