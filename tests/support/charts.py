"""Reading the charts in a page, as they are drawn."""

import html
import re
from xml.etree import ElementTree


class Chart:
    def __init__(self, markup):
        self.tree = ElementTree.fromstring(markup)
        self.title = self.tree.find("figcaption/strong").text
        self.subtitle = self.tree.find("figcaption/span").text
        self.plot = self.tree.find("div/svg")
        self.rows = [[cell.text or "" for cell in row] for row in self.tree.findall(".//tbody/tr")]
        self.origins = [span.text for span in self.tree.findall("ul[@class='chart-origins']//span")]
        self.names = [key.tail for key in self.tree.findall("ul[@class='chart-names']/li/svg")]

    def _of(self, basis):
        return [e for e in self.plot.iter() if f"is-{basis}" in e.get("class", "").split()]

    def lines(self, basis="measured"):
        """Each as its (x, y) places."""
        ways = (line.get("points") for e in self._of(basis) for line in e.findall("polyline"))
        return [[tuple(map(float, pair.split(","))) for pair in way.split()] for way in ways]

    def markers(self, basis="measured"):
        spots = (e for e in self._of(basis) if e.find("g/path[@class='chart-marker']") is not None)
        return [(float(spot.get("x").rstrip("%")), float(spot.get("y"))) for spot in spots]

    def bars(self, basis="measured"):
        """Their lengths."""
        found = (bar for e in self._of(basis) for bar in e.findall("rect"))
        return [float(bar.get("width").rstrip("%")) for bar in found]

    @property
    def is_logarithmic(self):
        return "logarithmic" in self.plot.get("aria-label")


def charts_in(page):
    return [Chart(markup) for markup in re.findall(r"<figure.*?</figure>", page, re.DOTALL)]


def text_of(page):
    body = page.partition("<body")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())
