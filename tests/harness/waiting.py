import time

# Seconds that a test gives to what must happen. Only a failure uses them up, so they allow for a stalled machine.
PATIENCE = 45


def eventually(read, limit=PATIENCE):
    """The first true value that `read` gives. An AssertionError inside it counts as "not yet"."""
    deadline = time.monotonic() + limit
    while True:
        is_last = time.monotonic() > deadline
        try:
            value = read()
            assert value, f"still {value!r} after {limit} s"
            return value
        except AssertionError:
            if is_last:
                raise
        time.sleep(0.02)


def eventually_equal(read, expected, limit=PATIENCE):
    def matches():
        value = read()
        assert value == expected, f"{value!r} != {expected!r}"
        return True

    eventually(matches, limit)
