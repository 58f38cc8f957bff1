"""A day of waits of a minute."""
import time

for _ in range(1440):
    time.sleep(60)
