import click

ci = click.Command("ci")
