"""An answer in Markdown without the labels of its citations, which are not its own words."""

import re

from extractors.api.markdown import addresses_in, without_bullet
from extractors.normaliser import host_named

_DEFINITION = re.compile(
    r"^ {0,3}\[(?:\^[^\]\n]++\]:|([^\]\n]++)\]:[ \t]*+<?(?:https?://|www\.)).*\n?", re.MULTILINE
)
_LABEL = r"!?\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]"
_TARGET = r"\(<?(?:https?://|www\.)(?:[^\s()]++|\([^\s()]*+\))++(?: +\"[^\"\n]*+\")?\)"
_SOURCES = r"(?:sources?|references?|citations?|quellen?|fuentes?|fontes?|sumber|bronnen)"
_SOURCES_HEADING = re.compile(rf"[\s#*_]*{_SOURCES}[\s*_]*(?::[\s*_]*|$)", re.IGNORECASE)
_CLOSES_SENTENCE = re.compile(r"[^\s.][.!\u3002][\"\u201d)]?\s*\Z")
_LEADS_TO_NAME = re.compile(
    r"(?:\b(?:at|on|to|from|via|with|by|like|as|is|are|or|and|see|visit|try|use|check|out|choose"
    r"|recommend)|[:,*\u2013\u2014-])\s*\Z",
    re.IGNORECASE,
)
_LOOKED_BACK = 40
_ANCHOR = re.compile(
    r"""<a\s[^<>]*?href=["'](https?://[^\s"']++)["'][^<>]*+>((?:(?!</?a\b).){0,500}+)</a>""",
    re.IGNORECASE | re.DOTALL,
)
_BREAK = re.compile(r"<(?:br ?/?|/(?:p|li|div|tr|td|h[1-6]))>", re.IGNORECASE)
_TAG = re.compile(
    r"<br ?/?>|</(?:a|b|i|p|li|ul|ol|div|span|em|strong|sup|tr|td|h[1-6])>"
    r"|<(?:a|b|i|p|li|ul|ol|div|span|em|strong|sup|tr|td|h[1-6])(?:\s[^<>]*+)?>",
    re.IGNORECASE,
)


def as_markdown(cell: str) -> str:
    """Convert a cell of HTML to text with Markdown links. Any other cell is returned as it is."""
    # An answer about HTML has its tags in backticks.
    if "`" in cell or not (_BREAK.search(cell) or _ANCHOR.search(cell)):
        return cell
    linked = _ANCHOR.sub(lambda link: f"[{link[2]}]({link[1].replace('&amp;', '&')})", cell)
    return _TAG.sub("", _BREAK.sub("\n", linked)).strip()


def without_labels(text: str) -> str:
    """Remove the citations from a text. A link that is part of a sentence keeps its words."""
    if "[" not in text and "://" not in text:
        return text
    defined = "|".join(re.escape(name) for name in _DEFINITION.findall(text) if name)
    # Without its definition, [Acme][1] is still a link, but [Acme] is not.
    reference = rf"\[(?:{defined or '(?!)'}|(?<!\d\]\[)\d+|)\]"
    shortcut = rf"|(?=\[(?:{defined})\])" if defined else ""
    link = re.compile(
        rf"(?:(?={_LABEL}(?:{_TARGET}|{reference})){shortcut}){_LABEL}(?:{_TARGET}|{reference})?",
        re.IGNORECASE,
    )
    run = rf"(?P<links>{link.pattern}(?:[,;]? ?{link.pattern})*+)"
    links = re.compile(
        rf"(?P<marker> ?\((?:{_SOURCES}: ?)?)?{run}(?(marker)\))", flags=re.IGNORECASE
    )
    lines, in_sources = [], False
    for line in _DEFINITION.sub("", text).split("\n"):
        has_link = bool(link.search(line) or addresses_in(line))
        heading = _SOURCES_HEADING.match(line)
        is_listed = in_sources or bool(heading)
        if not (is_listed and has_link):
            lines.append(links.sub(lambda match: _own_words(match, link), line))
        if heading:
            in_sources = heading.end() == len(line)
        elif line.strip() and not has_link:
            in_sources = False
    return "\n".join(lines).strip()


def _own_words(match: re.Match[str], link: re.Pattern[str]) -> str:
    """Return the words of a run of links that belong to the answer's own sentence."""
    line, start = match.string, match.start()
    before = without_bullet(line[:start])[-_LOOKED_BACK:]
    after = line[match.end() : match.end() + _LOOKED_BACK].lstrip()
    follows_sentence = _CLOSES_SENTENCE.search(before) and (not after or after[0].isupper())
    if match["marker"] or follows_sentence or _ends_in_heading(before):
        return ""
    ends_claim = bool(before) and after[:1] in ".;" and not _LEADS_TO_NAME.search(before)

    def words(found: re.Match[str]) -> str:
        label = found[2]
        return "" if found[0][0] == "!" or (ends_claim and host_named(label)) else label

    return link.sub(words, match["links"])


def _ends_in_heading(words: str) -> bool:
    return bool(re.search(rf"[.!] [*_]*{_SOURCES}[*_]*:[*_]*\Z", words, re.IGNORECASE))
