import typer

custom = typer.Typer()
packages = typer.Typer()
