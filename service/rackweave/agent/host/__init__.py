"""Inspecting the host's devices through sysfs and procfs, and making them safe to detach."""
