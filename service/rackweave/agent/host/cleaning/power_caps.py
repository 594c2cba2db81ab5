"""Remembering the power limit that the site has set on a built-in GPU.

A rack's power budget may depend on that limit, so a reset must return to it, and not to the
factory's higher one. The limit that a GPU has while no composition has it is the site's.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from rackweave.agent.host.discovery.cards import Card
from rackweave.common import durable


@dataclass(frozen=True)
class PowerCaps:
    root: Path

    def _file(self, gpu: Card) -> Path:
        # Under /run, since a reboot also resets the limit.
        return self.root / "run/rackweave-power-caps" / gpu.identity

    def save(self, gpu: Card) -> None:
        """Save the GPU's limit as it is handed out, unless one is still saved from before."""
        limits = [gpu.nvml.get(name) for name in ("power_limit_mw", "default_power_limit_mw")]
        if all(limits) and not self._file(gpu).exists():
            self._file(gpu).parent.mkdir(parents=True, exist_ok=True)
            with durable.replacing(self._file(gpu)) as file:
                file.write(b"%d" % min(filter(None, limits)))

    def forget(self, gpu: Card) -> None:
        """Drop the saved limit once the GPU is back at it, so that the site can change it."""
        self._file(gpu).unlink(missing_ok=True)

    def applied_to(self, gpu: Card) -> Card:
        """Return the GPU with the site's limit in place of the factory default."""
        if not self._file(gpu).exists():
            return gpu
        cap = int(self._file(gpu).read_text())
        return replace(gpu, nvml={**gpu.nvml, "default_power_limit_mw": cap})
