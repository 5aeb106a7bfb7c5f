"""A page's rows leave out nothing that Chromium's own accessibility tree has."""

import pytest

from harness.ax_tree import differences
from harness.random_pages import random_page


@pytest.mark.parametrize("seed", range(4))
def test_generated_pages(api, show, seed):
    show(random_page(seed))
    lacking, compared = differences(api)
    assert not lacking and compared > 100
