"""Perplexity's Agent API and its Sonar chat API, both as seen in September 2026.

Each lists what a search found, and cites a result by its number in the text, as in `[7]`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from extractors.api.body import AnswerEnding, BodyModel, Fields, concluded
from extractors.api.markdown import (
    LINK,
    CitingSpan,
    is_refusal,
    page_key,
    without_markers,
    written_out,
)
from extractors.api.responses import Content, call_of, ending_of, parsed
from extractors.finding import Call, Finding, Link, Stretch
from extractors.outcomes import Outcome

_NUMBER = r"(?:\^|[a-z_]+: ?)?[1-9]\d{0,2}(?:[-\u2013]\d{1,3})?"
_MARKER = rf"\[{_NUMBER}(?:, ?{_NUMBER})*+\]"
_TARGET = r"\(https?://(?:[^\s()]++|\([^\s()]*+\))++\)"
# Code is matched so as to be passed over: `items[1]` cites nothing.
_MARKERS = re.compile(
    rf"```.*?```|`[^`\n]*+`|(?P<markers>(?: ?{_MARKER}(?:{_TARGET})?)++)", re.DOTALL
)
_PARTS_OF_NUMBER = re.compile(r"(?:([a-z_]+): ?)?(\d+)(?:[-\u2013](\d+))?")
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_STOPS = (".", "!", "?", "\u3002", "\n")


class _Result(BodyModel):
    id: int | None = None
    url: str = ""
    title: str | None = None


class _Search(BodyModel):
    type: str
    queries: tuple[str, ...] = ()
    results: tuple[_Result, ...] = ()
    contents: tuple[_Result, ...] = ()


class _Searches(BodyModel):
    output: tuple[_Search, ...]


class _Message(BodyModel):
    content: str = ""


class _Choice(BodyModel):
    message: _Message | None = None
    finish_reason: str = ""


class _ChatUsage(BodyModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    num_search_queries: int | None = None


class _Chat(BodyModel):
    choices: tuple[_Choice, ...]
    citations: tuple[str, ...] = ()
    search_results: tuple[_Result, ...] = ()
    model: str | None = None
    usage: _ChatUsage | None = None


def is_chat(fields: Fields) -> bool:
    """Whether a body is a chat completion, from any vendor."""
    choices = fields.get("choices")
    first = choices[0] if isinstance(choices, list) and choices else None
    has_message = isinstance(first, dict) and "message" in first
    return has_message or str(fields.get("object")).startswith("chat.completion")


def read_agent(fields: Fields) -> Finding:
    response = parsed(fields)
    own = [item for item in fields["output"] if str(item.get("type")).endswith("_results")]
    items = _Searches.model_validate({"output": own}).output
    searches = [item for item in items if item.type == "search_results"]
    call = replace(
        call_of(response),
        searched=bool(items),
        queries=tuple(query for search in searches for query in search.queries),
        searches=len(searches),
    )
    results = [result for item in items for result in (*item.results, *item.contents)]
    return _finding(response.parts, results, ending_of(response), call)


def read_sonar(fields: Fields) -> Finding:
    chat = _Chat.model_validate(fields)
    choice = chat.choices[0] if chat.choices else _Choice()
    text = _THOUGHTS.sub("", (choice.message or _Message()).content)
    titles = {result.url: result.title for result in chat.search_results}
    numbered = chat.citations or [result.url for result in chat.search_results]
    results = [_Result(id=n, url=url, title=titles.get(url)) for n, url in enumerate(numbered, 1)]
    results += [_Result(url=url, title=title) for url, title in titles.items()]
    usage = chat.usage
    call = Call(
        model_version=chat.model,
        searched=bool(results),
        searches=usage.num_search_queries if usage else None,
        input_tokens=usage.prompt_tokens if usage else None,
        output_tokens=usage.completion_tokens if usage else None,
        in_text=written_out(text),
    )
    # With no marker in the text, nothing says that a page which the body calls a citation is none.
    unmarked = () if is_refusal(text) else chat.citations
    listed = [Link(url, "panel", titles.get(url), n) for n, url in enumerate(unmarked, 1)]
    part = Content(type="output_text", text=text)
    return _finding([part], results, _chat_ending(choice.finish_reason), call, listed)


def _finding(
    parts: Sequence[Content],
    results: list[_Result],
    ending: AnswerEnding,
    call: Call,
    if_unmarked: Sequence[Link] = (),
) -> Finding:
    results = [result for result in results if result.url]
    numbered: dict[int | None, set[str]] = {}
    for result in results:
        numbered.setdefault(result.id, set()).add(result.url)
    found = {page_key(result.url): result.url for result in results}
    titles = {result.url: result.title for result in reversed(results)}
    texts: list[str] = []
    passages: list[Stretch] = []
    cited: list[str] = []
    unknown: list[str] = []
    for part in parts:
        markers = list(_marker_spans(part.text, numbered, unknown))
        annotations = [annotation for annotation in part.annotations if annotation.url]
        for annotation in annotations:
            titles[annotation.url] = titles.get(annotation.url) or annotation.title
        linked = (found.get(page_key(url)) for _, url in LINK.findall(part.text))
        ends = [(url, 0) for url in linked if url]
        ends += [(annotation.url, annotation.end_index) for annotation in annotations]
        words, own = without_markers(part.text, ends, markers)
        texts.append(words)
        passages += own
        # The passages give the reading order, but lack a marker that follows no words.
        cited += [url for passage in own for url in passage.raw_urls]
        cited += [url for marker in markers for url in marker.urls] + [url for url, _ in ends]
    pages = enumerate(dict.fromkeys(cited), 1)
    links = [Link(url, "inline", titles.get(url), position) for position, url in pages]
    mismatch = f"the mark [{unknown[0]}] stands for no single search result" if unknown else None
    if mismatch and not links:
        ending = ending or (Outcome.UNRECOGNISED, mismatch)
    call = replace(call, consulted=tuple(result.url for result in results), mismatch=mismatch)
    text = "\n\n".join(filter(None, texts))
    return concluded(ending, text, links or list(if_unmarked), passages, call)


def _marker_spans(
    text: str, numbered: dict[int | None, set[str]], unknown: list[str]
) -> Iterator[CitingSpan]:
    """Yield each run of markers.

    A marker that stands for no single result is added to `unknown`.
    """
    for run in _MARKERS.finditer(text):
        if not run["markers"]:
            continue
        urls: list[str] = []
        for marker in _PARTS_OF_NUMBER.finditer(re.sub(_TARGET, "", run[0])):
            kind, first, last = marker.groups()
            pages = [numbered.get(n, set()) for n in range(int(first), int(last or first) + 1)]
            # Other kinds, such as [page:1], are numbered apart from the search results.
            if kind in (None, "web") and pages and all(len(page) == 1 for page in pages):
                urls += [url for page in pages for url in page]
            else:
                unknown.append(marker[0])
        if urls:
            start, end = run.span()
            ends_claim = text.endswith(_STOPS, 0, start) or text.startswith(_STOPS, end)
            yield CitingSpan(start, end, tuple(urls), ends_claim=ends_claim)


def _chat_ending(reason: str) -> AnswerEnding:
    if reason == "stop":
        return None
    if reason == "length":
        return Outcome.INCOMPLETE, "the answer was cut off by a limit (length)"
    if not reason:
        return Outcome.INCOMPLETE, "the model had not finished"
    return Outcome.UNRECOGNISED, f"the answer ended with the unknown reason {reason}"
