"""Every file of a real profile, cut at every offset."""

import pytest

from stress.cutting import KINDS, cut, record_kind


@pytest.mark.parametrize("kind", KINDS)
def test_profile_cut_at_every_offset(build, kind, record_property):
    profile = record_kind(build, kind)
    size = sum(file.stat().st_size for file in profile.iterdir())
    cuts, refusals = cut(profile, stride=1)
    assert cuts == size
    record_property("cuts", cuts)
    record_property("cuts refused with a message", refusals)
