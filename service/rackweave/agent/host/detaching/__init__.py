"""Finding what uses a card, and removing the card from the host once nothing does."""
