"""What an operator watches: problems and counts."""
