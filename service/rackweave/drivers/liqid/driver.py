"""The driver itself."""

from rackweave.director import Refused
from rackweave.domain.inventory import Capabilities
from rackweave.drivers.base import DriverContext, FabricDriver, HostChange, Observation
from rackweave.drivers.errors import StillWorking
from rackweave.drivers.liqid import discovery
from rackweave.drivers.liqid.client import LiqidClient
from rackweave.drivers.liqid.config import LiqidConfig
from rackweave.drivers.tenant import Journal, Tenant, in_driver_words
from rackweave.simulator.wire import SIMULATED_COMPONENT


class LiqidDriver(FabricDriver[LiqidConfig]):
    config_model = LiqidConfig

    def __init__(self, config: LiqidConfig, context: DriverContext) -> None:
        super().__init__(config, context)
        self._client = LiqidClient(config, context)
        self._simulated: bool | None = None

    def capabilities(self) -> Capabilities:
        return Capabilities(
            p2p=True,
            erase=True,
            power=True,
            hot_plug=self.config.hot_plug,
            simulated=bool(self._simulated),
        )

    def observe(self) -> Observation:
        with in_driver_words():
            if self._simulated is None:
                versions = self._client.session.items("version")
                self._simulated = any(v.get("component") == SIMULATED_COMPONENT for v in versions)
            survey = self._client.survey()
            return discovery.describe(
                self._client,
                self._tenant().holdings(survey, self._client.computes),
                self.config.host_names,
            )

    def apply(self, change: HostChange) -> None:
        with in_driver_words():
            self._tenant().apply(change, compute=change.host)

    def erase(self, device: str) -> None:
        with in_driver_words():
            tenant = self._tenant()
            # Read afresh: this cannot be undone, and someone may have taken the drive since.
            held = tenant.holdings(self._client.survey())
            if device in held.foreign or device in held.machine:
                raise Refused(f"{device} is in use")
            state = self._client.erase_state(device)
            # An erase that we did not see begin may be from before the drive's last use.
            if state != "pending" and (state is None or device not in tenant.journal.erasing):
                self._client.begin_erase(device)
                tenant.journal.erasing.add(device)
                tenant.save()
                state = self._client.erase_state(device)
            if state not in ("success", "failure"):
                raise StillWorking(f"erasing {device}")
            if state == "success":
                tenant.give_back_erased(device)
            tenant.journal.erasing.discard(device)
            tenant.save()
            if state == "failure":
                raise Refused("the director reports that the erase failed")

    def close(self) -> None:
        self._client.session.close()

    def _tenant(self) -> Tenant:
        journal = Journal.model_validate(self.context.recall())
        saved = journal.model_copy(deep=True)

        def save() -> None:
            nonlocal saved
            if journal != saved:
                self.context.remember(journal.model_dump(mode="json"))
                saved = journal.model_copy(deep=True)

        config = self.config
        return Tenant(
            self._client, journal, save, self.context.adopted, config.group, config.source_groups
        )
