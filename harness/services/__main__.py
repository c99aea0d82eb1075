"""Starts and stops real servers on loopback. A server that was down comes up with no data."""

import argparse
import sys

from harness import services


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/services", description=__doc__)
    parser.add_argument("action", choices=["up", "down", "status"])
    parser.add_argument("names", nargs="+", choices=services.names())
    arguments = parser.parse_args()

    for name in arguments.names:
        for server in services.servers(name):
            if arguments.action == "up":
                server.start()
            elif arguments.action == "down":
                server.stop()
            state = f"up on {server.host}:{server.port}" if server.pid else "down"
            print(f"{server.name} is {state}; log: {server.log}")


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, TimeoutError) as error:
        sys.exit(str(error))
