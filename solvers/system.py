"""What differs between operating systems, for the searches."""

import sys
import time

# How long this thread has run. Windows counts that in ticks of 15.6 ms, longer than a slice of a search.
running_time = time.perf_counter if sys.platform == "win32" else time.thread_time
