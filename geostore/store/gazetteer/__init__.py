"""The packs that a store holds, and the index in which names are looked up."""
