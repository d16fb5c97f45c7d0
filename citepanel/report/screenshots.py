"""Which screenshots the report may hold: only those of an answer.

A captcha page shows the operator's IP address, and the top of a results page their town.
"""

import struct
from dataclasses import dataclass, field
from functools import cached_property

from capture.profile import Viewport
from capture.study.evidence import contents
from capture.study.folder import Study
from citepanel.report.logo import data_address
from citepanel.tables.figures import TableLine
from extractors.outcomes import Status

_NO_ANSWER = "The screenshot is left out, as it does not show an answer alone."
_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)
_SEGMENT = struct.Struct(">xBHxHH")
"""A JPEG segment's marker and length, and then the height and width if it is a frame's."""


@dataclass
class Screenshots:
    """Chooses the screenshots to embed, and counts those that it leaves out."""

    study: Study | None
    room: int
    """The bytes that are left for screenshots."""
    signed_in: bool
    """Whether screenshots that may show an account are included."""
    private: int = field(default=0, init=False)
    """The number that were left out because they may show an account."""
    no_room: int = field(default=0, init=False)
    """The number that were left out to keep the file small."""

    def for_trial(self, trial: TableLine) -> TableLine:
        """Gives a trial's `picture`, or the reason for none as `no_picture`."""
        if not (self.study and trial["screenshot"]):
            return {"no_picture": "There is no screenshot of this search."}
        if trial["status"] != Status.COMPLETED:
            return {"no_picture": _NO_ANSWER}
        # Where it is not known that nobody was signed in, somebody may have been.
        if trial["signed_in"] is not False and not self.signed_in:
            self.private += 1
            return {"no_picture": "The screenshot is left out, as it may show a signed-in account."}
        path = self.study.evidence.screenshot_path(trial["screenshot"])
        name = path.relative_to(self.study.folder).as_posix()
        if self.room <= 0:
            self.no_room += 1
            return {"no_picture": f"The screenshot did not fit in this file. It is {name}."}
        if (jpeg := contents(path)) is None:
            return {"no_picture": f"The screenshot {name} is missing or damaged."}
        # Where the browser found no answer to frame, it pictured its whole window. A rule may
        # still read an answer from that page, so the outcome does not tell.
        size = _size(jpeg)
        if size in self._window_sizes or (size and "{}x{}".format(*size) == trial["viewport"]):
            return {"no_picture": _NO_ANSWER}
        picture = data_address("image/jpeg", jpeg)
        self.room -= len(picture)
        return {"picture": picture}

    @cached_property
    def _window_sizes(self) -> set[tuple[int, int]]:
        """The width and height that the study's profiles gave their windows."""
        headers = self.study.headers() if self.study else ()
        profiles = (header.profile_values for header in headers if header.base_url)
        windows = (Viewport.model_validate(profile.get("viewport", {})) for profile in profiles)
        return {(window.width, window.height) for window in windows}


def _size(jpeg: bytes) -> tuple[int, int] | None:
    """Reads the width and height in pixels, or gives None if the file does not state them."""
    offset = 2
    while offset + _SEGMENT.size <= len(jpeg):
        marker, length, height, width = _SEGMENT.unpack_from(jpeg, offset)
        if marker in _FRAME_MARKERS:
            return width, height
        offset += 2 + length
    return None
