from evoundo_engine import load_case
from evoundo_tui.bundled import bundled


def example_path(name):
    return bundled("sessions") / f"{name}.json"


def example(name):
    return load_case(example_path(name))
