import re
from contextlib import ExitStack

import pytest
from flask.testing import FlaskClient

from interp_scorer.storage.reader import open_reader
from interp_scorer.webapp.app import create_app
from interp_scorer.webapp.exporter import get_export_lock
from interp_scorer.webapp.service import ReviewService
from tests.fakes import load_fake_scorer


class ReviewClient(FlaskClient):
    """Identifies a response by its row index in scores.csv."""

    versions = ()
    examiner = "Wu"

    def post_form(self, row_index, form="mark", change_count=0, view="queue", **fields):
        data = {"seen": change_count, "examiner": self.examiner} | fields
        return self.post(f"/response/{self.versions[row_index]}/{form}?view={view}", data=data)

    def submit_mark(self, row_index, mark, view="queue", **fields):
        """Open the response's page, and submit its form with the hidden fields that it has."""
        page = self.get_response_page(row_index, f"view={view}")
        hidden_fields = re.findall(r'"hidden" name="(seen|overrule)" value="(\w+)"', page)
        return self.post_form(row_index, view=view, mark=mark, **dict(hidden_fields) | fields)

    def get_next_row(self, query=""):
        """Return the row that the key S opens in a list, or None."""
        match = re.search(r'data-key="s" href="/response/(\w+)', self.get(f"/?{query}").text)
        return match and self.versions.index(match[1])

    def get_response_page(self, row_index, query=""):
        return self.get(f"/response/{self.versions[row_index]}?{query}").text

    def list_rows(self, query=""):
        versions = re.findall(r'"who"><a href="/response/(\w+)', self.get(f"/?{query}").text)
        return list(map(self.versions.index, versions))


class ServiceStack(ExitStack):
    """The running services. Their exports are slow, so they are paused until `close`."""

    def __init__(self, run_directory):
        super().__init__()
        self.export_pause = ExitStack()
        self.export_pause.enter_context(get_export_lock(run_directory))

    def close(self):
        """Stop the services, which flushes their exports."""
        self.export_pause.close()
        super().close()


@pytest.fixture
def services(run_directory):
    stack = ServiceStack(run_directory)
    with stack.export_pause, stack:
        yield stack


@pytest.fixture
def versions(run_directory):
    with open_reader(run_directory) as reader:
        return [record.version for record in reader.get_records()]


@pytest.fixture
def start_app(run_directory, services, versions):
    """A function that starts an app, and returns a client that holds its token, `secret`."""

    def start_app(
        blind=False, input_directory=None, scorer_loader=load_fake_scorer, examiner="Wu", **options
    ):
        service = ReviewService(run_directory, input_directory, scorer_loader)
        app = create_app(services.enter_context(service), "secret", examiner, blind, **options)
        app.test_client_class = ReviewClient
        client = app.test_client()
        client.versions, client.examiner = versions, examiner
        client.get("/?token=secret")
        return client

    return start_app


@pytest.fixture
def client(start_app):
    return start_app()
