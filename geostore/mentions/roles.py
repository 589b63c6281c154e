"""What a span of words can be to its text. These are the columns of the tagger's probabilities."""

WORD = 0  # ordinary words, or the name of anything not listed here
NAME = 1  # a place's name, in any grammatical case
ADJECTIVE = 2  # made from a place's name: "Syrian", "Berliner"
PART = 3  # only a part of a place's name: "Lincoln" in "Lincoln Court"
PERSON = 4
ORGANISATION = 5
ROLES = 6
