"""The rules that turn a check's readings into a verdict for each GPU. They use no database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from rackweave.domain.checks.checks import Verdict
from rackweave.domain.checks.readings import GpuRates, GpuReading, PeerReading

# NVIDIA's codes for uncorrectable memory errors, a failed row remapping, and a GPU off the bus.
# A program can cause many of the others, so they prove nothing about the hardware.
_HARDWARE_XIDS = frozenset([48, 64, 79, 94, 95, 140])
_CHIP_TOLERANCE, _LINK_TOLERANCE = 0.1, 0.25
_CHIP_RATES = {
    "matrix_tflops": ("multiplies matrices", "TFLOP/s"),
    "memory_gbytes_per_s": ("copies within its memory", "GB/s"),
}
_LINK_RATES = {
    "from_host_gbytes_per_s": ("copies from the host", "GB/s"),
    "to_host_gbytes_per_s": ("copies to the host", "GB/s"),
}


@dataclass
class Subject:
    """A GPU that is being judged. It has no `model` if we cannot tell which device it is."""

    name: str
    reading: GpuReading
    model: str | None = None
    switch: str | None = None
    history: Sequence[GpuRates] = ()
    history_on_this_host: Sequence[GpuRates] = ()
    elsewhere: Sequence[GpuRates] = ()
    """The latest rates of the site's other GPUs of its model."""
    findings: list[tuple[Verdict, str]] = field(default_factory=list)
    compared_with: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return worst([verdict for verdict, _ in self.findings])

    @property
    def is_comparable(self) -> bool:
        return not (self.reading.other_processes or self.reading.error)


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PASSED)


def judge(gpus: Sequence[Subject], links: Sequence[PeerReading], compare: bool) -> None:
    """Fill in each GPU's findings, worst first. Without `compare`, no rate counts as slow."""
    links = [link for link in links if max(link.source, link.target) < len(gpus)]
    for gpu in gpus:
        gpu.findings += _own_findings(gpu.reading)
        if compare and gpu.is_comparable:
            _compare_rates(gpu, [g for g in gpus if g is not gpu and g.is_comparable])
    for link in links:
        if link.corrupts:  # Either GPU could be the cause, or a switch between them.
            finding = f"sent data that reached {gpus[link.target].name} changed"
            gpus[link.source].findings.append((Verdict.INCONCLUSIVE, finding))
    if compare:
        _compare_peer_links(gpus, links)
    for gpu in gpus:
        gpu.findings.sort(key=lambda finding: -list(Verdict).index(finding[0]))


def _own_findings(reading: GpuReading) -> Iterator[tuple[Verdict, str]]:
    """Other projects see these on the device's page, so none has text from the reading."""
    if reading.wrong_products:
        yield Verdict.FAULTY, f"got {reading.wrong_products:,} matrix product(s) wrong"
    if reading.wrong_words:
        yield Verdict.FAULTY, f"read {reading.wrong_words:,} word(s) of its memory back wrong"
    if reading.uncorrected_ecc_errors:
        yield Verdict.FAULTY, f"has {reading.uncorrected_ecc_errors:,} uncorrected ECC error(s)"
    if reading.row_remapping_failed:
        yield Verdict.FAULTY, "could not remap a bad row of its memory"
    for xid in reading.xids or ():
        if xid in _HARDWARE_XIDS:
            yield Verdict.FAULTY, f"raised Xid {xid}, a hardware error"
        else:
            yield Verdict.PASSED, f"raised Xid {xid}, which need not be a fault of the GPU"
    if reading.host_link_corrupts:
        yield Verdict.INCONCLUSIVE, "changed data on its way from the host and back"
    if reading.error or not all(getattr(reading, name) for name in GpuRates.model_fields):
        yield Verdict.INCONCLUSIVE, "did not finish its tests"
    if reading.other_processes:
        yield Verdict.INCONCLUSIVE, "was busy with another process, so its rates were not compared"
    if reading.throttled_by:
        yield Verdict.SLOW, f"was throttled ({', '.join(reading.throttled_by).replace('_', ' ')})"
    if reading.corrected_ecc_errors:
        yield Verdict.PASSED, f"has {reading.corrected_ecc_errors:,} corrected ECC error(s)"


def _compare_rates(gpu: Subject, others: Sequence[Subject]) -> None:
    siblings = [other for other in others if other.model == gpu.model]
    chip_references = {
        "sibling(s) in this node": [sibling.reading for sibling in siblings],
        "GPU(s) of its model elsewhere": gpu.elsewhere,
        "earlier check(s) of its own": gpu.history,
    }
    # A link's rate depends on the host, and on the path to it.
    link_references = {
        "sibling(s) on its switch": [s.reading for s in siblings if s.switch == gpu.switch],
        "earlier check(s) on this host": gpu.history_on_this_host,
    }
    for rates, references, tolerance in (
        (_CHIP_RATES, chip_references, _CHIP_TOLERANCE),
        (_LINK_RATES, link_references, _LINK_TOLERANCE),
    ):
        gpu.compared_with += [f"{len(them)} {what}" for what, them in references.items() if them]
        for name, (doing, unit) in rates.items():
            rate = getattr(gpu.reading, name)
            for what, them in references.items():
                theirs = [value for each in them if (value := getattr(each, name))]
                if rate and (how := _shortfall(rate, theirs, tolerance, unit)):
                    gpu.findings.append((Verdict.SLOW, f"{doing} {how} of {len(theirs)} {what}"))
                    break


def _compare_peer_links(gpus: Sequence[Subject], links: Sequence[PeerReading]) -> None:
    def route(link: PeerReading) -> object:
        source, target = gpus[link.source], gpus[link.target]
        return source.model, target.model, link.nvlink or {source.switch, target.switch}

    links = [k for k in links if gpus[k.source].is_comparable and gpus[k.target].is_comparable]
    for link in links:
        alike = [k.gbytes_per_s for k in links if k is not link and route(k) == route(link)]
        if how := _shortfall(link.gbytes_per_s, alike, _LINK_TOLERANCE, "GB/s"):
            finding = f"copies to {gpus[link.target].name} {how} of {len(alike)} link(s) like it"
            gpus[link.source].findings.append((Verdict.SLOW, finding))


def _shortfall(rate: float, others: Sequence[float], tolerance: float, unit: str) -> str | None:
    if not others or rate >= (usual := median(others)) * (1 - tolerance):
        return None
    return f"at {rate:,.1f} {unit}, {1 - rate / usual:.0%} below the median ({usual:,.1f})"


def sharing_an_uplink(gpus: Sequence[Subject]) -> list[str]:
    """The names of the GPUs whose host link is much slower while the others copy too."""
    return [
        gpu.name
        for gpu in gpus
        if (alone := gpu.reading.from_host_gbytes_per_s)
        and (gpu.reading.together_gbytes_per_s or alone) < alone * (1 - _LINK_TOLERANCE)
    ]
