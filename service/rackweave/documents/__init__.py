"""Reading YAML and JSON files as people save them, with errors that give file and line."""

from rackweave.documents.document import Document, Upload, load
from rackweave.documents.syntax import LARGEST_FILE, to_yaml
