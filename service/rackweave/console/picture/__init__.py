"""A fabric as a picture: what is drawn and what is lit. `templates/picture.html` draws it."""

from rackweave.console.picture.drawing import Window
from rackweave.console.picture.taking import of_fabric, of_nodes

__all__ = ["Window", "of_fabric", "of_nodes"]
