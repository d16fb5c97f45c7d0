"""What the records of every ledger are made of."""

from typing import Annotated

from pydantic import AwareDatetime, BaseModel, ConfigDict, PlainSerializer

Moment = Annotated[
    AwareDatetime,
    PlainSerializer(lambda time: time.isoformat(timespec="milliseconds"), when_used="json"),
]


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)
