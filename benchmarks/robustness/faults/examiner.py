"""An examiner who saves changes in the review app, over HTTP on the loopback interface."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from benchmarks.robustness.faults.process import TIMEOUT_SECONDS
from benchmarks.robustness.faults.remedies import FULL_DISK_PATTERN


class Change(NamedTuple):
    version: str  # of a response that has no other change
    field: str  # "mark" or "transcript"
    value: str


class PageError(Exception):
    """The app answered with an error page, whose text is the message."""


class Examiner:
    def __init__(self, url: str) -> None:
        self.saved_count = 0  # the changes that the app has shown as saved
        self.error_pages: list[str] = []
        self._url, self._cookie = urlsplit(url), ""

    def save_changes(self, changes: Sequence[Change], free_space: Callable[[], None]) -> bool:
        """Return whether all were saved. If the disk is full, make room and save again once."""
        try:
            self._send_request(f"/?{self._url.query}")
            for change in changes:
                try:
                    self._save_change(change)
                except PageError as error:
                    if not re.search(FULL_DISK_PATTERN, str(error)):
                        raise
                    free_space()
                    self._save_change(change)
                self.saved_count += 1
        except PageError, OSError, HTTPException:
            return False
        return True

    def _save_change(self, change: Change) -> None:
        path = f"/response/{change.version}"
        if 'name="seen" value="0"' in self._send_request(path):  # its history is empty
            form = {"examiner": "Li", "reason": "Checked", "seen": "0", change.field: change.value}
            self._send_request(f"{path}/{change.field}", form)

    def _send_request(self, path: str, form: Mapping[str, str] | None = None) -> str:
        headers = {"Cookie": self._cookie, "Content-Type": "application/x-www-form-urlencoded"}
        with closing(HTTPConnection(self._url.netloc, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request("POST" if form else "GET", path, urlencode(form or {}), headers)
            response = connection.getresponse()
            page = response.read().decode()
        self._cookie = self._cookie or response.getheader("Set-Cookie", "").partition(";")[0]
        if response.status >= HTTPStatus.BAD_REQUEST:
            text = re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
            self.error_pages.append(" ".join(html.unescape(text).split()))
            raise PageError(self.error_pages[-1])
        return page
