"""Commands for getting onto a composition's nodes."""
