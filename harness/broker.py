"""Starts `caravan broker`."""

from harness.process import Caravan, Process


def start_broker(
    caravan: Caravan, *arguments: object, listen: str = "stomp://127.0.0.1:0"
) -> tuple[Process, int]:
    """The process and its port, once it listens. Its data directory is `.caravan`."""
    process = caravan.start("broker", "--data-dir", ".caravan", "--listen", listen, *arguments)
    return process, int(process.wait_for_log(r"listening on stomp\S*:(\d+)")[1])
