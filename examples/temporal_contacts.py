"""Find the daily rhythm of a made-up office from its contacts alone.

Run `python examples/temporal_contacts.py`. It writes office.csv and office.png to the current
folder. `netspace temporal office.csv --window 1h -d POR` then gives the same result.
"""

import numpy as np
import pandas as pd

import netspace as ns

PEOPLE, TEAM, DAYS = 40, 8, 7
rng = np.random.default_rng(0)


def contacts_in(hour: int) -> pd.DataFrame:
    """Work stays within teams, lunch mixes everyone, and a few people keep watch at night."""
    clock = hour % 24
    present = 6 + round((PEOPLE - 6) * np.exp(-(((clock - 13) / 4) ** 2)))
    source = rng.integers(present, size=4 * present)
    teammate = (source - source % TEAM + rng.integers(TEAM, size=len(source))) % present
    target = rng.integers(present, size=len(source)) if clock in (12, 13) else teammate
    seconds = 3600 * hour + rng.integers(3600, size=len(source))
    time = pd.Timestamp("2024-03-04") + pd.to_timedelta(seconds, unit="s")
    contacts = pd.DataFrame({"time": time, "source": source, "target": target})
    return contacts.query("source != target")


pd.concat(map(contacts_in, range(24 * DAYS))).to_csv("office.csv", index=False)

found = ns.temporal("office.csv", "1h", "portrait")
print(found)
print(found.lags.nlargest(5, "z").to_string(index=False))
found.plot("office.png")
