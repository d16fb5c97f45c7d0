"""The shorter and plainer spellings that answers give a name."""

import html

import regex

# The lists are model-written. A legal form is listed by its letters: `sdnbhd` finds `Sdn. Bhd.`
_LEGAL_FORMS = """
    berhad bhd bvba co company corp corporation eurl fzco fze fzllc gmbh inc incorporated kft kgaa
    lda limitada limited llc lllp llp ltd ltda mbh oyj plc pllc plt privatelimited pte pteltd pty
    ptyltd publiccompanylimited publiclimitedcompany pvt pvtltd sabdecv sadecv sarl sdnbhd
    sendirianberhad sprl spzoo srl sro tbk zrt
"""
_INITIALS = "AB AG ApS AS ASA BV eG eV JSC KG KK LP NV OHG OÜ Oy PC PCL SA SAS SE SL SpA UG"
"""These legal forms are also words (Serenity Spa), so they need these capitals or full stops."""
_UNSPACED_LEGAL_FORMS = (
    "股份有限公司|有限责任公司|有限責任公司|有限公司|"
    r"株式会社|有限会社|合同会社|주식회사|\(주\)|\(株\)"
)


def _any_of(legal_forms: str, between: str) -> str:
    return "|".join(
        between.join(legal_form)
        for legal_form in sorted(legal_forms.split(), key=len, reverse=True)
    )


_WORDS = _any_of(_LEGAL_FORMS, r"[.\s-]{0,2}")
_DOTTED = _any_of(_INITIALS, r"(?:\.\s?|/)")
_LEGAL_FORM = rf"(?:(?i:{_WORDS}|{_DOTTED})|{_any_of(_INITIALS, '')})\b\.?"
LEGAL_SUFFIX = regex.compile(
    rf"(?:,?[ \xa0]+(?:\(\w+\) *|(?:&|(?i:and)) +)?{_LEGAL_FORM}"
    rf"|,{_LEGAL_FORM}| *\({_LEGAL_FORM}\))+"
    rf"| ?(?:{_UNSPACED_LEGAL_FORMS})"
)
_LAST_SUFFIX = regex.compile(rf"(?:{LEGAL_SUFFIX.pattern})$")
_LEGAL_PREFIX = regex.compile(rf"^(?:(?:PT|ООО|ОАО|ПАО|АО)\.? +|(?:{_UNSPACED_LEGAL_FORMS}) ?)")  # noqa: RUF001
_ARTICLE = regex.compile(r"^the +", regex.IGNORECASE)
_PUNCTUATION = regex.compile(r"[!?.,](?= |$)|(?<=\w)['\u2019!](?=\w)|(?<=\b\p{L})\.(?=\p{L}\b)")
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
    | {"Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "Ø": "Oe", "Å": "Aa"}
)


def spellings_of(name: str) -> list[str]:
    """Return the name first, and then the name without its legal form, punctuation or umlauts."""
    name = html.unescape(name) if "&amp;" in name else name
    spellings = [name]
    short = _LEGAL_PREFIX.sub("", _LAST_SUFFIX.sub("", name)).strip(' "\u00ab\u00bb')
    if short != name:
        spellings += [short, _ARTICLE.sub("", short)]
    spellings += [_PUNCTUATION.sub("", spelling) for spelling in spellings]
    spellings += [spelling.translate(_UMLAUTS) for spelling in spellings]
    return [spelling for spelling in dict.fromkeys(spellings) if any(map(str.isalnum, spelling))]


def legal_suffix(name: str) -> str:
    """Return the legal form that the name ends in, or an empty string."""
    match = _LAST_SUFFIX.search(name)
    return match[0] if match else ""
