"""The files that people bring, read with no benchmark in mind."""
