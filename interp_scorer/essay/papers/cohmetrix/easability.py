"""The text easability group. Coh-Metrix's PCA loadings are not public, so equal ones are used."""

import pandas as pd
from scipy.special import ndtr

# For each component, the indices that load on it positively (easier) and negatively (harder).
COMPONENT_LOADINGS = {
    "PCNAR": ("WRDPRO WRDVERB WRDFRQc SMINTEp", "WRDNOUN DESWLsy"),
    "PCSYN": ("SYNSTRUTa SYNSTRUTt", "DESSL SYNLE SYNNP"),
    "PCCNC": ("WRDCNCc WRDIMGc WRDMEAc WRDHYPn", ""),
    "PCREF": ("CRFNO1 CRFAO1 CRFSO1 CRFCWO1 CRFCWOa", "LDTTRc"),
    "PCDC": ("CNCCaus CNCLogic SMCAUSr SMINTEr", ""),
    "PCVERB": ("SMCAUSlsa SMCAUSwn", ""),
    "PCCONN": ("CNCADC CNCAdd", ""),
    "PCTEMP": ("SMTEMP", ""),
}


def compute_easability(z_scores: pd.DataFrame) -> pd.DataFrame:
    """Return each component's mean z-score (suffix `z`) and its normal percentile (suffix `p`).

    `z_scores` has a row per essay and a column per index. A missing index is skipped.
    """
    components = {}
    for label, (positive_labels, negative_labels) in COMPONENT_LOADINGS.items():
        positive = z_scores.filter(positive_labels.split())
        negative = z_scores.filter(negative_labels.split())
        mean_z_score = pd.concat([positive, -negative], axis=1).mean(axis=1)
        components[f"{label}z"] = mean_z_score
        components[f"{label}p"] = 100 * ndtr(mean_z_score)
    return pd.DataFrame(components)
