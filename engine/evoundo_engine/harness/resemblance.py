"""Says in what small way two values differ, where the eye would miss it."""

from typing import Any

from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.tree import ABSENT, Value

# DeepDiff takes milliseconds a kilobyte, and a near miss matters most in a value short enough to read.
_LARGEST = 2000

_NEAR_MISSES: dict[str, dict[str, Any]] = {
    "the type of a number": {"ignore_numeric_type_changes": True, "significant_digits": 17},
    "rounding": {"significant_digits": 14, "number_format_notation": "e"},
    "letter case": {"ignore_string_case": True},
    "order": {"ignore_order": True, "report_repetition": True},
}


def near_miss(old: Value, new: Value) -> str | None:
    """For values known to differ: "only in rounding" or the like, or `None` if they differ in earnest."""
    if old is ABSENT or new is ABSENT or max(len(preview(each, _LARGEST)) for each in (old, new)) >= _LARGEST:
        return None
    from deepdiff import DeepDiff

    for aspect, leniency in _NEAR_MISSES.items():
        try:
            if not DeepDiff(old, new, ignore_private_variables=False, threshold_to_diff_deeper=0, **leniency):
                return f"only in {aspect}"
        except OverflowError:  # an integer too large to round
            continue
    return None
