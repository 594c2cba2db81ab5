"""A third party's driver, found by its entry point. It has no peer-to-peer and cannot erase."""

from typing import Literal

from pydantic import BaseModel

from rackweave import drivers


class Config(BaseModel):
    quirk: Literal["ignores", "crashes", "empty", "unreachable", "meddled"] | None = None


class PlainDriver(drivers.FabricDriver[Config]):
    config_model = Config

    def capabilities(self):
        return drivers.Capabilities()

    def observe(self):
        if self.config.quirk == "unreachable":
            raise drivers.FabricUnavailable("connection refused")
        if self.config.quirk == "empty":
            return drivers.Observation(switches=[], hosts=[], devices=[])
        attached = self.context.recall() | (
            {"nvme0": "port/1"} if self.config.quirk == "meddled" else {}
        )
        return drivers.Observation(
            switches=[],
            hosts=[drivers.ObservedHost(ref="port/1", name="node-a")],
            devices=[
                drivers.ObservedDevice(
                    ref=name,
                    name=name,
                    kind=drivers.DeviceKind(name[:-1]),
                    model="plain",
                    serial=f"{name}\0\0",
                    attached_to=attached.get(name),
                )
                for name in ("gpu0", "gpu1", "nvme0")
            ],
        )

    def apply(self, change):
        if self.config.quirk == "crashes":
            raise KeyError("password=hunter2")
        if self.config.quirk != "ignores":
            attached = self.context.recall() | dict.fromkeys(change.attach, change.host)
            self.context.remember({k: v for k, v in attached.items() if k not in change.detach})
