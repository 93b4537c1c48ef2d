"""With the plugin installed, run: python -m pytest examples/plugin"""

from pamkit.testing import check_model


def test_banded():
    check_model("banded", super_topics=3, sub_topics=4)
