"""Users' own jobs: a script and its folder, run on a composition."""
