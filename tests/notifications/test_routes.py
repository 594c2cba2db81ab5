"""Setting up routes, sending a test, and keeping their secrets."""

import gzip
import io
import json
import logging

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from tests.support import receivers
from tests.support.api import blamed, refused
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.notifications import add_route, drained, take_away, try_route
from tests.support.receivers import SENDER, SLACK_PATH

SECRET = "whsec_" + "c2lnbmluZy1zZWNyZXQt" * 2


def send_test(api, route, **spec):
    return api.post(f"notification-routes/{route}/test", spec)


@on_sqlite
def test_mail_needs_a_trusted_certificate_and_the_right_password(api, tmp_path, monkeypatch):
    context, ca = receivers.certificate(tmp_path)
    with receivers.mailbox(starttls=context, login=("rw", "p@ss/w%41rd")) as box:
        url = f"smtp://rw:%s@127.0.0.1:{box.port}?from={SENDER}"
        add_route(api, "mail", "email", url % "wrong")

        untrusted = send_test(api, "mail", to="ada@example.org")
        monkeypatch.setenv("SSL_CERT_FILE", ca)
        unknown = send_test(api, "mail", to="ada@example.org")
        shown = api.get("notification-routes/mail")
        api.call("PATCH", "notification-routes/mail", {"url": url % "p%40ss%2Fw%2541rd"})
        good = send_test(api, "mail", to="o'neil+gpu@example.org")

    assert "certificate is not trusted" in untrusted["error"]
    assert unknown == {"delivered": False, "error": shown["error"]}
    assert (shown["state"], "refused the user and password" in shown["error"]) == ("failing", True)
    assert good == {"delivered": True, "error": None}
    assert api.get("notification-routes/mail")["state"] == "ok"
    (mail,) = box.mails
    assert mail.to == ["o'neil+gpu@example.org"]
    assert mail.headers["From"] == f"Rackweave <{SENDER}>"


@on_sqlite
def test_mail_is_unencrypted_only_if_the_url_says_so(api, mailbox, tmp_path, monkeypatch):
    context, ca = receivers.certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", ca)
    add_route(api, "plain", "email", mailbox.url.replace("+insecure", ""))

    with receivers.mailbox(tls=context) as box:
        add_route(api, "tls", "email", box.url.replace("+insecure", "s"))
        assert send_test(api, "tls", to="ada@example.org")["delivered"]

    without_tls = send_test(api, "plain", to="ada@example.org")["error"]
    assert "STARTTLS" in without_tls
    assert "smtp+insecure://" in without_tls
    assert (len(box.mails), mailbox.mails) == (1, [])
    assert blamed(api.attempt("POST", "notification-routes/plain/test")) == ["to"]


@on_sqlite
def test_a_webhook_is_signed_with_its_own_secret_which_can_be_replaced(api, receiver):
    first = add_route(api, "hook", "webhook", f"{receiver.url}/in?key=1")["secret"]

    send_test(api, "hook")
    api.call("PATCH", "notification-routes/hook", {"secret": SECRET})
    send_test(api, "hook")

    old, new = receiver.posts
    assert Webhook(first).verify(old.body, old.headers)["type"] == "test"
    link = Webhook(SECRET).verify(new.body, new.headers)["data"]["link"]
    assert (new.path, link) == ("/in?key=1", "https://rw.example.org/notifications/hook")
    with pytest.raises(WebhookVerificationError):
        Webhook(first).verify(new.body, new.headers)


@on_sqlite
@pytest.mark.parametrize("kind", ["slack", "webhook"])
def test_https_trusts_the_hosts_certificates_and_follows_no_redirect(
    api, kind, tmp_path, monkeypatch
):
    context, ca = receivers.certificate(tmp_path)
    with receivers.receiver(context) as server:
        add_route(api, "out", kind, server.url + SLACK_PATH)

        assert "certificate is not trusted" in send_test(api, "out")["error"]
        monkeypatch.setenv("SSL_CERT_FILE", ca)
        assert send_test(api, "out")["delivered"]
        server.status = 307
        assert "307" in send_test(api, "out")["error"]

    assert [post.path for post in server.posts] == [SLACK_PATH] * 2


@on_sqlite
@pytest.mark.parametrize("kind", ["slack", "webhook"])
def test_https_goes_through_the_outbound_proxy(api, kind, monkeypatch):
    with receivers.receiver() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        add_route(api, "out", kind, f"https://hooks.invalid{SLACK_PATH}")
        error = send_test(api, "out")["error"]

    assert [post.path for post in proxy.posts] == ["hooks.invalid:443"]
    assert ("403" in error, "slacksecret" in error) == (True, False)


@on_sqlite
def test_only_the_documented_urls_are_taken_and_none_is_quoted_back(api):
    for kind, url in [
        ("email", f"mailto://hunter2@mail.invalid?from={SENDER}"),
        ("email", f"smtp://mail.invalid?from={SENDER}&bcc=hunter2@example.org"),
        ("email", f"smtp://mail.invalid?from={SENDER}%0ABcc:hunter2@example.org"),
        ("email", f"smtp://mail.invalid/hunter2@example.org?from={SENDER}"),
        ("email", f"smtp+insecure://rw:hunter2@mail.invalid?from={SENDER}"),
        ("email", f"smtp://rw:hunter2/x@mail.invalid?from={SENDER}"),
        ("email", "smtp://rw:hunter2@mail.invalid"),
        ("slack", "slack://T/B/hunter2"),
        ("slack", "http://slack.invalid/services/T/B/hunter2"),
        ("slack", "https://slack.invalid/services/T/B/hunter2?template=x"),
        ("webhook", "ftp://hooks.invalid/hunter2"),
        ("webhook", "https://hooks.invalid/hunter2\r\nX: 1"),
        ("webhook", "https://[hunter2"),
        ("webhook", "env:hunter2 x"),
        ("webhook", "env:NOT_ALLOWED"),
    ]:
        reply = try_route(api, "out", kind, url, enabled=False)
        assert (blamed(reply), "hunter2" in reply.text) == (["url"], False), url

    hook, mail = "https://hooks.invalid", f"smtp://mail.invalid?from={SENDER}"
    assert blamed(try_route(api, "out", "webhook", hook, secret="short")) == ["secret"]
    assert blamed(try_route(api, "out", "email", mail, secret=SECRET)) == ["secret"]
    assert blamed(try_route(api, "out", "email", mail, project="default")) == ["project"]
    assert api.items("notification-routes") == []


@on_sqlite
def test_no_secret_reaches_a_reply_a_page_a_log_or_a_backup(
    serve, database_url, mailbox, receiver, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG, "rackweave")
    api, receiver.status = serve(), 404
    smtp = f"smtp://rw:hunter2@127.0.0.1:{mailbox.port}?from={SENDER}"
    said = [add_route(api, "mail", "email", smtp), send_test(api, "mail", to=SENDER)]
    said += [add_route(api, "slack", "slack", receiver.url + SLACK_PATH), send_test(api, "slack")]
    body = {"name": "hook", "type": "webhook", "url": receiver.url + SLACK_PATH}
    first, again = (
        api.attempt("POST", "notification-routes", body, {"Idempotency-Key": "once"}).json()
        for _ in range(2)
    )
    said += [again, send_test(api, "hook")]
    said += [api.items(kind) for kind in ("notification-routes", "events", "attention")]
    page = Browser(api).try_submit("/notifications/new", name="mail", type="email", url=smtp)
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "site.gz")
    backup = gzip.decompress((tmp_path / "site.gz").read_bytes()).decode()

    assert (page.status, again["id"]) == (409, first["id"])
    assert [route["state"] for route in said[-3]] == ["failing"] * 3
    assert "notification_routes" in backup
    everything = json.dumps(said) + page.reply.text + caplog.text + backup
    for secret in ("hunter2", "slacksecret", first["secret"]):
        assert secret not in everything
    assert (tmp_path / "data/secret-key").stat().st_mode & 0o077 == 0
    (tmp_path / "data/secret-key").unlink()
    assert "lacks the key" in send_test(api, "hook")["error"]


@on_postgresql
def test_servers_that_share_no_key_take_only_references_and_urls_with_no_secret(
    serve, mailbox, receiver, tmp_path
):
    api = serve(secret_dirs=[tmp_path])
    (tmp_path / "url").write_text(receiver.url + SLACK_PATH + "\n")

    problem = refused(
        try_route(api, "a", "slack", receiver.url + SLACK_PATH), 422, "invalid_request"
    )
    add_route(api, "mail", "email", mailbox.url)
    slack = add_route(api, "slack", "slack", f"file:{tmp_path}/url")
    (tmp_path / "url").write_text(receiver.url + "/services/T/B/rotated")

    assert "RACKWEAVE_SECRET_KEY" in problem["detail"]
    assert slack["url_reference"] == f"file:{tmp_path}/url"
    assert send_test(api, "slack")["delivered"]
    assert [post.path for post in receiver.posts] == ["/services/T/B/rotated"]


@on_sqlite
def test_the_cli_manages_routes_and_mail(ada, pod, receiver, monkeypatch, capsys):
    cli = connected(pod, monkeypatch, capsys)
    monkeypatch.setattr("sys.stdin", io.StringIO(receiver.url + "\n"))

    secret = cli("notify add hook --type webhook --project lab --url -").out.strip()
    assert cli("notify test hook").out == "the test was delivered\n"
    Webhook(secret).verify(receiver.posts[0].body, receiver.posts[0].headers)
    receiver.status = 500
    assert "status 500" in cli("notify test hook", expect=1).err
    assert cli("notify list").rows[2][:5] == ["hook", "webhook", "project", "lab", "failing"]
    assert ["muted", "released"] in cli("notify set hook --mute released").rows
    assert ["ready", "off"] in [r[:2] for r in cli("mail --user ada@example.org --mute ready").rows]
    take_away(pod, ada)
    drained(pod, "hook")
    assert "the route mutes this kind" in cli("notify log hook").out
    cli("notify remove hook")
    assert [route["name"] for route in cli("notify list --json").json] == ["mail"]


@on_sqlite
def test_the_console_manages_routes_and_mail(ada, pod, receiver):
    browser, own = Browser(pod), Browser(ada)

    added = browser.submit("/notifications/new", name="hook", type="webhook", url=receiver.url)
    assert "The test was delivered." in browser.submit("/notifications/hook/test").text
    Webhook(added.filled["secret"]).verify(receiver.posts[0].body, receiver.posts[0].headers)
    form = browser.open("/notifications/hook").filled
    del form["send_attention"]
    again = browser.try_submit("/notifications/hook", **form | {"url": "nonsense"})
    assert again.alert.startswith("New URL: ")
    assert again.filled == form
    browser.submit("/notifications/hook", **form)
    assert browser.try_submit("/notifications/hook", **form).status == 412
    route = pod.get("notification-routes/hook")
    assert (route["muted"], route["enabled"]) == (["attention"], True)
    assert "hook" not in browser.submit("/notifications/hook/remove").text.split()

    form = own.open("/people/me/mail").filled
    del form["send_run_ended"]
    assert "Saved." in own.submit("/people/me/mail", **form).text
    assert ada.get("users/me/mail")["muted"] == ["run_ended"]
