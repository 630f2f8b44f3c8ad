"""The simulated networks that the conformance suite and the fault suite both run."""

from tests.simulated.ads.amazon.server import SimulatedAmazon
from tests.simulated.ads.google.server import SimulatedGoogle
from tests.simulated.ads.meta.server import SimulatedMeta
from tests.simulated.ads.microsoft import SimulatedMicrosoft
from tests.simulated.ads.network import SimulatedNetwork
from tests.simulated.ads.tiktok import SimulatedTikTok

SIMULATORS: list[type[SimulatedNetwork]] = [
    SimulatedAmazon,
    SimulatedGoogle,
    SimulatedMeta,
    SimulatedTikTok,
    SimulatedMicrosoft,
]
