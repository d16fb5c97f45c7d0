"""What stands in a table's cell where an answer should be, when the tool that filled it failed.

The lists of words are model-written.
"""

import re

from extractors.finding import Finding
from extractors.google.notices import notice_in_plain_text
from extractors.outcomes import Outcome

_SPREADSHEET_ERROR = re.compile(
    r"#(?:N/?[ABDV]|\w/\w|[^\sa-z#]{2,20}[!?]|GETTING_DATA|#+)|Err:\d{3}"
)
_PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|null|nan|nil|none|undefined|object object|empty|loading|pending"
    r"|(?:no|empty) (?:data|text|content|response|result)s?(?: found| received| returned)?)?\W*",
    re.IGNORECASE,
)
_SHOWN = "(?:found|shown|present|available|triggered|displayed|generated|detected)"
_NO_OVERVIEW = re.compile(
    rf"\W*(?:no (?:google )?(?:AI[ _-]?overviews?|AIO|overview)(?: was)?(?: {_SHOWN})?"
    rf"|no answer(?: was)?(?: {_SHOWN})?|not triggered"
    rf"|(?:AI overview|AIO) (?:was )?not {_SHOWN})(?: for this (?:query|search|keyword))?\W*",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"\b(?:\w*(?:error|exception)s?|err|err_\w+|e(?:conn|timed|notfound)\w*|fail(?:ed|ure)|fatal"
    r"|traceback|timeout|timed out|(?:went|gone) wrong|too many requests|rate.?limit(?:ed)?"
    r"|(?:quota|retries) exceeded|resource.exhausted|unavailable|bad (?:gateway|request)|not found"
    r"|forbidden|unauthori[sz]ed|access denied|blocked|(?:re)?captcha|unusual traffic|overloaded"
    r"|connection (?:reset|refused|closed|aborted)|(?:invalid|incorrect) api key|could not"
    r"|exceeded|just a moment|verify (?:that )?you are (?:a )?human|(?:limit|cap) reached"
    r"|unable to|fehler|erreur|errore?|erro|fout|ralat|错误|エラー|오류|ошибка)\b",
    re.IGNORECASE,
)
_CERTAIN_FAULT = re.compile(
    r"(?<!no )\b(?:\w*(?:error|exception)|err|err_\w+|e(?:conn|timed|notfound)\w*|fatal|[45]\d\d"
    r"|fehler|erreur|errore?|erro|fout|ralat|错误|エラー|오류|ошибка)\b|\b(?:failed|unable) to\b",
    re.IGNORECASE,
)
"""These words open an error message whatever follows. "CAPTCHA:" or "Blocked." may open an answer.
"""
_MACHINE_WORDS = frozenset(
    """
    a account after again an and answer api attempts be billing bot browser by call check client
    code complete computer connect connection contact content current data details detected during
    empty enable execution extract extraction fetch fetching for from gateway generate generating
    generation get google has have host hour http httpconnectionpool https httpsconnectionpool in
    internal is last later limit load loading max message minutes model moment most ms navigation
    net network no occurred of on operation or our page parse peer persists plan please port
    processing provided proxy query quota reached read recent refresh request required response
    retries retrieve retry s scrape scraper scraping seconds selector server service something
    sorry status stream support systems temporarily the there this to too try unexpected unknown
    url usage wait waiting was while with you your
    """.split()  # noqa: SIM905
)
_CLAUSE_END = re.compile(r"(?<=\w)[\"']?(?::|[.!\u2026]\s|\]|\s[-\u2013\u2014]\s|\s*\n)")
_CODE_NAME = re.compile(r"\b(?:[a-z_]\w*\.)+(?=\w)")
_ARGUMENTS = re.compile(r"\(\w+=[^()]*\)|https?://\S+|\A\w+\.\w+(?=: )")
_WORD = re.compile(r"[^\W\d_]+")
_EXPLANATION = re.compile(
    r"\b(?:means?|indicates?|occurs|happens|appears|refers to|(?:is|are) (?:caused|raised|returned)"
    r"|is an? |usually|typically|to (?:fix|solve|resolve)|how to)",
    re.IGNORECASE,
)
_NEXT_SENTENCE = re.compile(r"[.!?\n]\s*\w+ \w")
_LONGEST_MESSAGE = 1000
_MOSTLY, _HALF = 0.85, 0.5


def is_spreadsheet_error(cell: str) -> bool:
    return bool(_SPREADSHEET_ERROR.fullmatch(cell))


def is_placeholder(cell: str) -> bool:
    """Whether the cell is empty, or holds what a program writes for an empty one."""
    return len(cell) < 40 and bool(_PLACEHOLDER.fullmatch(cell))


def failure_in(text: str, prompt: str = "", *, cites: bool = False) -> Finding | None:
    """Return the failure that a cell's text reports, or None if the text may be an answer."""
    if notice := notice_in_plain_text(text):
        return notice
    reason = f"the imported file has this in place of an answer: {' '.join(text[:200].split())}"
    if len(text) < 100 and _NO_OVERVIEW.fullmatch(text):
        return Finding(Outcome.ABSENT, reason)
    if is_spreadsheet_error(text) or _is_error_message(text, cites or bool(_FAULT.search(prompt))):
        return Finding(Outcome.ERROR, reason)
    return None


def _is_error_message(text: str, may_discuss_errors: bool) -> bool:
    """Whether a text names a fault in a machine's words, and explains nothing."""
    if text.startswith("Traceback (most recent call last)"):
        return True
    if len(text) > _LONGEST_MESSAGE or _EXPLANATION.search(text):
        return False
    share = _machine_share(text)
    if share >= _MOSTLY and not may_discuss_errors:
        return True
    opening = _CLAUSE_END.split(text.removeprefix("net::"), maxsplit=1)[0].removesuffix(" at https")
    if _machine_share(opening) < 1 or not (_CERTAIN_FAULT.search(opening) or share >= _HALF):
        return False
    return not (may_discuss_errors and _NEXT_SENTENCE.search(text))


def _machine_share(text: str) -> float:
    """Return the share of a text's words that are a machine's, or 0 if it names no fault."""
    rest, faults = _FAULT.subn(" ", _CODE_NAME.sub("", _ARGUMENTS.sub(" ", text)))
    words = _WORD.findall(rest.lower())
    known = faults + sum(word in _MACHINE_WORDS for word in words)
    return known / (faults + len(words)) if faults else 0
