"""The number of the models' format. Stored models of another number are trained again by the workers."""

# Raise it with any change to a model's parts, its features or the tokeniser. tests/upgrade/test_format.py notices them.
FORMAT_VERSION = 2
