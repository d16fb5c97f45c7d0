"""Finds the names that must not be published, in a text or an address.

A name may be disguised by escapes, capitals, accents, punycode or Base64, so these are undone
first.
"""

import base64
import html
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import resources
from itertools import accumulate
from urllib.parse import unquote_to_bytes

_MAX_LAYERS = 12
_ESCAPES = re.compile("(?:%[0-9a-fA-F]{2})+")
_CODE_POINT = re.compile(r"[%\\]u([0-9a-fA-F]{4})")
_PUNYCODE = re.compile("xn--([a-z0-9-]+)")
_BASE64 = re.compile("[A-Za-z0-9_-]{8,}")
_WORD = re.compile(r"[^\W_]+")
_HOST = re.compile(r"(?<![\w-])[\w-]+(?:\.[\w-]+)+")
_SHORTEST_NAME = 3
"""The fewest ASCII letters that a site's label needs to count as a name in a text."""
_SURE_IN_ADDRESS, _SURE_IN_WORD = 4, 6
"""From this length on, a name counts even where it is joined to other letters."""
_MAX_LABELS = 6


def decoded(text: str) -> str:
    """Undoes every layer of escapes in a text, and drops its invisible characters."""
    for _ in range(_MAX_LAYERS):
        before = text
        if not text.isascii():
            visible = (char for char in text if unicodedata.category(char) != "Cf")
            text = unicodedata.normalize("NFKC", "".join(visible))
        text = _CODE_POINT.sub(lambda match: chr(int(match[1], 16)), text)
        text = _ESCAPES.sub(_unquoted, text)
        # Only whole entities are undone: "&copyright=" in a query is no sign of copyright.
        text = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), text)
        if text == before:
            break
    return text


def _unquoted(match: re.Match[str]) -> str:
    data = unquote_to_bytes(match[0])
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def folded(text: str) -> str:
    """Returns the text without capitals or accents, and with only the ASCII form of the dot."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    plain = "".join(char for char in apart if unicodedata.category(char)[0] != "M")
    return plain.replace("\u3002", ".").replace("\u0131", "i")


def _decodings(text: str) -> list[str]:
    """Returns the text folded three ways: as it is, decoded, and with its punycode spelt out."""
    plain = folded(decoded(text))
    return list(dict.fromkeys([folded(text), plain, folded(_PUNYCODE.sub(_unicode, plain))]))


def _unicode(match: re.Match[str]) -> str:
    """Decodes punycode at each hyphen, since in a path more words may follow the label."""
    parts = match[1][:200].split("-")
    found = []
    for end in range(len(parts), 0, -1):
        with suppress(UnicodeError):
            found.append("-".join(parts[:end]).encode().decode("punycode"))
    return " ".join(found) or match[0]


def _label_in_unicode(label: str) -> str:
    with suppress(UnicodeError):
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    return label


def _base64_texts(address: str) -> list[str]:
    """Returns the text inside each part of an address that may be Base64."""
    texts = []
    for part in _BASE64.findall(decoded(address)):
        with suppress(ValueError):
            texts.append(base64.urlsafe_b64decode(f"{part}==").decode("utf-8", "ignore"))
    return texts


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def _squashed(name: str) -> str:
    """Reduces a name to its letters and digits, so that Kopi Digital matches kopi-digital."""
    return "".join(words(folded(decoded(name))))


class WithheldNames:
    """The withheld names. A site is known by its domain and by that domain's first label.

    Sites in `domains_only` are known by their domain alone. A label made of `trade_words`, and any
    name in `ordinary`, is looked for in addresses but not in text.
    """

    def __init__(
        self,
        sites: Iterable[str],
        names: Iterable[str] = (),
        *,
        domains_only: Iterable[str] = (),
        trade_words: Iterable[str] = (),
        ordinary: Iterable[str] = (),
    ) -> None:
        sites, excused = list(sites), set(map(_squashed, ordinary))
        self._domains = {
            form: site for site in (*domains_only, *sites) for form in _spellings(site)
        }
        labels = {
            _squashed(form.partition(".")[0]): site for site in sites for form in _spellings(site)
        }
        given = {_squashed(name): name for name in names}
        trade = "|".join(filter(None, map(_squashed, trade_words))) or "(?!)"
        is_trade = re.compile(rf"(?:{trade}|\d)+").fullmatch
        distinctive = {
            label: site
            for label, site in labels.items()
            if not (label in own_words() or is_trade(label) or _is_short(label))
        }
        self._in_text = _NameIndex(
            {name: owner for name, owner in (distinctive | given).items() if name not in excused}
        )
        self._in_address = _NameIndex(labels | given)
        sought = {site for label, site in labels.items() if label in self._in_text.owners}
        self.ordinary_sites = sorted(set(labels.values()) - sought)
        """The sites whose names are ordinary words, so that only their domains are looked for."""

    def in_text(self, text: str, allowed: Container[str] = ()) -> str | None:
        """Returns the withheld site or name that a text holds outside the `allowed` domains."""

        def without_site(match: re.Match[str]) -> str:
            host = match[0].rstrip("_-")
            own = next(
                (run for run in _domains_within(host) if host.endswith(run) and run in allowed), ""
            )
            return host.removesuffix(own)

        for rest in (_HOST.sub(without_site, decoding) for decoding in _decodings(text)):
            if found := self._domain_in(rest) or self._in_text.find(rest, _counts_in_text):
                return found
        return None

    def in_site(self, site: str, *, is_well_known: bool) -> str | None:
        """Returns the withheld site or name that another site's name holds.

        Domains are not compared: seo.com.my starts like seo.com, but is another site. A well-known
        site must have the very same name, since linkedin.com does not give linked.my away.
        """
        if is_well_known:
            return self._in_text.owners.get(_squashed(site.partition(".")[0]))
        found = (self._in_text.find(decoding, _counts_in_text) for decoding in _decodings(site))
        return next(filter(None, found), None)

    def in_address(self, part: str) -> str | None:
        """Returns the withheld site or name that part of an address holds.

        Even a doubtful match counts here, since all that it costs is a path.
        """
        for text in (part, *_base64_texts(part)):
            for plain in _decodings(text):
                found = self._domain_in(plain) or self._in_address.find(plain, _counts_in_address)
                if found:
                    return found
        return None

    def _domain_in(self, text: str) -> str | None:
        runs = (run for host in _HOST.findall(text) for run in _domains_within(host))
        return next(filter(None, map(self._domains.get, runs)), None)


def _spellings(site: str) -> set[str]:
    """Returns a site's domain as it is given, decoded, and with its punycode spelt out."""
    plain = folded(decoded(site))
    return {site.lower(), plain, folded(".".join(map(_label_in_unicode, plain.split("."))))}


def _domains_within(host: str) -> Iterator[str]:
    """Yields each run of two or more labels in a host."""
    labels = host.strip("_-").split(".")
    for start in range(len(labels)):
        for end in range(start + 2, min(start + _MAX_LABELS, len(labels)) + 1):
            yield ".".join(labels[start:end])


def _is_short(name: str) -> bool:
    return len(name) < (_SHORTEST_NAME if name.isascii() else 2)


def _counts_in_text(name: str, word: str | None) -> bool:
    """Says whether a name that is joined to other letters counts in a text.

    `word` is the word that holds the name, or None if the name spans several words.
    """
    if not name.isascii():
        return True
    return len(name) >= _SURE_IN_WORD and word is not None and word not in own_words()


def _counts_in_address(name: str, _: str | None) -> bool:
    """Says whether a name that is joined to other letters counts in an address."""
    return len(name) >= _SURE_IN_ADDRESS or not name.isascii()


class _NameIndex:
    """Squashed names, indexed by their first two letters, since a study may withhold thousands."""

    def __init__(self, owners: Mapping[str, str]) -> None:
        self.owners = {name: owner for name, owner in owners.items() if name}
        starts = defaultdict(list)
        for name in self.owners:
            starts[name[:2]].append(name)
        self._starts = {start: tuple(names) for start, names in starts.items()}

    def find(self, text: str, counts_within: Callable[[str, str | None], bool]) -> str | None:
        """Returns the owner of a name in the text. `counts_within` judges a match in a word."""
        parts = words(text)
        if whole := next(filter(None, map(self.owners.get, parts)), None):
            return whole
        joined, ends = "".join(parts), [0, *accumulate(map(len, parts))]
        for at in range(len(joined) - 1):
            names = self._starts.get(joined[at : at + 2], ())
            for name in names if joined.startswith(names, at) else ():
                if not joined.startswith(name, at):
                    continue
                index, end = bisect_right(ends, at) - 1, at + len(name)
                word = parts[index] if end <= ends[index + 1] else None
                if (at == ends[index] and end in ends) or counts_within(name, word):
                    return self.owners[name]
        return None


@cache
def own_words() -> frozenset[str]:
    """Returns the words that citepanel itself writes into a package and its tables."""
    return frozenset(
        resources.files(__package__).joinpath("own_words.txt").read_text("utf-8").split()
    )
