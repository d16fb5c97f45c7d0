"""The columns of a package's own CSV files, each with its type and meaning."""

Columns = dict[str, tuple[str, str]]

PANEL_COLUMNS: Columns = {
    "arm": ("string", "The prompt's arm, such as its language"),
    "category": ("string", "The prompt's category"),
    "intent": ("string", "The prompt's intent"),
    "phrasing": ("string", "The prompt's wording of its question"),
    "evidenceTag": ("string", "The data on which the choice of the prompt rests"),
}
_ID: Columns = {"promptId": ("string", "The prompt's id")}
TRIALS: Columns = {
    "window": ("string", "The round of collection"),
    "engine": ("string", "The engine that was asked"),
    "model": ("string", "The model that an API was asked for"),
    "modelVersion": ("string", "The version of the model that answered"),
    **_ID,
    **PANEL_COLUMNS,
    "draw": ("integer", "The number of this asking of the prompt in the window, from 1"),
    "status": (
        "string",
        "The trial's status: completed, no-answer or error. An error belongs in no denominator",
    ),
    "searched": (
        "boolean",
        "Whether the engine searched the web. It is empty if the engine does not say",
    ),
    "citationIndex": (
        "integer",
        "The citation's first place in the answer's source list, from 1. It is empty for a "
        "citation that is not in the list, and for a trial with no citation",
    ),
    "domainAnon": ("string", "The site, or a label in brackets that many sites may share"),
    "urlAnon": ("string", "The address, as far as it may be published"),
    "sourceType": ("string", "The source type, as a code from the codebook"),
    "publisherCountry": ("string", "The publisher's country, as a code from the codebook"),
    "pageType": ("string", "The page type: a code from the codebook, uncoded, or no address"),
    "sponsored": ("string", "Whether the page is sponsored: yes, no, uncoded, or no address"),
    "resolveStatus": (
        "string",
        "How far the link is known: resolved, site-only or unresolved. "
        "Where no publisher was found, any HTTP status follows",
    ),
}
PROMPTS: Columns = {
    **_ID,
    "prompt": ("string", "The prompt's text, as it was sent"),
    **PANEL_COLUMNS,
}
CODEBOOK: Columns = {
    "field": ("string", "The field that is coded"),
    "code": ("string", "The code"),
    "group": ("string", "The group of a source type"),
    "meaning": ("string", "The meaning of the code"),
}
DEVIATIONS: Columns = {
    "date": ("date", "The date when the entry was logged"),
    "window": ("string", "The window that the entry is about, if any"),
    "topic": ("string", "The topic of the entry"),
    "text": ("string", "The text of the entry"),
}
FILES = {
    "trials.csv": (TRIALS, "A row for each citation of each trial, or one for a trial with none"),
    "prompts.csv": (PROMPTS, "The prompts"),
    "codebook.csv": (CODEBOOK, "The codes and their meanings"),
    "deviations.csv": (DEVIATIONS, "Departures from the protocol, and the study's notes"),
}
