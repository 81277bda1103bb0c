"""Each task as the loader knows it: a `TASK` record that ties its readers to its engine."""
