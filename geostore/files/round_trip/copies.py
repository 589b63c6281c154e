"""Whether a point that was read is one that geostore wrote. `geostore.is_copy` is the same rule in SQL."""

LatLon = tuple[float, float]

_SAME_DEGREES = 2e-5  # about 2 m, which a change of CRS and back stays within


def is_copy(read: LatLon | None, written: LatLon | None, fewest_decimals: int = 3) -> bool:
    """Each coordinate may have been rounded by itself, as `%g` does, to `fewest_decimals` or more."""
    if read is None or written is None:
        return False
    return _is_rounding(read[0], written[0], fewest_decimals) and _is_rounding(read[1], written[1], fewest_decimals)


def _is_rounding(read: float, written: float, fewest_decimals: int) -> bool:
    apart = abs(read - written)
    if apart <= _SAME_DEGREES:
        return True
    decimals = next((count for count in range(fewest_decimals, 5) if round(read, count) == read), 5)
    is_cut_short = decimals >= 3 and abs(read) < abs(written) and apart < 10**-decimals
    return is_cut_short or apart <= 0.5 * 10**-decimals + 1e-6
