"""An HTTP client of `interp-score app`, on the loopback interface."""

from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

EXAMINER = "Wu"


class AppClient:
    """Opens the run in `run_directory`, and signs in. A path is relative to that exam's URL."""

    def __init__(self, app_url: str, run_directory: Path) -> None:
        self._opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
        self._opener.open(app_url).close()
        form = urlencode({"path": run_directory.resolve()}).encode()
        with self._opener.open(urljoin(app_url, "/open"), form) as response:
            self._exam_url = "/".join(response.url.split("/")[:5]) + "/"
        self.send_request("review/examiner", examiner=EXAMINER)

    def send_request(self, path: str, **form: object) -> str:
        """Return the body of the response. A `form` makes the request a POST."""
        body = urlencode(form).encode() or None
        with self._opener.open(urljoin(self._exam_url, path), body) as response:
            return str(response.read().decode(errors="replace"))
