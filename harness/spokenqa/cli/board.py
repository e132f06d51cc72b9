import click

demo, submit, check, build = (click.Command(n) for n in "abcd")
