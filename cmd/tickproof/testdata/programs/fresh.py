"""Is correct: a new file's time lies between two reads of the date, unless the date moved in between."""
import os
import tempfile
import time


def clocks():
    return time.time(), time.monotonic()


with tempfile.TemporaryDirectory() as directory:
    date_before, count_before = clocks()
    with open(os.path.join(directory, "new"), "w") as file:
        modified = os.fstat(file.fileno()).st_mtime
    date_after, count_after = clocks()
if abs(date_after - date_before - (count_after - count_before)) < 0.1:
    assert date_before - 0.5 <= modified <= date_after + 0.5, date_after - modified
