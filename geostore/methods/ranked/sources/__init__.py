"""The sources of evidence. A file here that holds a subclass of `Source` adds one, with no other edit."""
