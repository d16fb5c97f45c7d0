"""The names that must not be published, and finding them in a text or an address."""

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

# JOINED: Every way in which a name may be written into a text or an address, undone.

_MAX_LAYERS = 12
_ESCAPES = re.compile("(?:%[0-9a-fA-F]{2})+")
_CODE_POINT = re.compile(r"[%\\]u([0-9a-fA-F]{4})")
_PUNYCODE = re.compile("xn--([a-z0-9-]+)")
_BASE64 = re.compile("[A-Za-z0-9_-]{8,}")
_WORD = re.compile(r"[^\W_]+")


def decoded(text: str) -> str:
    """Without escapes, however many layers of them it has."""
    for _ in range(_MAX_LAYERS):
        before = text
        if not text.isascii():
            visible = (one for one in text if unicodedata.category(one) != "Cf")
            text = unicodedata.normalize("NFKC", "".join(visible))
        text = _CODE_POINT.sub(lambda match: chr(int(match[1], 16)), text)
        # Only whole entities: "&copyright=" in a query is no sign of copyright.
        text = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), _ESCAPES.sub(_bytes, text))
        if text == before:
            break
    return text


def _bytes(match: re.Match[str]) -> str:
    data = unquote_to_bytes(match[0])
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def folded(text: str) -> str:
    """Without capitals or accents, and with one form of dot."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    plain = "".join(one for one in apart if unicodedata.category(one)[0] != "M")
    return plain.replace("\u3002", ".").replace("\u0131", "i")


def readings(text: str) -> list[str]:
    """Folded: as it stands, decoded, and with its punycode spelt out."""
    plain = folded(decoded(text))
    return list(dict.fromkeys([folded(text), plain, folded(_PUNYCODE.sub(_unicode, plain))]))


def _unicode(match: re.Match[str]) -> str:
    """In a path, more words may follow the label after a hyphen, so each cut is tried."""
    parts = match[1][:200].split("-")
    found = []
    for end in range(len(parts), 0, -1):
        with suppress(UnicodeError):
            found.append("-".join(parts[:end]).encode().decode("punycode"))
    return " ".join(found) or match[0]


def in_unicode(label: str) -> str:
    with suppress(UnicodeError):
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    return label


def unpacked(address: str) -> list[str]:
    """The text inside its parts that are Base64."""
    texts = []
    for part in _BASE64.findall(decoded(address)):
        with suppress(ValueError):
            texts.append(base64.urlsafe_b64decode(f"{part}==").decode("utf-8", "ignore"))
    return texts


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def squashed(name: str) -> str:
    """Kopi Digital, kopi-digital and KopiDigital are one name."""
    return "".join(words(folded(decoded(name))))


_HOST = re.compile(r"(?<![\w-])[\w-]+(?:\.[\w-]+)+")
_SHORTEST = 3
"""Letters. In a text, anything shorter is no name."""
_SURE_IN_ADDRESS, _SURE_IN_WORD = 4, 6
"""From this length on, a name counts even where it is joined to other letters."""
_MAX_LABELS = 6


class Names:
    def __init__(
        self,
        sites: Iterable[str],
        names: Iterable[str] = (),
        *,
        domains_only: Iterable[str] = (),
        trade_words: Iterable[str] = (),
        ordinary: Iterable[str] = (),
    ) -> None:
        """A site is known by its domain and by that domain's first label."""
        sites, excused = list(sites), set(map(squashed, ordinary))
        self._domains = {form: site for site in (*domains_only, *sites) for form in _forms(site)}
        labels = {squashed(form.partition(".")[0]): site for site in sites for form in _forms(site)}
        given = {squashed(name): name for name in names}
        trade = "|".join(filter(None, map(squashed, trade_words))) or "(?!)"
        is_trade = re.compile(rf"(?:{trade}|\d)+").fullmatch
        telling = {
            label: site
            for label, site in labels.items()
            if not (label in own_words() or is_trade(label) or _is_short(label))
        }
        self._in_text = _Index({k: v for k, v in (telling | given).items() if k not in excused})
        self._in_address = _Index(labels | given)
        sought = {site for label, site in labels.items() if label in self._in_text.owners}
        self.ordinary = sorted(set(labels.values()) - sought)
        """The sites whose names are ordinary words, so that only their domains are looked for."""

    def in_text(self, text: str, allowed: Container[str] = ()) -> str | None:
        """Whose name it holds, outside those of the `allowed` sites."""

        def without_site(match: re.Match[str]) -> str:
            host = match[0].rstrip("_-")
            own = next((run for run in _runs(host) if host.endswith(run) and run in allowed), "")
            return host.removesuffix(own)

        for reading in (_HOST.sub(without_site, one) for one in readings(text)):
            if found := self._domain_in(reading) or self._in_text.find(reading, _in_word):
                return found
        return None

    def in_site(self, site: str, *, is_well_known: bool) -> str | None:
        """By name alone: seo.com.my starts like seo.com, but is another site.

        A well-known one must have the very name, since linkedin.com does not give linked.my away.
        """
        if is_well_known:
            return self._in_text.owners.get(squashed(site.partition(".")[0]))
        found = (self._in_text.find(one, _in_word) for one in readings(site))
        return next(filter(None, found), None)

    def in_address(self, part: str) -> str | None:
        """Any doubt counts here, since all that it costs is a path."""
        for reading in (one for text in (part, *unpacked(part)) for one in readings(text)):
            if found := self._domain_in(reading) or self._in_address.find(reading, _anywhere):
                return found
        return None

    def _domain_in(self, text: str) -> str | None:
        runs = (run for host in _HOST.findall(text) for run in _runs(host))
        return next(filter(None, map(self._domains.get, runs)), None)


def _forms(site: str) -> set[str]:
    plain = folded(decoded(site))
    return {site.lower(), plain, folded(".".join(map(in_unicode, plain.split("."))))}


def _runs(host: str) -> Iterator[str]:
    labels = host.strip("_-").split(".")
    for start in range(len(labels)):
        for end in range(start + 2, min(start + _MAX_LABELS, len(labels)) + 1):
            yield ".".join(labels[start:end])


def _is_short(name: str) -> bool:
    return len(name) < (_SHORTEST if name.isascii() else 2)


def _in_word(name: str, word: str | None) -> bool:
    """`word` is the one that it lies within, if it lies within one."""
    if not name.isascii():
        return True
    return len(name) >= _SURE_IN_WORD and word is not None and word not in own_words()


def _anywhere(name: str, _: str | None) -> bool:
    return len(name) >= _SURE_IN_ADDRESS or not name.isascii()


class _Index:
    """Squashed names by their first letters: a study may withhold thousands."""

    def __init__(self, owners: Mapping[str, str]) -> None:
        self.owners = {name: owner for name, owner in owners.items() if name}
        starts = defaultdict(list)
        for name in self.owners:
            starts[name[:2]].append(name)
        self._starts = {start: tuple(names) for start, names in starts.items()}

    def find(self, text: str, counts_within: Callable[[str, str | None], bool]) -> str | None:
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
    """Those of a package's own headings and sentences."""
    return frozenset(
        resources.files(__package__).joinpath("own_words.txt").read_text("utf-8").split()
    )
