"""What is read from one line, and from one user agent."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citepanel.cited_pages.addresses import host_and_target, page_address, path_of
from citepanel.crawlers.agents import AGENTS, sender_of
from citepanel.crawlers.log_lines import LoggedRequest, Unreadable, day_of, parse_line
from tests.citepanel.crawlers.logs import CLIENT, GPTBOT, line

DAY, ISO, EPOCH = "2027-01-04", "2027-01-04T09:30:00Z", 1799055000
AFTER = '[04/Jan/2027:09:30:00 +0000] "GET /a?b=1 HTTP/2.0" 200 - "-" "GPTBot/1.2"'


@pytest.mark.parametrize(
    ("start", "host"),
    [
        ("203.0.113.9 - -", ""),
        ("2001:db8::1 - ann lee", ""),
        ("203.0.113.9, 10.0.0.1 - -", ""),
        ("crawl-1.client.example - -", ""),
        ("crawl-1.client.example ident ann", ""),
        ("Jan  4 09:30:00 web nginx[12]: 203.0.113.9 - -", ""),
        ("shop.example:443 2001:db8::1 - -", "shop.example"),
        ("shop.example 203.0.113.9, 10.0.0.1 - -", "shop.example"),
        ("shop.example - - -", "shop.example"),
        ("203.0.113.9 shop.example -", "shop.example"),
    ],
)
@pytest.mark.parametrize("end", ["", ' "10.0.0.1, 10.0.0.2" 0.003 "ClaudeBot"'])
def test_a_combined_line_may_have_more_before_and_after(start, host, end):
    expected = LoggedRequest(DAY, "GPTBot/1.2", 200, "GET", "/a?b=1", host)
    assert parse_line(f"{start} {AFTER}{end}") == expected


@pytest.mark.parametrize(
    ("end", "host"),
    [
        ("shop.example", "shop.example"),
        ('"10.0.0.1" "shop.example:443" 0.003', "shop.example"),
        ("app.internal:8080 TLSv1.3 Shop.example 0.003", "Shop.example"),
        ('"edge.cdn.example" rt=0.003 host=shop.example', "shop.example"),
        ('ua="pool.example:80" sn="shop.example"', "shop.example"),
        ('"host=shop.example"', "shop.example"),
        ("vhost:shop.example", "shop.example"),
        ("upstream=pool.example upstream: pool.example host=-", ""),
        ('"router@docker" "http://pool.example:80" 3ms', ""),
        ('"a note on shop.example" text/html index.php', ""),
    ],
)
def test_the_host_may_be_among_the_further_fields(end, host):
    assert parse_line(f"203.0.113.9 - - {AFTER} {end}").host == host


def test_escapes_do_not_end_a_field():
    apache = parse_line(line(r"/a\"b", r"x \"y\" GPTBot/1 \\"))
    assert (apache.target, apache.user_agent) == ('/a"b', 'x "y" GPTBot/1 \\')
    nginx = parse_line(line(r"/caf\xC3\xA9", r"\x22GPTBot\x22"))
    assert path_of(nginx.target) == "/café"
    assert sender_of(nginx.user_agent)[1].token == "GPTBot"


@pytest.mark.parametrize("asked", ["-", "", r"\x16\x03\x01", "CONNECT a.example:443 HTTP/1.1"])
def test_a_request_may_name_no_address(asked):
    request = parse_line(line(status=400).replace("GET /a HTTP/1.1", asked))
    assert (request.status, path_of(request.target)) == (400, None)


HOST, TARGET = "shop.example", "/a?b=1"
RECORDS = {
    "nginx": {"time_local": "04/Jan/2027:09:30:00 +0000", "request": f"GET {TARGET} HTTP/1.1"}
    | {"uri": "/index.php", "status": "200", "http_user_agent": GPTBOT, "host": HOST},
    "nginx-parts": {"msec": f"{EPOCH}.123", "request_method": "GET", "uri": "/a", "args": "b=1"}
    | {"status": 200, "http_user_agent": GPTBOT, "server_name": "_", "http_host": HOST},
    "caddy": {"ts": EPOCH + 0.5, "msg": "handled request", "status": 200}
    | {
        "request": {
            "method": "GET",
            "host": HOST,
            "uri": TARGET,
            "headers": {"User-Agent": [GPTBOT]},
        }
    },
    "cloudflare": {"EdgeStartTimestamp": EPOCH * 10**9, "ClientRequestURI": TARGET}
    | {"ClientRequestHost": HOST, "ClientRequestMethod": "GET", "OriginResponseStatus": 0}
    | {"EdgeResponseStatus": 200, "ClientRequestUserAgent": GPTBOT},
    "traefik": {"StartUTC": "2027-01-04T09:30:00.123456789Z", "ClientHost": CLIENT}
    | {"RequestHost": HOST, "RequestMethod": "GET", "RequestPath": TARGET, "OriginStatus": 0}
    | {"DownstreamStatus": 200, "request_User-Agent": GPTBOT},
    "google-cloud": {"timestamp": ISO}
    | {
        "httpRequest": {
            "requestMethod": "GET",
            "requestUrl": f"https://{HOST}{TARGET}",
            "status": 200,
            "userAgent": GPTBOT,
        }
    },
    "vercel": {"host": "x.vercel.app", "path": "/[slug]", "statusCode": 500, "message": "hi"}
    | {
        "proxy": {
            "timestamp": EPOCH * 1000,
            "method": "GET",
            "host": HOST,
            "path": TARGET,
            "userAgent": [GPTBOT],
            "statusCode": 200,
        }
    },
    "elastic": {"@timestamp": ISO, "url": {"original": TARGET, "domain": HOST}}
    | {"http": {"request": {"method": "get"}, "response": {"status_code": 200}}}
    | {"user_agent": {"original": GPTBOT}, "agent": {"type": "filebeat"}},
    "cloudfront": {"date": DAY, "time": "09:30:00", "cs-method": "GET", "x-host-header": HOST}
    | {"cs-uri-stem": "/a", "cs-uri-query": "b=1", "sc-status": "200", "cs(User-Agent)": GPTBOT},
    "docker": {"log": line(TARGET, host=HOST) + "\n", "time": "2030-01-01T00:00:00Z"},
}


@pytest.mark.parametrize("name", RECORDS)
def test_json_is_read_under_each_server_s_names(name):
    request = parse_line(json.dumps(RECORDS[name]))
    assert request[:4] == (DAY, GPTBOT, 200, "GET")
    assert host_and_target(request.host, request.target) == (HOST, TARGET)


def test_nginx_s_json_is_read_without_escape_json():
    text = r'{"time":"2027-01-04T09:30:00Z","path":"/\xC3\xA9","status":200,"ua":"\x22a\\x41"}'
    request = parse_line(text)
    assert (path_of(request.target), request.user_agent) == ("/é", r"%22a\x41")


WHOLE = {"time": ISO, "path": "/", "status": 200, "user_agent": GPTBOT}


def without(name):
    return json.dumps({key: value for key, value in WHOLE.items() if key != name})


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (line().partition(' "-"')[0], Unreadable.NO_USER_AGENT),
        (line() + " " + line(), Unreadable.FORMAT),
        (line() + line(), Unreadable.FORMAT),
        (line(day=32), Unreadable.TIME),
        (line().replace("Jan", "Foo"), Unreadable.TIME),
        (without("user_agent"), Unreadable.NO_USER_AGENT),
        (without("time"), Unreadable.TIME),
        (without("status"), Unreadable.STATUS),
        (without("path"), Unreadable.TARGET),
        (json.dumps([WHOLE, WHOLE]), Unreadable.FORMAT),
        ('{"a":' * 5000, Unreadable.FORMAT),
    ],
    ids=range(11),
)
def test_an_unreadable_line_has_its_reason(text, reason):
    assert parse_line(text) is reason


@given(
    st.sampled_from(list(WHOLE)),
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=4,
    ),
)
def test_any_value_of_a_field_gives_a_request_or_a_reason(name, value):
    assert isinstance(parse_line(json.dumps(WHOLE | {name: value})), LoggedRequest | Unreadable)


@pytest.mark.parametrize(
    ("time", "day", "has_zone"),
    [
        ("05/Jan/2027:07:59:59 +0800", DAY, True),
        ("[03/JAN/2027:19:00:00 -0500]", DAY, True),
        ("2027-01-05T05:29:00+05:30", DAY, True),
        ("2027-01-04 23:59:59", DAY, False),
        *((EPOCH * scale, DAY, True) for scale in (1, 1.0, 10**3, 10**6, 10**9, 1e9)),
        ("01/04/2027 09:30", None, False),
        (0.003, None, False),
        ("0001-01-01T00:00:00+08:00", None, True),
    ],
)
def test_days_are_in_utc(time, day, has_zone):
    assert day_of(time) == (day, has_zone)


@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.token)
def test_each_token_is_found_in_any_capitals(agent):
    assert sender_of(f"Mozilla/5.0 (compatible; {agent.token.upper()}/1.0)") == (True, agent)


@pytest.mark.parametrize(
    ("user_agent", "token"),
    [
        ("ChatGPT-User/1.0; +https://openai.com/gptbot", "ChatGPT-User"),
        ("Checker/1 (+https://a.example/?q=GPTBot; claudebot@a.example; a.example/ccbot)", None),
        ("Feeds/2 (like Googlebot)", None),
        ("Googlebot/2.1 PerplexityBot", "PerplexityBot"),
        ("not GPTBot; ClaudeBot/1.0", "ClaudeBot"),
        ("Applebot-Extended Applebot/0.1", "Applebot"),
        ("Mozilla/5.0%20(compatible;%20GPTBot/1.2)", "GPTBot"),
        ("Googlebot-Image/1.0", None),
        ("MyGPTBot/1 GPTBotany", None),
    ],
)
def test_only_the_sender_s_own_name_counts(user_agent, token):
    _, agent = sender_of(user_agent)
    assert (agent and agent.token) == token


@pytest.mark.parametrize(
    ("logged", "cited"),
    [
        ("/a/?utm_source=chatgpt.com", "https://www.shop.example/a#:~:text=b"),
        ("/caf%c3%a9?q=a%20b&gclid=1", "http://SHOP.example:8080/café/?q=a b"),
        ("/a%E2%80%8Cb", "https://shop.example/a\u200cb"),
        ("/%7Eann", "https://shop.example/~ann"),
        ("/", "https://shop.example"),
        ("/", "https://shop.example/#/route"),
    ],
)
def test_a_log_and_a_citation_spell_a_page_alike(logged, cited):
    assert page_address(cited) == ("shop.example", path_of(logged))


def test_different_pages_stay_apart():
    targets = ["/a/b", "/a%2Fb", "/A/b", "/a/b?id=1", "/a/b?id=2", "/a/b%3Fid=1", "/%ff", "/%fe"]
    assert len(set(map(path_of, targets))) == len(targets)
