"""The conformance kit, which built-in plugins and anyone else's pass alike."""

from netspace.testing.kit import Verdict, check_distance, check_ensemble, run_checks

__all__ = ["Verdict", "check_distance", "check_ensemble", "run_checks"]
