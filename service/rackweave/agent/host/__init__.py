"""What the host really has, and making it safe to move. All of it goes through sysfs and procfs."""
