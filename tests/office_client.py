"""The exam office's app with fake models, and a client that presses its buttons."""

import io
import re
import shutil
from html import unescape

from flask.testing import FlaskClient

from interp_scorer.office.app import create_office_app
from interp_scorer.office.context import Office
from interp_scorer.office.jobs import JobRunner
from interp_scorer.office.reviews import ReviewRegistry
from interp_scorer.office.workspace import Workspace
from tests.fakes import create_fake_executor, load_fake_scorer
from tests.helpers import SAMPLE_ITEMS

TOKEN = "secret"
ANSWERS = {
    "Q1": "The new library opens in September and can hold 2000 readers.",
    "Q2": "Because of the dry weather, this year's apple harvest fell by 15 percent.",
}


class OfficeClient(FlaskClient):
    """A path that does not start with a slash is relative to `exam_url`."""

    office = None
    exam_url = ""

    def open(self, path, **options):
        if isinstance(path, str) and not path.startswith("/"):
            path = f"{self.exam_url}/{path}"
        return super().open(path, **options)

    def select_exam(self, path, /, **fields):
        """Submit a form that opens an exam, and return that exam."""
        self.exam_url = self.post(path, data=fields).location.rpartition("/")[0]
        return self.office.workspace.find_exam(self.exam_url.rpartition("/")[2])

    def read_text(self, path):
        return extract_text(self.get(path).text)

    def run_job(self, path, /, **fields):
        """Submit a form, wait for its job, and return the text of the resulting page."""
        response = self.post(path, data=fields)
        self.office.jobs.wait_for_jobs()
        return (
            self.read_text(response.location) if response.location else extract_text(response.text)
        )

    def get_job_url(self):
        return f"job/{self.office.jobs.get_job(self.exam_url.rpartition('/')[2]).id}"

    def save_rows(self, name, rows):
        revision = self.get(f"{name}/rows").json.get("revision")
        return self.post(f"{name}/rows", json={"revision": revision, "rows": rows})


def create_office(directory, executor_factory=create_fake_executor, allow_subprocess=False):
    reviews = ReviewRegistry(TOKEN, "Wu", load_fake_scorer)
    return Office(Workspace(directory), reviews, JobRunner(allow_subprocess), executor_factory)


def create_client(office):
    """Return a client that has the token, and prefers Chinese."""
    app = create_office_app(office, TOKEN)
    app.test_client_class = OfficeClient
    client = app.test_client()
    client.office, client.environ_base["HTTP_ACCEPT_LANGUAGE"] = office, "zh-CN,zh;q=0.9"
    client.get(f"/?token={TOKEN}")
    return client


def write_transcript_exam(directory, candidate_count=3):
    """Write `items.csv` and `responses.csv`, in which the last answer is empty."""
    directory.mkdir()
    shutil.copyfile(SAMPLE_ITEMS, directory / "items.csv")
    lines = [
        f'{number:03},{item},"{text}"'
        for number in range(1, candidate_count + 1)
        for item, text in ANSWERS.items()
    ]
    lines[-1] = f"{candidate_count:03},Q2,"
    path = directory / "responses.csv"
    path.write_text("\n".join(["candidate,item,transcript", *lines]), "utf-8")
    return path


def create_upload(text, name="表.csv", encoding="gbk"):
    return io.BytesIO(text.encode(encoding)), name


def extract_text(page):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page, flags=re.DOTALL))
