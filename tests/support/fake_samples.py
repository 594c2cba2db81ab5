"""pynvml's sample buffers for a `FakeHost`. Like an H200's, each holds 71 samples, 0.2 s apart."""

from collections import defaultdict, deque
from types import SimpleNamespace

import pynvml

PERIOD_MICROSECONDS = 200_000


class FakeSamples:
    NVMLError = pynvml.NVMLError
    NVML_GPU_UTILIZATION_SAMPLES = pynvml.NVML_GPU_UTILIZATION_SAMPLES
    NVML_ENC_UTILIZATION_SAMPLES = pynvml.NVML_ENC_UTILIZATION_SAMPLES
    NVML_DEC_UTILIZATION_SAMPLES = pynvml.NVML_DEC_UTILIZATION_SAMPLES

    def __init__(self, host):
        self._host = host
        self._buffers = defaultdict(lambda: deque(maxlen=71))
        self.clock = 10**15
        self.load, self.decoding = {}, {}
        """Percentages, by the GPU's name."""
        self.seconds_between_reads = 0.2
        self.reads = 0

    def elapse(self, seconds, **load):
        for _ in range(round(seconds * 1e6 / PERIOD_MICROSECONDS)):
            self.clock += PERIOD_MICROSECONDS
            for name, card in list(self._host.places.items()):
                for kind, percents in (
                    (self.NVML_GPU_UTILIZATION_SAMPLES, self.load | load),
                    (self.NVML_DEC_UTILIZATION_SAMPLES, self.decoding),
                ):
                    value = SimpleNamespace(uiVal=percents.get(name, 0))
                    sample = SimpleNamespace(timeStamp=self.clock, sampleValue=value)
                    self._buffers[card.name, kind].append(sample)

    def nvmlInit(self):
        self.reads += 1
        self.elapse(self.seconds_between_reads)

    def nvmlDeviceGetHandleByPciBusId(self, address):
        return address

    def nvmlDeviceGetSamples(self, address, kind, since):
        found = [sample for sample in self._buffers[address, kind] if sample.timeStamp > since]
        if not found:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_FOUND)
        return pynvml.NVML_VALUE_TYPE_UNSIGNED_INT, found
