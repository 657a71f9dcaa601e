import numpy as np
from hwdemog_example import forest, generation, holdout, run_lengths

from hwdemog import Page, testing


def test_the_plugins_conform():
    testing.check_feature(run_lengths)
    testing.check_classifier(forest)
    testing.check_protocol(holdout)
    testing.check_target(generation, [({"age": "61+"}, "old"), ({"age": "25-40"}, None)])


def test_a_bar_has_runs_of_its_width_and_its_height():
    blocks = run_lengths(Page.from_ink(np.pad(np.ones((3, 9), bool), 2)))
    assert blocks["runs_across"][9 - 1] == blocks["runs_down"][3 - 1] == 1
