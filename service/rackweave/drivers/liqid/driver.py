"""The `liqid` driver. `Tenant` makes the changes, and `LiqidClient` the HTTP calls."""

from pydantic import TypeAdapter

from rackweave.common.director import Refused
from rackweave.domain.inventory.inventory import Capabilities
from rackweave.drivers.attempts import MAX_ATTEMPTS, Attempts, erase_attempts
from rackweave.drivers.base import DriverContext, FabricDriver, HostChange, Observation
from rackweave.drivers.errors import ChangeRefused, StillWorking
from rackweave.drivers.journal import Journal
from rackweave.drivers.liqid import discovery
from rackweave.drivers.liqid.client import LiqidClient
from rackweave.drivers.liqid.config import LiqidConfig
from rackweave.drivers.tenant import Tenant, as_driver_errors
from rackweave.simulator.wire import SIMULATED_COMPONENT

_JOURNAL = TypeAdapter(Journal)


class LiqidDriver(FabricDriver[LiqidConfig]):
    config_model = LiqidConfig

    def __init__(self, config: LiqidConfig, context: DriverContext) -> None:
        super().__init__(config, context)
        self._client = LiqidClient(config, context)
        self._simulated: bool | None = None
        self._without_bmc: set[str] = set()

    def capabilities(self) -> Capabilities:
        names = (self.config.host_names.get(host, host) for host in self._without_bmc)
        power = self._without_bmc != self._client.computes()
        return Capabilities(
            p2p=True,
            erase=True,
            power=power,
            power_except=sorted(names) if power else [],
            hot_plug=self.config.hot_plug,
            simulated=bool(self._simulated),
        )

    def observe(self) -> Observation:
        with as_driver_errors():
            if self._simulated is None:
                versions = self._client.session.items("version")
                self._simulated = any(v.get("component") == SIMULATED_COMPONENT for v in versions)
            state = self._client.survey()
            self._without_bmc = self._client.computes() - self._client.hosts_with_bmc()
            tenant = self._tenant()
            observed = discovery.describe(self._client, state, tenant, self.config.host_names)
            tenant.save()  # It may have seen that a host has lost peer-to-peer.
            return observed

    def apply(self, change: HostChange) -> None:
        refusal = (
            f"{change.host} has been shut down {MAX_ATTEMPTS} times for this change, and is not "
            "shut down again; move its devices by hand on the director"
        )
        tenant = self._tenant()
        attempts = Attempts.of_change(self.context, change)
        tenant.before_shutdown = lambda: attempts.count("shutdown", refusal)
        with as_driver_errors():
            tenant.apply(change, compute=change.host)

    def erase(self, device: str) -> None:
        tenant = self._tenant()
        try:
            with erase_attempts(self.context, device) as attempts, as_driver_errors():
                self._advance_erase(tenant, device, attempts)
        except ChangeRefused:
            tenant.journal.erasing.discard(device)
            tenant.save()
            raise

    def _advance_erase(self, tenant: Tenant, device: str, attempts: Attempts) -> None:
        """Only the director's `SUCCESS` for an erase that we began counts as done.

        The vendor's client takes a 404 for a task as a success. But a director that restarted
        halfway through an erase would give the same answer, and no call shows what a drive holds.
        """
        # Read the director again: an erase cannot be undone, and someone may have taken the drive.
        if tenant.is_in_use(self._client.survey(), device):
            raise Refused(f"{device} is in use")
        if not self._client.is_drive(device):
            raise Refused("a director can erase only drives")
        state = self._client.erase_state(device)
        # An erase that we did not see begin may be from before the drive's last use.
        if state != "pending" and (state is None or device not in tenant.journal.erasing):
            attempts.count(
                "erase", f"the director has no record of how {MAX_ATTEMPTS} erases of it ended"
            )
            self._client.begin_erase(device)
            tenant.journal.erasing.add(device)
            tenant.save()
            state = self._client.erase_state(device)
        if state == "failure":
            raise Refused("the director reports that the erase failed")
        if state != "success":
            raise StillWorking(f"erasing {device}")
        tenant.return_erased(device)
        tenant.journal.erasing.discard(device)
        tenant.save()

    def close(self) -> None:
        self._client.session.close()

    def _tenant(self) -> Tenant:
        journal = _JOURNAL.validate_python(self.context.recall())
        saved = _JOURNAL.dump_python(journal)

        def save() -> None:
            nonlocal saved
            if (current := _JOURNAL.dump_python(journal)) != saved:
                stored = _JOURNAL.dump_python(journal, mode="json")
                self.context.remember(self.context.recall() | stored)
                saved = current

        config, adopted = self.config, self.context.adopted
        return Tenant(self._client, journal, save, adopted.get, config.group, config.source_groups)
