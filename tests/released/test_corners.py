"""The corner programs are proved, refuted or refused as they were."""

import pytest
from support import DATA, sample

from released import corners, record

CORNERS = corners.read(DATA / "styles/corners.txt")


@pytest.mark.parametrize("name", sample(list(record.lines("corners")), 8))
def test_a_corner_program_gets_its_recorded_result(name):
    record.compare("corners", name, record.of_proof(corners.prove(*CORNERS[name])))
