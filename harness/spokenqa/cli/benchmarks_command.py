"""The command `benchmarks`."""

import spokenqa
from spokenqa.cli import options


@options.command
@options.as_json
def benchmarks(as_json: bool) -> None:
    """List the benchmarks that have names."""
    found = spokenqa.list_benchmarks()
    if as_json:
        options.print_json(found.to_dict())
    else:
        options.print_report(found.report())
