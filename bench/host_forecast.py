"""A forecast on this machine: CPU time of `npuprof inspect`, best of three."""

from collections.abc import Iterator

from compilations import compiled
from figure import Figure
from process_cost import cost
from support import BUILD


def figures() -> Iterator[Figure]:
    model = compiled("mobilenet_v2").model
    seconds = cost(BUILD / "npuprof", "inspect", model, "--format=json").seconds
    yield Figure("mobilenet_forecast_ms", "A forecast for MobileNetV2", 1000 * seconds, "ms", 50)
