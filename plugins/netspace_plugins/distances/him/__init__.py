"""Hamming-Ipsen-Mikhailov: √((IPM² + xi·HAM²)/(1 + xi)), a local and a spectral view in one.

IPM's width is set so that the empty and the complete graph of this size are 1 apart. Where the
spectra are alike, as between large random graphs, it tells little more than HAM.

>>> round(ns.distance(nx.empty_graph(10), nx.complete_graph(10), "him"), 6)
1.0

Source: Jurman et al., IEEE DSAA (2015); Hartle et al. (2020), SI B14.
"""

import math

import netspace as ns


@ns.metric("him", kinds=[])
def combine(spectral: float, hamming: float, *, xi: ns.NonNegative = 1) -> float:
    """The weighted root mean square of HIM's two parts."""
    return math.sqrt((spectral**2 + xi * hamming**2) / (1 + xi))


@ns.metric("estimated-him", kinds=[])
def combine_estimate(
    spectral: ns.Estimate, hamming: float, *, xi: ns.NonNegative = 1
) -> ns.Estimate:
    """`him` with an estimated spectral part. Its noise is how far that part's noise moves it."""
    value = combine(spectral, hamming, xi=xi)
    # Near 0 the slope is flat, so take it over the whole span of likely values.
    return ns.Estimate(value, (combine(spectral + 2 * spectral.noise, hamming, xi=xi) - value) / 2)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "him",
            label="HIM",
            paper=3,
            parts=["ipsen-mikhailov:calibrated=true", "hamming"],
            metric=combine,
            aligned=True,
            approximation=ns.Distance(
                "him",
                parts=["ipsen-mikhailov:approximate=true,calibrated=true", "hamming"],
                metric=combine_estimate,
                aligned=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
