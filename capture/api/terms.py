"""What a run asks of one API: the study's settings and the options, over the lane's own."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from capture.api.keys import find_access
from capture.profile import Profile, is_loopback
from capture.study.records import ApiUse, Header, LocationControl
from capture.study.settings import Settings
from capture.vendors.service import Access, ApiSettings, Prices, Service
from capture.window.request import Request
from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class Terms:
    service: Service
    access: Access
    model: str
    prices: Prices
    pause: float
    timeout: float
    follows_links: bool

    @property
    def use(self) -> ApiUse:
        return ApiUse(
            model=self.model,
            server=self.access.server,
            prices=asdict(self.prices),
            follows_links=self.follows_links,
        )

    def location_control(self, profile: Profile) -> LocationControl:
        if not self.service.takes_location:
            return "none"
        return "city" if profile.city else "country"


def terms_for(
    service: Service, request: Request, settings: Settings, headers: Iterable[Header]
) -> Terms:
    """A study whose settings name no model keeps the one that it last asked."""
    engine = service.engine
    own = settings.api.get(engine, ApiSettings())
    access = request.access.get(engine) or find_access(service, request.study)
    before = [header.apis[engine].model for header in headers if engine in header.apis]
    pause = next(one for one in (request.pause, own.pause, service.pause) if one is not None)
    return Terms(
        service=service,
        access=access,
        model=own.model or (before[-1] if before else service.model),
        prices=service.prices.under(own),
        # Only a stand-in on this machine may be asked faster.
        pause=pause if is_loopback(access.server) else max(pause, service.pause),
        timeout=request.timeout or own.timeout,
        follows_links=engine is Engine.GEMINI and settings.follow_gemini_links and settings.resolve,
    )
