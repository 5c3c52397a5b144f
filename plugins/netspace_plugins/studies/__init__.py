"""The paper's six figures and its Table III, as data."""
