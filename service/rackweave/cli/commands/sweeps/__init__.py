"""The commands of the group `sweep`."""
