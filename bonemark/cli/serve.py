"""`bonemark serve`."""

from typing import Annotated

import typer

from bonemark.cli.options import Model


def serve(
    model: Model = None,
    host: Annotated[
        str | None, typer.Option(help="Address to listen on. Default: 127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes. Default: 1")] = None,
    max_upload_mb: Annotated[
        int | None, typer.Option(help="Largest request body. Default: 1000")
    ] = None,
    max_files: Annotated[
        int | None, typer.Option(help="Most files in a batch. Default: 1000")
    ] = None,
) -> None:
    """Start the HTTP gateway. Every option is also a variable, such as BONEMARK_PORT."""
    given = {option: value for option, value in locals().items() if value is not None}
    from bonemark_server import launch

    launch.run(given)
