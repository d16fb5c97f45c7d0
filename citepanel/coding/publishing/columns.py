"""The columns of a package's own CSV files, each with its type and meaning."""

Columns = dict[str, tuple[str, str]]

OF_PROMPTS: Columns = {
    "arm": ("string", "The prompt's arm, such as its language"),
    "category": ("string", "The prompt's category"),
    "intent": ("string", "The prompt's intent"),
    "phrasing": ("string", "Which wording of the question it is"),
    "evidenceTag": ("string", "What the choice of the prompt rests on"),
}
_ID: Columns = {"promptId": ("string", "The prompt's id")}
TRIALS: Columns = {
    "window": ("string", "The round of collection"),
    "engine": ("string", "What was asked"),
    "model": ("string", "The model that an API was asked for"),
    "modelVersion": ("string", "The version that answered"),
    **_ID,
    **OF_PROMPTS,
    "draw": ("integer", "Which asking of the prompt in the window, from 1"),
    "status": ("string", "completed, no-answer or error. An error belongs in no denominator"),
    "searched": ("boolean", "Whether the engine searched the web. Empty if it does not say"),
    "citationIndex": (
        "integer",
        "The citation's place in the answer, from 1. Empty if it has none",
    ),
    "domainAnon": ("string", "The site, or a label in brackets that many sites may share"),
    "urlAnon": ("string", "The address, as far as it may be published"),
    "sourceType": ("string", "A code from the codebook"),
    "publisherCountry": ("string", "A code from the codebook"),
    "pageType": ("string", "A code from the codebook, uncoded, or no address"),
    "sponsored": ("string", "yes, no, uncoded, or no address"),
    "resolveStatus": (
        "string",
        "resolved, site-only or unresolved. Where no publisher was found, any HTTP status follows",
    ),
}
PROMPTS: Columns = {**_ID, "prompt": ("string", "Its text, as it was sent"), **OF_PROMPTS}
CODEBOOK: Columns = {
    "field": ("string", "What is coded"),
    "code": ("string", "The code"),
    "group": ("string", "The group of a source type"),
    "meaning": ("string", "What it covers"),
}
DEVIATIONS: Columns = {
    "date": ("date", "When it was logged"),
    "window": ("string", "The window that it is about, if any"),
    "topic": ("string", "What it is about"),
    "text": ("string", "The entry"),
}
FILES = {
    "trials.csv": (TRIALS, "A row for each citation of each trial, or one for a trial with none"),
    "prompts.csv": (PROMPTS, "The prompts"),
    "codebook.csv": (CODEBOOK, "The codes and their meanings"),
    "deviations.csv": (DEVIATIONS, "Departures from the protocol, and the study's notes"),
}
