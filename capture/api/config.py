"""The settings with which a run asks one API: its model, key, prices and pace."""

from dataclasses import asdict, dataclass

from capture.profile import Profile
from capture.study.records import ApiUse, LocationControl
from capture.vendors.service import Access, Prices, Service


@dataclass(frozen=True, slots=True)
class ApiConfig:
    service: Service
    access: Access
    model: str
    prices: Prices
    pause: float
    timeout: float
    follows_links: bool

    @property
    def use(self) -> ApiUse:
        """The settings as a ledger's header records them, without the key."""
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
