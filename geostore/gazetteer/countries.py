"""A country's ISO code in, its English name out. It imports little, for the commands."""

from babel import Locale


def country_name(code: str) -> str:
    """Unicode CLDR's, without its asides: "Myanmar" for "Myanmar (Burma)"."""
    return Locale("en").territories.get(code, code).replace("&", "and").partition(" (")[0].partition(" SAR ")[0]
