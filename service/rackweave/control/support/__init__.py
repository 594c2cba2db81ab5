"""Support bundles, and the recorded exchanges with fabric managers that go into them."""
