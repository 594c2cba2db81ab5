"""Resetting an NVIDIA GPU's settings to its defaults, so that none passes to the next project."""

from contextlib import suppress
from dataclasses import dataclass

from rackweave.agent.host.cleaning.power_caps import PowerCaps
from rackweave.agent.host.detaching.gpu_holders import GpuHolders
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.host.health.checks import Problem
from rackweave.agent.host.programs import HostError, ProgramFailed, Run

_CLOCKS = ("--reset-gpu-clocks", "--reset-memory-clocks", "--reset-applications-clocks")
_NO_SUCH_SETTING = (2, 3)
"""The exit statuses of nvidia-smi for an option that this driver, or this GPU, does not have."""


@dataclass(frozen=True)
class Change:
    """A setting that is not at its default."""

    what: str
    option: str
    default: str
    needs_idle_gpu: bool = False
    """Whether resetting the setting needs a GPU that nothing has open, and perhaps --gpu-reset."""


def changes(gpu: Card) -> list[Change]:
    facts, found = gpu.nvml, []
    if any(facts.get("mig", ())):
        found.append(Change("MIG mode on", "--multi-instance-gpu", "0", needs_idle_gpu=True))
    ecc = facts.get("default_ecc", 1)  # Before Ampere, NVML does not know the default.
    if any(mode != ecc for mode in facts.get("ecc", ())):
        found.append(Change(f"ECC {'off' if ecc else 'on'}", "--ecc-config", str(ecc), True))
    if facts.get("compute_mode"):
        found.append(Change("a restricted compute mode", "--compute-mode", "0"))
    limit, default = facts.get("power_limit_mw"), facts.get("default_power_limit_mw")
    if limit and default and limit != default:
        watts = f"{default / 1000:g}"
        found.append(Change(f"a power limit of {limit / 1000:g} W", "--power-limit", watts))
    return found


@dataclass(frozen=True)
class GpuSettings:
    scanner: Scanner
    run: Run
    holders: GpuHolders
    is_root: bool

    @property
    def _caps(self) -> PowerCaps:
        return PowerCaps(self.scanner.root)

    def give_out(self, gpu: Card, is_built_in: bool) -> Problem | None:
        """Reset a GPU that a composition is getting. The caller has checked that it is unused."""
        if is_built_in and self.is_root:
            self._caps.save(gpu)
        return self._reset(self._caps.applied_to(gpu))

    def take_back(self, gpu: Card) -> Problem | None:
        """Reset a built-in GPU that a composition is giving up."""
        if (problem := self._reset(self._caps.applied_to(gpu))) is None and self.is_root:
            self._caps.forget(gpu)
        return problem

    def _reset(self, gpu: Card) -> Problem | None:
        if not self.is_root:
            why = "the agent cannot reset that, because it does not run as root"
            return Problem(f"has {_named(gpu)}; {why}") if changes(gpu) else None
        try:
            if found := changes(gpu):
                gpu = self._revert(gpu, found)
            # NVML does not tell whether clocks are locked, so they are reset every time.
            for option in _CLOCKS if "max_clock_mhz" in gpu.nvml else ():
                self._reset_clocks(gpu, option)
        except HostError as error:
            return Problem(f"has {_named(gpu)}, which cannot be reset while it {error}")
        except ProgramFailed as error:
            # The GPU is not at fault if nvidia-smi did not run, or its settings were the defaults.
            faulty = error.status is not None and bool(changes(gpu))
            return Problem(f"cannot have its settings reset: {error}", faulty)
        if changes(gpu):
            return Problem(f"still has {_named(gpu)} after a reset", faulty=True)
        return None

    def _revert(self, gpu: Card, found: list[Change]) -> Card:
        if any(change.needs_idle_gpu for change in found):
            self.holders.release(gpu)
        if any(gpu.nvml.get("mig", ())):
            for option in ("--destroy-compute-instance", "--destroy-gpu-instance"):
                with suppress(ProgramFailed):  # It fails when there are none.
                    self.run("nvidia-smi", "mig", "--id", gpu.identity, option)
        for change in found:
            self.run("nvidia-smi", "--id", gpu.identity, change.option, change.default)
        gpu = self._read_again(gpu)
        if any(change.needs_idle_gpu for change in changes(gpu)):
            self.run("nvidia-smi", "--id", gpu.identity, "--gpu-reset")
            gpu = self._read_again(gpu)
        return gpu

    def _reset_clocks(self, gpu: Card, option: str) -> None:
        try:
            self.run("nvidia-smi", "--id", gpu.identity, option)
        except ProgramFailed as error:
            if error.status not in _NO_SUCH_SETTING:
                raise

    def _read_again(self, gpu: Card) -> Card:
        """Reread the GPU's settings. A vanished GPU keeps its old ones, so its reset fails."""
        cards = self.scanner.scan(fresh=True)
        same = (card for card in cards if card.identity == gpu.identity)
        return self._caps.applied_to(next(same, gpu))


def _named(gpu: Card) -> str:
    return " and ".join(change.what for change in changes(gpu))
