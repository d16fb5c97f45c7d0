"""Gemini's `generateContent` with Google Search, as seen from September 2025 to August 2026."""

from pydantic import ConfigDict

from extractors.api.body import AnswerEnding, BodyModel, Fields, concluded
from extractors.api.grounding import billed_searches, byte_slice, grounded_link
from extractors.api.markdown import written_out
from extractors.finding import Call, Finding, Link, Listing, Stretch
from extractors.outcomes import Outcome

_CUT = ("MAX_TOKENS", "TOO_MANY_TOOL_CALLS", "CONTINUATION")
_BLOCKED = ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_BLOCKED_TOO = ("MODEL_ARMOR", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION")
_FAILED = ("OTHER", "MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")


class _Part(BodyModel):
    text: str | None = None
    thought: bool = False

    @property
    def answer(self) -> str | None:
        return None if self.thought else self.text


class _Content(BodyModel):
    parts: tuple[_Part, ...] = ()


class _Source(BodyModel):
    uri: str | None = None
    source_uri: str | None = None
    title: str | None = None
    domain: str | None = None
    file_search_store: str | None = None

    @property
    def name(self) -> str:
        names = (self.uri, self.source_uri, self.title, self.file_search_store)
        return next(filter(None, names), "unnamed")


class _Chunk(BodyModel):
    model_config = ConfigDict(extra="allow")

    web: _Source | None = None
    maps: _Source | None = None
    retrieved_context: _Source | None = None
    image: _Source | None = None


class _Segment(BodyModel):
    start_index: int = 0
    end_index: int = 0
    part_index: int = 0
    text: str = ""


class _Support(BodyModel):
    segment: _Segment | None = None
    grounding_chunk_indices: tuple[int, ...] = ()


class _Grounding(BodyModel):
    grounding_chunks: tuple[_Chunk, ...] = ()
    grounding_supports: tuple[_Support, ...] = ()
    web_search_queries: tuple[str, ...] = ()


class _Candidate(BodyModel):
    content: _Content | None = None
    finish_reason: str = ""
    grounding_metadata: _Grounding | None = None


class _Feedback(BodyModel):
    block_reason: str | None = None


class _Usage(BodyModel):
    prompt_token_count: int = 0
    tool_use_prompt_token_count: int = 0
    cached_content_token_count: int = 0
    candidates_token_count: int = 0
    thoughts_token_count: int = 0


class _Response(BodyModel):
    candidates: tuple[_Candidate, ...] = ()
    prompt_feedback: _Feedback | None = None
    usage_metadata: _Usage | None = None
    model_version: str | None = None


def is_generated(fields: Fields) -> bool:
    usage = fields.get("usage_metadata")
    has_usage = isinstance(usage, dict) and "prompt_token_count" in usage
    is_bare = has_usage and "model_version" in fields  # Other tools copy the usage alone.
    # Other services list candidates too, such as places or people.
    listed = fields.get("candidates")
    first = listed[0] if isinstance(listed, list) and listed else None
    has_answer = isinstance(first, dict) and not first.keys().isdisjoint(_Candidate.model_fields)
    is_empty = has_usage and listed is not None
    return is_bare or has_answer or is_empty or "prompt_feedback" in fields


def read_generated(fields: Fields) -> Finding:
    response = _Response.model_validate(fields)
    candidate = response.candidates[0] if response.candidates else _Candidate()
    parts = candidate.content.parts if candidate.content else ()
    grounding, text = candidate.grounding_metadata or _Grounding(), _text(parts)
    chunks, supports = grounding.grounding_chunks, grounding.grounding_supports
    passages = [
        (_words(support.segment, parts, text), support.grounding_chunk_indices)
        for support in supports
    ]
    links = _links(chunks, [index for _, indices in passages for index in indices])
    stretches = [
        Stretch(words, tuple(links[index].raw_url for index in indices if index in links))
        for words, indices in passages
        if words
    ]
    places = tuple(Listing(chunk.maps.title, chunk.maps.uri) for chunk in chunks if chunk.maps)
    call = _call(response, grounding, text)
    return concluded(_ending(response), text, list(links.values()), stretches, call, places)


def _text(parts: tuple[_Part, ...]) -> str:
    """Join the answer's parts. Neighbours may meet in mid-word, but a tool call ends a sentence."""
    runs = [""]
    for part in parts:
        if part.answer is None:
            runs.append("")
        else:
            runs[-1] += part.answer
    return "\n\n".join(filter(None, runs))


def _words(segment: _Segment | None, parts: tuple[_Part, ...], text: str) -> str:
    """Return a segment's words.

    Its own text is tried first, since offsets drift in some bodies and `partIndex` can be left out.
    """
    if segment is None:
        return ""
    if segment.text and segment.text in text:
        return segment.text
    named = parts[segment.part_index].answer if 0 <= segment.part_index < len(parts) else None
    cuts = (
        byte_slice(whole, segment.start_index, segment.end_index) for whole in (named or "", text)
    )
    return next(filter(None, cuts), segment.text)


def _links(chunks: tuple[_Chunk, ...], used: list[int]) -> dict[int, Link]:
    """Map each web chunk's index to its link, starting with the cited ones in reading order."""
    pages = [(index, chunk.web) for index, chunk in enumerate(chunks) if chunk.web]
    inline = set(used)
    links = {
        index: grounded_link(
            web.uri or web.domain or web.name,
            web.title,
            web.domain,
            position,
            "inline" if index in inline else "panel",
        )
        for position, (index, web) in enumerate(pages, 1)
    }
    return {index: links[index] for index in used if index in links} | links


def _call(response: _Response, grounding: _Grounding, text: str) -> Call:
    chunks, usage = grounding.grounding_chunks, response.usage_metadata
    queries = tuple(query for query in grounding.web_search_queries if query.strip())
    others = (chunk.retrieved_context or chunk.image for chunk in chunks)
    return Call(
        model_version=response.model_version,
        searched=bool(queries) or any(chunk.web for chunk in chunks),
        queries=queries,
        searches=billed_searches(response.model_version, len(queries)),
        input_tokens=usage.prompt_token_count + usage.tool_use_prompt_token_count
        if usage
        else None,
        cached_tokens=usage.cached_content_token_count if usage else None,
        output_tokens=usage.candidates_token_count + usage.thoughts_token_count if usage else None,
        in_text=written_out(text),
        retrieved=tuple(source.name for source in others if source),
        mismatch=_mismatch(grounding),
    )


def _mismatch(grounding: _Grounding) -> str | None:
    chunks = grounding.grounding_chunks
    for chunk in chunks:
        known = chunk.web or chunk.maps or chunk.retrieved_context or chunk.image
        if chunk.model_extra and not known:
            return f"a chunk is of the unknown kind {next(iter(chunk.model_extra))}"
    used = (
        index
        for support in grounding.grounding_supports
        for index in support.grounding_chunk_indices
    )
    if not all(0 <= index < len(chunks) for index in used):
        return "a support points to a chunk that the response lacks"
    return None


def _ending(response: _Response) -> AnswerEnding:
    if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
        return Outcome.DECLINED, f"the prompt was blocked ({_plain(block)})"
    if not response.candidates:
        return Outcome.DECLINED, "the answer is empty"
    reason = _plain(response.candidates[0].finish_reason)
    if reason == "STOP":
        return None
    if reason in _CUT:
        return Outcome.INCOMPLETE, f"the answer was cut off by a limit ({reason})"
    if reason in ("", "FINISH_REASON_UNSPECIFIED"):
        return Outcome.INCOMPLETE, "the model had not finished"
    if reason in _BLOCKED + _BLOCKED_TOO:
        return Outcome.DECLINED, f"the answer was blocked ({reason})"
    if reason in _FAILED:
        return Outcome.ERROR, f"the model failed ({reason})"
    return Outcome.UNRECOGNISED, f"the answer ended with the unknown reason {reason}"


def _plain(constant: str) -> str:
    """Return a constant's bare name. The SDK writes STOP as FinishReason.STOP."""
    return constant.rpartition(".")[2].upper()
