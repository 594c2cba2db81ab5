"""Every Python that a test starts runs this first.

Most live for seconds and do little but import, of which collecting garbage would be a quarter.
"""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
