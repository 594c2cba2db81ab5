"""The throughput estimator: one GPU's rate and a layout go in, the time of a step comes out.

`docs/estimates.md` describes the model, and `benchmarks/estimator.py` calibrates it.
"""

from rackweave.placement.estimator.calibration import FITTED, Calibration
from rackweave.placement.estimator.layout import complete
from rackweave.placement.estimator.step import estimate

__all__ = ["FITTED", "Calibration", "complete", "estimate"]
