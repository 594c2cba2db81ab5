"""The queue's promises, on traces of jobs that are replayed through the real planner."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import replay
from rackweave.placement.queue.booking import UNKNOWN


@st.composite
def traces(draw, lease):
    shapes = st.tuples(st.sampled_from([1, 2, 4, 8, 12, 16, 16]), st.integers(1, 50))
    drawn = draw(st.lists(shapes, min_size=12, max_size=24))
    return [
        replay.Job(n / 4, gpus, runs, draw(lease(runs))) for n, (gpus, runs) in enumerate(drawn)
    ]


def starts(jobs):
    return {job: start for job, start, _ in replay.replay(replay.Rack(), jobs)}


@pytest.mark.system
@settings(max_examples=20)
@given(st.one_of(traces(st.just), traces(lambda runs: st.just(UNKNOWN))))
def test_a_job_starts_no_later_than_if_nothing_had_come_after_it(jobs):
    together = starts(jobs)

    for count, job in enumerate(jobs, start=1):
        assert together[job] <= starts(jobs[:count])[job]


def test_an_endless_stream_of_small_jobs_does_not_starve_a_large_one():
    small = [replay.Job(n / 3, 2, runs=10, lease=20) for n in range(200)]
    large = replay.Job(20.1, 16, runs=10, lease=20)

    assert large.arrives < starts(sorted([*small, large], key=lambda job: job.arrives))[large] < 30
