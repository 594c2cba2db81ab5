"""From a rack file to steps: `goals` compares, `order` sequences, and `rehearsal` tries each."""
