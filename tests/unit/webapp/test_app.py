import pytest


def test_requests_without_the_token_are_forbidden(client, versions):
    anonymous_client = client.application.test_client()
    anonymous_client.versions = versions
    for path in ("/", "/?token=é", f"/audio/{versions[0]}", "/report", "/static/keys.js"):
        assert anonymous_client.get(path).status_code == 403
    assert anonymous_client.post_form(0, mark=1).status_code == 403
    assert not client.list_rows("view=marked")


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://localhost:9"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_cross_origin_posts_are_forbidden(client, versions, headers):
    form = {"seen": 0, "examiner": "Wu", "mark": 1}
    response = client.post(f"/response/{versions[0]}/mark", data=form, headers=headers)
    assert response.status_code == 403
    assert not client.list_rows("view=marked")


def test_untrusted_host_is_rejected(client):
    assert client.get("/?token=secret", headers={"Host": "exam.invalid"}).status_code == 400


def test_token_cookie_is_http_only_and_same_site(client):
    cookie = client.get("/?token=secret").headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Strict"} <= set(cookie.split("; "))


def test_pages_and_errors_have_a_content_security_policy(client):
    for path in ("/", "/unknown"):
        policy = client.get(path).headers["Content-Security-Policy"]
        assert {"default-src 'none'", "script-src 'self'"} <= set(policy.split("; "))
