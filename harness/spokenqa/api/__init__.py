"""Every job as a function. Options have the command line's names, and bad input raises `InputError`."""
