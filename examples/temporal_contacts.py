"""Find the daily rhythm of a made-up office from its contacts alone.

Run `python examples/temporal_contacts.py`. It writes office.csv and office.png to the current
folder. `netspace temporal office.csv --window 1h -d POR` then gives the same result.
"""

from make_samples import office_contacts

import netspace as ns

office_contacts().to_csv("office.csv", index=False)

found = ns.temporal("office.csv", "1h", "portrait")
print(found)
print(found.lags.nlargest(5, "z").to_string(index=False))
found.plot("office.png")
