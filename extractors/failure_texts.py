"""What stands in a table's cell where an answer should be, when the tool that filled it failed.

The lists of words are model-written.
"""

import re

from extractors.finding import Finding
from extractors.google.notices import notice_in_plain_text
from extractors.outcomes import Outcome

_SPREADSHEET_ERROR = re.compile(r"#(?:N/?[ABDV]|[^\sa-z#]{2,20}[!?]|GETTING_DATA|#+)|Err:\d{3}")
_PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|null|nan|nil|none|undefined|object object|empty|loading|pending"
    r"|(?:no|empty) (?:data|text|content|response|result)s?(?: found| received| returned)?)?\W*",
    re.IGNORECASE,
)
_SHOWN = "(?:found|shown|present|available|triggered|displayed|generated|detected)"
_NO_OVERVIEW = re.compile(
    rf"\W*(?:no (?:google )?(?:AI[ _-]?overviews?|AIO|overview)(?: was)?(?: {_SHOWN})?"
    rf"|(?:AI overview|AIO) (?:was )?not {_SHOWN})(?: for this (?:query|search|keyword))?\W*",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"\b(?:\w*(?:error|exception)s?|err|err_\w+|e(?:conn|timed|notfound)\w*|fail(?:ed|ure)|fatal"
    r"|traceback|timeout|timed out|(?:went|gone) wrong|too many requests|rate.?limit(?:ed)?"
    r"|(?:quota|retries) exceeded|resource.exhausted|unavailable|bad (?:gateway|request)|not found"
    r"|forbidden|unauthori[sz]ed|access denied|blocked|(?:re)?captcha|unusual traffic|overloaded"
    r"|connection (?:reset|refused|closed|aborted)|(?:invalid|incorrect) api key|could not"
    r"|unable to|fehler|erreur|errore?|erro|fout|ralat|错误|エラー|오류|ошибка)\b",
    re.IGNORECASE,
)
_MACHINE_WORDS = frozenset(
    """
    a after again an answer api attempts bot browser by call client code computer connect connection
    content data detected during empty exceeded execution extract extraction fetch fetching for from
    gateway generate generating generation get google has have http https in internal is last later
    load loading max message model most ms navigation net network no occurred of operation or our
    page parse peer please processing provided proxy query reached read recent request required
    response retries retrieve retry s scrape scraper scraping seconds selector server service
    something sorry status systems temporarily the there this to too try unexpected unknown url
    waiting was while with your
    """.split()  # noqa: SIM905
)
_CLAUSE_END = re.compile(r"(?<=\w)[\"']?(?::|[.!\u2026]\s|\]|\s[-\u2013\u2014]\s|\s*\n)")
_CODE_NAME = re.compile(r"\b(?:[a-z_]\w*\.)+(?=\w)")
_WORD = re.compile(r"[^\W\d_]+")
_EXPLANATION = re.compile(
    r"\b(?:means?|indicates?|occurs|happens|appears|refers to|(?:is|are) (?:caused|raised|returned)"
    r"|is an? |usually|typically|to (?:fix|solve|resolve)|how to)",
    re.IGNORECASE,
)
_NEXT_SENTENCE = re.compile(r"[.!?\n]\s*\w+ \w")
_LONGEST_MESSAGE = 1000


def is_spreadsheet_error(cell: str) -> bool:
    return bool(_SPREADSHEET_ERROR.fullmatch(cell))


def is_placeholder(cell: str) -> bool:
    """Whether the cell is empty, or holds what a program writes for an empty one."""
    return len(cell) < 40 and bool(_PLACEHOLDER.fullmatch(cell))


def failure_in(text: str, prompt: str = "", *, cites: bool = False) -> Finding | None:
    """The outcome of a text that is no answer, or None if it may be one."""
    if notice := notice_in_plain_text(text):
        return notice
    said = f"the imported file has this in place of an answer: {' '.join(text[:200].split())}"
    if len(text) < 100 and _NO_OVERVIEW.fullmatch(text):
        return Finding(Outcome.ABSENT, said)
    if is_spreadsheet_error(text) or _is_error_message(text, cites or bool(_FAULT.search(prompt))):
        return Finding(Outcome.ERROR, said)
    return None


def _is_error_message(text: str, may_discuss_errors: bool) -> bool:
    """A message opens with a clause that names a fault and nothing else, and explains nothing."""
    if text.startswith("Traceback (most recent call last)"):
        return True
    if len(text) > _LONGEST_MESSAGE or _EXPLANATION.search(text):
        return False
    opening = _CODE_NAME.sub("", _CLAUSE_END.split(text.removeprefix("net::"), maxsplit=1)[0])
    rest, faults = _FAULT.subn(" ", opening.removesuffix(" at https"))
    if not (faults and _MACHINE_WORDS.issuperset(_WORD.findall(rest.lower()))):
        return False
    return not (may_discuss_errors and _NEXT_SENTENCE.search(text))
