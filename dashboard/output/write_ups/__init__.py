"""Each task's `WriteUp`, and the sentences that they share."""
