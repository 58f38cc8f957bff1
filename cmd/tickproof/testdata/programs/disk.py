"""Syncs a file by io_submit, as a database does, and fails if that takes an hour."""
import ctypes, os, select, struct, time
IO_SETUP, IO_GETEVENTS, IO_SUBMIT, FSYNC, TELLS_EVENTFD = 206, 208, 209, 2, 1
def call(*args):
    assert ctypes.CDLL(None).syscall(*args) >= 0
file, done, ring = os.open("file", os.O_CREAT | os.O_WRONLY), os.eventfd(0), ctypes.c_ulong()
call(IO_SETUP, 1, ctypes.byref(ring))
request = ctypes.c_char_p(struct.pack("16xH2xI32xII", FSYNC, file, TELLS_EVENTFD, done))
for _ in range(150):  # more than the ring has room for
    os.write(file, b"x")
    call(IO_SUBMIT, ring, 1, ctypes.byref(request))
    assert select.select([done], [], [], 3600)[0], "timed out"
    os.eventfd_read(done)
    call(IO_GETEVENTS, ring, 1, 1, ctypes.create_string_buffer(32), None)
time.sleep(86400)
