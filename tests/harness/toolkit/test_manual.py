import doctest
from pathlib import Path

import pytest


@pytest.mark.real_data
def test_the_examples_of_the_manual_give_what_it_shows():
    results = doctest.testfile(str(Path(__file__).parents[3] / "docs" / "toolkit.md"), module_relative=False)
    assert results.attempted and not results.failed
