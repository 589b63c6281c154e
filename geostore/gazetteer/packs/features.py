"""GeoNames' feature codes, populations and counts of names in; each place's type, extent and prominence out.

The dump gives no sizes, so an extent is the usual radius for the code. Prominence is on the scale of a town's log
population. The smallest built-in town has about 2.4, and a pack's place stays below that unless people live there
or it has names in many languages.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from geostore.gazetteer.building.towns import town_extent_km
from geostore.gazetteer.records import TYPES, UNCOUNTED_PEOPLE

# The type, the extent in km, the prominence, and the codes. A class alone stands for its other codes.
_FEATURES = (
    ("town", 1.0, 2.3, "P"),
    ("town", 1.5, 3.0, "P.PPLA P.PPLA2 P.PPLA3 P.PPLA4 P.PPLA5 P.PPLC P.PPLG"),
    ("town", 1.0, 1.7, "P.PPLH P.PPLQ P.PPLW P.PPLCH"),
    ("neighbourhood", 1.0, 2.2, "P.PPLX"),
    ("continent", 3000, 2.3, "L.CONT"),
    ("country", 300, 2.3, "A.PCL A.PCLI A.PCLD A.PCLF A.PCLIX A.PCLS"),
    ("region", 80, 2.3, "A.ADM1"),
    ("county", 20, 2.3, "A.ADM2"),
    ("area", 6, 2.0, "A L.AREA"),
    ("area", 3, 1.8, "A.ADM4 A.ADM5 A.ADM4H A.ADM5H"),
    ("area", 20, 1.6, "A.ADM2H"),
    ("area", 80, 2.2, "A.ADM1H A.PCLH A.TERR L.RGN L.RGNE L.RGNH L.RGNL T.PLAT T.UPLD"),
    ("area", 15, 2.0, "T.PEN T.DLTA T.PLN L.RESV L.TRB L.BSND"),
    ("area", 3, 1.7, "V T.VAL T.CNYN T.GRGE T.PLDR H.SWMP H.MRSH H.WTLD H.GLCR L.MILB L.OILF"),
    ("sea", 3000, 2.3, "H.OCN"),
    ("sea", 200, 2.3, "H.SEA"),
    ("sea", 30, 2.1, "H.GULF H.STRT H.SD"),
    ("sea", 3, 1.9, "H.BAY H.BGHT H.FJD H.CHN H.CHNM H.ESTY H.INLT H.COVE H.HBR H.RF H.SHOL H.BNK"),
    ("sea", 20, 1.3, "U"),
    ("lake", 1.5, 2.0, "H.LK H.LKS H.LKN H.LKC H.LKI H.LKO H.LGN H.RSV"),
    ("lake", 0.3, 1.3, "H.PND H.PNDS H.POOL H.RSVT"),
    ("river", 10, 1.8, "H.STM H.STMS H.STMA H.STMC H.STMD H.STMX H.CNL H.WAD"),
    ("river", 4, 1.4, "H.STMI H.STMB H.STMH H.STMM H.CNLD H.CNLI H.DTCH H.RVN H.CRKT"),
    ("mountain", 2, 2.1, "T.MT T.PK T.PKS T.PASS"),
    ("mountain", 4, 2.3, "T.VLC"),
    ("mountain", 1, 1.6, "T.HLL T.BUTE T.MESA T.RDGE T.SPUR T.GAP"),
    ("range", 20, 2.2, "T.MTS"),
    ("range", 5, 1.8, "T.HLLS"),
    ("island", 2, 2.1, "T.ISL T.ISLT T.ISLX T.ISLM T.ISLF"),
    ("island", 0.3, 1.6, "T.ISLET"),
    ("island", 15, 2.2, "T.ISLS T.ATOL"),
    ("desert", 80, 2.2, "T.DSRT T.ERG T.HMDA"),
    ("park", 2, 2.0, "L.PRK L.AMUS"),
    ("park", 6, 2.0, "L.RES L.RESN L.RESF L.RESW L.RESH"),
    ("road", 3, 1.3, "R"),
    ("road", 0.5, 1.5, "R.ST S.SQR S.BDG"),
    ("building", 0.2, 1.5, "S"),
    ("building", 0.2, 1.0, "S.HTL S.REST S.BUSTP S.ATM S.PO S.TOWR S.HSE S.RET"),
    ("building", 0.3, 2.0, "S.UNIV S.STDM S.MUS S.CSTL S.PAL S.MNMT S.HSP S.RSTN S.DAM S.MSTY"),
    ("site", 2, 2.3, "S.AIRP S.AIRB L.PRT"),
    ("site", 1, 1.9, "L.LCTY S.ANS S.HSTS S.RUIN S.CAVE S.AIRF T.CAPE T.BCH H.FLLS"),
    ("site", 1, 1.4, "H L T S.FRM S.FRMS S.RNCH S.EST S.HMSD S.MN S.CMP"),
)
_UNKNOWN = ("site", 1.0, 2.0)
_BY_CODE = {code: row for *row, codes in _FEATURES for code in codes.split()}

_SETTLED = [TYPES.index(name) for name in ("town", "neighbourhood")]
_AREA_DISCOUNT = 1.0  # people say the town's name more often than that of the district around it
_WORTH_OF_NAMES = 1.2  # for ten times as many other names


class Features(NamedTuple):
    types: np.ndarray
    extent_km: np.ndarray
    prominence: np.ndarray
    log_population: np.ndarray


def describe(features: pa.Array, population: np.ndarray, other_names: np.ndarray) -> Features:
    """`other_names` says how many each place has."""
    coded = features.dictionary_encode()
    usual = [_BY_CODE.get(code) or _BY_CODE.get(code[:1], _UNKNOWN) for code in coded.dictionary.to_pylist()]
    numbers = np.array([(TYPES.index(name), *measures) for name, *measures in usual])
    types, extent_km, prominence = numbers[coded.indices.to_numpy()].T
    is_settled = np.isin(types, _SETTLED)
    by_people = np.log10(population + 1) - _AREA_DISCOUNT * ~is_settled
    by_names = prominence + _WORTH_OF_NAMES * np.log10(np.maximum(other_names - 1, 1))
    return Features(
        types.astype(np.uint8),
        np.maximum(extent_km, town_extent_km(population)),
        np.maximum(by_people, by_names),
        np.log10(population + UNCOUNTED_PEOPLE),
    )
