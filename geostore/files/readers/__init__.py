"""One module for each kind of input. Each gives a `Table`."""
