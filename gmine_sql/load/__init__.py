"""From users' files and frames to the stored baskets and taxonomy."""
