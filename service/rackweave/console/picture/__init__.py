"""The layout of a fabric's diagram, which `templates/picture.html` renders."""

from rackweave.console.picture.drawing import Viewport
from rackweave.console.picture.loading import of_fabric, of_nodes
