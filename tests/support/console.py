"""The console as a browser without scripts would use it."""

import html
import re
from html.parser import HTMLParser

import httpx

MARKUP = """<img src=x onerror="alert(1)">'&"""


class Page(HTMLParser):
    """`text` is what a person would read, with single spaces. `tags` is each tag's attributes."""

    def __init__(self, reply):
        super().__init__()
        self.reply, self.status, self.path = reply, reply.status_code, reply.url.path
        self.tags, self._pieces, self._textarea = [], [], None
        if reply.headers.get("content-type", "").startswith("text/html"):
            self.feed(reply.text)
        self.text = " ".join(" ".join(self._pieces).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append({"tag": tag, **dict(attrs)})
        self._textarea = self.tags[-1] if tag == "textarea" else None

    def handle_data(self, data):
        self._pieces.append(data)
        if self._textarea is not None:
            self._textarea["value"] = data

    def handle_endtag(self, tag):
        self._textarea = None

    def having(self, *classes):
        return [tag for tag in self.tags if set(classes) <= set(tag.get("class", "").split())]

    @property
    def alert(self):
        found = re.search(r'role="alert">([^<]*)', self.reply.text)
        return found and html.unescape(found[1])

    @property
    def hidden(self):
        """The fields that its forms would send unseen."""
        return {tag["name"]: tag["value"] for tag in self.tags if tag.get("type") == "hidden"}

    @property
    def filled(self):
        """All that its forms would send if nobody touched them."""
        fields, menu = {}, None
        for tag in self.tags:
            if tag["tag"] == "input" and (tag.get("type") != "checkbox" or "checked" in tag):
                fields[tag["name"]] = tag.get("value", "on")
            elif tag["tag"] == "textarea":
                fields[tag["name"]] = tag.get("value", "").replace("\n", "\r\n")
            elif tag["tag"] == "select":
                menu = tag["name"]
            elif tag["tag"] == "option" and (menu not in fields or "selected" in tag):
                fields[menu] = tag["value"]
        return fields


class Browser:
    """Signed in with this `Api`'s token. It follows redirects, and checks every page it gets."""

    def __init__(self, api):
        self.http = httpx.Client(
            base_url=api.url, follow_redirects=True, timeout=60, verify=False, trust_env=False
        )
        self.first = self._checked(self.http.post("/sign-in", data={"token": api.token or ""}))
        self.csrf = self.first.hidden.get("csrf")

    def try_open(self, path, /, **query):
        return self._checked(self.http.get(path, params=query or None))

    def try_submit(self, path, /, **fields):
        return self._checked(self.http.post(path, data={"csrf": self.csrf, **fields}))

    def try_upload(self, path, content, /, **query):
        headers = {"X-CSRF-Token": self.http.headers.get("X-CSRF-Token", self.csrf)}
        return self._checked(self.http.post(path, content=content, params=query, headers=headers))

    def open(self, path, /, **query):
        page = self.try_open(path, **query)
        assert (page.status, page.path == "/sign-in") == (200, False), page.text
        return page

    def submit(self, path, /, **fields):
        page = self.try_submit(path, **fields)
        assert (page.status, page.path == "/sign-in") == (200, False), page.text
        return page

    def _checked(self, reply):
        page = Page(reply)
        assert page.status < 500 or page.status == 503, page.text
        static = f"{self.http.base_url.path.rstrip('/')}/static/"
        for tag in page.tags:  # A browser would refuse these, and so `MARKUP` shows up too.
            assert not [name for name in tag if name == "style" or name.startswith("on")], tag
            assert tag["tag"] != "script" or tag["src"].startswith(static), tag
        return page
