"""The published methods: a tree of cells with a classifier at each node, and the descent through it."""
