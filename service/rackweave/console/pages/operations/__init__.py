"""What an operator keeps an eye on."""
