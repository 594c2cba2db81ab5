site_name: Rackweave
site_dir: service/rackweave/console/manual_pages
# Plain .html files need no redirects, so they work under any path and straight from a folder.
use_directory_urls: false
exclude_docs: |
  *.py
  *.map
  __pycache__/
  assets/javascripts/lunr/
validation:
  anchors: warn
theme:
  name: material
  font: false  # The fonts would come from the internet.
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra:
  generator: false
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
