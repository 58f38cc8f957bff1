"""Types at a terminal of its own, and fails if it waits an hour for what comes back."""
import os, select
master, slave = os.openpty()
for _ in range(3000):
    os.write(master, b"\n")
    for end in master, slave:  # the echo, and the line
        assert select.select([end], [], [], 3600)[0], "timed out"
        os.read(end, 4096)
select.select([master], [], [], 86400)
