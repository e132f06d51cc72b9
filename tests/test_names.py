"""One word stands for one thing throughout the source."""

import re
from collections import Counter

from support import ROOT


def test_no_two_classes_share_a_name():
    files = [path for folder in ("harness", "leaderboard", "metrics") for path in (ROOT / folder).rglob("*.py")]
    names = [
        name.lower() for path in files for name in re.findall(r"^class ([A-Z]\w+)", path.read_text(), re.MULTILINE)
    ]
    assert len(names) > 50
    assert [name for name, count in Counter(names).items() if count > 1] == []
