"""Estimates a training job's speed from one GPU's rate and the layout of the hardware.

`docs/guides/estimates.md` describes the model, and `benchmarks/estimator.py` calibrates it.
"""

from rackweave.placement.estimator.calibration import FITTED, Calibration
from rackweave.placement.estimator.layout import complete
from rackweave.placement.estimator.step import estimate

__all__ = ["FITTED", "Calibration", "complete", "estimate"]
