"""The files that a user has given for each task, whether or not they can be scored yet."""
