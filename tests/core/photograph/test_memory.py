"""What a process still holds after a very large photograph."""

import sys

from PIL import Image

from tests.support import run

KEPT_MEGABYTES = """
import sys, psutil
from concurrent.futures import ThreadPoolExecutor
from bonemark import Classifier

classifier, process, thread = Classifier(), psutil.Process(), ThreadPoolExecutor(1)
before = process.memory_info().rss
result = thread.submit(classifier.classify, sys.argv[1]).result()
print((process.memory_info().rss - before) / 1e6)
"""


def test_a_very_large_photographs_memory_is_given_back(tmp_path):
    Image.new("RGB", (9000, 7000), "grey").save(path := tmp_path / "large.bmp")
    assert float(run("-c", KEPT_MEGABYTES, path, command=[sys.executable]).stdout) < 100
