"""Asking for help in the wrong way. course/test_exercises.py has the hints themselves."""

import pytest

import lifeteach as lt
from lifeteach_tools.prover.proof import MiswrittenCall


@pytest.mark.parametrize("ask", ["hint", "solution"])
@pytest.mark.parametrize("exercise, meant", [(1, "1A"), (None, "1A"), ("new_bord", "new_board")])
def test_a_slip_gets_a_name_that_works_and_no_traceback(ask, exercise, meant):
    with pytest.raises(MiswrittenCall) as raised:
        getattr(lt, ask)(exercise)
    (shown,) = raised.value._render_traceback_()
    assert meant in shown
