"""`graft server`."""

from __future__ import annotations

import click

from graft.connection import Client
from graft.private.server import PrivateServer


@click.group()
def server() -> None:
    """See which server does the work, or stop the private one."""


@server.command()
def status() -> None:
    """Say which server a job would go to. It starts the private one if need be."""
    client = Client()
    version = client.get("/version")
    click.echo(f"Graft {version['version']}, parsing Python {version['parser']}")
    if client.url == "private":
        private = PrivateServer()
        click.echo(f"private: process {private.process_id()}, on {private.socket}")
    else:
        click.echo(f"at {client.shown_url}")


@server.command()
def stop() -> None:
    """Stop the private server now. It also stops by itself once it is idle."""
    click.echo("stopped" if PrivateServer().stop() else "no private server is running")
