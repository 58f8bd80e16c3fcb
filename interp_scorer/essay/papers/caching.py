"""Load each large resource once, however many threads ask for it."""

import threading
from collections.abc import Callable
from functools import cache, wraps


def cache_with_lock[**Parameters, Resource](
    load: Callable[Parameters, Resource],
) -> Callable[Parameters, Resource]:
    """Memoize `load`. Unlike with `functools.cache`, concurrent first calls do not each run it."""
    cached_load: Callable[..., Resource] = cache(load)
    lock = threading.Lock()

    @wraps(load)
    def load_once(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Resource:
        with lock:
            return cached_load(*args, **kwargs)

    return load_once
