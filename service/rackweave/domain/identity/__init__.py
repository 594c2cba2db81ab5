"""Who may do what: accounts, tokens and projects."""
