import time
from concurrent.futures import ThreadPoolExecutor

from interp_scorer.essay.papers.caching import cache_with_lock


def test_concurrent_first_calls_load_each_resource_once():
    loaded_names = []

    @cache_with_lock
    def load_resource(name):
        loaded_names.append(name)
        time.sleep(0.01)
        return name.upper()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(load_resource, "aaab")) == list("AAAB")
    assert sorted(loaded_names) == ["a", "b"]
