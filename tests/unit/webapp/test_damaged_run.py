import interp_scorer


def test_app_reports_damage_and_continues_after_recovery(client, run_directory):
    path = run_directory / "run.sqlite"
    path.write_bytes(b"")
    for response in (client.get("/"), client.post_form(0, mark="1")):
        assert response.status_code == 503
        assert "is empty" in response.text
        assert "recover" in response.text
    interp_scorer.recover(run_directory)
    assert client.post_form(0, mark="1").status_code < 400
