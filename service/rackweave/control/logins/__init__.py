"""Who may log in to a composition's nodes, and telling the hosts' agents so."""
