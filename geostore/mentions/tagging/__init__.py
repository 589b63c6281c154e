"""Finding the spans of a text that name places: `proposals` lists what may, and `scoring` judges each."""

from geostore.mentions.tagging.tagger import Spans, tag

__all__ = ["Spans", "tag"]
