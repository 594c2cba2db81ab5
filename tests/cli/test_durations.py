import pytest
from hypothesis import given
from hypothesis import strategies as st

from rackweave.domain.common import durations


@pytest.mark.parametrize("text", ["90m", "1.5h", "1h30m", " 1 Hour 30 mins ", "5400s"])
def test_a_length_of_time_can_be_written_in_many_ways(text):
    assert durations.parse(text) == 5400


@pytest.mark.parametrize("text", ["90", "1:30", "2 months", "-1h", "", "1,5h"])
def test_one_that_is_in_doubt_is_refused(text):
    with pytest.raises(ValueError, match="write 90m"):
        durations.parse(text)


@given(st.integers(0, 10**9))
def test_what_is_spelled_reads_back(seconds):
    assert durations.parse(durations.humanize(seconds)) == seconds
