"""Switches a system off and on."""

from contextlib import suppress
from dataclasses import dataclass

from rackweave.drivers.attempts import MAX_ATTEMPTS, Attempts
from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import ChangeRefused, FabricTimeout
from rackweave.drivers.polling import poll
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.writer import Writer

_RESET = "ComputerSystem.Reset"
# Reset types, best first. The `Power...` ones are not standard, but are in DMTF's mockup.
_GRACEFUL_OFF = ("GracefulShutdown", "PowerOffGraceful")
_FORCED_OFF = ("ForceOff", "PowerOffNonGraceful")
_ON = ("On", "ForceOn", "PowerOn")


def can_switch(system: Resource | None) -> bool:
    """We need `PowerState` as well as the action, to know when the host is off."""
    return bool(system and system.action(_RESET) and system.text("PowerState"))


@dataclass
class Power:
    reader: Reader
    writer: Writer
    context: DriverContext
    seconds: float

    def switch_off(self, system: Resource, attempts: Attempts) -> None:
        if not self._reset_type(system, _ON):
            raise ChangeRefused(f"{system.uri} offers no way to switch it on again")
        if self.reader.fresh(system.uri).text("PowerState") == "Off":
            return
        attempts.count(
            "shutdown",
            f"{system.uri} has been told to shut down {MAX_ATTEMPTS} times for this change, "
            "and is on; switch it off by hand",
        )
        graceful = self._reset_type(system, _GRACEFUL_OFF)
        forced = self._reset_type(system, _FORCED_OFF)
        if graceful and forced:
            # A host with no operating system never answers a request to shut down.
            with suppress(FabricTimeout, ChangeRefused):
                self._switch(system, "Off", graceful)
        self._switch(system, "Off", forced or graceful)

    def switch_on(self, system: Resource) -> None:
        self._switch(system, "On", self._reset_type(system, _ON))

    def _switch(self, system: Resource, wanted: str, reset_type: str | None) -> None:
        asked = False

        def is_switched() -> bool:
            nonlocal asked
            state = self.reader.fresh(system.uri).text("PowerState")
            is_switching = state == f"Powering{wanted}" or (state, wanted) == ("PoweringOff", "On")
            if state == wanted or asked or is_switching:
                return state == wanted
            if not (reset_type and (target := system.action(_RESET))):
                raise ChangeRefused(f"{system.uri} offers no way to switch it {wanted.lower()}")
            self.writer.write("POST", target, {"ResetType": reset_type})
            asked = True
            return is_switched()

        awaited = f"{system.uri} to be {wanted.lower()}"
        poll(self.context, is_switched, until=bool, seconds=self.seconds, awaited=awaited)

    def _reset_type(self, system: Resource, choices: tuple[str, ...]) -> str | None:
        offered = system.words("Actions", f"#{_RESET}", "ResetType@Redfish.AllowableValues")
        if not offered:
            for info in self.reader.parts(system, "Actions", f"#{_RESET}", "@Redfish.ActionInfo"):
                for parameter in info.parts("Parameters"):
                    if parameter.text("Name") == "ResetType":
                        offered = parameter.words("AllowableValues")
        return next((choice for choice in choices if choice in offered or not offered), None)
